"""Split a file into JSON values: one document, JSON Lines, YAML documents, or those in a log."""

import codecs
import io
import itertools
import json
from collections.abc import Iterable, Iterator

from .findings import Finding, Place
from .formats import Format, format_of, has_prefixed_json, is_named_json
from .json_text import read_json
from .limits import Unreadable, joined, lines_of
from .logs import json_in
from .positions import Piece
from .records import Keys, Value

_CHUNK = 1 << 20
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def read_values(
    stream: io.BufferedReader, file: str, keys: Keys, *, encoding: str | None = None
) -> Iterator[Value | Finding]:
    """The values in the stream, with a finding in place of each that cannot be read."""
    text = decoded(stream, encoding=encoding)
    try:
        yield from _read_any_format(text, file, keys)
    except Unreadable as problem:
        yield problem.finding(file)
    except UnicodeError as error:
        yield not_unicode(file, error)
    finally:
        if not stream.closed:
            text.detach()


def decoded(stream: io.BufferedReader, newline: str | None = None, *, encoding: str | None = None) -> io.TextIOWrapper:
    """The stream as text, in `encoding` or else the Unicode one that its first bytes show. `newline` is `open`'s."""
    start = stream.peek(4)[:4]
    # One encoding is named for all files, and a mark speaks for its own.
    if encoding is None or start.startswith(_BYTE_ORDER_MARKS):
        encoding = json.detect_encoding(start)
    # Undecodable bytes become surrogates, so that they spoil only their own line.
    return io.TextIOWrapper(stream, encoding, errors="surrogateescape", newline=newline)


def check_reading_options(encoding: str | None, list_delimiter: str | None) -> None:
    """Raises ValueError."""
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except (LookupError, ValueError):
        raise ValueError(f"there is no encoding {encoding!r}; Excel's is often cp1252") from None
    if list_delimiter == "":
        raise ValueError("the list delimiter must have at least one character")


def not_unicode(file: str, error: UnicodeError) -> Finding:
    return Place(file).error("syntax", f"the file is cut short or is not Unicode text: {error}")


def _read_any_format(text: io.TextIOWrapper, file: str, keys: Keys) -> Iterator[Value | Finding]:
    rest = lines_of(text)
    format_, start = format_of(rest, file, keys)
    lines = itertools.chain(start, rest)
    match format_:
        case Format.JSON:
            chunks = iter(lambda: text.read(_CHUNK), "")
            return read_json(Piece(joined(itertools.chain(start, chunks))), file, is_line=False)
        case Format.JSON_LINES:
            return _read_lines(lines, file, keys)
        case Format.YAML:
            from .yaml_text import read_yaml  # PyYAML is slow to import.

            return read_yaml(lines, file)
        case Format.LOG:
            return _read_log(enumerate(lines, 1), file, keys)


def _read_lines(lines: Iterator[str], file: str, keys: Keys) -> Iterator[Value | Finding]:
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if not line.startswith("{") and has_prefixed_json(line, keys):
            # From here on it is a log, unless its name says that every line must be JSON.
            log: Iterable[tuple[int, str]] = [(number, line)]
            if not is_named_json(file):
                log = itertools.chain(log, numbered)
            yield from _read_log(log, file, keys)
        elif line.strip():
            yield from read_json(Piece(line, number), file, is_line=True)


def _read_log(lines: Iterable[tuple[int, str]], file: str, keys: Keys) -> Iterator[Value | Finding]:
    for piece in json_in(lines, keys.in_logs):
        yield from read_json(piece, file, is_line=True)
