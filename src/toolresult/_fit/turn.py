"""Fit one turn's results to an API: their media, their text and their ids."""

import math

from .._apis.api import Answer, Capabilities, id_fault
from .._apis.limits import Limits
from .._content.items import Media, Note
from .cutting import LONGEST_FLAG, cut, flagged, joined
from .store import Spill
from .tokens import is_within

_HUGE = 200_000


def fit_turn(
    capabilities: Capabilities, calls: list[Answer], mode: str, limits: Limits, spill: Spill | None = None
) -> list[str]:
    """Change the calls until the API takes them, and give a warning for each loss."""
    warnings: list[str] = []
    ids: set[str] = set()
    if _has_media(calls):
        from .placing import place_media

        place_media(capabilities, calls, mode, limits)
    for call in calls:
        content = call.content
        losses = [*content.losses]
        if fault := id_fault(capabilities, call.id, ids):
            losses.append(fault)
        length = LONGEST_FLAG
        for item in content.items:
            if not isinstance(item, Media):
                length += len(item.text) + 1
                if isinstance(item, Note):
                    losses.append(item.words)
        if content.failed and not capabilities.has_error_flag:
            content.items = flagged(content.items)
        # A character is at most four tokens, so most results need no closer look.
        if length > limits.text_characters or 4 * length > limits.tokens or 4 * length > _HUGE:
            losses += _cut_text(call, limits, spill)
        for loss in losses:
            warnings.append(f"{call.title}: {loss}")
    return warnings


def _has_media(calls: list[Answer]) -> bool:
    for call in calls:
        for item in call.content.items:
            if isinstance(item, Media):
                return True
    return False


def _cut_text(call: Answer, limits: Limits, spill: Spill | None) -> list[str]:
    items = call.content.items
    if note := cut([items], limits, call.name, call.id, spill):
        return [note.words]
    if limits.tokens == math.inf and not is_within(joined(items), _HUGE):
        return [f"it has over {_HUGE:,} tokens, and was sent so; the limit tokens would cut it"]
    return []
