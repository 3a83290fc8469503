"""The one way in: whatever a tool returned, as content for a model or for MCP, and as the stored form."""

import re
from typing import Any

from toolresult_types import ValidationError
from toolresult_types._support import describe

from .._content.attributes import FURTHER_SLOTS, Attributes, attributes_of, is_wrapper
from .._content.items import NO_OUTPUT, Content, Item, Text, is_blank, texts_for_model, to_text, words
from .._content.parts import part_of, read_parts, stored_part
from .._mcp.read import McpResult, attributes_from, content_from
from .markers import ABSENT
from .mcp_objects import read_mcp_object
from .outcomes import from_exception
from .outputs import OutputConverter, stored_value
from .table import as_error, outcome_of

_LONG_BASE64 = 4000
_BASE64_LINES = r"(?<![\w+/-])[\w+/-]{60,}+(?:(?:\r?\n|(?:\\r)?\\n)[\w+/-]{60,}+)*+=*"


def read_value(value: Any) -> "Returned":
    """A result stays that result, an exception is a failure, and a response or a process may be one."""
    if (mcp := read_mcp_object(value)) is not None:
        return Returned(mcp)
    if isinstance(value, BaseException):
        return Returned(Attributes(success=False, error=error_text(from_exception(value))))
    if outcome := outcome_of(value):
        outcome.error = error_text(outcome.error)
        return Returned(outcome)
    if is_wrapper(value):
        return Returned(attributes_of(value))
    return Returned(Attributes(output=value))


class Returned:
    """What a tool returned. It is converted when that is first needed, and only once, so a figure is drawn once."""

    __slots__ = ("_conversion", "_source")

    def __init__(self, source: Attributes | McpResult) -> None:
        self._source = source
        self._conversion: _Conversion | None = None

    def attributes(self) -> Attributes:
        if isinstance(self._source, McpResult):
            return attributes_from(self._source)
        return self._source

    def for_model(self, with_structured: bool = False) -> Content:
        """Without the metadata, and without an output that is replaced."""
        if isinstance(self._source, McpResult):
            return content_from(self._source, with_structured)
        return self._converted().for_model()

    def for_mcp(self) -> Content:
        """With all that is hidden from a model."""
        return self._converted().for_mcp()

    def stored_form(self) -> dict[str, Any]:
        """It opens as a result that shows a model the same, though its objects have become plain data."""
        return self._converted().stored_form()

    def _converted(self) -> "_Conversion":
        if self._conversion is None:
            self._conversion = _Conversion(self.attributes())
        return self._conversion


class _Conversion:
    """The values of a result as JSON data. What no model sees is converted only when it is needed."""

    def __init__(self, result: Attributes) -> None:
        self._result = result
        self._parts = read_parts(result.content)
        self._converter = OutputConverter()
        self._error: str | None = None
        if result.error is not None:
            error = self._converter.read(as_error(result.error), "error", for_model=not result.success)
            self._error = to_text(error.stored if result.success else error.shown)
        self._is_replaced = result.model_output is not None
        if self._is_replaced:
            self._shown = self._converter.read(result.model_output, "model_output").shown
            self._output = ABSENT
        else:
            self._shown, self._output = self._converter.read(result.output, "output")
        # Converting a replaced output later adds its media to the reader's.
        self._media_for_model = list(self._converter.media)

    def for_model(self) -> Content:
        data = None if self._is_replaced else self._output
        return self._content(self._media_for_model, data, None)

    def for_mcp(self) -> Content:
        output = self._stored_output()
        content = self._content(self._converter.media, output, self._metadata())
        content.mcp_fields = self._result.mcp_fields
        return content

    def stored_form(self) -> dict[str, Any]:
        output = self._stored_output()
        success = bool(self._result.success)
        stored = {"output": output, "success": success, "error": self._error, "metadata": self._metadata()}
        content = [part_of(item, index) for index, item in enumerate(self._converter.media)]
        for part, item in zip(self._result.content or (), self._parts, strict=True):
            content.append(stored_part(part, item))
        if content:
            stored["content"] = content
        if self._is_replaced or (self._shown is not output and self._shown != output):
            # As null, a NaN would stop hiding the output.
            stored["model_output"] = "null" if self._shown is None else self._shown
        for key, attribute in FURTHER_SLOTS.items():
            value = getattr(self._result, attribute)
            if value is not None:
                stored[key] = stored_value(value, key)
        return stored

    def has_media(self) -> bool:
        """Whether there is media in the values. The parts do not count."""
        self._stored_output()
        return bool(self._converter.media)

    def _stored_output(self) -> Any:
        if self._is_replaced and self._output is ABSENT:
            self._output = self._converter.read(self._result.output, "output", for_model=False).stored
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

        losses = list(self._converter.losses)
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


def has_media(result: Attributes) -> bool:
    try:
        return _Conversion(result).has_media()
    except ValidationError:
        return False


def error_text(error: Any) -> str | None:
    return None if error is None else to_text(OutputConverter().read(as_error(error), "error").shown)
