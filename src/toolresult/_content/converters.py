"""The types that the library knows as outputs. Other libraries' objects are recognised without importing those."""

import dataclasses
import enum
import io
import re
import sys
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping, Set, ValuesView
from typing import Any

from .blocks import IMAGE
from .mime import actual_type
from .outputs import Lost, Reader, register, to_text
from .parts import read_parts
from .payload import BYTES, first_bytes
from .records import dump_generated, dump_model

_ADDRESS = re.compile(r"<.* at 0x[0-9a-fA-F]+>")
_PNG_MODES = ("1", "L", "LA", "P", "RGB", "RGBA", "I;16", "I;16B")


def picture_data(value: Any) -> bytes | str | None:
    """A Pillow image, a figure or anything that draws itself in a notebook, as bytes or base64."""
    if isinstance(value, type):
        return None
    if (pillow := sys.modules.get("PIL.Image")) and isinstance(value, pillow.Image):
        return _saved(value)
    if (axes := sys.modules.get("matplotlib.axes")) and isinstance(value, axes.Axes):
        value = value.figure
    if hasattr(type(value), "savefig"):
        value.savefig(buffer := io.BytesIO(), format="png")
        return buffer.getvalue()
    for method in ("_repr_png_", "_repr_jpeg_"):
        if drawn := hasattr(value, method) and getattr(value, method)():
            data = drawn[0] if isinstance(drawn, tuple) else drawn  # IPython allows metadata beside it.
            return data if isinstance(data, bytes | str) else None
    return None


def _saved(image: Any) -> bytes:
    buffer = io.BytesIO()
    if image.format in ("GIF", "PNG", "WEBP") and getattr(image, "is_animated", False):
        image.save(buffer, image.format, save_all=True)
    else:
        from PIL import ImageOps

        portable(ImageOps.exif_transpose(image)).save(buffer, "PNG")
    return buffer.getvalue()


def portable(image: Any, modes: tuple[str, ...] = _PNG_MODES) -> Any:
    """A Pillow image in one of the modes, which include L, RGB and RGBA."""
    if image.mode in modes and (modes is _PNG_MODES or "transparency" not in image.info):
        return image
    if image.mode not in ("I", "F") and not image.mode.startswith("I;"):
        return image.convert("RGBA" if image.has_transparency_data else "RGB")
    # Measurements have no fixed white, and converting would clip them.
    values = image.convert("F")
    low, high = values.getextrema()
    return values.point(lambda value: (value - low) * (255 / ((high - low) or 1))).convert("L")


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
        return Lost(what, "reading it would use it up, so return its values")
    text = str(value)
    return Lost(what, "convert it, or name a converter with register_output") if _ADDRESS.fullmatch(text) else text


def _binary(value: Any) -> Lost:
    return Lost(f"{memoryview(value).nbytes:,} bytes of binary data", "to send bytes, make them a part", is_binary=True)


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
