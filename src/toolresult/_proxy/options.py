"""What the proxy holds a result to."""

from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from .._apis.limits import FOR_ANY_TOOL, Limits
from .._fit.store import Store
from .._requirements import require_known

MESSAGE_BYTES = "message_bytes"
DEFAULT_LIMITS = dict(FOR_ANY_TOOL)
_OF_A_CONVERSATION = ("total_tokens", "many_images", "many_image_pixels")
_LIMIT_NAMES = [*(name for name in Limits._fields if name not in _OF_A_CONVERSATION), MESSAGE_BYTES]


class Options(NamedTuple):
    limits: Limits
    message_bytes: float
    keeps_structured: bool
    shortens_lists: bool = False
    """Whether the lists in structuredContent may lose items."""
    files: Store | None = None
    """Where a file that is not sent as it came is saved for the user."""


def options_with(given: Mapping[str, int | None], *, keeps_structured: bool) -> Options:
    """A limit that is missing or None is lifted. Raises ValueError for an unknown one."""
    for name in given:
        require_known("limit", name, _LIMIT_NAMES)
    of_content = dict(given)
    message_bytes = of_content.pop(MESSAGE_BYTES, None)
    if not isinstance(message_bytes, int | float | None):
        raise ValueError(f"the limit {MESSAGE_BYTES} must be a number or None, not {message_bytes!r}")
    limits = Limits().overridden(of_content)
    return Options(limits, inf if message_bytes is None else message_bytes, keeps_structured)
