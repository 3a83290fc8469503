"""Split a file into JSON values: one document, JSON Lines, YAML documents, or those in a log."""

import io
import itertools
import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import jiter

from toolresult_types._support import TOO_DEEP, syntax_error

from ..finding import Finding, Place
from .embedded import json_in
from .formats import Format, format_of, has_prefixed_json, is_named_json
from .limits import MAX_CHARACTERS, TOO_LARGE, Unreadable, excerpt

_YAML_MARKER = re.compile(r"(---|\.\.\.)(\s|$)")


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
    format_, lines = format_of(lines, file)
    match format_:
        case Format.JSON:
            return _read_json(_joined(lines), file, None)
        case Format.JSON_LINES:
            return _read_lines(lines, file)
        case Format.YAML:
            return _read_yaml(lines, file)
        case Format.LOG:
            return _read_log(enumerate(lines, 1), file)


def _read_lines(lines: Iterator[str], file: str) -> Iterator[Value | Finding]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if not line.startswith("{") and has_prefixed_json(line):
            # From here on it is a log, unless its name says that every line must be JSON.
            yield from _read_log(itertools.chain([(number, line)], () if is_named_json(file) else numbered), file)
        elif line.strip():
            yield from _read_json(line, file, number)


def _read_log(lines: Iterable[tuple[int, str]], file: str) -> Iterator[Value | Finding]:
    for number, text in json_in(lines):
        yield from _read_json(text, file, number)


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
    for first_line, document in _yaml_documents(lines):
        try:
            documents = _parse_yaml(_utf8(_joined(line for _, line in document)))
        except Unreadable as problem:
            yield _finding(problem, file, first_line)
            if problem.line is None:
                return
        else:
            yield from map(Value, documents)


def _parse_yaml(raw: bytes) -> list[Any]:
    from toolresult_types._yaml import YamlError, documents_in

    try:
        return documents_in(raw)
    except YamlError as error:
        if error.is_limit:
            raise Unreadable("limit", error.message, error.line) from None
        raise Unreadable("syntax", error.message + excerpt(raw, error.line, 1), error.line) from None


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
