"""Carry a tool's text, images, files and failures to MCP and to model APIs without loss."""

from toolresult_types import CallToolResult, ToolResultContent, ValidationError

from ._helpers import audio_part, file_part, image_part, text_part
from ._messages import DeliveryWarning, to_messages
from ._result import ToolResult, multimodal_content, resolve_model_output

__all__ = [
    "CallToolResult",
    "DeliveryWarning",
    "ToolResult",
    "ToolResultContent",
    "ValidationError",
    "audio_part",
    "file_part",
    "image_part",
    "multimodal_content",
    "resolve_model_output",
    "text_part",
    "to_messages",
]
