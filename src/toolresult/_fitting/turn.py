"""Fit one turn's results to an API: their media, their text and their ids."""

from collections.abc import Callable

from .._apis.api import Call, Terms
from .._apis.limits import Limits
from .._content.centre import Media, Note
from .ids import id_fault
from .text import LONGEST_FLAG, cut, flagged

Spill = Callable[[str, str], object]


def fit_turn(terms: Terms, calls: list[Call], mode: str, limits: Limits, spill: Spill | None = None) -> list[str]:
    """Change the calls until the API takes them, and give a warning for each loss."""
    warnings: list[str] = []
    ids: set[str] = set()
    if _has_media(calls):
        from .placing import place_media

        place_media(terms, calls, mode, limits)
    for call in calls:
        content = call.content
        losses = [*content.losses]
        if fault := id_fault(terms, call.id, ids):
            losses.append(fault)
        length = LONGEST_FLAG
        for item in content.items:
            if not isinstance(item, Media):
                length += len(item.text) + 1
                if isinstance(item, Note):
                    losses.append(item.words)
        if content.failed and not terms.has_error_flag:
            content.items = flagged(content.items)
        if length > limits.text_characters and (
            note := cut([content.items], limits.text_characters, _for(call, spill))
        ):
            losses.append(note.words)
        for loss in losses:
            warnings.append(f"{call.title}: {loss}")
    return warnings


def _has_media(calls: list[Call]) -> bool:
    for call in calls:
        for item in call.content.items:
            if isinstance(item, Media):
                return True
    return False


def _for(call: Call, spill: Spill | None) -> Callable[[str], object] | None:
    return spill and (lambda text: spill(text, call.id))
