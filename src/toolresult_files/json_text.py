"""Read one JSON text."""

import re
from collections.abc import Iterator
from typing import Any

import jiter

from toolresult_types._support import TOO_DEEP, syntax_error

from .findings import Finding, at_line
from .limits import Unreadable, excerpt, line_in, utf8
from .positions import JsonSource, Piece
from .records import Value


def read_json(piece: Piece, file: str, *, is_line: bool) -> Iterator[Value | Finding]:
    """`is_line` is true for one of many in a file of lines."""
    try:
        data, duplicate = _parse(utf8(piece.text.rstrip()), is_line=is_line)
    except Unreadable as problem:
        yield problem.finding(file, piece)
        return
    if duplicate:
        position = piece.in_file(duplicate.line or 1, duplicate.column)
        yield at_line(file, *position).warning(duplicate.rule, duplicate.message)
    yield Value(data, piece.line if is_line else None, JsonSource(piece))


def _parse(raw: bytes, *, is_line: bool) -> tuple[Any, Unreadable | None]:
    """The data, and a note on the first key that appears twice."""
    try:
        return jiter.from_json(raw, allow_inf_nan=False, cache_mode="keys", catch_duplicate_keys=True), None
    except ValueError as error:
        strict_error = str(error)
    try:
        data = jiter.from_json(raw, allow_inf_nan=False, cache_mode="keys")
    except ValueError as error:
        raise _unreadable(raw, error, is_line=is_line) from None
    key, _, _ = strict_error.removeprefix("Detected duplicate key ").rpartition(" at line ")
    message = f"the key {key[:80]} appears twice in one object, and readers differ on which counts; keep one"
    line, byte = _position_in(strict_error)
    return data, Unreadable("duplicate-key", message, line, _column(raw, line, byte))


def _unreadable(raw: bytes, error: ValueError, *, is_line: bool) -> Unreadable:
    message = syntax_error(error).message
    line, byte = _position_in(str(error))
    if message == TOO_DEEP:
        return Unreadable("limit", message, line, _column(raw, line, byte))
    if is_line:
        message = message.replace("line 1 ", "")
    if "EOF" not in message:
        message += excerpt(raw, line, byte)
    return Unreadable("syntax", message, line, _column(raw, line, byte))


def _position_in(jiter_message: str) -> tuple[int, int]:
    found = re.search(r"at line (\d+) column (\d+)$", jiter_message)
    if found is None:
        return 1, 1
    return int(found[1]), int(found[2])


def _column(raw: bytes, line: int, byte: int) -> int:
    """jiter counts bytes, and editors count characters."""
    before = line_in(raw, line)[: max(byte - 1, 0)]
    return len(before.decode(errors="ignore")) + 1
