"""What every check of a conversation is given, and what it finds."""

import enum
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .._apis.reading import Path
from .edits import Edits
from .history import Conversation


class Severity(enum.Enum):
    REFUSED = enum.auto()
    """The API would refuse the request."""
    UNFINISHED = enum.auto()
    """The API would refuse it now, but the list may not be meant to be sent yet."""
    TOLERATED = enum.auto()
    """The API is not known to refuse it."""


Fix = Callable[[Edits], list[str]]
"""Records the edits that mend a problem, and gives the warnings for the caller."""


class Problem(NamedTuple):
    """Problems of one result may share their `fix`. Without one, the caller gets the `warning`, if there is any.

    `stale_thinking` numbers the thinking blocks that were written when the place was still fitted in another way.
    """

    path: Path
    reason: str
    fix: Fix | None = None
    warning: str | None = None
    severity: Severity = Severity.REFUSED
    stale_thinking: range = range(0)


Check = Callable[[Conversation], Iterator[Problem]]


def numbers_in(ranges: Iterable[range]) -> list[int]:
    """Each once, in time that does not grow with how much the ranges overlap."""
    numbers: list[int] = []
    for each in sorted(ranges, key=lambda each: each.start):
        first_new = numbers[-1] + 1 if numbers else 0
        numbers += range(max(each.start, first_new), each.stop)
    return numbers


def notice(words: str) -> Problem:
    return Problem((0,), words, warning=words, severity=Severity.TOLERATED)
