"""Read the files of a dataset, and check each record as its class and against the others."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from toolresult_files.findings import Finding, Place, Tally, faults_as
from toolresult_files.formats import SUFFIXES
from toolresult_files.inputs import PASSED_OVER, why_no_data
from toolresult_files.reading import read_values
from toolresult_files.records import Keys, Value, records_in

from .._cache import Package
from .._problems import suggestion
from .documents import as_record
from .joining import RecordList, joined
from .keys import DatasetChecker, merged
from .options import DatasetOptions, unusable
from .table_reading import ReadingOptions, Table, has_tables, tables_in

_Outcome = Iterator[Finding | Tally]
_Record = tuple[Any, Place]


class Dataset:
    """Give it each file, and then call `finish`."""

    def __init__(self, schema: Path, package: Package, options: DatasetOptions) -> None:
        self._schema = schema
        self._package = package
        self._options = options
        self._reading = ReadingOptions(options.encoding, options.list_delimiter)
        self._class_name = None if options.class_name is None else self._class_named(options.class_name)
        self._checker = DatasetChecker(package, complete=options.complete, recommended=options.recommended)
        self._kept: list[RecordList] = []

    def _class_named(self, given: str) -> str:
        module = self._package.faults
        name: str = module.python_names.get(given, given)
        if name not in module.targets:
            advice = suggestion(name, module.targets)
            raise unusable(f"{self._schema}: error: the schema has no class {name} that a record can be{advice}")
        return name

    def _class_of_documents(self) -> str:
        name = self._class_name or self._package.faults.tree_root
        if name is None:
            raise unusable(f"{self._schema}: error: the schema has no tree_root, so name a class with -C or class_name")
        return self._class_named(name)

    def why_passed_over(self, file: str) -> str | None:
        """For a file that was found in a folder."""
        if reason := why_no_data(file, SUFFIXES):
            return reason
        files_of_schema = {os.path.realpath(self._schema.parent / name) for name in self._package.record.digests}
        if os.path.realpath(file) in files_of_schema:
            return "it is a file of the schema"
        return None

    def check_file(self, stream: io.BufferedReader, file: str, is_in_folder: bool = False) -> _Outcome:
        if has_tables(stream, file, self._package, self._class_name, self._reading, is_in_folder=is_in_folder):
            return self._check_file(self._check_tables(stream, file, is_in_folder), file)
        keys = self._package.faults.targets[self._class_of_documents()].keys
        values = read_values(stream, file, Keys(known=keys, in_logs=keys), encoding=self._options.encoding)
        return self.check_values(values, file)

    def check_values(self, values: Iterable[Value | Finding], file: str | None) -> _Outcome:
        records = _flattened(records_in(values, file))
        return self._check_file(
            self._check_list(Table(self._class_of_documents(), None, records), is_document=True), file
        )

    def finish(self) -> Iterable[Finding]:
        return self._checker.finish()

    @property
    def unchecked_classes(self) -> list[str]:
        """Those that references point to, and of which a complete dataset has no object."""
        return self._checker.unchecked_classes

    def as_json(self) -> Any:
        """The records that were kept. Raises CannotJoin."""
        if self._class_name is not None:
            return [record for records in self._kept for record in records.data]
        return joined(self._kept, self._package)

    def _check_file(self, outcomes: _Outcome, file: str | None) -> _Outcome:
        """A file gets a verdict, or else an error."""
        has_verdict = False
        for item in outcomes:
            yield item
            if not isinstance(item, Finding) or item.severity == "error" or item.rule == PASSED_OVER:
                has_verdict = True
                break
        yield from outcomes
        yield from self._checker.end_file()
        if not has_verdict:
            yield Place(file).error("nothing-to-check", "found no record")

    def _check_tables(self, stream: io.BufferedReader, file: str, is_in_folder: bool) -> _Outcome:
        tables = tables_in(stream, file, self._package, self._class_name, self._reading, is_in_folder=is_in_folder)
        return itertools.chain.from_iterable(map(self._check_table, tables))

    def _check_table(self, table: Table | Finding) -> Iterable[Finding | Tally]:
        return [table] if isinstance(table, Finding) else self._check_list(table, is_document=False)

    def _check_list(self, table: Table, *, is_document: bool) -> _Outcome:
        class_name = table.class_name
        target = self._package.faults.targets[class_name]
        deprecations = self._package.faults.deprecations
        kept = RecordList(class_name, table.root_key, [])
        self._kept.append(kept)
        self._checker.start_list()
        checked = Tally.CHECKED
        for item in table.records:
            if isinstance(item, Finding):
                yield item
                continue
            data, place = item
            yield checked
            findings = faults_as(target, data, place, deprecations)
            if findings and is_document and (meant := as_record(data, place, self._package, class_name)) is not data:
                data = meant
                findings = faults_as(target, data, place, deprecations)
            key_findings = self._checker.check(class_name, data, place)
            if findings or key_findings:
                yield from merged(findings, key_findings)
            if self._options.keeps_records:
                kept.data.append(data)


def _flattened(values: Iterable[tuple[list[_Record], bool] | Finding]) -> Iterator[_Record | Finding]:
    for value in values:
        if isinstance(value, Finding):
            yield value
        else:
            records, _ = value
            yield from records
