"""One page of a stored text."""

from .room import largest
from .tokens import PAGE_TOKENS, is_within, most_characters

NOTE_TOKENS = 100


def page(text: str, offset: int) -> str:
    """It ends inside a line only if that is very long. Without its note, it is just a slice of the text."""
    rest = text[offset : offset + int(most_characters(PAGE_TOKENS)) + 1]
    if is_within(rest, PAGE_TOKENS):
        return rest

    def attempt(size: int) -> int | None:
        return size if is_within(rest[:size], PAGE_TOKENS - NOTE_TOKENS) else None

    size = largest(attempt, len(rest)) or 1
    size = rest.rfind("\n", size // 2, size) + 1 or size
    end = offset + size
    return f"{rest[:size]}\n[{len(text) - end:,} more characters follow; go on with offset={end}]"
