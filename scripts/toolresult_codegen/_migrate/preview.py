"""Show what a migration would do to a file, as a unified diff."""

import bisect
import difflib
import re
from collections import Counter
from collections.abc import Iterator

_CONTEXT_LINES = 3
# A file's text must not drive the terminal. Tabs and line ends stay, so that `patch` can apply the diff.
_CONTROL = re.compile(r"(?!\r\n)[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def unified_diff(file: str, old_text: str, new_text: str) -> Iterator[str]:
    """Each line has its line end."""
    old, new = _lines(old_text), _lines(new_text)
    name = _escaped(file).replace("\n", "\\n")
    yield f"--- {name}\n"
    yield f"+++ {name}\n"
    for hunk in _LineMatcher(old, new).get_grouped_opcodes(_CONTEXT_LINES):
        _, old_start, _, new_start, _ = hunk[0]
        _, _, old_end, _, new_end = hunk[-1]
        yield f"@@ -{_span(old_start, old_end)} +{_span(new_start, new_end)} @@\n"
        for tag, old_start, old_end, new_start, new_end in hunk:
            if tag == "equal":
                yield from _marked(" ", old[old_start:old_end])
            else:
                yield from _marked("-", old[old_start:old_end])
                yield from _marked("+", new[new_start:new_end])


class _LineMatcher(difflib.SequenceMatcher[str]):
    """difflib's time grows with the square of the changes, so it gets only the stretches between unique lines."""

    def __init__(self, old: list[str], new: list[str]) -> None:
        super().__init__(None, old, new)
        self._old = old
        self._new = new

    def get_matching_blocks(self) -> list[difflib.Match]:
        blocks: list[difflib.Match] = []
        old_start = new_start = 0
        for old_end, new_end in [*_unique_pairs(self._old, self._new), (len(self._old), len(self._new))]:
            stretch = difflib.SequenceMatcher(None, self._old[old_start:old_end], self._new[new_start:new_end])
            for match in stretch.get_matching_blocks()[:-1]:
                _append(blocks, difflib.Match(old_start + match.a, new_start + match.b, match.size))
            old_start, new_start = old_end, new_end
        return [*blocks, difflib.Match(len(self._old), len(self._new), 0)]


def _append(blocks: list[difflib.Match], match: difflib.Match) -> None:
    """Blocks that touch are joined, or else a hunk would show the unchanged lines between them."""
    last = blocks[-1] if blocks else None
    if last is not None and (last.a + last.size, last.b + last.size) == (match.a, match.b):
        blocks[-1] = last._replace(size=last.size + match.size)
    else:
        blocks.append(match)


def _unique_pairs(old: list[str], new: list[str]) -> list[tuple[int, int]]:
    """The places of lines that each text has once: the most that keep their order, as patience diff finds them."""
    old_counts, new_counts = Counter(old), Counter(new)
    new_places = {line: place for place, line in enumerate(new)}
    run_ends: list[tuple[int, int]] = []
    before: dict[tuple[int, int], tuple[int, int] | None] = {}
    for place, line in enumerate(old):
        if old_counts[line] == new_counts[line] == 1:
            pair = (place, new_places[line])
            length = bisect.bisect(run_ends, new_places[line], key=lambda end: end[1])
            before[pair] = run_ends[length - 1] if length else None
            run_ends[length : length + 1] = [pair]
    pairs = []
    last = run_ends[-1] if run_ends else None
    while last is not None:
        pairs.append(last)
        last = before[last]
    return pairs[::-1]


def _lines(text: str) -> list[str]:
    # str.splitlines also splits at characters that end no line for `patch`.
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def _span(start: int, end: int) -> str:
    return f"{start},0" if start == end else f"{start + 1},{end - start}"


def _marked(mark: str, lines: list[str]) -> Iterator[str]:
    for line in lines:
        ending = "" if line.endswith("\n") else "\n\\ No newline at end of file\n"
        yield mark + _escaped(line) + ending


def _escaped(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
