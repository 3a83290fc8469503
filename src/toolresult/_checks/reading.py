"""Split a file into JSON values: one document, JSON Lines, YAML documents, or those in a log."""

import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePath
from typing import Any, NamedTuple

import jiter

from toolresult_types._support import TOO_DEEP, syntax_error

from .classes import is_known_key
from .embedded import json_in
from .finding import Finding, Place
from .limits import MAX_CHARACTERS, TOO_LARGE, Unreadable, excerpt

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_YAML_SUFFIXES = (".yaml", ".yml")
_JSON_SUFFIXES = (".json", *_LINES_SUFFIXES)
SUFFIXES = (*_JSON_SUFFIXES, *_YAML_SUFFIXES, ".sse")
_LINES_TO_LOOK_AT = 20
_YAML_MARKER = re.compile(r"(---|\.\.\.)(\s|$)")
_JSON_START = re.compile(r'\s*(\{|\[\s*([{\["\]]|$))')
_YAML_START = re.compile(r"""\s*(---|%YAML|-\s|(?!event:)["']?[a-z_][\w-]*["']?:(\s|$))""")
_LABELLED_JSON = re.compile(r'(\w+): ?\[?\{\s*("|$)')


class Value(NamedTuple):
    """`line` is set when the value is one of many in a file of lines."""

    data: Any
    line: int | None = None


def read_values(stream: io.BufferedReader, file: str) -> Iterator[Value | Finding]:
    """The values in the stream, with a finding in place of each that cannot be read."""
    # Undecodable bytes become surrogates, so that they spoil only their own line.
    text = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)[:4]), errors="surrogateescape")
    try:
        yield from _read_any_format(_lines(text), file)
    except Unreadable as problem:
        yield _finding(problem, file, 1)
    except UnicodeError as error:
        yield Place(file).error("syntax", f"the file is cut short or is not Unicode text: {error}")
    finally:
        if not stream.closed:
            text.detach()


def records_in(
    values: Iterable[Value | Finding], file: str | None
) -> Iterator[tuple[list[tuple[Any, Place]], bool] | Finding]:
    """For each value, its records with their places, and whether it is a list of them."""
    numbers = itertools.count(1)
    for value in values:
        if isinstance(value, Finding):
            yield value
        elif not isinstance(value.data, list):
            yield [(value.data, Place(file, value.line or next(numbers), bool(value.line)))], False
        elif value.line:
            yield [(data, Place(file, value.line, True, f"/{index}")) for index, data in enumerate(value.data)], True
        else:
            yield [(data, Place(file, next(numbers))) for data in value.data], True


def _finding(problem: Unreadable, file: str, first_line: int) -> Finding:
    line = None if problem.line is None else first_line + problem.line - 1
    return Place(file, line, is_line=True).error(problem.rule, problem.message)


def _lines(text: io.TextIOWrapper) -> Iterator[str]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_CHARACTERS + 1), ""), 1):
        if len(line) > MAX_CHARACTERS:
            raise Unreadable("limit", f"{TOO_LARGE}; the rest of the file was not read", number)
        yield line.removeprefix("\ufeff")  # Files joined with cat keep their marks.


def _read_any_format(lines: Iterator[str], file: str) -> Iterator[Value | Finding]:
    suffix = PurePath(file).suffix.lower()
    if suffix in _YAML_SUFFIXES:
        return _read_yaml(lines, file)
    start, is_json_lines = _look_ahead(lines, named_so=suffix in _LINES_SUFFIXES)
    lines = itertools.chain(start, lines)
    said = [line for line in start if line.strip() and not line.startswith("#")]
    if suffix in _JSON_SUFFIXES or (said and _JSON_START.match(said[0])):
        if is_json_lines:
            return _read_lines(lines, file, may_be_log=suffix not in _JSON_SUFFIXES)
        if suffix == ".json" and said and _is_event_stream(said):
            return _read_log(enumerate(lines, 1), file)
        if suffix in _JSON_SUFFIXES or not any(map(_has_prefixed_json, said[1:] * _is_json(said[0]))):
            return _read_json(_joined(lines), file, None) if any(map(str.strip, start)) else iter(())
    elif suffix not in (".log", ".sse") and not _is_log(said):
        return _read_yaml(lines, file)
    return _read_log(enumerate(lines, 1), file)


def _is_event_stream(lines: list[str]) -> bool:
    return all(line.startswith(("event:", "data:", "id:", "retry:", ":")) for line in lines)


def _is_log(lines: list[str]) -> bool:
    """A line such as `sent: {...}` is YAML too, but `sent` is no key of ours, and our `data` is never an object."""
    if any(line.startswith(("content:", "type:", "role:", "success:")) for line in lines):
        return False
    labels = (found[1] for line in lines if (found := _LABELLED_JSON.match(line)))
    return bool(lines) and (not _YAML_START.match(lines[0]) or any(k == "data" or not is_known_key(k) for k in labels))


def _has_prefixed_json(line: str) -> bool:
    return not _JSON_START.match(line) and any(json_in([(1, line)]))


def _read_lines(lines: Iterator[str], file: str, *, may_be_log: bool) -> Iterator[Value | Finding]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if not line.startswith("{") and _has_prefixed_json(line):
            yield from _read_log(itertools.chain([(number, line)], numbered if may_be_log else ()), file)
        elif line.strip():
            yield from _read_json(line, file, number)


def _read_log(lines: Iterable[tuple[int, str]], file: str) -> Iterator[Value | Finding]:
    for number, text in json_in(lines):
        yield from _read_json(text, file, number)


def _look_ahead(lines: Iterator[str], *, named_so: bool) -> tuple[list[str], bool]:
    """The first lines, and whether they are JSON Lines, which people also save as .json or pipe in."""
    start, count, previous_is_whole = [], 0, False
    for line in lines:
        start.append(line)
        if not line.strip():
            continue
        count += 1
        if count == 1 and named_so and line.strip() not in ("{", "["):
            return start, True
        # Inside one JSON document, a whole value is followed by a comma or a closing bracket.
        if previous_is_whole and (count == 2 or line.startswith("{")):
            return start, True
        if count == _LINES_TO_LOOK_AT or line.rstrip() == "---":
            return start, False
        previous_is_whole = line.startswith(("{", "[")) and _is_json(line)
    return start, previous_is_whole and count > 1


def _is_json(line: str) -> bool:
    try:
        jiter.from_json(line.encode())
    except ValueError:
        return False
    return True


def _joined(lines: Iterable[str]) -> str:
    kept, size = [], 0
    for line in lines:
        size += len(line)
        if size > MAX_CHARACTERS:
            raise Unreadable("limit", f"{TOO_LARGE}; JSON Lines has no limit on the whole file")
        kept.append(line)
    return "".join(kept)


def _utf8(text: str) -> bytes:
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        line = text.count("\n", 0, error.start) + 1
        raise Unreadable("syntax", "not UTF-8 text; save the file as UTF-8", line) from None


def _read_json(text: str, file: str, line: int | None) -> Iterator[Value | Finding]:
    try:
        data, duplicate = _parse_json(_utf8(text.rstrip()), is_line=line is not None)
    except Unreadable as problem:
        yield _finding(problem, file, line or 1)
        return
    if duplicate:
        place = Place(file, (line or 1) + (duplicate.line or 1) - 1, is_line=True)
        yield place.warning(duplicate.rule, duplicate.message)
    yield Value(data, line)


def _parse_json(raw: bytes, *, is_line: bool) -> tuple[Any, Unreadable | None]:
    """The data, and a note on the first key that appears twice."""
    try:
        return jiter.from_json(raw, allow_inf_nan=False, cache_mode="keys", catch_duplicate_keys=True), None
    except ValueError as error:
        strict_error = str(error)
    try:
        data = jiter.from_json(raw, allow_inf_nan=False, cache_mode="keys")
    except ValueError as error:
        message = syntax_error(error).message
        line, column = _position_in(str(error))
        if message == TOO_DEEP:
            raise Unreadable("limit", message, line) from None
        message = message.replace("line 1 ", "") if is_line else message
        found = "" if "EOF" in message else excerpt(raw, line, column)
        raise Unreadable("syntax", message + found, line) from None
    key = strict_error.removeprefix("Detected duplicate key ").rpartition(" at line ")[0][:80]
    message = f"the key {key} appears twice in one object, and readers differ on which counts; keep one"
    return data, Unreadable("duplicate-key", message, _position_in(strict_error)[0])


def _position_in(jiter_message: str) -> tuple[int, int]:
    found = re.search(r"at line (\d+) column (\d+)$", jiter_message)
    return (int(found[1]), int(found[2])) if found else (1, 1)


def _read_yaml(lines: Iterator[str], file: str) -> Iterator[Value | Finding]:
    from .yaml_document import load_document

    for first_line, document in _yaml_documents(lines):
        try:
            data = load_document(_utf8(_joined(line for _, line in document)))
        except Unreadable as problem:
            yield _finding(problem, file, first_line)
            if problem.line is None:
                return
        else:
            if data is not None:
                yield Value(data)


def _yaml_documents(lines: Iterator[str]) -> Iterator[tuple[int, Iterator[tuple[int, str]]]]:
    """Documents are cut apart before parsing, so that a damaged one does not hide the next."""
    count, has_content = 0, False

    def document_number(numbered: tuple[int, str]) -> int:
        nonlocal count, has_content
        line = numbered[1]
        marker = _YAML_MARKER.match(line)
        count += bool(marker and marker[1] == "---" and has_content)
        # Comments and directives ahead of a marker belong to the document that it starts.
        has_content = has_content or bool(marker) or line.lstrip()[:1] not in ("", "#", "%")
        number = count
        if marker and marker[1] == "...":
            count, has_content = count + 1, False
        return number

    for _, group in itertools.groupby(enumerate(lines, 1), document_number):
        first = next(group)
        yield first[0], itertools.chain([first], group)  # noqa: B031
