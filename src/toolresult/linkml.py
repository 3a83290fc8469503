"""A loader and a plugin that bring the reading and checks of `toolresult validate` to `linkml-validate --config`."""

import copy
import os
from collections.abc import Iterator
from typing import Any

from linkml.validator.loaders import Loader
from linkml.validator.plugins import JsonschemaValidationPlugin, ValidationPlugin
from linkml.validator.report import Severity, ValidationResult
from linkml.validator.validation_context import ValidationContext

from toolresult_files.findings import Finding, Place, Tally
from toolresult_files.formats import SUFFIXES
from toolresult_files.inputs import files_in
from toolresult_files.reading import read_values

from ._lint import classes, entries
from ._lint.checking import RESULT_KEYS, check_entry
from ._lint.classes import Entry
from ._mcp.revisions import check_revision

__all__ = ["LintPlugin", "RecordLoader"]


class _Record(dict[str, Any]):
    """A record that remembers where it came from."""

    entry: Entry


class _Fault(str):
    """Stands in for input that is no record. It is not an object, so LinkML's own plugin refuses it too."""

    findings: list[Finding]


def _fault(*findings: Finding) -> _Fault:
    fault = _Fault(findings[-1].message)
    fault.findings = list(findings)
    return fault


class RecordLoader(Loader):  # type: ignore[misc]
    """Reads a file or folder as `toolresult validate` does, and changes nothing in the records.

    It passes over no record but JSON-RPC messages, since a record may be of a class of your own schema.
    LinkML passes a source that yields nothing, so an empty, damaged or missing one yields a value that fails.
    """

    def __init__(self, source: str | os.PathLike[str]) -> None:
        super().__init__(os.fspath(source))

    def iter_instances(self) -> Iterator[Any]:
        errors: list[OSError] = []
        paths = files_in(self.source, SUFFIXES, errors.append)
        if not paths:
            yield _fault(Place(self.source).error("nothing-to-check", "found no data file in this folder"))
        for path in paths:
            try:
                yield from _instances(path)
            except OSError as error:
                errors.append(error)
        for failure in errors:
            yield _fault(Place(str(failure.filename)).error("unreadable", f"cannot be read: {failure.strerror}"))


def _instances(path: str) -> Iterator[Any]:
    warnings: list[Finding] = []  # A warning needs a record to travel with.
    with open(path, "rb") as stream:
        for item in entries.find_entries(read_values(stream, path, RESULT_KEYS), path, classes.ANY_CLASS):
            if isinstance(item, Tally):
                continue
            if isinstance(item, Finding) and item.severity == "warning":
                warnings.append(item)
                continue
            if isinstance(item, Finding):
                yield _fault(*warnings, item)
            elif isinstance(item.data, dict):
                record = _Record(item.data)
                record.entry = item._replace(findings=(*warnings, *item.findings))
                yield record
            else:
                yield _fault(*warnings, *check_entry(item, None))
            warnings = []


class LintPlugin(ValidationPlugin):  # type: ignore[misc]
    """Reports the errors and warnings of `toolresult validate`.

    With `infer_class`, each record's keys tell its class in place of the target class, and LinkML's JSON Schema check
    runs for that class too. `protocol` adds what a revision demands, and `strict` turns warnings into errors.
    """

    def __init__(self, *, infer_class: bool = False, protocol: str | None = None, strict: bool = False) -> None:
        self._infer_class = infer_class
        # In a config file, YAML reads an unquoted revision as a date.
        self._protocol = None if protocol is None else str(protocol)
        self._strict = strict
        self._contexts: dict[tuple[ValidationContext, str], ValidationContext] = {}
        check_revision(self._protocol)

    def process(self, instance: Any, context: ValidationContext) -> Iterator[ValidationResult]:
        findings = instance.findings if isinstance(instance, _Fault) else self._findings(instance, context)
        for finding in findings:
            fails = self._strict or finding.severity == "error"
            yield ValidationResult(
                type=finding.rule,
                severity=Severity.ERROR if fails else Severity.WARN,
                instance=instance,
                instantiates=context.target_class,
                message=str(finding).replace(f"{finding.severity}: ", "", 1),
            )

    def _findings(self, instance: Any, context: ValidationContext) -> list[Finding]:
        if isinstance(instance, _Record):
            entry = instance.entry
        else:
            entry = Entry(instance, Place(None), classes.class_of(instance, None))
        if self._infer_class:
            inside = [] if entry.is_nested else entries.entries_inside(entry)
            found = (self._inferred(item, context) if isinstance(item, Entry) else [item] for item in inside or [entry])
            return [*(entry.findings if inside else ()), *(finding for findings in found for finding in findings)]
        if entry.is_nested:
            return check_entry(entry, self._protocol)
        ancestors = context.schema_view.class_ancestors(context.target_class)
        known = next((name for name in ancestors if name in classes.NAMED), None)
        if known is None:
            return list(entry.findings)
        findings = check_entry(entry._replace(class_name=classes.class_of(instance, known)), self._protocol)
        # A user's subclass may have slots that ours refuses. Its verdict is for LinkML's own plugin to give.
        return [f for f in findings if known == context.target_class or f.rule != "schema"]

    def _inferred(self, entry: Entry, context: ValidationContext) -> list[Finding]:
        findings = check_entry(entry, self._protocol)
        is_refused = any(finding.severity == "error" for finding in findings)
        return findings if is_refused else findings + self._linkml_findings(entry, context)

    def _linkml_findings(self, entry: Entry, context: ValidationContext) -> list[Finding]:
        key = (context, entry.class_name)
        if key not in self._contexts:
            # LinkML caches by the schema object, and a second target class on the same one is wrongly closed.
            schema = copy.copy(context.schema_view.schema)
            self._contexts[key] = ValidationContext(schema, entry.class_name)
        results = JsonschemaValidationPlugin(closed=True).process(entry.data, self._contexts[key])
        return [entry.place.error("schema", result.message) for result in results]
