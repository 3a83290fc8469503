"""Find the JSON in other text: in server-sent events, and behind the prefix of a log line."""

import json
import re
from collections.abc import Iterable, Iterator

from .limits import MAX_CHARACTERS, TOO_LARGE, Unreadable

# An object, a list of objects, or a quoted string that holds one.
_START = re.compile(r'(?:\[\s{0,20})?\{\s{0,80}"|"(?=\[?\{\\")')
_WORTH_A_REPORT = re.compile(r'"(jsonrpc|content)\\?"')
_EVENT_DATA = "data:"
_MOST_FALSE_STARTS = 8
_DECODER = json.JSONDecoder(parse_int=str)


def json_in(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Each JSON text among numbered lines, with its number. One that is damaged comes too, if it may be a result."""
    for number, text in _passages(lines):
        position = counted = false_starts = 0
        while false_starts < _MOST_FALSE_STARTS and (found := _START.search(text, position)):
            start = found.start()
            number, counted = number + text.count("\n", counted, start), start
            try:
                _, position = _DECODER.raw_decode(text, start)
            except (json.JSONDecodeError, RecursionError) as error:
                position, false_starts = max(getattr(error, "pos", len(text)), start + 1), false_starts + 1
                if _WORTH_A_REPORT.search(text, start, position + 1):
                    yield number, text[start:]
                    break
            else:
                yield number, text[start:position]


def _passages(lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    """Single lines, but for the data lines of one event and the lines of indented JSON, which are joined."""
    kept: list[str] = []
    first, size, is_event = 0, 0, False
    for number, whole in lines:
        line = whole.rstrip()
        data = line.removeprefix(_EVENT_DATA).removeprefix(" ") if line.startswith(_EVENT_DATA) else None
        if is_event:
            goes_on = data is not None and not (kept[-1].endswith("}") and data.startswith("{"))
        else:
            goes_on = bool(kept) and kept[0].endswith(("{", "[")) and line.startswith((" ", "\t", "}", "]"))
        if not goes_on:
            yield from [(first, "\n".join(kept))] if kept else ()
            kept, first, size, is_event = [], number, 0, data is not None
        kept.append(line if data is None else data)
        if (size := size + len(line)) > MAX_CHARACTERS:
            raise Unreadable("limit", f"{TOO_LARGE}; the rest of the file was not read", first)
    yield from [(first, "\n".join(kept))] if kept else ()
