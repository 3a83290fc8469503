"""Tell a file's format from its name and its first lines."""

import enum
import re
from collections.abc import Container, Iterator

import jiter

from .logs import json_in
from .records import Keys

_LINES_SUFFIXES = (".jsonl", ".ndjson")
_JSON_SUFFIXES = (".json", *_LINES_SUFFIXES)
_YAML_SUFFIXES = (".yaml", ".yml")
_LOG_SUFFIXES = (".sse", ".log")
DATA_SUFFIXES = (*_JSON_SUFFIXES, *_YAML_SUFFIXES)
SUFFIXES = (*DATA_SUFFIXES, ".sse")
"""Those that are read in a folder. Most logs hold no result, and each would be an error."""

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", *WORKBOOK_SUFFIXES)

_LINES_TO_LOOK_AT = 20
_JSON_START = re.compile(r'\s*(\{|\[\s*([{\["\]]|$))')
_YAML_START = re.compile(r"""\s*(---|%(?i:yaml)|-\s|(?!event:)["']?[a-z_][\w-]*["']?:(\s|$))""")
_EVENT_FIELDS = ("event:", "data:", "id:", "retry:", ":")
_LABELLED_JSON = re.compile(r'\w+:.*\{\s*("|$)')


class Format(enum.Enum):
    JSON = enum.auto()
    JSON_LINES = enum.auto()
    YAML = enum.auto()
    LOG = enum.auto()


def is_named_json(file: str) -> bool:
    return file.lower().endswith(_JSON_SUFFIXES)


def starts_json(line: str) -> bool:
    return bool(_JSON_START.match(line))


def starts_yaml(line: str) -> bool:
    return bool(_YAML_START.match(line))


def has_prefixed_json(line: str, keys: Keys) -> bool:
    return not _JSON_START.match(line) and any(json_in([(1, line)], keys.in_logs))


def format_of(lines: Iterator[str], file: str, keys: Keys) -> tuple[Format, list[str]]:
    """The format, and the lines that were taken to tell it."""
    if file.lower().endswith(_YAML_SUFFIXES):
        return Format.YAML, []
    start, is_json_lines = _look_ahead(lines, is_named_json_lines=file.lower().endswith(_LINES_SUFFIXES))
    significant = [line for line in start if line.strip() and not line.startswith("#")]
    if not significant:
        return Format.YAML, start
    return _format(significant, file, is_json_lines, keys), start


def _format(lines: list[str], file: str, is_json_lines: bool, keys: Keys) -> Format:
    first, *rest = lines
    if _are_events(lines):
        return Format.LOG
    if not is_named_json(file) and not _JSON_START.match(first):
        is_named_log = file.lower().endswith(_LOG_SUFFIXES)
        if not is_named_log and _is_yaml(lines, keys.known):
            return Format.YAML
        return Format.LOG
    if is_json_lines:
        return Format.JSON_LINES
    if any(has_prefixed_json(line, keys) for line in rest) and _is_json(first):
        return Format.JSON_LINES
    return Format.JSON


def _are_events(lines: list[str]) -> bool:
    return all(line.startswith(_EVENT_FIELDS) for line in lines) and _has_labelled_json(lines)


def _has_labelled_json(lines: list[str]) -> bool:
    return any(_LABELLED_JSON.match(line) for line in lines)


def _is_yaml(lines: list[str], keys: Container[str]) -> bool:
    """A log's `sent: {...}` is YAML too, so it takes one of the `keys` to make such lines a document."""
    labels = [line.partition(":")[0] for line in lines if not line.startswith(_EVENT_FIELDS)]
    if any(label in keys for label in labels):
        return bool(_YAML_START.match(lines[0].lower()))
    return bool(_YAML_START.match(lines[0])) and not _has_labelled_json(lines)


def _look_ahead(lines: Iterator[str], *, is_named_json_lines: bool) -> tuple[list[str], bool]:
    """The first lines, and whether they are JSON Lines, which people also save as .json or pipe in."""
    start = []
    count = 0
    previous = ""
    for line in lines:
        start.append(line)
        if not line.strip():
            continue
        count += 1
        if count == 1 and is_named_json_lines and line.strip() not in ("{", "["):
            return start, True
        # Inside one JSON document, a whole value is followed by a comma or a closing bracket.
        if (count == 2 or line.startswith("{")) and _is_whole(previous):
            return start, True
        if count == _LINES_TO_LOOK_AT or line.rstrip() == "---":
            return start, False
        previous = line
    return start, count > 1 and _is_whole(previous)


def _is_whole(line: str) -> bool:
    """It parses the line, which may be a whole large file, so ask this last."""
    return line.startswith(("{", "[")) and _is_json(line)


def _is_json(line: str) -> bool:
    try:
        jiter.from_json(line.encode())
    except ValueError:
        return False
    return True
