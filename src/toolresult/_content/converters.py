"""The types that the library knows as outputs. Other libraries' objects are recognised without importing those."""

import dataclasses
import enum
import re
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping, Set, ValuesView
from typing import Any

from .arrays import from_numpy, from_pandas_frame, from_pandas_series
from .blocks import IMAGE
from .markers import Unsupported
from .mime import actual_type
from .outputs import Reader, register, to_text
from .parts import read_parts
from .payload import BYTES, first_bytes
from .pictures import picture_data
from .records import dump_generated, dump_model

_ADDRESS = re.compile(r"<.* at 0x[0-9a-fA-F]+>")


def _picture(value: Any) -> Any:
    if (data := picture_data(value)) is None:
        return NotImplemented
    return read_parts([{"type": IMAGE, "mime": actual_type(first_bytes(data), "image/png"), "data": data}])[0]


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
    ("numpy.ndarray", from_numpy),
    ("numpy.generic", from_numpy),
    ("numpy.MaskedConstant", lambda _: None),
    ("pandas.DataFrame", from_pandas_frame),
    ("pandas.Series", from_pandas_series),
    ("pandas.NaTType", lambda _: None),
    ("pandas.NAType", lambda _: None),
    ("polars.DataFrame", lambda frame: frame.to_dicts()),
    ("polars.Series", lambda series: series.to_list()),
    *((object, convert) for convert in (_picture, dump_generated, _dataclass, dump_model, _collection, _anything)),
)
