"""The ToolResult wrapper, and the helpers that make its parts."""

import os
import reprlib
from typing import Any, Self, TypeVar

from toolresult_types import CallToolResult, ToolResultContent
from toolresult_types._support import parse, write

from ._content import mime as mimes
from ._content.attributes import ARGUMENTS, FURTHER_SLOTS, Attributes, attributes_of
from ._content.blocks import AUDIO, FILE, HIDDEN_KEY, IMAGE, TEXT, TOOL_USE_ID
from ._content.parts import read_parts
from ._content.payload import first_bytes
from ._content.warning import warn
from ._convert.class_names import MCP_RESULTS, UNFINISHED, is_one_of
from ._convert.display import to_html, to_repr, to_str
from ._convert.mcp_objects import attached_part, wire_form
from ._convert.outputs import OutputConverter
from ._convert.pictures import picture_data
from ._convert.values import ORIGINAL_SLOT, Returned, has_media, opened, read_value
from ._mcp import revisions
from ._mcp import write as mcp
from ._mcp.read import attributes_from, read_mcp


class ToolResult:
    """What a tool returns: an output or an error, and any text, images and files that go with it.

    `content` is a list of parts, as `text_part` and `image_part` make them. A malformed part raises ValidationError.
    `model_output`, unless it is None, is what a model sees in place of `output`. A model never sees `metadata`.
    """

    mcp_fields: dict[str, Any] | None = None
    """The other keys of the MCP result that this one was read from. `to_call_tool_result` writes them again."""

    mcp_original: dict[str, Any] | None = None
    """The MCP result that this one was read from, which is written in its place until it is edited."""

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

        A result stays that result, be it ours, another library's with the same attributes, or MCP's, which is repaired
        if it is sloppy. An exception is a failure, and an HTTP response or a finished process may be one. A dict
        that is a valid MCP result or stored form is that result. Anything else is the output.
        """
        if isinstance(value, ToolResult):
            return value
        return result_with(cls, read_value(value).attributes())

    @property
    def is_multimodal(self) -> bool:
        """True when there is any part, or a picture or other media in the output."""
        return bool(self.content) or has_media(attributes_of(self))

    def to_dict(self) -> dict[str, Any]:
        """The stored form, which is the schema's ToolResultRecord. A part's bytes become base64."""
        return Returned(attributes_of(self)).stored_form()

    def to_json(self) -> str:
        """The stored form as JSON text."""
        return write(self.to_dict())

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Open a stored form."""
        return result_with(cls, opened(data))

    @classmethod
    def from_json(cls, text_or_bytes: str | bytes | bytearray) -> Self:
        """Open a stored form from JSON text."""
        return cls.from_dict(parse(text_or_bytes))

    @classmethod
    def from_mcp(cls, value: Any) -> Self:
        """Read a CallToolResult or ToolResultContent: a dict, our class, the mcp SDK's or FastMCP's."""
        data = wire_form(value) if is_one_of(value, MCP_RESULTS + UNFINISHED) else value
        return result_with(cls, attributes_from(read_mcp(data)))

    def to_tool_result_content(self, tool_use_id: str, *, trust_audience: bool = False) -> ToolResultContent:
        """The block that answers a tool use in a sampling conversation."""
        use_id = OutputConverter().read(tool_use_id, TOOL_USE_ID).stored
        returned = read_value(self)
        original = _original(returned, trust_audience)
        if original and (block := mcp.original_tool_result_content(original, use_id)):
            return block
        content = returned.for_mcp()
        warn(mcp.unseen_parts_warning(content, trust_audience))
        return mcp.tool_result_content(content, use_id, trust_audience)

    def to_call_tool_result(self, protocol: str | None = None, *, trust_audience: bool = False) -> CallToolResult:
        """The answer to `tools/call` for one protocol revision, or for all that have structured results.

        A hidden output and the parts for the user travel in its `_meta`, where clients do not show them to a model.
        With `trust_audience`, such a part is a block with its `audience`, for a client that is known to honour that.
        A result that came from MCP is written as it came, until it is edited.
        """
        result, warnings = written_for_mcp(self, protocol, trust_audience)
        warn(warnings)
        return result

    def to_mcp_sdk(self, protocol: str | None = None, *, trust_audience: bool = False) -> Any:
        """The mcp SDK's own CallToolResult, the one thing that its servers do not flatten into a text block."""
        try:
            from mcp.types import CallToolResult as SdkResult
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] != "mcp":
                raise
            raise ImportError("to_mcp_sdk needs the mcp package, which toolresult's mcp extra installs") from error
        result, warnings = written_for_mcp(self, protocol, trust_audience)
        warn(warnings)
        return SdkResult.model_validate(result.to_dict())

    def __str__(self) -> str:
        return to_str(attributes_of(self))

    @reprlib.recursive_repr()
    def __repr__(self) -> str:
        return to_repr(attributes_of(self))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, ToolResult):
            return NotImplemented
        return _values_of(self) == _values_of(other)

    def __hash__(self) -> int:
        # PraisonAI's class is hashable. Every attribute can change, so none can go into the hash.
        return hash(ToolResult)

    def _repr_html_(self) -> str:
        return to_html(attributes_of(self))


_Result = TypeVar("_Result", bound=ToolResult)


def result_with(cls: type[_Result], attributes: Attributes) -> _Result:
    result = cls(**{name: getattr(attributes, name) for name in ARGUMENTS})
    for name in FURTHER_SLOTS.values():
        value = getattr(attributes, name)
        if value is not None or not hasattr(result, name):
            vars(result)[name] = value
    return result


def _values_of(result: ToolResult) -> dict[str, Any]:
    """Where a result came from does not count."""
    return {key: value for key, value in result.to_dict().items() if key != ORIGINAL_SLOT}


def written_for_mcp(result: ToolResult, protocol: str | None, trust_audience: bool) -> tuple[CallToolResult, list[str]]:
    """With the warnings for the caller."""
    revisions.check_revision(protocol)
    returned = read_value(result)
    original = _original(returned, trust_audience)
    if original and (as_it_came := mcp.original_call_tool_result(original, protocol)):
        return as_it_came, []
    content = returned.for_mcp()
    return mcp.call_tool_result(content, protocol, trust_audience), mcp.unseen_parts_warning(content, trust_audience)


def _original(returned: Returned, trust_audience: bool) -> dict[str, Any] | None:
    """One that has parts for the user in its `_meta` will not do for a caller who wants them as blocks."""
    original = returned.mcp_original()
    if original and trust_audience and HIDDEN_KEY in original.get("_meta", {}):
        return None
    return original


def stored_form(value: Any, returned: Returned) -> dict[str, Any]:
    """Of what a tool returned, without converting it again. A subclass may have a form of its own."""
    if isinstance(value, ToolResult) and type(value).to_dict is not ToolResult.to_dict:
        return value.to_dict()
    return returned.stored_form()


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
    return {"type": TEXT, "text": text}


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
