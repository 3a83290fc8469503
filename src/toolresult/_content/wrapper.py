"""The six attributes of a ToolResult, read into the centre or written as the stored form."""

import contextlib
import re
from typing import Any, NamedTuple

from toolresult_types import ValidationError
from toolresult_types._support import describe

from .attributes import Attributes
from .centre import Content, Item, Text, is_blank, texts_for_model, words
from .outputs import NO_OUTPUT, Reader, stored_value, to_text
from .parts import part_of, read_parts, stored_part
from .payload import well_formed

_LONG_BASE64 = 4000
_BASE64_LINES = r"(?<![\w+/-])[\w+/-]{60,}+(?:(?:\r?\n|(?:\\r)?\\n)[\w+/-]{60,}+)*+=*"


class _Values(NamedTuple):
    """`shown` is what a model reads in place of the `whole` output. `reader` has the media of them all."""

    error: str | None
    shown: Any
    whole: Any
    reader: Reader


def _values(result: Attributes, *, with_hidden: bool = True) -> _Values:
    reader, error = Reader(), None
    if result.error is not None:
        read = reader.read(result.error, "error", for_model=not result.success)
        error = to_text(read.stored if result.success else read.shown)
    if result.model_output is None:
        return _Values(error, *reader.read(result.output, "output"), reader)
    shown = reader.read(result.model_output, "model_output").shown
    whole = reader.read(result.output, "output", for_model=False).stored if with_hidden else None
    return _Values(error, shown, whole, reader)


def _metadata(result: Attributes) -> dict[str, Any]:
    metadata = stored_value(result.metadata or {}, "metadata")
    if not isinstance(metadata, dict):
        raise ValidationError(f"expected an object, found {describe(metadata)}", "/metadata")
    return metadata


def read_wrapper(result: Attributes, *, with_hidden: bool = True) -> Content:
    """The error, then the output or what replaces it, then the media in those, then the parts.

    Without `with_hidden`, neither the metadata nor a replaced output is read.
    """
    parts = read_parts(result.content)
    error, shown, whole, reader = _values(result, with_hidden=with_hidden)
    items = reader.media + parts
    losses = reader.losses
    if result.success and error and not error.isspace():
        losses.append("its error was left out, because success is true")
    is_replaced = result.model_output is not None
    text = to_text(shown) if is_replaced or result.output is not None else None
    is_hidden = is_replaced and not (text or "").strip()
    error = None if result.success else error
    if text and not is_hidden and text != error:
        items.insert(0, Text(text))
    if error and not error.isspace():
        _put_first(error, items)
    if is_hidden and all(map(is_blank, items)):
        # With nothing else to read, a client would show the model the hidden structuredContent.
        items.insert(0, Text(NO_OUTPUT))
    if _has_long_base64(text) or _has_long_base64(error):
        losses.append("it holds base64 as text, which a model cannot read; make it a part")
    meta = _metadata(result) if with_hidden else None
    return Content([Text("")] if text == "" and not items else items, not result.success, whole, meta, tuple(losses))


def _put_first(error: str, items: list[Item]) -> None:
    """Make the error the first text that the model sees, without saying it twice."""
    texts = texts_for_model(items)
    said = next((item for item in texts if words(item) == error), None)
    if said is None:
        items.insert(0, Text(error))
    elif said is not texts[0]:
        items.insert(0, items.pop(items.index(said)))


def _has_long_base64(text: str | None) -> bool:
    runs = re.findall(_BASE64_LINES, text, re.ASCII) if text and len(text) >= _LONG_BASE64 else ()
    # One case alone is hexadecimal, a gene or a ruled line.
    return any(len(run) >= _LONG_BASE64 and run.lower() != run != run.upper() for run in runs)


def stored_form(result: Attributes) -> dict[str, Any]:
    """It opens as a result that shows a model the same, though its objects have become plain data."""
    parts = read_parts(result.content)
    error, shown, whole, reader = _values(result)
    stored = {"output": whole, "success": bool(result.success), "error": error, "metadata": _metadata(result)}
    content = [part_of(item, index) for index, item in enumerate(reader.media)]
    if content := content + list(map(stored_part, result.content or (), parts)):
        stored["content"] = content
    if result.model_output is not None or (shown is not whole and shown != whole):
        stored["model_output"] = "null" if shown is None else shown  # As null, a NaN would stop hiding the output.
    return stored


def attributes_holding(content: Content) -> Attributes:
    """The first text is the error or the output, and the other items are parts."""
    items, data = list(content.items), content.leading_data()
    first = words(items[0]) if items else None
    # An error is not said twice, so one that is repeated stays a part too.
    if first is not None and not (content.failed and first in map(words, items[1:])):
        del items[0]
    parts = [part_of(item, index) for index, item in enumerate(items)] or None
    if content.failed:
        return Attributes(None, False, first, content=parts)
    return Attributes(first if data is None else data, content=parts)


def has_media(result: Attributes) -> bool:
    with contextlib.suppress(ValidationError):
        return bool(_values(result).reader.media)
    return False


def to_display(value: Any) -> str:
    """The value's `str`, unless that would spell out bytes."""
    reader = Reader()
    with contextlib.suppress(ValidationError):  # What JSON cannot hold still has a str.
        shown, whole = reader.read(value, "output")
        if reader.met_bytes or (reader.media and shown is not whole):
            return to_text(shown)
    return well_formed(str(value))


def error_text(error: Any) -> str | None:
    return None if error is None else to_text(Reader().read(error, "error").shown)
