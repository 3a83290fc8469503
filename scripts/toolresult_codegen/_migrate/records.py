"""Cut a file into pieces, migrate the records of each, and prove the result before it is used."""

import dataclasses
import functools
import itertools
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place
from toolresult_files.formats import Format, format_of
from toolresult_files.json_text import read_json
from toolresult_files.limits import Unreadable, joined
from toolresult_files.positions import Piece
from toolresult_files.records import Keys, Value
from toolresult_files.yaml_text import read_document, yaml_pieces
from toolresult_types._collecting import Target
from toolresult_types._support import pointer, steps_of

from .._model import Range
from .edits import Edit, Origins, Steps
from .json_edits import edited_json
from .plan import Plan
from .schemas import Schemas
from .yaml_edits import edited_yaml


class Syntax(NamedTuple):
    """How the pieces of one file are read and edited."""

    read: Callable[[Piece, str], Iterator[Value | Finding]]
    edit: Callable[[str, list[Edit]], str]


def pieces_of(lines: Iterator[str], file: str, keys: Keys) -> tuple[Syntax, Iterator[Piece]]:
    """The pieces are migrated one at a time, and together they are all the text."""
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


class Outcome(NamedTuple):
    """`text` is of no use if any finding is an error."""

    text: str
    findings: list[Finding]
    records: int
    dropped: Counter[str]


class MigrationOptions(NamedTuple):
    """Each of `drops` is `CLASS.SLOT`, as the user typed it."""

    class_name: str | None = None
    drops: tuple[str, ...] = ()
    script: Path | None = None
    in_place: bool = False


class Migrated(NamedTuple):
    """`origin_of` leads from a path in `data` to the one in the old record, or to None for a value that is new."""

    data: Any
    origin_of: Callable[[Steps], Steps | None]
    findings: list[Finding]
    dropped: Counter[str]


class Migration:
    def __init__(self, schemas: Schemas, options: MigrationOptions) -> None:
        self._schemas = schemas
        self._options = options

    @property
    def keys(self) -> Keys:
        _, target = self._schemas.record_classes(self._options.class_name)
        return Keys(known=target.keys, in_logs=target.keys)

    def of_record(self, data: Any, place: Place, class_name: str | None = None) -> Migrated:
        range_, target = self._schemas.record_classes(class_name or self._options.class_name)
        plan = Plan(self._schemas, data, range_)
        origins = Origins(plan.edits)
        findings = list(self._findings(plan, place, range_, target))
        return Migrated(plan.data, lambda path: origins.of(list(map(str, path))), findings, Counter())

    def of_piece(self, piece: Piece, syntax: Syntax, file: str) -> Outcome:
        read = list(syntax.read(piece, file)) if piece.text.strip() else []
        # Even a warning, which is of a repeated key, means that the text has a value that was not read.
        unreadable = [_as_error(item) for item in read if isinstance(item, Finding)]
        values = [item for item in read if isinstance(item, Value)]
        if unreadable or not values:
            return Outcome(piece.text, unreadable, 0, Counter())
        range_, target = self._schemas.record_classes(self._options.class_name)
        (value,) = values
        is_list = isinstance(value.data, list)
        place = Place(file, source=value.source)
        records = []
        edits: list[Edit] = []
        findings: list[Finding] = []
        for index, data in enumerate(value.data if is_list else [value.data]):
            start = (index,) if is_list else ()
            plan = Plan(self._schemas, data, range_)
            findings += self._findings(plan, place.at(pointer(*start)), range_, target)
            edits += (edit._replace(path=start + edit.path) for edit in plan.edits)
            records.append(plan.data)
        if not edits or any(finding.severity == "error" for finding in findings):
            return Outcome(piece.text, findings, len(records), Counter())
        text = syntax.edit(piece.text, edits)
        if not _reads_as(records if is_list else records[0], text, syntax):
            message = "the text cannot be edited in place, as when an anchor is used by objects of two classes"
            findings.append(place.error("not-editable", f"{message}; write its value out where it is used"))
        return Outcome(text, findings, len(records), Counter())

    def _findings(self, plan: Plan, place: Place, range_: Range, target: Target) -> Iterator[Finding]:
        for path, rule, message in plan.warnings:
            yield place.at(pointer(*path)).warning(rule, message, is_key=True)
        for path, rule, message in plan.refusals:
            yield place.at(pointer(*path)).error(rule, message, is_key=True)
        if plan.refusals:
            return
        origins = Origins(plan.edits)
        faults = target.faults(plan.data)
        for fault in faults:
            here = place.at(pointer(*origins.of(steps_of(fault.path))))
            yield here.error("schema", f"in the new schema, {fault.message}", is_key=fault.is_key)
        if plan.edits and not faults:
            again = Plan(self._schemas, plan.data, range_)
            for path, *_ in [*again.refusals, *again.edits][:1]:
                here = place.at(pointer(*origins.of(list(map(str, path)))))
                yield here.error("names-tangled", "once migrated, this would be taken for old data again")


def _as_error(finding: Finding) -> Finding:
    return dataclasses.replace(finding, severity="error")


def _reads_as(expected: Any, text: str, syntax: Syntax) -> bool:
    read = list(syntax.read(Piece(text), ""))
    return len(read) == 1 and isinstance(read[0], Value) and read[0].data == expected
