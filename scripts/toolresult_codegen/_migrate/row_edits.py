"""Put changed cells into the text of a row. All else stays as it was written."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from toolresult_files.tables import MISSING, cell_spans


class RowEdit(NamedTuple):
    """Indexes count the cells of the old row. The `added` cells go before the one at `added_at`."""

    changed: dict[int, "NewCell"]
    removed: frozenset[int]
    added: list["NewCell"]
    added_at: int

    @property
    def is_empty(self) -> bool:
        return not (self.changed or self.removed or self.added)


class NewCell(NamedTuple):
    """`is_text` is false for a number, a boolean and an absent value, which R writes without quotes."""

    text: str
    is_text: bool


class KeptLines:
    """Gives a table's reader the line feeds that it expects, and keeps each line as it was until it is taken."""

    def __init__(self, source: TextIO, *, keeps: bool) -> None:
        self._source = source
        self._lines: deque[str] = deque(maxlen=None if keeps else 0)
        self._taken = 0

    def readline(self, size: int, /) -> str:
        line = self._source.readline(size)
        if line:
            self._lines.append(line)
        return line.rstrip("\r\n") + "\n" if line.endswith(("\r", "\r\n")) else line

    def take_to(self, number: int) -> str:
        """The lines up to and with that one, counted from 1."""
        lines = [self._lines.popleft() for _ in range(number - self._taken)]
        self._taken = number
        return "".join(lines)

    def take_rest(self) -> Iterator[str]:
        yield from self._lines
        yield from self._source


def edited_row(text: str, edit: RowEdit, separator: str, *, quotes_all_text: bool) -> str:
    """`text` is the row with its line end."""
    if edit.is_empty:
        return text
    row = text.removeprefix("\ufeff")
    mark = text.removesuffix(row)
    row = row.rstrip("\r\n")
    line_end = text[len(mark) + len(row) :]
    cells = [row[start:end] for start, end in cell_spans(row, separator)]
    # Quotes that no cell needs show that the table's writer put them around every cell.
    quotes_all = all(map(_is_quoted, cells)) and not all(_needs_quotes(cell.strip()[1:-1], separator) for cell in cells)

    def written(new: NewCell, like: str) -> str:
        if new.is_text:
            wants_quotes = quotes_all or quotes_all_text or _is_quoted(like)
        else:
            wants_quotes = quotes_all and new.text != MISSING
        if wants_quotes or _needs_quotes(new.text, separator):
            return _padded(_in_quotes(new.text), like)
        return _padded(new.text, like)

    # A row that ends early is filled up only as far as its values reach.
    is_short = len(cells) < edit.added_at
    added = [] if is_short and not any(cell.text for cell in edit.added) else edit.added
    width = max([edit.added_at if added else 0, *(index + 1 for index in edit.changed)])
    cells += [""] * (width - len(cells))
    new_cells = []
    for index, cell in enumerate(cells):
        if index in edit.changed:
            new_cells.append(written(edit.changed[index], cell))
        elif index not in edit.removed:
            new_cells.append(cell)
        if index + 1 == edit.added_at:
            new_cells += [written(new, _spaces_before(cell)) for new in added]
    return mark + separator.join(new_cells) + line_end


def _is_quoted(cell: str) -> bool:
    return cell.lstrip(" ").startswith('"')


def _needs_quotes(text: str, separator: str) -> bool:
    return text != text.strip() or any(character in text for character in (separator, '"', "\n"))


def _in_quotes(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'


def _spaces_before(cell: str) -> str:
    return cell.removesuffix(cell.lstrip(" "))


def _padded(text: str, like: str) -> str:
    rest = like.lstrip(" ")
    return _spaces_before(like) + text + rest.removeprefix(rest.rstrip(" "))
