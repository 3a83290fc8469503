"""The limits that hold when the caller names none."""

from collections.abc import Mapping

from .._apis.api import Capabilities
from .._apis.limits import RESULT_TOKENS, Limits
from .store import Spill, is_store

# Other tokenizers give up to a third more than our estimate, and the system prompt and the answer need room too.
_SHARE_OF_INPUT = 2 / 3
SHARE_OF_TURN = 1 / 2


def limits_for(capabilities: Capabilities, given: Mapping[str, int | None] | None, spill: Spill | None) -> Limits:
    """Text is cut unasked only if a Store keeps it."""
    limits = capabilities.limits
    if is_store(spill):
        total = capabilities.input_tokens * _SHARE_OF_INPUT
        # In a small window, the limit on a turn would else cut each large result a second time.
        limits = limits._replace(tokens=min(RESULT_TOKENS, total * SHARE_OF_TURN), total_tokens=total)
    return limits.overridden(given) if given else limits
