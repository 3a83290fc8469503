"""The identifiers that have been seen, and the references that have not yet found their object."""

import sys
from collections.abc import Hashable, Iterator
from typing import Any

from toolresult_files.findings import Finding, Place, Position, RowSource, SheetPosition
from toolresult_types._support import quoted

from .class_plans import ClassPlan, Reference
from .kept_places import Steps, finding_at, place_in_words
from .key_rules import REFERENCE_CLASS, REFERENCE_MISSING

Seen = tuple[ClassPlan, Place, int | None, Steps, int | None, "ListKeys"]
"""An object's plan, the three arguments of `place_in_words`, its fingerprint, and the list that it is in."""
ListKeys = dict[Hashable, Seen]
"""The first object of one list with each key and unique key, and with each identifier that was seen before."""

_FIELDS_OF_AN_OPEN_REFERENCE = 7


def where(seen: Seen) -> str:
    _, origin, line, steps, _, _ = seen
    return place_in_words(origin, line, steps)


class Identifiers:
    """Those of one file, or of a whole dataset. `first` has the first object with each."""

    def __init__(self) -> None:
        self.first: dict[str, Seen] = {}
        self._of_other_classes: dict[str, list[Seen]] = {}
        self.classes: set[str] = set()
        """Those of which there is an object."""
        self.unchecked_classes: set[str] = set()
        # One flat list, since a tuple for each reference would take twice the memory.
        self._open: list[Any] = []

    def add_again(self, identifier: str, seen: Seen) -> Seen | None:
        """Note a further object with a known identifier. Gives an earlier one that differs from it."""
        plan, _, _, _, fingerprint, _ = seen
        earlier = self._objects(identifier)
        if all(other[0] is not plan for other in earlier):
            self._of_other_classes.setdefault(identifier, []).append(seen)
        for other in earlier:
            other_plan, _, _, _, other_fingerprint, _ = other
            if plan.is_related_to(other_plan):
                if fingerprint != other_fingerprint:
                    return other
            elif not identifier.isdecimal():
                return other
        return None

    def keep_open(self, identifier: str, reference: Reference, steps: Steps, origin: Place, record: Place) -> None:
        """`steps` lead to the value, or are empty for a slot of the record. `origin` is as for `place_in_words`."""
        # A row is not kept, since its source holds its text.
        row = record.source
        line, column = row.position_of_cell(row.layout.columns[reference.key]) if isinstance(row, RowSource) else (0, 0)
        self._open += (sys.intern(identifier), reference, steps, origin, record.record, line, column)

    def broken_references(self, *, complete: bool) -> Iterator[Finding]:
        fields = [iter(self._open)] * _FIELDS_OF_AN_OPEN_REFERENCE
        for identifier, reference, steps, origin, record, line, column in zip(*fields, strict=True):
            first = self.first.get(identifier)
            if first is None and not complete:
                continue
            if first is not None and first[0] in reference.related:
                continue
            objects = self._objects(identifier)
            if any(reference.may_lead_to(seen[0]) for seen in objects):
                continue
            if identifier.isdecimal():
                objects = []  # Each table may have numbers of its own.
            absent = self._absent_classes(reference)
            if absent or not complete:
                objects = [seen for seen in objects if seen[1].file == origin.file]
                if not objects:
                    self.unchecked_classes.update(absent)
                    continue
            source = origin.source
            if isinstance(source, RowSource):
                source = SheetPosition(source.sheet, line, column)
            elif origin.is_line:
                source = Position(record)
            place = origin._replace(record=record, source=source)
            yield _broken(identifier, reference, objects, place, steps)

    def _objects(self, identifier: str) -> list[Seen]:
        if identifier not in self.first:
            return []
        return [self.first[identifier], *self._of_other_classes.get(identifier, ())]

    def _absent_classes(self, reference: Reference) -> list[str]:
        return [name for name, members in reference.members.items() if members.isdisjoint(self.classes)]


def _broken(identifier: str, reference: Reference, objects: list[Seen], place: Place, steps: Steps) -> Finding:
    wanted = " or ".join(reference.members)
    steps = steps or ((), reference.key)
    if not objects:
        message = f"no {wanted} in the dataset has the identifier {quoted(identifier)}"
        return finding_at(REFERENCE_MISSING, place, steps, message)
    found = f"the {objects[0][0].name} at {where(objects[0])}"
    message = f"expected a reference to the class {wanted}, but {quoted(identifier)} is {found}"
    return finding_at(REFERENCE_CLASS, place, steps, message)
