"""The one way in: whatever a tool returned, as content for a model or for MCP, and as the stored form."""

import re
from typing import Any

from toolresult_types import ToolResultContent, ToolResultRecord, ValidationError
from toolresult_types._support import describe, write

from .._content.attributes import (
    ALWAYS_WRITTEN,
    FURTHER_SLOTS,
    STORED_SLOTS,
    Attributes,
    attributes_of,
    attributes_with,
    is_wrapper,
    stored_attributes,
)
from .._content.blocks import FILE, RESULT_SLOTS
from .._content.items import ERROR_OF_A_SUCCESS, Content, Item, Media, Text, texts_for_model, to_text, words
from .._content.mime import actual_type
from .._content.parts import part_of, read_parts, stored_part
from .._content.payload import BYTES, HEAD, Payload
from .._mcp.original import with_payloads, without_payloads
from .._mcp.read import McpResult, attributes_from, content_from, read_mcp
from .._mcp.write import call_tool_result, original_call_tool_result
from .markers import ABSENT
from .mcp_objects import read_mcp_object
from .outcomes import from_exception
from .outputs import OutputConverter, stored_value
from .table import as_error, outcome_of

_METADATA_IS_HIDDEN = (
    "it is a dict in the stored form of a result, so its metadata was not sent; ToolResult(the_dict) sends it as data"
)
ORIGINAL_SLOT = "mcp_original"
_LONG_BASE64 = 4000
_BASE64_LINES = r"(?<![\w+/-])[\w+/-]{60,}+(?:(?:\r?\n|(?:\\r)?\\n)[\w+/-]{60,}+)*+=*"


def read_value(value: Any) -> "Returned":
    """A result stays that result, an exception is a failure, and a response or a process may be one."""
    if (mcp := read_mcp_object(value)) is not None:
        return Returned(mcp)
    if isinstance(value, dict):
        return result_in(value) or Returned(Attributes(output=value))
    if isinstance(value, ToolResultRecord):
        return Returned(opened(value.to_dict()))
    if isinstance(value, BaseException):
        return Returned(Attributes(success=False, error=error_text(from_exception(value))))
    if outcome := outcome_of(value):
        outcome.error = error_text(outcome.error)
        return Returned(outcome)
    if is_wrapper(value):
        return Returned(attributes_of(value))
    return Returned(attributes_with(value))


def result_in(data: dict[Any, Any]) -> "Returned | None":
    """The result that a dict is, if it is valid as one and has only the keys of that class."""
    try:
        if set(ALWAYS_WRITTEN) <= data.keys() <= STORED_SLOTS.keys():
            attributes = opened(data)
            read_parts(attributes.content)
            return Returned(attributes, (_METADATA_IS_HIDDEN,) if attributes.metadata else ())
        if not isinstance(data.get("content"), list) or not data["content"]:
            return None
        if not data.keys() <= RESULT_SLOTS.keys():
            ToolResultContent.from_dict(data)  # This class is closed.
        return Returned(read_mcp(data))
    except ValidationError:
        return None


def opened(stored: Any) -> Attributes:
    """Raises ValidationError for what is no stored form."""
    ToolResultRecord.from_dict(stored)
    attributes = stored_attributes(stored)
    if attributes.mcp_original is not None:
        attributes.mcp_original = with_payloads(attributes.mcp_original, attributes.content or [])
    return attributes


class Returned:
    """What a tool returned. It is converted when that is first needed, and only once, so a figure is drawn once."""

    __slots__ = ("_conversion", "_losses", "_source")

    def __init__(self, source: Attributes | McpResult, losses: tuple[str, ...] = ()) -> None:
        self._source = source
        self._losses = losses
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

    def for_mcp(self, *, with_hidden_output: bool = True) -> Content:
        """With the metadata and the parts for the user."""
        return self._converted().for_mcp(with_hidden_output)

    def mcp_original(self) -> dict[str, Any] | None:
        """The MCP result that this one was read from, unless it has been edited since."""
        original: dict[str, Any] | None = self._converted().result.mcp_original
        if original is None:
            return None
        try:
            as_read = _Conversion(attributes_from(read_mcp(original))).stored_form()
        except ValidationError:
            return None
        return original if write(as_read) == write(self._converted().stored_form()) else None

    def stored_form(self) -> dict[str, Any]:
        """It opens as a result that shows a model the same, though its objects have become plain data."""
        stored = self._converted().stored_form()
        original = self.mcp_original()
        if original is not None and not self._is_written_as(original):
            stored[ORIGINAL_SLOT] = without_payloads(original, stored.get("content", []))
        return stored

    def _is_written_as(self, original: dict[str, Any]) -> bool:
        return original_call_tool_result(original, None) == call_tool_result(self.for_mcp(), None)

    def _converted(self) -> "_Conversion":
        if self._conversion is None:
            self._conversion = _Conversion(self.attributes(), self._losses)
        return self._conversion


class _Conversion:
    """The values of a result as JSON data. What no model sees is converted only when it is needed."""

    def __init__(self, result: Attributes, losses: tuple[str, ...] = ()) -> None:
        self.result = result
        self._losses = losses
        self._parts = read_parts(result.content)
        self._converter = OutputConverter()
        self._error: str | None = None
        if result.error is not None:
            self._error = to_text(self._converter.read(as_error(result.error), "error").shown)
        self._is_replaced = result.model_output is not None
        if self._is_replaced:
            self._shown = self._converter.read(result.model_output, "model_output").shown
            self._output = ABSENT
        else:
            self._shown, self._output = self._converter.read(as_output(result.output), "output")
        # Converting a replaced output later adds its media to the reader's.
        self._media_for_model = list(self._converter.media)

    def for_model(self) -> Content:
        data = None if self._hides_output() else self._output
        return self._content(self._media_for_model, data, None)

    def for_mcp(self, with_hidden_output: bool) -> Content:
        if with_hidden_output or not self._hides_output():
            output = self._stored_output()
            content = self._content(self._converter.media, output, self._metadata())
            content.hides_data = self._hides_output()
        else:
            media = [item for item in self._media_for_model if item.for_model]
            content = self._content(media, None if self._is_replaced else self._shown, self._metadata())
        content.mcp_fields = self.result.mcp_fields
        return content

    def _hides_output(self) -> bool:
        """All of it, or something inside it."""
        return self._is_replaced or (self._converter.withheld_something and self._shows_another_value())

    def _shows_another_value(self) -> bool:
        return self._is_replaced or (self._shown is not self._output and self._shown != self._output)

    def stored_form(self) -> dict[str, Any]:
        output = self._stored_output()
        success = bool(self.result.success)
        stored = {"output": output, "success": success, "error": self._error, "metadata": self._metadata()}
        content = [part_of(item, index) for index, item in enumerate(self._converter.media)]
        for part, item in zip(self.result.content or (), self._parts, strict=True):
            content.append(stored_part(part, item))
        if content:
            stored["content"] = content
        if self._shows_another_value():
            # As null, a NaN would stop hiding the output.
            stored["model_output"] = "null" if self._shown is None else self._shown
        for key, attribute in FURTHER_SLOTS.items():
            value = getattr(self.result, attribute)
            if value is not None and key != ORIGINAL_SLOT:
                stored[key] = stored_value(value, key)
        return stored

    def has_media(self) -> bool:
        """Whether there is media in the values. The parts do not count."""
        self._stored_output()
        return bool(self._converter.media)

    def _stored_output(self) -> Any:
        if self._is_replaced and self._output is ABSENT:
            self._output = self._converter.read(as_output(self.result.output), "output", for_model=False).stored
        return self._output

    def _metadata(self) -> dict[str, Any]:
        metadata = stored_value(self.result.metadata or {}, "metadata")
        if not isinstance(metadata, dict):
            raise ValidationError(f"expected an object, found {describe(metadata)}", "/metadata")
        return metadata

    def _content(self, media: list[Item], data: Any, meta: dict[str, Any] | None) -> Content:
        """A failure's error, then the output or what replaces it, then the media in those, then the parts."""
        failed = not self.result.success
        error = self._error if _has_words(self._error) else None
        text = None
        if self._is_replaced or self.result.output is not None:
            text = to_text(self._shown)
        is_hidden = self._is_replaced and not _has_words(text)

        items = media + self._parts
        if error and not failed and error != text:
            items.insert(0, Text(ERROR_OF_A_SUCCESS + error))
        if text and not is_hidden and not (failed and text == error):
            items.insert(0, Text(text))
        if error and failed:
            _put_first(error, items)
        if text == "" and not is_hidden and not items:
            items.append(Text(""))

        losses = [*self._losses, *self._converter.losses]
        if _has_long_base64(text) or _has_long_base64(error):
            losses.append("it holds base64 as text, which a model cannot read; make it a part")
        return Content(items, failed, data, meta, tuple(losses))


def as_output(output: Any) -> Any:
    """Bytes that are the whole output are a file."""
    if not isinstance(output, BYTES):
        return output
    payload = Payload(bytes(output))
    return Media(FILE, actual_type(payload.raw[:HEAD], None), payload=payload)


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
