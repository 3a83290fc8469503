"""Find the JSON in other text: in server-sent events, and behind the prefix of a log line."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from .limits import MAX_CHARACTERS, TOO_LARGE, Unreadable
from .positions import Piece

# An object, a list of objects, or a quoted string that holds one.
_START = re.compile(r'(?:\[\s{0,20})?\{\s{0,80}"|"(?=\[?\{\\")')
_EVENT_DATA = "data:"
_EVENT_COMMENT = re.compile(r":(?!:)")  # A log line may begin with the address ::1.
_OTHER_EVENT_FIELD = re.compile(r":|(event|id|retry):[^{]*$")
_MOST_FALSE_STARTS = 8
_DECODER = json.JSONDecoder(parse_int=str)


def json_in(lines: Iterable[tuple[int, str]], keys: Collection[str]) -> Iterator[Piece]:
    """Each JSON text among numbered lines. One that is damaged comes too, if it has one of the `keys`."""
    for passage in _passages(lines):
        text = passage.text
        position = 0
        false_starts = 0
        # Line breaks are counted only once, up to `counted`.
        counted = 0
        line_index = 0
        line_start = 0
        while false_starts < _MOST_FALSE_STARTS and (found := _START.search(text, position)):
            start = found.start()
            line_index += text.count("\n", counted, start)
            line_start = max(line_start, text.rfind("\n", counted, start) + 1)
            counted = start
            try:
                _, position = _DECODER.raw_decode(text, start)
            except (json.JSONDecodeError, RecursionError) as error:
                stopped_at = error.pos if isinstance(error, json.JSONDecodeError) else len(text)
                position = max(stopped_at, start + 1)
                false_starts += 1
                if _has_key(text[start : position + 1], keys):
                    yield _part_of(passage, text[start:], line_index, start - line_start)
                    break
            else:
                yield _part_of(passage, text[start:position], line_index, start - line_start)


def _has_key(text: str, keys: Collection[str]) -> bool:
    # The second spelling is that of JSON inside a string.
    return any(f'"{key}"' in text or f'"{key}\\"' in text for key in keys)


def _part_of(passage: Piece, text: str, line_index: int, indent: int) -> Piece:
    first, *others = passage.margins[line_index : line_index + text.count("\n") + 1]
    return Piece(text, passage.line + line_index, [first + indent, *others])


def _passages(lines: Iterable[tuple[int, str]]) -> Iterator[Piece]:
    """Single lines, but for the data lines of one event and the lines of indented JSON, which are joined."""
    kept: list[str] = []
    margins: list[int] = []
    first = 0
    size = 0
    is_event = False
    previous = ""
    for number, whole in lines:
        line = whole.rstrip()
        if is_event and _OTHER_EVENT_FIELD.match(line):
            # It is no part of the data. An empty line in its place keeps the numbers of those that follow.
            kept.append("")
            margins.append(0)
            size += len(line)
            _check_size(size, first)
            continue
        if _EVENT_COMMENT.match(line):
            line = ""
        data = None
        if line.startswith(_EVENT_DATA):
            data = line.removeprefix(_EVENT_DATA).removeprefix(" ")
        if is_event:
            goes_on = data is not None and not (previous.endswith("}") and data.startswith("{"))
        else:
            goes_on = bool(kept) and kept[0].endswith(("{", "[")) and line.startswith((" ", "\t", "}", "]"))
        if not goes_on:
            if kept:
                yield Piece("\n".join(kept), first, margins)
            kept = []
            margins = []
            first = number
            size = 0
            is_event = data is not None
        previous = line if data is None else data
        kept.append(previous)
        margins.append(len(line) - len(previous))
        size += len(line)
        _check_size(size, first)
    if kept:
        yield Piece("\n".join(kept), first, margins)


def _check_size(size: int, first_line: int) -> None:
    if size > MAX_CHARACTERS:
        raise Unreadable("limit", f"{TOO_LARGE}; the rest of the file was not read", first_line)
