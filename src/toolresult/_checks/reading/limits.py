"""How much input is read, and how the rest is refused. The limits on nesting and YAML are the classes' own."""

from toolresult_types._support import quoted

MAX_CHARACTERS = 256_000_000
"""In one line of JSON Lines, one JSON file or one YAML document."""

TOO_LARGE = f"expected at most {MAX_CHARACTERS:,} characters in one piece, found more"


class Unreadable(Exception):
    """A piece of input is damaged or past a limit. `line` counts from the start of that piece."""

    def __init__(self, rule: str, message: str, line: int | None = None) -> None:
        self.rule = rule
        self.message = message
        self.line = line


def excerpt(raw: bytes, line: int, column: int) -> str:
    """What stands where a parser gave up, which shows a NaN, a comment or an invisible character for what it is."""
    text = b"".join(raw.split(b"\n", line)[line - 1 : line])
    shown = text[max(column - 1, 0) : column + 29].decode(errors="ignore").rstrip()
    return f", near {quoted(shown)}" if shown else ""
