"""Shorten a result's structuredContent, so that its schema still holds and all of it can be read again."""

from collections.abc import Callable, Iterator
from math import inf
from typing import Any, NamedTuple

from .._content.items import Note
from .._fit.cutting import StringCutter, TextLimit
from .._fit.store import RenamedStore, Store, place_in, where_kept
from .._fit.tokens import largest
from .exact_json import encoded
from .options import Options
from .tool_list import ListedTool

NOTE_KEY = "toolresult/note"

_FEWEST_CHARACTERS = 500
_LEAST_SAVING = 500  # Characters. A cut must save more than its note takes.
_FEWEST_ITEMS = 2
_MOST_LISTS_NAMED = 3
_LONGEST_PATH = 60


class ShorterData(NamedTuple):
    """`originals` are the texts that its notes name, and `words` say what was done."""

    data: Any
    originals: list[str]
    words: str


def shorter_data(
    data: Any, raw: bytes, options: Options, most_bytes: float, store: Store | RenamedStore, tool: ListedTool
) -> ShorterData | None:
    """`raw` is the data as JSON. None if it needs no change, or must go whole."""
    whole = raw.decode()
    limits = tool.limits_for(whole, options.limits)
    limit = TextLimit(limits.text_characters, limits.tokens)

    def fits(json: bytes) -> bool:
        return len(json) <= most_bytes and limit.holds(json.decode())

    if fits(raw):
        return None
    cutter = _DataCutter(data, whole, store, lambda value: fits(encoded(value)), limit.most_characters(whole))
    for shorter in cutter.choices(shortens_lists=options.shortens_lists):
        if tool.allows(shorter.data) and all(where_kept(store, text, "").is_stored for text in shorter.originals):
            return shorter
    return None


class _DataCutter:
    def __init__(
        self, data: Any, whole: str, store: Store | RenamedStore, fits: Callable[[Any], bool], most_characters: int
    ) -> None:
        self._data = data
        self._whole = whole
        self._store = store
        self._fits = fits
        self._most_characters = most_characters
        self._string_cutters: dict[str, StringCutter] = {}
        self._cut_strings: list[str] = []
        self._gaps: list[str] = []

    def choices(self, *, shortens_lists: bool) -> Iterator[ShorterData]:
        """The best first. Cutting the strings is worth it even if that is not enough."""
        shortest = self._with_strings_of(_FEWEST_CHARACTERS)
        if self._fits(shortest.data):
            yield self._largest(self._with_strings_of, _FEWEST_CHARACTERS, self._most_characters) or shortest
            return
        has_place_for_note = isinstance(self._data, dict) and NOTE_KEY not in self._data
        if shortens_lists and has_place_for_note and (shorter := self._with_shorter_lists()):
            yield shorter
        if shortest.originals:
            yield shortest

    def _with_shorter_lists(self) -> ShorterData | None:
        """Doubling finds the rough count first, since an attempt takes as long as its lists are."""
        too_many = _FEWEST_ITEMS
        while too_many < self._most_characters and self._fits(self._with_lists_of(too_many).data):
            too_many *= 2
        return self._largest(self._with_lists_of, _FEWEST_ITEMS, too_many)

    def _largest(self, cut_to: Callable[[int], ShorterData], least: int, most: int) -> ShorterData | None:
        def attempt(more: int) -> ShorterData | None:
            shorter = cut_to(least + more)
            return shorter if self._fits(shorter.data) else None

        return largest(attempt, most)

    def _with_strings_of(self, characters: int) -> ShorterData:
        data = self._cut(characters, inf)
        return ShorterData(data, self._cut_strings, "its long strings were cut")

    def _with_lists_of(self, items: int) -> ShorterData:
        data = self._cut(_FEWEST_CHARACTERS, items)
        named = self._gaps[:_MOST_LISTS_NAMED]
        if more := len(self._gaps) - len(named):
            named.append(f"some of {more:,} more lists")
        words = f"{', and '.join(named)} were left out"
        note = Note(words + place_in(self._store, self._whole).words)
        return ShorterData(data | {NOTE_KEY: note.text}, [*self._cut_strings, self._whole], words)

    def _cut(self, characters: int, items: float) -> Any:
        self._cut_strings = []
        self._gaps = []
        return self._shortened(self._data, characters, items, "")

    def _shortened(self, value: Any, characters: int, items: float, path: str) -> Any:
        if isinstance(value, str) and len(value) > characters + _LEAST_SAVING:
            return self._string(value, characters)
        if isinstance(value, dict):
            return {key: self._shortened(item, characters, items, f"{path}/{key}") for key, item in value.items()}
        if isinstance(value, list):
            kept = self._indexes_to_keep(len(value), items, path)
            return [self._shortened(value[index], characters, items, f"{path}/{index}") for index in kept]
        return value

    def _string(self, text: str, characters: int) -> str:
        if text not in self._string_cutters:
            self._string_cutters[text] = StringCutter(text, place_in(self._store, text))
        self._cut_strings.append(text)
        return self._string_cutters[text].cut(characters)

    def _indexes_to_keep(self, count: int, most: float, path: str) -> list[int]:
        """Those of the first and the last items."""
        if count <= most:
            return list(range(count))
        tail = int(most) // 2
        head = int(most) - tail
        where = path[:_LONGEST_PATH]
        self._gaps.append(f"{count - head - tail:,} of the {count:,} items of {where} (after the first {head:,})")
        return [*range(head), *range(count - tail, count)]
