"""The types that the library knows as outputs. Other libraries' objects are recognised without importing those."""

import dataclasses
import enum
import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping, Set, ValuesView
from typing import Any

from .blocks import IMAGE
from .mime import actual_type
from .outputs import Reader, Unsupported, register, to_text
from .parts import read_parts
from .payload import BYTES, first_bytes
from .pictures import picture_data
from .records import dump_generated, dump_model

_ADDRESS = re.compile(r"<.* at 0x[0-9a-fA-F]+>")


def _picture(value: Any) -> Any:
    if (data := picture_data(value)) is None:
        return NotImplemented
    return read_parts([{"type": IMAGE, "mime": actual_type(first_bytes(data), "image/png"), "data": data}])[0]


def _numpy(value: Any) -> Any:
    kind = value.dtype.kind
    if value.dtype.names:
        return list(value) if value.ndim else {name: value[name] for name in value.dtype.names}
    if kind == "f" and value.dtype.itemsize != 8:
        return value.astype(str).astype(float).tolist()  # Else a float32 0.1 gains eight digits.
    if kind in "mM" and value.dtype.name.endswith(("ns]", "ps]", "fs]", "as]")):
        return value.astype(f"{kind}8[us]").tolist()  # Else it becomes a bare count.
    return str(value) if kind == "c" and not value.ndim else value.tolist()


def _cells(column: Any) -> Any:
    return _numpy(column.to_numpy()) if str(column.dtype) in ("float16", "float32") else column.tolist()


def _has_labels(index: Any) -> bool:
    return any(name is not None for name in index.names) or (len(index) > 0 and index.dtype.kind not in "iu")


def _pandas_frame(frame: Any) -> Any:
    columns = [(name, _cells(column)) for name, column in frame.items()]
    levels = enumerate(frame.index.names if _has_labels(frame.index) else ())
    labels = [("index" if name is None else name, frame.index.get_level_values(n).tolist()) for n, name in levels]
    table: dict[Any, Any] = {}
    for name, cells in [label for label in labels if repr(label) not in map(repr, columns)] + columns:
        key, repeats = name, 0
        while key in table:
            key = f"{name}.{(repeats := repeats + 1)}"
        table[key] = cells
    return [dict(zip(table, row, strict=True)) for row in zip(*table.values(), strict=True)]


def _pandas_series(series: Any) -> Any:
    if not _has_labels(series.index):
        return _cells(series)
    if series.index.is_unique and series.index.nlevels == 1:
        return dict(zip(series.index.tolist(), _cells(series), strict=True))
    return series.to_frame("value" if series.name is None else series.name)


def _collection(value: Any) -> Any:
    if isinstance(value, Mapping):
        return dict(value.items())
    if isinstance(value, Set):
        return sorted(value, key=_set_order)  # So that the same set always gives the same text.
    if isinstance(value, list | tuple | deque | ValuesView):
        return list(value)
    lister = next((name for name in ("tolist", "to_pylist") if hasattr(type(value), name)), None)
    return getattr(value, lister)() if lister else NotImplemented


def _set_order(item: Any) -> tuple[bool, Any]:
    data = Reader().read(item, "output").shown
    return (False, data) if isinstance(data, int | float) else (True, to_text(data))


def _dataclass(value: Any) -> Any:
    if not dataclasses.is_dataclass(value):
        return NotImplemented
    return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}


def _anything(value: Any) -> Any:
    what = f"an object of type {type(value).__name__}"
    if isinstance(value, Iterator | AsyncIterator | Awaitable):
        return Unsupported(what, "reading it would use it up, so return its values")
    text = str(value)
    return (
        Unsupported(what, "convert it, or name a converter with register_output") if _ADDRESS.fullmatch(text) else text
    )


def _binary(value: Any) -> Unsupported:
    return Unsupported(
        f"{memoryview(value).nbytes:,} bytes of binary data", "to send bytes, make them a part", is_binary=True
    )


register(
    (type, str),
    (enum.Enum, lambda member: member.value),
    (str, str.__str__),
    (int, int.__int__),
    (float, float.__float__),
    (dict, _collection),
    *((cls, _binary) for cls in BYTES),
    ("datetime.date", lambda date: date.isoformat()),
    ("datetime.time", lambda time: time.isoformat()),
    (BaseException, lambda error: str(error) or type(error).__name__),
    ("numpy.ndarray", _numpy),
    ("numpy.generic", _numpy),
    ("numpy.MaskedConstant", lambda _: None),
    ("pandas.DataFrame", _pandas_frame),
    ("pandas.Series", _pandas_series),
    ("pandas.NaTType", lambda _: None),
    ("pandas.NAType", lambda _: None),
    ("polars.DataFrame", lambda frame: frame.to_dicts()),
    ("polars.Series", lambda series: series.to_list()),
    *((object, convert) for convert in (_picture, dump_generated, _dataclass, dump_model, _collection, _anything)),
)
