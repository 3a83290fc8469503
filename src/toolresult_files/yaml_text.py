"""Read the YAML documents of a file, one at a time."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

from toolresult_types._yaml import YamlError, documents_in

from .findings import Finding
from .limits import Unreadable, excerpt, joined, utf8
from .positions import Piece, YamlSource
from .records import Value

_YAML_MARKER = re.compile(r"(---|\.\.\.)(\s|$)")


def read_yaml(lines: Iterator[str], file: str) -> Iterator[Value | Finding]:
    for piece in yaml_pieces(lines):
        yield from read_document(piece, file)


def yaml_pieces(lines: Iterator[str]) -> Iterator[Piece]:
    """The text of each document. Together they are all the lines."""
    for first_line, document in _yaml_documents(lines):
        yield Piece(joined(line for _, line in document), first_line)


def read_document(piece: Piece, file: str) -> Iterator[Value | Finding]:
    try:
        documents = _parse(utf8(piece.text))
    except Unreadable as problem:
        yield problem.finding(file, piece)
    else:
        for data in documents:
            yield Value(data, None, YamlSource(piece))


def _parse(raw: bytes) -> list[Any]:
    try:
        return documents_in(raw)
    except YamlError as error:
        if error.is_limit:
            raise Unreadable("limit", error.message, error.line, error.column) from None
        raise Unreadable("syntax", error.message + excerpt(raw, error.line, 1), error.line, error.column) from None


def _yaml_documents(lines: Iterator[str]) -> Iterator[tuple[int, Iterator[tuple[int, str]]]]:
    """Documents are cut apart before parsing, so that a damaged one does not hide the next."""
    count = 0
    has_content = False

    def document_number(numbered: tuple[int, str]) -> int:
        nonlocal count, has_content
        line = numbered[1]
        found = _YAML_MARKER.match(line)
        marker = found[1] if found else None
        if marker == "---" and has_content:
            count += 1
        number = count
        if marker == "...":
            count += 1
            has_content = False
        elif not has_content:
            # Comments and directives ahead of a marker belong to the document that it starts.
            has_content = line.lstrip()[:1] not in ("", "#", "%")
        return number

    for _, group in itertools.groupby(enumerate(lines, 1), document_number):
        first = next(group)
        yield first[0], itertools.chain([first], group)  # noqa: B031
