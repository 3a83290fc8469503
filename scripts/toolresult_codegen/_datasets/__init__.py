"""Check records as a class of any LinkML schema. Nothing is searched, and our rules on tool results do not apply."""

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from toolresult_files.findings import Finding, Place, Tally, faults_as
from toolresult_files.records import Keys, Value, records_in
from toolresult_files.tables import RowSource
from toolresult_types._support import printable, steps_of

if TYPE_CHECKING:
    from toolresult_types._collecting import Target
    from toolresult_types._deprecations import Table


class UnusableSchema(ValueError):
    """The schema has errors, or lacks the class. The message has one line for each."""


class OwnClass(NamedTuple):
    """`warning_count` is how many kinds of warning the generator has for its schema."""

    target: "Target"
    deprecations: "Table"
    warning_count: int

    @property
    def keys(self) -> Keys:
        keys = self.target.keys
        return Keys(known=keys, in_logs=keys, numbers=self.target.number_keys, reads_tables=True)

    def check(self, values: Iterable[Value | Finding], file: str | None) -> Iterator[Finding | Tally]:
        has_verdict = False
        for item in records_in(values, file):
            if isinstance(item, Finding):
                if item.severity == "error":
                    has_verdict = True
                yield item
                continue
            records, _ = item
            for data, place in records:
                has_verdict = True
                yield Tally.CHECKED
                for finding in faults_as(self.target, data, place, self.deprecations):
                    if isinstance(place.source, RowSource):
                        yield self._on_a_cell(finding, data)
                    else:
                        yield finding
        if not has_verdict:
            yield Place(file).error("nothing-to-check", "found no record")

    def _on_a_cell(self, finding: Finding, row: dict[str, object]) -> Finding:
        """Says so if no way of writing the cell would do."""
        if self.target.other_keys.intersection(steps_of(finding.path), row):
            return dataclasses.replace(finding, message=f"{finding.message}; a cell holds only text or a number")
        return finding


def own_class(
    schema: Path,
    class_name: str | None,
    importmap: Path | None = None,
    before_generating: Callable[[], object] = lambda: None,
) -> OwnClass:
    """The named class, or the tree root. Raises ImportError without the codegen extra."""
    from .._installation import require_extra

    require_extra("checking against a schema")
    from .._cache import package_for
    from .._problems import SchemaError, suggestion

    try:
        package = package_for(schema, importmap, before_generating)
    except SchemaError as error:
        raise _unusable(*error.args) from None
    module = package.faults
    name = module.tree_root
    if class_name is not None:
        name = module.python_names.get(class_name, class_name)
    if name is None:
        raise _unusable(f"{schema}: error: the schema has no tree_root, so name a class with -C or class_name")
    if name not in module.targets:
        advice = suggestion(name, module.targets)
        raise _unusable(f"{schema}: error: the schema has no class {name} that a record can be{advice}")
    return OwnClass(module.targets[name], module.deprecations, package.record.warning_count)


def _unusable(*lines: str) -> UnusableSchema:
    """Names come from the user's schema, and must not drive the terminal."""
    return UnusableSchema("\n".join(printable(line, len(line)) for line in lines))
