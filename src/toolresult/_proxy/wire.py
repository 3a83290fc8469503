"""MCP's stdio transport: one JSON-RPC message, or one batch of them, on each line."""

import contextlib
import json
import re
import threading
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

import jiter

from .._mcp.json_rpc import fields

Message = dict[str, Any]

_END_BYTES = 4096
_CHUNK_BYTES = 1 << 20
_ID_AT_THE_END = re.compile(rb'"id"\s*:\s*(-?\d+|"(?:[^"\\]|\\.)*")\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$')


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
        return encoded(messages if self.is_batch else messages[0]) + b"\n"


def parse_line(raw: bytes) -> Line | None:
    """None if it is not JSON-RPC. Unlike our own reader, `json` takes NaN and broken Unicode, which can be repaired."""
    try:
        data = json.loads(raw.decode("utf-8-sig", "surrogateescape"))
    except json.JSONDecodeError:
        return None
    except (ValueError, RecursionError):  # It nests too deeply for Python, or has a number of too many digits.
        return Line(raw, [], is_batch=False) if b'"jsonrpc"' in raw else None
    messages = data if isinstance(data, list) else [data]
    if messages and all("jsonrpc" in fields(message) for message in messages):
        return Line(raw, messages, is_batch=isinstance(data, list))
    return None


def encoded(data: Any) -> bytes:
    """Half a surrogate pair is written as its escape."""
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="backslashreplace")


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
