"""The ToolResult wrapper."""

import reprlib
from typing import Any, Self

from toolresult_types import CallToolResult, ToolResultContent, ToolResultRecord
from toolresult_types._json import parse, write

from ._content.outputs import to_data, to_display, well_formed
from ._content.parts import MEDIA_TYPES, checked_parts
from ._content.payload import as_base64
from ._mcp import write as _to_mcp
from ._mcp.read import read_result


class ToolResult:
    """What a tool returns: an output or an error, and any text, images and files that go with it.

    `content` is a list of parts, as `text_part` and `image_part` make them. A malformed part raises ValidationError.
    `model_output`, unless it is None, is what a model sees in place of `output`. A model never sees `metadata`.
    """

    def __init__(
        self,
        output: Any,
        success: bool = True,
        error: str | None = None,
        metadata: dict[str, Any] | None = None,
        content: list[dict[str, Any]] | None = None,
        model_output: Any = None,
    ) -> None:
        checked_parts(content)
        self.output = output
        self.success = success
        self.error = error
        self.metadata = metadata or {}
        self.content = content
        self.model_output = model_output

    @property
    def is_multimodal(self) -> bool:
        """True when there is any part."""
        return bool(self.content)

    def to_dict(self) -> dict[str, Any]:
        """The stored form, which is the schema's ToolResultRecord. A part's bytes become base64."""
        stored = {
            "output": to_data(self.output, "output"),
            "success": bool(self.success),
            "error": _to_mcp.error_text(self),
            "metadata": _to_mcp.metadata_of(self),
        }
        for part in checked_parts(self.content):
            if part["type"] in MEDIA_TYPES and part.get("data") is not None:
                part["data"] = as_base64(part["data"])
            stored.setdefault("content", []).append(part)
        if (model_output := to_data(self.model_output, "model_output")) is not None:
            stored["model_output"] = model_output
        elif self.model_output is not None:
            stored["model_output"] = "null"  # A NaN: as null it would stop hiding the output.
        return stored

    def to_json(self) -> str:
        """The stored form as JSON text."""
        return write(self.to_dict())

    @classmethod
    def from_dict(cls, data: Any) -> Self:
        """Open a stored form."""
        ToolResultRecord.from_dict(data)
        fields: dict[str, Any] = {"output": None, **data}
        return cls(**fields)

    @classmethod
    def from_json(cls, text_or_bytes: str | bytes | bytearray) -> Self:
        """Open a stored form from JSON text."""
        return cls.from_dict(parse(text_or_bytes))

    @classmethod
    def from_mcp(cls, value: Any) -> Self:
        """Read a CallToolResult or ToolResultContent: a dict, our class, or the mcp SDK's."""
        return cls(**read_result(value))

    def to_tool_result_content(self, tool_use_id: str) -> ToolResultContent:
        """The block that answers a tool use in a sampling conversation."""
        return _to_mcp.to_tool_result_content(self, tool_use_id)

    def to_call_tool_result(self, protocol: str | None = None) -> CallToolResult:
        """The answer to `tools/call` for one protocol revision, or for all that have structured results."""
        return _to_mcp.to_call_tool_result(self, protocol)

    def to_mcp_sdk(self, protocol: str | None = None) -> Any:
        """The mcp SDK's own CallToolResult, the one thing that its servers do not flatten into a text block."""
        try:
            from mcp.types import CallToolResult as SdkResult
        except ImportError as error:
            raise ImportError("to_mcp_sdk needs the mcp package, which toolresult's mcp extra installs") from error
        return SdkResult.model_validate(self.to_call_tool_result(protocol).to_dict())

    def __str__(self) -> str:
        if not self.success:
            return f"Error: {_to_mcp.error_text(self)}"
        output = None if isinstance(self.model_output, str) and not self.model_output else self.output
        if output is not None or not self.content:
            return to_display(output)
        texts = [part["text"] for part in self.content if part["type"] == "text"]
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
        from ._content.notebook import to_html

        return to_html(self)


def multimodal_content(*parts: dict[str, Any], output: Any = None, success: bool = True) -> ToolResult:
    """A result made of parts."""
    return ToolResult(output, success, content=list(parts))


def resolve_model_output(result: Any) -> Any:
    """The `model_output` of any object, or None."""
    return getattr(result, "model_output", None)
