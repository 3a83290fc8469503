"""How much input is read, and how the rest is refused. The limits on nesting and YAML are the classes' own."""

from collections.abc import Iterable, Iterator
from typing import TextIO

from toolresult_types._support import quoted

from .findings import Finding, Place, at_line
from .positions import Piece

MAX_CHARACTERS = 256_000_000
"""In one line of JSON Lines, one JSON file or one YAML document."""

MAX_ROW_CHARACTERS = 10_000_000
MAX_ROW_CELLS = 16_384
"""As many columns as Excel has."""

MAX_WORKBOOK_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 300_000_000
MAX_WORKBOOK_CELLS = 5_000_000
"""In all sheets, each counted from A1 to its last filled row and column."""
MAX_WORKBOOK_MEMORY = 800_000_000

TOO_LARGE = f"expected at most {MAX_CHARACTERS:,} characters in one piece, found more"


class Unreadable(Exception):
    """A piece of input is damaged or past a limit. `line` and `column` count from the start of that piece."""

    def __init__(self, rule: str, message: str, line: int | None = None, column: int = 1) -> None:
        self.rule = rule
        self.message = message
        self.line = line
        self.column = column

    def finding(self, file: str, piece: Piece | None = None) -> Finding:
        """Without a `piece`, the line is that of the file."""
        if self.line is None:
            return Place(file).error(self.rule, self.message)
        line, column = self.line, self.column
        if piece is not None:
            line, column = piece.in_file(line, column)
        return at_line(file, line, column).error(self.rule, self.message)


def joined(chunks: Iterable[str]) -> str:
    kept = []
    size = 0
    for chunk in chunks:
        size += len(chunk)
        if size > MAX_CHARACTERS:
            raise Unreadable("limit", f"{TOO_LARGE}; JSON Lines has no limit on the whole file")
        kept.append(chunk)
    return "".join(kept)


def lines_of(text: TextIO) -> Iterator[str]:
    number = 0
    while line := text.readline(MAX_CHARACTERS + 1):
        number += 1
        if len(line) > MAX_CHARACTERS:
            raise Unreadable("limit", f"{TOO_LARGE}; the rest of the file was not read", number)
        yield line.removeprefix("\ufeff")  # Files joined with cat keep their marks.


def utf8(text: str, advice: str = "save the file as UTF-8, or give validate -s its --encoding") -> bytes:
    """Refuses the surrogates that stand for bytes which could not be decoded."""
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        column = error.start - text.rfind("\n", 0, error.start)
        raise Unreadable("syntax", f"not UTF-8 text; {advice}", line, column) from None


def line_in(raw: bytes, line: int) -> bytes:
    lines = raw.split(b"\n", line)
    return lines[line - 1] if 1 <= line <= len(lines) else b""


def excerpt(raw: bytes, line: int, column: int) -> str:
    """What stands where a parser gave up, which shows a NaN, a comment or an invisible character for what it is."""
    from_there = line_in(raw, line)[max(column - 1, 0) : column + 29]
    shown = from_there.decode(errors="ignore").rstrip()
    return f", near {quoted(shown)}" if shown else ""
