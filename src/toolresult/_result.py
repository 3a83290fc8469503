"""The ToolResult wrapper, and the helpers that make its parts."""

import os
import reprlib
from typing import Any, Self

from toolresult_types import CallToolResult, TextPart, ToolResultContent, ToolResultRecord
from toolresult_types._support import CLASSES, parse, write

from ._content import mime as mimes
from ._content.attributes import Attributes, attributes_of, is_wrapper
from ._content.blocks import AUDIO, FILE, IMAGE, tag_of
from ._content.items import Content
from ._content.parts import read_parts
from ._content.payload import first_bytes, well_formed
from ._convert.class_names import MCP_RESULTS, UNFINISHED, is_one_of
from ._convert.mcp_objects import attached_part, mcp_data, wire_form
from ._convert.outcomes import from_exception
from ._convert.outputs import OutputConverter, stored_value
from ._convert.pictures import picture_data
from ._convert.table import outcome_of
from ._convert.values import ConvertedResult, error_text, has_media, to_display
from ._mcp import read, revisions
from ._mcp import write as mcp
from ._mcp.fields import added_fields_of

_TEXT = tag_of(TextPart)
_FURTHER_SLOTS = {
    key: slot.attribute
    for key, slot in CLASSES[ToolResultRecord.__name__].slots.items()
    if key not in Attributes._fields
}
"""Slots of the stored form beyond the six. Each is an attribute of a result that was opened with it."""


class ToolResult:
    """What a tool returns: an output or an error, and any text, images and files that go with it.

    `content` is a list of parts, as `text_part` and `image_part` make them. A malformed part raises ValidationError.
    `model_output`, unless it is None, is what a model sees in place of `output`. A model never sees `metadata`.
    """

    mcp_fields: dict[str, Any] | None = None
    """Fields that `from_mcp` read, that a schema edit has declared, and that `to_call_tool_result` writes again."""

    def __init__(
        self,
        output: Any,
        success: bool = True,
        error: str | BaseException | None = None,
        metadata: dict[str, Any] | None = None,
        content: list[dict[str, Any]] | None = None,
        model_output: Any = None,
    ) -> None:
        read_parts(content)
        self.output = output
        self.success = success
        self.error = error
        self.metadata = metadata or {}
        self.content = content
        self.model_output = model_output

    @classmethod
    def of(cls, value: Any) -> "ToolResult":
        """A result from whatever a tool returned.

        A result stays that result, be it ours, another library's with the same attributes, or MCP's. An exception is a
        failure, and an HTTP response or a finished process may be one. Anything else, and any dict, is the output.
        """
        if isinstance(value, ToolResult):
            return value
        if isinstance(value, ToolResultRecord):
            return cls.from_dict(value.to_dict())
        data = mcp_data(value)
        return cls(*attributes_for(value)) if data is None else cls.from_mcp(data)

    @property
    def is_multimodal(self) -> bool:
        """True when there is any part, or a picture or other media in the output."""
        return bool(self.content) or has_media(attributes_of(self))

    def to_dict(self) -> dict[str, Any]:
        """The stored form, which is the schema's ToolResultRecord. A part's bytes become base64."""
        return stored_form(self, ConvertedResult(attributes_of(self)))

    def to_json(self) -> str:
        """The stored form as JSON text."""
        return write(self.to_dict())

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Open a stored form."""
        ToolResultRecord.from_dict(data)
        fields: dict[str, Any] = {"output": None} | {key: data[key] for key in Attributes._fields if key in data}
        result = cls(**fields)
        for key, attribute in _FURTHER_SLOTS.items():
            if key in data or not hasattr(result, attribute):
                vars(result)[attribute] = data.get(key)
        return result

    @classmethod
    def from_json(cls, text_or_bytes: str | bytes | bytearray) -> Self:
        """Open a stored form from JSON text."""
        return cls.from_dict(parse(text_or_bytes))

    @classmethod
    def from_mcp(cls, value: Any) -> Self:
        """Read a CallToolResult or ToolResultContent: a dict, our class, the mcp SDK's or FastMCP's."""
        data = wire_form(value) if is_one_of(value, MCP_RESULTS + UNFINISHED) else value
        result = cls(**read.attributes_from(read.checked_result(data))._asdict())
        if added := added_fields_of(data):
            result.mcp_fields = added
        return result

    def to_tool_result_content(self, tool_use_id: str) -> ToolResultContent:
        """The block that answers a tool use in a sampling conversation."""
        use_id = OutputConverter().read(tool_use_id, "toolUseId").stored
        return mcp.tool_result_content(content_for_mcp(self), use_id)

    def to_call_tool_result(self, protocol: str | None = None) -> CallToolResult:
        """The answer to `tools/call` for one protocol revision, or for all that have structured results."""
        revisions.check_revision(protocol)
        return mcp.call_tool_result(content_for_mcp(self), protocol)

    def to_mcp_sdk(self, protocol: str | None = None) -> Any:
        """The mcp SDK's own CallToolResult, the one thing that its servers do not flatten into a text block."""
        try:
            from mcp.types import CallToolResult as SdkResult
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] != "mcp":
                raise
            raise ImportError("to_mcp_sdk needs the mcp package, which toolresult's mcp extra installs") from error
        return SdkResult.model_validate(self.to_call_tool_result(protocol).to_dict())

    def __str__(self) -> str:
        if not self.success:
            return f"Error: {error_text(self.error)}"
        output = None if isinstance(self.model_output, str) and not self.model_output else self.output
        if output is not None or not self.content:
            return to_display(output)
        texts = [part["text"] for part in self.content if part["type"] == _TEXT]
        return well_formed("\n".join(filter(None, texts))) if texts else "[multimodal tool result]"

    def __repr__(self) -> str:
        short = reprlib.Repr()
        short.maxstring = short.maxother = 200
        failure = "" if self.success else f", error={short.repr(self.error)}"
        parts = f", parts={len(self.content)}" if self.content else ""
        return f"ToolResult(success={self.success}, output={short.repr(self.output)}{failure}{parts})"

    def __eq__(self, other: object) -> bool:
        return self.to_dict() == other.to_dict() if isinstance(other, ToolResult) else NotImplemented

    def __hash__(self) -> int:
        # PraisonAI's class is hashable. Every attribute can change, so none can go into the hash.
        return hash(ToolResult)

    def _repr_html_(self) -> str:
        from ._convert.notebook import to_html

        return to_html(attributes_of(self))


def stored_form(result: ToolResult, converted: ConvertedResult) -> dict[str, Any]:
    stored = converted.stored_form()
    for key, attribute in _FURTHER_SLOTS.items():
        value = vars(result).get(attribute)
        if value is not None:
            stored[key] = stored_value(value, key)
    return stored


def content_for_mcp(result: ToolResult) -> Content:
    content = ConvertedResult(attributes_of(result)).for_mcp()
    content.mcp_fields = result.mcp_fields
    return content


def attributes_for(value: Any) -> Attributes:
    """The attributes that `ToolResult.of` gives to a value that is not MCP's."""
    if isinstance(value, BaseException):
        return Attributes(None, False, error_text(from_exception(value)))
    if outcome := outcome_of(value):
        return outcome._replace(error=error_text(outcome.error))
    if is_wrapper(value):
        return attributes_of(value)
    return Attributes(value)


def multimodal_content(*parts: dict[str, Any], output: Any = None, success: bool = True) -> ToolResult:
    """A result made of parts."""
    return ToolResult(output, success, content=list(parts))


def resolve_model_output(result: Any) -> Any:
    """The `model_output` of any object, or None."""
    return getattr(result, "model_output", None)


class _Default(str):
    """A MIME type that the caller did not choose, which gives way to the bytes."""


_PNG, _WAV, _UNKNOWN = _Default("image/png"), _Default("audio/wav"), _Default(mimes.UNKNOWN)


def text_part(text: str) -> dict[str, Any]:
    """A part that holds text."""
    return {"type": _TEXT, "text": text}


def image_part(
    data: Any = None, *, mime: str = _PNG, name: str | None = None, url: str | None = None
) -> dict[str, Any]:
    """A picture, at a `url` or else from `data`.

    `data` is bytes, base64, a data: URI, a `pathlib.Path`, a binary stream, a Pillow image or a figure. A str is never
    opened as a file.
    """
    return _media_part(IMAGE, data, mime, name, url)


def audio_part(
    data: Any = None, *, mime: str = _WAV, name: str | None = None, url: str | None = None
) -> dict[str, Any]:
    """A recording. It takes what `image_part` takes."""
    return _media_part(AUDIO, data, mime, name, url)


def file_part(
    data: Any = None, *, mime: str = _UNKNOWN, name: str | None = None, url: str | None = None
) -> dict[str, Any]:
    """A document or any other file. It takes what `image_part` takes."""
    return _media_part(FILE, data, mime, name, url)


def _media_part(tag: str, data: Any, mime: str, name: str | None, url: str | None) -> dict[str, Any]:
    if url is not None:
        place = {"url": url}
    else:
        data, file_name = _contents(data)
        place = {"data": data}
        name = name or file_name
        if isinstance(mime, _Default):
            mime = _found_type(data, mime, file_name, name)
    if isinstance(mime, _Default):
        mime = str(mime)
    part = {"type": tag, "mime": mime} | place
    if name:
        part["name"] = name
    return part


def _found_type(data: Any, default: str, file_name: str | None, name: str | None) -> str:
    """The type that the bytes or the name give. Only data that came from no file falls back on the default."""
    head = first_bytes(data)
    if file_name:
        return mimes.actual_type(head, None, file_name)
    if not head:
        return default
    found = mimes.actual_type(head, default, str(name))
    return default if found == mimes.UNKNOWN else found


def _contents(data: Any) -> tuple[Any, str | None]:
    """What a path, a stream or a picture holds, and the name of its file."""
    if isinstance(data, os.PathLike):
        with open(data, "rb") as file:
            return file.read(), os.path.basename(data)
    if hasattr(data, "getbuffer"):
        return data.getvalue(), None  # A buffer that was just written stands at its end.
    if hasattr(data, "read"):
        if hasattr(data, "seekable") and data.seekable():
            data.seek(0)
        path = getattr(data, "name", None)
        raw = data.read()
        if isinstance(raw, str):
            raw = raw.encode()
        return raw, os.path.basename(path) if isinstance(path, str) else None
    if part := attached_part(data):
        return part.get("data"), part.get("name")
    return picture_data(data) or data, None
