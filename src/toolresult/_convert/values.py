"""The six attributes of a ToolResult, read into the centre or written as the stored form."""

import contextlib
import re
from typing import Any

from toolresult_types import ValidationError
from toolresult_types._support import describe

from .._content.attributes import Attributes
from .._content.items import NO_OUTPUT, Content, Item, Text, is_blank, texts_for_model, to_text, words
from .._content.parts import part_of, read_parts, stored_part
from .._content.payload import well_formed
from .markers import ABSENT
from .outputs import OutputConverter, stored_value
from .table import as_error

_LONG_BASE64 = 4000
_BASE64_LINES = r"(?<![\w+/-])[\w+/-]{60,}+(?:(?:\r?\n|(?:\\r)?\\n)[\w+/-]{60,}+)*+=*"


class ConvertedResult:
    """A result whose values are converted once, for a model, for MCP and for the stored form.

    What no model sees, the metadata and an output that `model_output` replaces, is converted only when it is needed.
    """

    def __init__(self, result: Attributes) -> None:
        self._result = result
        self._parts = read_parts(result.content)
        self._reader = OutputConverter()
        self._error: str | None = None
        if result.error is not None:
            error = self._reader.read(as_error(result.error), "error", for_model=not result.success)
            self._error = to_text(error.stored if result.success else error.shown)
        self._is_replaced = result.model_output is not None
        if self._is_replaced:
            self._shown = self._reader.read(result.model_output, "model_output").shown
            self._output = ABSENT
        else:
            self._shown, self._output = self._reader.read(result.output, "output")
        # Converting a replaced output later adds its media to the reader's.
        self._media_for_model = list(self._reader.media)

    def for_model(self) -> Content:
        """Without the metadata, and without an output that is replaced."""
        data = None if self._is_replaced else self._output
        return self._content(self._media_for_model, data, None)

    def for_mcp(self) -> Content:
        """With all that is hidden from a model."""
        output = self._stored_output()
        return self._content(self._reader.media, output, self._metadata())

    def stored_form(self) -> dict[str, Any]:
        """It opens as a result that shows a model the same, though its objects have become plain data."""
        output = self._stored_output()
        success = bool(self._result.success)
        stored = {"output": output, "success": success, "error": self._error, "metadata": self._metadata()}
        content = [part_of(item, index) for index, item in enumerate(self._reader.media)]
        for part, item in zip(self._result.content or (), self._parts, strict=True):
            content.append(stored_part(part, item))
        if content:
            stored["content"] = content
        if self._is_replaced or (self._shown is not output and self._shown != output):
            # As null, a NaN would stop hiding the output.
            stored["model_output"] = "null" if self._shown is None else self._shown
        return stored

    def has_media(self) -> bool:
        """Whether there is media in the values. The parts do not count."""
        self._stored_output()
        return bool(self._reader.media)

    def _stored_output(self) -> Any:
        if self._is_replaced and self._output is ABSENT:
            self._output = self._reader.read(self._result.output, "output", for_model=False).stored
        return self._output

    def _metadata(self) -> dict[str, Any]:
        metadata = stored_value(self._result.metadata or {}, "metadata")
        if not isinstance(metadata, dict):
            raise ValidationError(f"expected an object, found {describe(metadata)}", "/metadata")
        return metadata

    def _content(self, media: list[Item], data: Any, meta: dict[str, Any] | None) -> Content:
        """The error, then the output or what replaces it, then the media in those, then the parts."""
        failed = not self._result.success
        error = self._error if failed else None
        text = None
        if self._is_replaced or self._result.output is not None:
            text = to_text(self._shown)
        is_hidden = self._is_replaced and not _has_words(text)

        items = media + self._parts
        if text and not is_hidden and text != error:
            items.insert(0, Text(text))
        if error and _has_words(error):
            _put_first(error, items)
        if is_hidden and all(map(is_blank, items)):
            # With nothing else to read, a client would show the model the hidden structuredContent.
            items.insert(0, Text(NO_OUTPUT))
        if text == "" and not items:
            items.append(Text(""))

        losses = list(self._reader.losses)
        if not failed and _has_words(self._error):
            losses.append("its error was left out, because success is true")
        if _has_long_base64(text) or _has_long_base64(error):
            losses.append("it holds base64 as text, which a model cannot read; make it a part")
        return Content(items, failed, data, meta, tuple(losses))


def _has_words(text: str | None) -> bool:
    return bool(text and not text.isspace())


def _put_first(error: str, items: list[Item]) -> None:
    """Make the error the first text that the model sees, without saying it twice."""
    texts = texts_for_model(items)
    said = next((item for item in texts if words(item) == error), None)
    if said is None:
        items.insert(0, Text(error))
    elif said is not texts[0]:
        items.insert(0, items.pop(items.index(said)))


def _has_long_base64(text: str | None) -> bool:
    if text is None or len(text) < _LONG_BASE64:
        return False
    for run in re.findall(_BASE64_LINES, text, re.ASCII):
        # One case alone is hexadecimal, a gene or a ruled line.
        if len(run) >= _LONG_BASE64 and run != run.lower() and run != run.upper():
            return True
    return False


def attributes_holding(content: Content) -> Attributes:
    """The first text is the error or the output, and the other items are parts."""
    items = list(content.items)
    first = words(items[0]) if items else None
    # An error is not said twice, so one that is repeated stays a part too.
    is_repeated_error = content.failed and first in map(words, items[1:])
    if first is not None and not is_repeated_error:
        del items[0]
    parts = [part_of(item, index) for index, item in enumerate(items)] or None
    if content.failed:
        return Attributes(None, False, first, content=parts)
    data = content.leading_data()
    return Attributes(first if data is None else data, content=parts)


def has_media(result: Attributes) -> bool:
    try:
        return ConvertedResult(result._replace(content=None)).has_media()
    except ValidationError:
        return False


def to_display(value: Any) -> str:
    """The value's `str`, unless that would spell out bytes."""
    reader = OutputConverter()
    with contextlib.suppress(ValidationError):  # What JSON cannot hold still has a str.
        shown, stored = reader.read(value, "output")
        if reader.met_bytes or (reader.media and shown is not stored):
            return to_text(shown)
    return well_formed(str(value))


def error_text(error: Any) -> str | None:
    return None if error is None else to_text(OutputConverter().read(as_error(error), "error").shown)
