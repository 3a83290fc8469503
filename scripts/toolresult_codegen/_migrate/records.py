"""Cut a file into pieces, migrate the records of each, and prove the result before it is used."""

import dataclasses
import functools
import itertools
import json
import operator
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place
from toolresult_files.formats import Format, format_of
from toolresult_files.json_text import read_json
from toolresult_files.limits import Unreadable, joined
from toolresult_files.positions import Piece, YamlSource
from toolresult_files.records import Keys, Value
from toolresult_files.yaml_text import read_document, yaml_pieces
from toolresult_types._json import TOO_DEEP
from toolresult_types._support import pointer, steps_of

from .._datasets.documents import as_record
from .json_edits import edited_json
from .moves import dropped_keys
from .objects import Objects
from .plan import Plan
from .schemas import RecordClass, Schemas
from .script import Script, ScriptError
from .traces import OriginOf, Steps, Traced
from .yaml_edits import edited_yaml

_TYPE = "@type"


class Syntax(NamedTuple):
    """How the pieces of one file are read and edited."""

    read: Callable[[Piece, str], Iterator[Value | Finding]]
    edit: Callable[[str, Any, Any, OriginOf], str]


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
    origin_of: OriginOf
    findings: list[Finding]
    dropped: Counter[str]


class Migration:
    """Raises SchemaError for a faulty option, and for a record without a class if there is no tree root."""

    def __init__(self, schemas: Schemas, options: MigrationOptions) -> None:
        self._schemas = schemas
        self.options = options
        if options.class_name is not None:
            schemas.record_classes(options.class_name)
        self._drops = dropped_keys(schemas.renames, options.drops)
        self._script = Script(options.script, schemas.old) if options.script else None
        # The trial of a second run has a script of its own, so that it does not use up the first one's counters.
        self._trial_script = Script(options.script, schemas.old) if options.script and options.in_place else None
        self._record_classes = functools.cache(schemas.record_classes)

    @property
    def keys(self) -> Keys:
        _, new = self._record_classes(self.options.class_name)
        return Keys(known=new.target.keys, in_logs=new.target.keys)

    def of_record(self, data: Any, place: Place, class_name: str | None = None) -> Migrated:
        """`data` is never changed. The result is equal to it if the record needs no change, or was refused.

        A result that the new schema does not take is given with its `schema` errors. No second run is tried, since
        that would read a row by its table's header.
        """
        _, migrated = self._read_and_migrated(data, place, class_name or self.options.class_name, in_place=False)
        return migrated

    def of_piece(self, piece: Piece, syntax: Syntax, file: str) -> Outcome:
        read = list(syntax.read(piece, file)) if piece.text.strip() else []
        # Even a warning, which is of a repeated key, means that the text has a value that was not read.
        unreadable = [_as_error(item) for item in read if isinstance(item, Finding)]
        values = [item for item in read if isinstance(item, Value)]
        if unreadable or not values:
            return Outcome(piece.text, unreadable, 0, Counter())
        (value,) = values
        olds, results = [], []
        findings: list[Finding] = []
        dropped: Counter[str] = Counter()
        for data, place in _records_in(value, file):
            old, result = self._read_and_migrated(data, place, self.options.class_name, in_place=self.options.in_place)
            olds.append(old)
            results.append(result)
            findings += result.findings
            dropped += result.dropped
        news = [result.data for result in results]
        if _has_error(findings) or all(map(operator.is_, olds, news)):
            return Outcome(piece.text, findings, len(results), Counter())

        def origin_in_list(path: Steps) -> Steps | None:
            origin = results[int(path[0])].origin_of(path[1:]) if path else ()
            return None if origin is None else (*path[:1], *origin)

        if isinstance(value.data, list):
            text = syntax.edit(piece.text, olds, news, origin_in_list)
        else:
            text = syntax.edit(piece.text, olds[0], news[0], results[0].origin_of)
        if not self._reads_as(news, text, syntax):
            message = "the text cannot be edited in place; if it has YAML aliases, write their values out"
            findings.append(Place(file, source=value.source).error("not-editable", message))
        return Outcome(text, findings, len(results), dropped)

    def _read_and_migrated(
        self, data: Any, place: Place, class_name: str | None, *, in_place: bool
    ) -> tuple[Any, Migrated]:
        """The record as its file means it, and what becomes of it."""
        old, new = self._record_classes(class_name)
        record = as_record(data, place, self._schemas.old_package, old.name)
        if old.target.faults(record):
            as_new = as_record(data, place, self._schemas.new_package, new.name)
            if not new.target.faults(as_new):
                meant = _with_type(as_new, data)
                return meant, _unchanged(meant, [])
            record = new.target.without_type(record)
        meant = _with_type(record, data)
        traced, findings, dropped = self._run(record, place, old, new, self._script)
        if traced is None or _has_error(findings):
            return meant, _unchanged(meant, findings)
        for fault in new.target.faults(traced.value):
            here = place.at(pointer(*traced.place_of(steps_of(fault.path))))
            findings.append(here.error("schema", f"in the new schema, {fault.message}", is_key=fault.is_key))
        if in_place and not _has_error(findings):
            findings += self._second_run(traced, record, place, old, new)
        traced = _with_new_type(traced, meant, record, new, self._schemas)
        if _is_same(traced.value, meant):
            return meant, _unchanged(meant, findings)
        return meant, Migrated(traced.value, traced.origin_of, findings, dropped)

    def _run(
        self, record: Any, place: Place, old: RecordClass, new: RecordClass, script: Script | None
    ) -> tuple[Traced | None, list[Finding], Counter[str]]:
        plan = Plan(self._schemas, self._drops, functools.partial(_spelling_at, place))
        try:
            objects = Objects(self._schemas, script, record, old.range, new.range)
            traced = plan.migrated(objects.traced, old.range, new.range)
        except ScriptError as error:
            return None, [place.at(pointer(*error.path)).error("script", str(error))], Counter()
        except RecursionError:
            return None, [place.error("limit", TOO_DEEP)], Counter()
        findings = []
        for path, rule, message in plan.warnings:
            findings.append(place.at(pointer(*path)).warning(rule, message, is_key=True))
        for path, rule, message in [*objects.refusals, *plan.refusals]:
            findings.append(place.at(pointer(*path)).error(rule, message, is_key=True))
        return traced, findings, plan.dropped

    def _second_run(
        self, first: Traced, record: Any, place: Place, old: RecordClass, new: RecordClass
    ) -> list[Finding]:
        """In place, nothing but its content tells that a file was migrated. A run that fails leaves it as it is."""
        if old.target.faults(first.value) or _is_same(first.value, record):
            return []
        second, findings, _ = self._run(first.value, Place(place.file), old, new, self._trial_script)
        if second is None or _has_error(findings) or _is_same(second.value, first.value):
            return []
        if new.target.faults(second.value):
            return []
        here = place.at(pointer(*first.place_of(_first_difference(first.value, second.value))))
        return [not_repeatable(here)]

    def _reads_as(self, expected: list[Any], text: str, syntax: Syntax) -> bool:
        read = list(syntax.read(Piece(text), ""))
        if len(read) != 1 or not isinstance(read[0], Value):
            return False
        records = _records_in(read[0], "")
        if [data for data, _ in records] == expected:
            return True
        _, new = self._record_classes(self.options.class_name)
        package = self._schemas.new_package
        return [_with_type(as_record(data, place, package, new.name), data) for data, place in records] == expected


def _records_in(value: Value, file: str) -> list[tuple[Any, Place]]:
    place = Place(file, source=value.source)
    if isinstance(value.data, list):
        return [(data, place.at(pointer(index))) for index, data in enumerate(value.data)]
    return [(value.data, place)]


def _unchanged(data: Any, findings: list[Finding]) -> Migrated:
    return Migrated(data, lambda path: path, findings, Counter())


def _with_type(record: Any, data: Any) -> Any:
    """The record with the `@type` that was taken off the data, if one was."""
    return data | record if isinstance(data, dict) and len(record) < len(data) else record


def _with_new_type(traced: Traced, meant: Any, record: Any, new: RecordClass, schemas: Schemas) -> Traced:
    """Put back a `@type` that was taken off the record. It follows a rename of its class."""
    if meant is record:
        return traced
    names = (meant[_TYPE], schemas.renames.element(meant[_TYPE]))
    name = next((name for name in names if name in new.target.type_names), new.name)
    fields = list(traced.fields.items())
    fields.insert(list(meant).index(_TYPE), (_TYPE, Traced(name, (_TYPE,), (_TYPE,))))
    return traced.with_fields(dict(fields))


def _spelling_at(place: Place, path: Steps) -> str | None:
    if not isinstance(place.source, YamlSource):
        return None
    _, node = place.source.nodes_at([*steps_of(place.path), *map(str, path)])
    return node.value if isinstance(node.value, str) else None


def _is_same(first: Any, second: Any) -> bool:
    """Python takes 1, 1.0 and True for equal, and a file does not."""
    return bool(first == second) and json.dumps(first, sort_keys=True) == json.dumps(second, sort_keys=True)


def _first_difference(first: Any, second: Any) -> Steps:
    steps: Iterable[str | int] = ()
    if isinstance(first, dict) and isinstance(second, dict):
        steps = [key for key in first if key in second]
    elif isinstance(first, list) and isinstance(second, list):
        steps = range(min(len(first), len(second)))
    for step in steps:
        if not _is_same(first[step], second[step]):
            return (step, *_first_difference(first[step], second[step]))
    return ()


def is_error(item: object) -> bool:
    return isinstance(item, Finding) and item.severity == "error"


def _has_error(findings: list[Finding]) -> bool:
    return any(map(is_error, findings))


def not_repeatable(place: Place) -> Finding:
    message = "a second run would change this again, so it is not migrated in place; write to a folder with -d"
    return place.error("not-repeatable", message)


def _as_error(finding: Finding) -> Finding:
    return dataclasses.replace(finding, severity="error")
