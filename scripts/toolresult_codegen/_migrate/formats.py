"""Cut a file into pieces that are migrated one at a time, and that together are all its text."""

import functools
import itertools
from collections.abc import Callable, Iterator
from typing import NamedTuple

from toolresult_files.findings import Finding
from toolresult_files.formats import Format, format_of
from toolresult_files.json_text import read_json
from toolresult_files.limits import Unreadable, joined
from toolresult_files.positions import Piece
from toolresult_files.records import Keys, Value
from toolresult_files.yaml_text import read_document, yaml_pieces

from .edits import Edit
from .json_edits import edited_json
from .yaml_edits import edited_yaml


class Syntax(NamedTuple):
    """How the pieces of one file are read and edited."""

    read: Callable[[Piece, str], Iterator[Value | Finding]]
    edit: Callable[[str, list[Edit]], str]


def pieces_of(lines: Iterator[str], file: str, keys: Keys) -> tuple[Syntax, Iterator[Piece]]:
    format_, start = format_of(lines, file, keys)
    lines = itertools.chain(start, lines)
    match format_:
        case Format.JSON:
            return Syntax(functools.partial(read_json, is_line=False), edited_json), iter([Piece(joined(lines))])
        case Format.JSON_LINES:
            pieces = (Piece(line, number) for number, line in enumerate(lines, 1))
            return Syntax(functools.partial(read_json, is_line=True), edited_json), pieces
        case Format.YAML:
            return Syntax(read_document, edited_yaml), yaml_pieces(lines)
        case Format.LOG:
            raise Unreadable("syntax", "only JSON, JSON Lines and YAML can be migrated")
