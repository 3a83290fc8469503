"""MCP's stdio transport: one JSON-RPC message, or one batch of them, on each line."""

import codecs
import contextlib
import json
import re
import threading
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

import jiter

from .._mcp.json_rpc import fields
from .exact_json import DECODER, encoded

Message = dict[str, Any]

_END_BYTES = 4096
_CHUNK_BYTES = 1 << 20
_ID_AT_THE_END = re.compile(rb'"id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$')
_OPENING = re.compile(r'(?:\[\s*)?\{\s*"')
_MOST_OPENINGS_TRIED = 100
_BAD_BYTE = re.compile("[\udc80-\udcff]")  # As the error handler surrogateescape gives it.


class TooLong(NamedTuple):
    """What the two ends of a line show, if it was too long to read."""

    id: object
    is_request: bool


def lines_from(stream: BinaryIO, most_bytes: int) -> Iterator[bytes | TooLong]:
    """Each line with its line end."""
    while line := stream.readline(most_bytes + 1):
        if line.endswith(b"\n"):
            yield line
        elif len(line) <= most_bytes:
            yield line + b"\n"
        else:
            head, tail = line[:_END_BYTES], line[-_END_BYTES:]
            while not tail.endswith(b"\n") and (line := stream.readline(_CHUNK_BYTES)):
                tail = (tail + line)[-_END_BYTES:]
            yield _too_long(head, tail)


def _too_long(head: bytes, tail: bytes) -> TooLong:
    """The Python SDK writes a message's id before its result, and the TypeScript SDK behind it."""
    try:
        start = fields(jiter.from_json(head, partial_mode=True))
    except ValueError:
        return TooLong(None, is_request=False)
    message_id = start.get("id")
    if message_id is None and (at_the_end := _ID_AT_THE_END.search(tail)):
        with contextlib.suppress(ValueError):
            message_id = json.loads(at_the_end[1])
    return TooLong(message_id, is_request="method" in start or "params" in start)


class Line(NamedTuple):
    """A line as it came, and the messages in it."""

    raw: bytes
    messages: list[Message]
    is_batch: bool

    def holding(self, messages: list[Message]) -> bytes:
        """The line with these messages in place of its own. It has the same bytes if they are the same objects."""
        if list(map(id, messages)) == list(map(id, self.messages)):
            return self.raw
        if not messages:
            return b""
        if self.is_batch or len(messages) > 1:
            return encoded(messages) + b"\n"
        return encoded(messages[0]) + b"\n"


def parse_line(raw: bytes) -> Line | None:
    """None if it is not JSON-RPC. A byte-order mark is no part of the messages."""
    try:
        data = DECODER.decode(raw.decode("utf-8-sig", "surrogateescape"))
    except json.JSONDecodeError:
        return None
    except (ValueError, RecursionError):  # It nests too deeply for Python, or has a number of too many digits.
        return Line(raw, [], is_batch=False) if b'"jsonrpc"' in raw else None
    return _line_of(raw, data)


def _line_of(raw: bytes, data: Any) -> Line | None:
    messages = data if isinstance(data, list) else [data]
    if messages and all("jsonrpc" in fields(message) for message in messages):
        return Line(raw, messages, is_batch=isinstance(data, list))
    return None


def without_mark(raw: bytes) -> bytes:
    return raw.removeprefix(codecs.BOM_UTF8)


def with_bad_bytes_escaped(raw: bytes) -> bytes:
    """In a JSON string, each byte that is not UTF-8 then reads as a backslash, an x and two hex digits."""
    try:
        raw.decode()
    except UnicodeDecodeError:
        return _BAD_BYTE.sub(_escape, raw.decode(errors="surrogateescape")).encode()
    return raw


def _escape(bad_byte: re.Match[str]) -> str:
    return rf"\\x{bad_byte[0].encode(errors='surrogateescape').hex()}"


def split_noise(raw: bytes, is_wanted: Callable[[Line], bool]) -> tuple[list[Line], bytes]:
    """The wanted messages on a line of UTF-8 that has other things too, and the rest of that line."""
    if b'"jsonrpc"' not in raw:
        return [], raw
    text = raw.decode()
    lines = []
    noise = ""
    position = 0
    for _ in range(_MOST_OPENINGS_TRIED):
        opening = _OPENING.search(text, position)
        if opening is None:
            break
        start = opening.start()
        try:
            data, end = DECODER.raw_decode(text, start)
        except (ValueError, RecursionError):
            data, end = None, start + 1
        line = _line_of(f"{text[start:end]}\n".encode(), data)
        if line and is_wanted(line):
            lines.append(line)
            noise += text[position:start]
        else:
            noise += text[position:end]
        position = end
    return lines, (noise + text[position:]).encode()


class Output:
    """A stream that several threads write lines to. Once it is closed or broken, lines are dropped."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream
        self._lock = threading.Lock()
        self.is_open = True

    def write(self, line: bytes) -> None:
        with self._lock:
            if not self.is_open:
                return
            try:
                self._stream.write(line)
                self._stream.flush()
            except OSError:
                self._close()

    def close(self) -> None:
        with self._lock:
            self._close()

    def _close(self) -> None:
        self.is_open = False
        with contextlib.suppress(OSError):
            self._stream.close()
