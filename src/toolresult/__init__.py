"""Carry a tool's text, images, files and failures to MCP and to model APIs without loss."""

from toolresult_types import CallToolResult, ToolResultContent, ValidationError

from ._content.warning import DeliveryWarning
from ._convert.outputs import register_output
from ._fit.store import Store
from ._fit.tokens import estimate_tokens
from ._messages import fit_messages, from_messages, to_messages
from ._result import ToolResult, audio_part, file_part, image_part, multimodal_content, resolve_model_output, text_part

__all__ = [
    "CallToolResult",
    "DeliveryWarning",
    "Store",
    "ToolResult",
    "ToolResultContent",
    "ValidationError",
    "audio_part",
    "estimate_tokens",
    "file_part",
    "fit_messages",
    "from_messages",
    "image_part",
    "multimodal_content",
    "register_output",
    "resolve_model_output",
    "text_part",
    "to_messages",
]
