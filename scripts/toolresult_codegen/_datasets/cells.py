"""Read a cell as its slot's type. What does not fit stays text, for the class to refuse."""

import ast
import contextlib
import datetime
import functools
import re
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

from toolresult_files.workbooks import Day, Number
from toolresult_types._support import quoted

from .._model import JsonValue, ListOf, Model, Nested, Range, Scalar, leaves, walk
from .cell_numbers import BadCell, NumberReader

_BRACKETS = {"square": "[]", "curly": "{}", "paren": "()", "none": ""}
_DATE_SPELLINGS = (
    *("%d %m %Y", "%m %d %Y", "%Y %m %d", "%Y%m%d", "%d %m %y", "%m %d %y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y", "%Y %m %d 00:00:00"),
)
_REMEMBERED_CELLS = 1000
_WITHOUT_ZONE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d(?:\.\d+)?)?")
_LEADING_ZERO = re.compile(r"0\d")
_QUOTED_ITEM = r"""(?:"[^"\\]*"|'[^'\\]*')"""
_PRINTED_LIST = re.compile(rf"\[{_QUOTED_ITEM}(?:, ?{_QUOTED_ITEM})*+\]")


class Notation(NamedTuple):
    """How lists and booleans are written, by the annotations and the defaults of LinkML's own converter."""

    brackets: str
    delimiter: str
    strips_items: bool
    booleans: dict[str, bool]


def notation_of(model: Model, list_delimiter: str | None) -> Notation:
    annotations = {tag: str(each.get("value", "")) for tag, each in model.header.get("annotations", {}).items()}
    booleans = {"true": True, "t": True, "false": False, "f": False}
    for tag, value in (("boolean_falsy", False), ("boolean_truthy", True)):
        for word in annotations.get(tag, "").split(","):
            if word.strip():
                booleans[word.strip().lower()] = value
    return Notation(
        brackets=_BRACKETS.get(annotations.get("list_wrapper", ""), "[]"),
        delimiter=list_delimiter or annotations.get("list_delimiter") or "|",
        strips_items=annotations.get("list_strip_whitespace", "").lower() != "false",
        booleans=booleans,
    )


class CellReader:
    """Reads one column. `read` raises BadCell, and is None if the cells are taken as they are."""

    def __init__(self, range_: Range, notation: Notation, separator: str) -> None:
        self._notation = notation
        scalars = [leaf for leaf in leaves(range_) if isinstance(leaf, Scalar)]
        self._kinds = {scalar.kind for scalar in scalars}
        texts = [scalar for scalar in scalars if scalar.kind == "string"]
        self._formats = {text.format for text in texts}
        self._choices = {choice for text in texts for choice in text.choices or ()}
        takes_anything = any(isinstance(leaf, JsonValue) for leaf in leaves(range_))
        self._takes_free_text = takes_anything or any(text.choices is None and not text.format for text in texts)
        self.numbers = NumberReader(separator, is_integer="number" not in self._kinds)
        self._takes_numbers = not self._kinds.isdisjoint({"integer", "number"})
        self._is_list = any(isinstance(inner, ListOf | Nested) for inner in walk(range_))
        self._is_only_list = isinstance(range_, ListOf)
        self._escape_or_delimiter = re.compile(
            rf"(\\\\|\\{re.escape(notation.delimiter)}|{re.escape(notation.delimiter)})"
        )
        self._read_item = self._item_reader()
        if self._read_item is not None:
            # Most columns repeat a few values.
            self._read_item = functools.lru_cache(_REMEMBERED_CELLS, typed=True)(self._read_item)
        self.read: Callable[[str], Any] | None = self._read_item
        if not scalars and not takes_anything:
            self.read = _refuse_object
        elif self._is_list:
            self.read = self._read_list

    def may_take(self, text: str) -> bool:
        return self._takes_free_text or text in self._choices or text.lower() in self._boolean_words()

    def look_ahead(self, cells: Iterable[str]) -> None:
        if not self._takes_numbers:
            return
        if self._is_list:
            cells = (item for cell in cells for item in self._items(cell))
        self.numbers.look_ahead(cells)

    def _boolean_words(self) -> dict[str, bool]:
        return self._notation.booleans if "boolean" in self._kinds else {}

    def _item_reader(self) -> Callable[[str], Any] | None:
        if self._kinds == {"boolean"}:
            return self._read_boolean
        if self._takes_numbers and self._kinds <= {"integer", "number"}:
            return self.numbers.read
        if self._kinds - {"string"}:
            return self._read_one_of_several
        if self._takes_free_text:
            return None
        if "date-time" in self._formats and "date" not in self._formats:
            return _read_moment
        if "date" in self._formats:
            return self._read_date
        return None

    def _read_boolean(self, cell: str) -> bool:
        booleans = self._notation.booleans
        value = booleans.get(cell.strip().lower())
        if value is None:
            advice = "the schema's annotations boolean_truthy and boolean_falsy can add words"
            raise BadCell(f"expected a boolean ({', '.join(booleans)}), found {quoted(cell)}; {advice}")
        return value

    def _read_date(self, cell: str) -> str:
        if (len(cell) == 10 and cell[4] == "-") or cell in self._choices:
            return cell
        if dates := _dates_meant(cell):
            raise BadCell(f"expected a date as YYYY-MM-DD, found {quoted(cell)}; write {' or '.join(dates)}")
        return cell

    def _read_one_of_several(self, cell: str) -> Any:
        if cell in self._choices:
            return cell
        # As a number, a code such as 007 would lose its zeros.
        is_code = self._takes_free_text and _LEADING_ZERO.match(cell)
        if self._takes_numbers and not is_code:
            number = self.numbers.read(cell)
            fits = isinstance(number, int) or "number" in self._kinds or not self._takes_free_text
            if not isinstance(number, str) and fits:
                return number
        return self._boolean_words().get(cell.lower(), cell)

    def _read_list(self, cell: str) -> Any:
        items: list[Any] = self._items(cell)
        is_single = not self._is_only_list and items == [cell]
        if self._read_item is not None:
            items = [self._read_item(item) for item in items]
        return items[0] if is_single else items

    def _items(self, cell: str) -> list[str]:
        if isinstance(cell, Number | Day):
            return [cell]
        notation = self._notation
        if notation.brackets and cell.startswith(notation.brackets[0]):
            # As pandas and JSON write a list.
            if _PRINTED_LIST.fullmatch(cell):
                with contextlib.suppress(SyntaxError, ValueError):
                    return list(ast.literal_eval(cell))
            cell = _without_brackets(cell, notation.brackets)
        items = self._split_with_escapes(cell) if "\\" in cell else cell.split(notation.delimiter)
        if notation.strips_items:
            items = [item.strip() for item in items]
        return [item for item in items if item]

    def _split_with_escapes(self, cell: str) -> list[str]:
        delimiter = self._notation.delimiter
        items: list[list[str]] = [[]]
        for piece in self._escape_or_delimiter.split(cell):
            if piece == delimiter:
                items.append([])
            elif piece in ("\\\\", f"\\{delimiter}"):
                items[-1].append(piece[1:])
            else:
                items[-1].append(piece)
        return ["".join(pieces) for pieces in items]


def _without_brackets(cell: str, brackets: str) -> str:
    """Those of `[a]|[b]` stay, since the first does not pair with the last."""
    depth = 0
    for index, character in enumerate(cell):
        if character == brackets[0]:
            depth += 1
        elif character == brackets[1]:
            depth -= 1
        if depth == 0:
            return cell[1:-1] if index == len(cell) - 1 else cell
    return cell


def _read_moment(cell: str) -> str:
    if not _WITHOUT_ZONE.fullmatch(cell):
        return cell
    # A workbook does not tell midnight from a date.
    moment = cell.replace(" ", "T") if ":" in cell else f"{cell}T00:00:00"
    raise BadCell(f"expected a date and time with a time zone, found {quoted(cell)}; if it is UTC, write {moment}Z")


def _dates_meant(cell: str) -> list[str]:
    words = " ".join(re.split(r"[-/., ]+", cell[:50].strip()))
    dates = set()
    for spelling in _DATE_SPELLINGS:
        if spelling == "%Y%m%d" and len(words) != len("YYYYMMDD"):
            continue
        with contextlib.suppress(ValueError):
            dates.add(datetime.datetime.strptime(words, spelling).date().isoformat())
    return sorted(dates)


def _refuse_object(cell: str) -> str:
    raise BadCell(f"expected an object, which a cell cannot hold, found {quoted(cell)}; use JSON or YAML for it")
