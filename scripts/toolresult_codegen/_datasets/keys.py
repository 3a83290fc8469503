"""Check what no single object shows: its keys and references, and what the classes leave unchecked."""

import dataclasses
import sys
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from toolresult_files.findings import Finding, Place, RowSource
from toolresult_types._support import quoted

from .._cache import Package
from .class_plans import ClassChoice, ClassPlan, Inlined, Plans, Reference
from .fingerprints import fingerprint, frozen
from .identifiers import Identifiers, ListKeys, Seen, where
from .kept_places import Steps, finding_at
from .key_rules import DUPLICATE_IDENTIFIER, ID_PREFIX, NOT_CHECKED, RECOMMENDED, UNIQUE_KEY, KeyRule

# Python refuses to write out a much longer integer.
_MOST_BITS = 10_000


def merged(of_classes: Iterable[Finding], of_keys: Iterable[Finding]) -> list[Finding]:
    """One record's findings from `faults_as` and from `check`, without a unique key that both report."""
    of_keys = list(of_keys)
    repeats = set()
    for finding in of_keys:
        if finding.rule == UNIQUE_KEY.id:
            repeats.add(finding.path)
        elif finding.rule == DUPLICATE_IDENTIFIER.id:
            repeats.update((finding.path, finding.path.rpartition("/")[0]))
    findings = []
    for finding in of_classes:
        if finding.path not in repeats or "this breaks the unique key" not in finding.message:
            findings.append(finding)
    return findings + of_keys


class DatasetChecker:
    """With `complete`, all files are one dataset, and nothing lies outside it."""

    def __init__(self, package: Package, *, complete: bool, recommended: bool) -> None:
        self.unchecked_classes: list[str] = []
        self._plans = Plans(package, recommended=recommended)
        self._complete = complete
        self._identifiers = Identifiers()
        self._list: ListKeys = {}
        self._list_origin: Place | None = None
        self._reported_constraints: set[Hashable] = set()
        self._first_lacking: dict[tuple[str, str], Finding] = {}
        self._lacking: Counter[tuple[str, str]] = Counter()
        # The record that is being checked. `_origin` and `_line` are what is kept of its place.
        self._record = self._origin = Place(None)
        self._line: int | None = None
        self._findings: list[Finding] = []

    def start_list(self) -> None:
        """The records from here on are one list, table, sheet, JSON Lines file or stream of YAML documents."""
        self._list.clear()  # Its objects are kept, and refer to it.
        self._list = {}
        self._list_origin = None

    def check(self, class_name: str, data: Any, place: Place) -> Iterable[Finding]:
        """One record, which need not be valid."""
        if not isinstance(data, dict):
            return ()
        self._record = place
        self._findings = []
        if isinstance(place.source, RowSource):
            self._line = place.source.line
            if self._list_origin is None:
                self._list_origin = place
            self._origin = self._list_origin
        elif place.is_line:
            self._line = place.record
            self._origin = self._origin_of_line(place)
        else:
            self._line = None
            self._origin = place
        try:  # noqa: SIM105, since contextlib.suppress takes as long as the rest of a row
            self._check_object(self._plans.of_record(class_name), data, (), self._list)
        except RecursionError:
            pass  # The classes report a record that nests too deeply.
        return self._findings

    def end_file(self) -> Iterable[Finding]:
        self.start_list()
        if self._complete:
            return ()
        identifiers, self._identifiers = self._identifiers, Identifiers()
        return identifiers.broken_references(complete=False)

    def finish(self) -> Iterable[Finding]:
        """After the last file. Sets `unchecked_classes`."""
        findings = list(self.end_file())
        if self._complete:
            findings += self._identifiers.broken_references(complete=True)
            self.unchecked_classes = sorted(self._identifiers.unchecked_classes)
        for class_and_key, first in self._first_lacking.items():
            count = self._lacking[class_and_key]
            ending = "1 object lacks it" if count == 1 else f"{count:,} objects lack it, of which this is the first"
            findings.append(dataclasses.replace(first, message=f"{first.message}, and {ending}"))
        return findings

    def _origin_of_line(self, place: Place) -> Place:
        """It has no source, which would keep the line's text."""
        if self._list_origin is None or self._list_origin.path != place.path:
            self._list_origin = place._replace(source=None)
        return self._list_origin

    def _report(self, rule: KeyRule, steps: Steps, message: str) -> None:
        self._findings.append(finding_at(rule, self._record, steps, message))

    def _check_object(self, choice: ClassChoice, data: dict[Any, Any], steps: Steps, in_list: ListKeys) -> None:
        plan = choice.only or choice.plan_for(data)
        if plan is None:
            return
        # This runs for every object of a dataset, so only what is rare is left to other methods.
        if plan.has_keys:
            identifier = data.get(plan.identifier)
            if type(identifier) is not str:
                identifier = _as_text(identifier)
            contents = fingerprint(plan, data) if self._complete and identifier is not None else None
            seen = (plan, self._origin, self._line, steps, contents, in_list)
            repeated = None
            if identifier is not None:
                self._identifiers.classes.add(plan.name)
                if self._identifiers.first.setdefault(identifier, seen) is not seen:
                    repeated = self._check_known_identifier(identifier, seen, in_list)
                if plan.starts and not identifier.startswith(plan.starts):
                    self._report_prefix(plan, identifier, steps)
            if plan.local_keys or plan.unique_keys:
                self._check_other_keys(data, seen, in_list, repeated)
        for reference in plan.references:
            value = data.get(reference.key)
            if type(value) is str and not reference.others:
                found = self._identifiers.first.get(value)
                if found is None or not (found[0] in reference.related or reference.may_lead_to(found[0])):
                    to_value = steps and (steps, reference.key)
                    self._identifiers.keep_open(value, reference, to_value, self._origin, self._record)
            elif value is not None:
                self._check_references(reference, value, (steps, reference.key))
        if plan.unenforced:
            self._check_unenforced(plan, data, steps)
        if plan.recommended:
            self._count_lacking(plan, data, steps)
        if plan.inlined:
            for key, slot in plan.inlined.items():
                if key not in data:
                    continue
                choice = slot.choice
                if not choice.is_empty:
                    self._check_inlined(slot, choice, data[key], (steps, key), {})

    def _check_inlined(self, slot: Inlined, choice: ClassChoice, value: Any, steps: Steps, in_list: ListKeys) -> None:
        if isinstance(value, list):
            for index, item in enumerate(value):
                if isinstance(item, dict):
                    self._check_object(choice, item, (steps, index), in_list)
                else:
                    self._check_inlined(slot, choice, item, (steps, index), in_list)
        elif isinstance(value, dict) and slot.is_dictionary(value):
            for entry, to_entry in slot.entries(value, steps):
                self._check_object(choice, entry, to_entry, in_list)
        elif isinstance(value, dict):
            self._check_object(choice, value, steps, in_list)

    def _check_known_identifier(self, identifier: str, seen: Seen, in_list: ListKeys) -> Seen | None:
        """Gives the earlier object of the list, if the two may not share the identifier."""
        plan, _, _, steps, _, _ = seen
        other = self._identifiers.add_again(identifier, seen)
        first = self._identifiers.first[identifier]
        if first[-1] is not in_list:
            first = in_list.setdefault(identifier, seen)
        if identifier.isdecimal() and plan.identifier_owner != first[0].identifier_owner:
            # Unrelated classes may each have numbers of their own.
            first = in_list.setdefault((plan.identifier_owner, identifier), seen)
        if first is not seen:
            message = f"the identifier {quoted(identifier)} is already used at {where(first)}"
            self._report(DUPLICATE_IDENTIFIER, (steps, plan.identifier), message)
            return first
        if other is not None and self._complete:
            message = f"{quoted(identifier)} is also the identifier of a different object, at {where(other)}"
            self._report(DUPLICATE_IDENTIFIER, (steps, plan.identifier), message)
        return None

    def _report_prefix(self, plan: ClassPlan, identifier: str, steps: Steps) -> None:
        message = f"expected an identifier with the prefix {' or '.join(plan.prefixes)}, found {quoted(identifier)}"
        self._report(ID_PREFIX, (steps, plan.identifier), message)

    def _check_other_keys(self, data: dict[Any, Any], seen: Seen, in_list: ListKeys, repeated: Seen | None) -> None:
        """An object that is `repeated` as a whole is one fault, however many keys it has."""
        plan, _, _, steps, _, _ = seen
        for key in plan.local_keys:
            text = _as_text(data.get(key))
            if text is None:
                continue
            first = in_list.setdefault((None, key, text), seen)
            if first is not seen and first is not repeated:
                message = f"the key {quoted(text)} is already used at {where(first)}"
                self._report(DUPLICATE_IDENTIFIER, (steps, key), message)
                repeated = first
        for unique in plan.unique_keys:
            values = [_key_value(plan, data, key) for key in unique.keys]
            # An object with none of the slots has no such key.
            if values.count(None) == len(values) or (unique.nulls_differ and None in values):
                continue
            first = in_list.setdefault((unique.owner, unique.name, *values), seen)
            if first is not seen and first is not repeated:
                slots = " and ".join(unique.keys)
                message = f"the object at {where(first)} has the same {slots}, against the unique key"
                self._report(UNIQUE_KEY, steps, f"{message} {quoted(unique.name)}")

    def _check_references(self, reference: Reference, value: Any, steps: Steps) -> None:
        if isinstance(value, list):
            for index, item in enumerate(value):
                self._check_references(reference, item, (steps, index))
            return
        identifier = _as_text(value)
        if identifier is None or (reference.others and reference.may_be_plain(value)):
            return
        found = self._identifiers.first.get(identifier)
        if found is None or not (found[0] in reference.related or reference.may_lead_to(found[0])):
            self._identifiers.keep_open(identifier, reference, steps, self._origin, self._record)

    def _check_unenforced(self, plan: ClassPlan, data: dict[Any, Any], steps: Steps) -> None:
        for key in list(plan.unenforced):
            if key is not None and _is_absent(data.get(key)):
                continue
            for problem in plan.unenforced.pop(key):
                constraint = (problem.place.path, problem.cause)
                if constraint not in self._reported_constraints:
                    self._reported_constraints.add(constraint)
                    message = f"{problem.place.subject}: {problem.message}"
                    self._report(NOT_CHECKED, steps if key is None else (steps, key), message)

    def _count_lacking(self, plan: ClassPlan, data: dict[Any, Any], steps: Steps) -> None:
        for key in plan.recommended:
            if not _is_absent(data.get(key)):
                continue
            self._lacking[plan.name, key] += 1
            if (plan.name, key) not in self._first_lacking:
                message = f"{quoted(key)} is recommended for {plan.name}"
                self._first_lacking[plan.name, key] = finding_at(RECOMMENDED, self._record, (steps, key), message)


def _as_text(identifier: Any) -> str | None:
    """None for a value that identifies nothing, which the classes report."""
    if isinstance(identifier, str):
        return str(identifier)
    if isinstance(identifier, float):
        return repr(identifier).removesuffix(".0")
    if type(identifier) is int and identifier.bit_length() < _MOST_BITS:
        return str(identifier)
    return None


def _key_value(plan: ClassPlan, data: dict[Any, Any], key: str) -> Hashable:
    value = data.get(key)
    if value is None:
        value = plan.defaults.get(key)
    if type(value) is str:
        return sys.intern(value)  # The parts of a unique key repeat, and are kept.
    if isinstance(value, bool):
        return ("boolean", value)  # In Python, True equals 1.
    return frozen(value)


def _is_absent(value: Any) -> bool:
    return value is None or value in ([], {})
