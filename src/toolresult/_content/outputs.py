"""Turn whatever a tool returns into JSON data."""

import contextlib
import dataclasses
import datetime
import enum
import math
from collections import deque
from collections.abc import Mapping, Set, ValuesView
from typing import Any

from toolresult_types import ValidationError
from toolresult_types._json import MAX_DEPTH, TOO_DEEP, within, write

BYTES = (bytes, bytearray, memoryview)


def well_formed(text: str) -> str:
    """The text with U+FFFD for each half of a surrogate pair, which no JSON reader or API accepts."""
    return text if text.isascii() else text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


def is_generated(value: object) -> bool:
    """Whether the value is an instance of a generated class, from any schema."""
    return dataclasses.is_dataclass(value) and hasattr(value, "json_schema") and hasattr(value, "to_dict")


def to_data(value: Any, field: str, left_out: list[str] | None = None) -> Any:
    """A JSON-ready copy of the value of `field`, with notes in place of bytes.

    Given `left_out`, which collects the notes, the copy is for reading, and has no base64 of MCP objects either.
    """
    try:
        return _convert(value, 1, left_out)
    except ValidationError as error:
        raise within(error, field) from None


def to_text(data: Any) -> str:
    return data if isinstance(data, str) else write(data)


def to_display(value: Any) -> str:
    """The value's `str`, unless that would spell out bytes."""
    left_out: list[str] = []
    with contextlib.suppress(ValidationError):  # What JSON cannot hold still has a str.
        data = to_data(value, "output", left_out)
        if left_out:
            return to_text(data)
    return well_formed(str(value))


def _note(what: str, left_out: list[str] | None) -> str:
    note = f"[{what} left out]"
    if left_out is not None:
        left_out.append(note)
    return note


def _convert(value: Any, depth: int, left_out: list[str] | None) -> Any:
    if isinstance(value, enum.Enum):
        return _convert(value.value, depth, left_out)
    if isinstance(value, str):
        return well_formed(str.__str__(value))
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, BYTES):
        return _note(f"{memoryview(value).nbytes:,} bytes of binary data", left_out)
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if depth >= MAX_DEPTH:
        raise ValidationError(f"{TOO_DEEP}; does the value contain itself?")
    if isinstance(value, Mapping):
        data = {to_text(_convert(k, depth + 1, left_out)): _convert(v, depth + 1, left_out) for k, v in value.items()}
        if len(data) < len(value):
            raise ValidationError("expected keys that differ as text, found two that do not")
        return data
    if isinstance(value, list | tuple | deque | ValuesView):
        return [_convert(item, depth + 1, left_out) for item in value]
    if isinstance(value, Set):
        # Sorted, so that the same set always gives the same text.
        return sorted(_convert(list(value), depth, left_out), key=_set_order)
    if getattr(value, "is_multimodal", None) is True and hasattr(value, "model_output"):
        # Its str would drop media without a word, and show text that is meant for the user.
        return _note("a nested result with parts", left_out)
    unpacked = _convert(_unpacked(value), depth, left_out)
    if left_out is not None:
        _blank_out_media(unpacked, left_out)
    return unpacked


def _blank_out_media(data: Any, left_out: list[str]) -> None:
    match data:
        case {"type": "image" | "audio", "data": str(text), "mimeType": _} | {"uri": _, "blob": str(text)}:
            if not text.startswith("["):  # Not a note already.
                data["blob" if data.get("blob") is text else "data"] = _note("base64 media", left_out)
        case dict() | list():
            for item in data.values() if isinstance(data, dict) else data:
                _blank_out_media(item, left_out)


def _set_order(item: Any) -> tuple[bool, Any]:
    return (False, item) if isinstance(item, int | float) else (True, to_text(item))


def _unpacked(value: Any) -> Any:
    if isinstance(value, type):
        return str(value)
    if is_generated(value):
        return value.to_dict()
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(type(value), "model_dump"):
        # Not pydantic's JSON mode, which would write bytes as text.
        return value.model_dump(by_alias=True)
    return str(value)
