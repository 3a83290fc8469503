"""How much text a result may have, and the search for the most that fits."""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from .tokens import is_within, most_characters

_T = TypeVar("_T")


class Room(NamedTuple):
    characters: float
    tokens: float

    def holds(self, text: str) -> bool:
        return len(text) <= self.characters and is_within(text, self.tokens)

    def most_characters(self, text: str) -> int:
        return int(min(len(text), self.characters, most_characters(self.tokens)))


def largest(attempt: Callable[[int], _T | None], most: int) -> _T | None:
    """The attempt with about the largest size up to `most` that gives anything."""
    best = None
    low, high = 0, most
    # The last hundredth is not worth further attempts.
    while low <= high and (best is None or high - low >= low // 100):
        size = (low + high) // 2
        outcome = attempt(size)
        if outcome is None:
            high = size - 1
        else:
            best = outcome
            low = size + 1
    return best
