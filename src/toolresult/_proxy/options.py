"""What the proxy holds a result to."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from .._apis.limits import FOR_ANY_TOOL, Limits
from .._requirements import require_known

_MESSAGE_BYTES = "message_bytes"
DEFAULT_LIMITS = {**FOR_ANY_TOOL, _MESSAGE_BYTES: 1_000_000}  # Claude Desktop refuses a result of over 1,048,576.
_OF_A_CONVERSATION = ("total_tokens", "many_images", "many_image_pixels")
_LIMIT_NAMES = [*(name for name in Limits._fields if name not in _OF_A_CONVERSATION), _MESSAGE_BYTES]


class Options(NamedTuple):
    limits: Limits
    message_bytes: float
    keeps_structured: bool


def options_with(given: Mapping[str, int | None], *, keeps_structured: bool) -> Options:
    """A limit that is missing or None is lifted. Raises ValueError for an unknown one."""
    for name in given:
        require_known("limit", name, _LIMIT_NAMES)
    of_content = dict(given)
    message_bytes = of_content.pop(_MESSAGE_BYTES, None)
    if not isinstance(message_bytes, int | float | None):
        raise ValueError(f"the limit {_MESSAGE_BYTES} must be a number or None, not {message_bytes!r}")
    limits = Limits().overridden(of_content)
    return Options(limits, inf if message_bytes is None else message_bytes, keeps_structured)
