"""What to look at in an object of each class. It is worked out once, when the data first has such an object."""

import functools
import re
from collections.abc import Iterator
from typing import Any

from toolresult_types import ValidationError
from toolresult_types._support import check_json

from .._cache import Package
from .._model import Class, DictOf, Instance, JsonValue, Range, Scalar, Slot, leaves, members_of, walk
from .._problems import Problem
from .kept_places import ShortEntry, Steps
from .unenforced import Unenforced

# Sets of keys come from the data, so there may be any number of them.
_MOST_KEY_SETS = 1000


class Plans:
    def __init__(self, package: Package, *, recommended: bool) -> None:
        self.model = package.model
        self.targets = package.faults.targets
        self.with_recommended = recommended
        self.unenforced = Unenforced(self.model)
        self.of_classes = functools.cache(self._of_classes)
        self.of_record = functools.cache(self._of_record)
        self.choice = functools.cache(self._choice)

    def _of_classes(self, *names: str) -> "ClassPlan":
        return ClassPlan(self, names)

    def _choice(self, members: tuple[str, ...]) -> "ClassChoice":
        return ClassChoice(self, members)

    def _of_record(self, name: str) -> "ClassChoice":
        if name in self.model.classes:
            return self.choice(self.model.classes[name].reads_as)
        return self.choice(self.members(name))

    def members(self, name: str) -> tuple[str, ...]:
        """The classes whose objects count as objects of this class, mixin or union."""
        if name in self.model.classes:
            return self.model.classes[name].members
        if name in self.model.mixins:
            return self.model.mixins[name].members
        if name in self.model.aliases:
            return members_of(leaves(self.model.aliases[name].range))
        return ()

    @functools.cached_property
    def expansions(self) -> dict[str, str]:
        """The start of the URIs that each prefix stands for."""
        expansions = {}
        for header in self.model.headers:
            for prefix, definition in header.get("prefixes", {}).items():
                if "prefix_reference" in definition:
                    expansions[prefix] = definition["prefix_reference"]
        return expansions


class ClassPlan:
    """`names` has more than one class if the object fits each of them. It is then read as the first."""

    def __init__(self, plans: Plans, names: tuple[str, ...]) -> None:
        cls = plans.model.classes[names[0]]
        lineage = plans.model.lineage(cls.name)
        self.name = cls.name
        self.names = frozenset(names)
        self.members = self.names.union(*map(plans.members, names))
        self.unique_keys = cls.unique_keys
        self.defaults = {slot.key: slot.default for slot in cls.slots if slot.default is not None}
        self.designators = frozenset(slot.key for slot in cls.slots if slot.is_designator)
        self.implied_keys = self.designators.union(self.defaults)

        self.identifier: str | None = None
        self.identifier_owner = ""
        self.prefixes: list[str] = []
        self.local_keys: list[str] = []
        self.references: list[Reference] = []
        self.inlined: dict[str, Inlined] = {}
        self.recommended: list[str] = []
        self.unenforced: dict[str | None, list[Problem]] = {}
        """By the key of the slot, or under None for the whole class. Each is removed when it has been reported."""

        if problems := plans.unenforced.of_class(lineage):
            self.unenforced[None] = problems
        for slot in cls.slots:
            self._add(plans, lineage, slot)
        self.starts = _starts(plans, self.prefixes)
        self.has_keys = bool(self.identifier or self.local_keys or self.unique_keys)

    def _add(self, plans: Plans, lineage: list[str], slot: Slot) -> None:
        if slot.definition.get("identifier") and self.identifier is None:
            self.identifier = slot.key
            self.identifier_owner = slot.declared_in
            self.prefixes = _id_prefixes(plans, lineage, slot)
        elif slot.is_identifier:
            self.local_keys.append(slot.key)
        reference = Reference(plans, slot)
        if reference.classes:
            self.references.append(reference)
        if members_of(leaves(slot.range)):
            self.inlined[slot.key] = Inlined(plans, slot.range)
        can_be_absent = not slot.required and slot.constructor_default is None
        if plans.with_recommended and slot.definition.get("recommended") and can_be_absent:
            self.recommended.append(slot.key)
        if problems := plans.unenforced.of_slot(lineage, slot):
            self.unenforced[slot.key] = problems

    @property
    def is_empty(self) -> bool:
        return not (self.has_keys or self.references or self.inlined or self.recommended or self.unenforced)

    def is_related_to(self, other: "ClassPlan") -> bool:
        """Whether one object could be of both classes."""
        return not self.members.isdisjoint(other.members)


def _id_prefixes(plans: Plans, lineage: list[str], identifier: Slot) -> list[str]:
    """Those of the nearest class that lists any, or else those of the slot."""
    definitions = [plans.model.elements["classes"][name].definition for name in lineage]
    for definition in (*definitions, identifier.definition):
        if "id_prefixes" in definition:
            return [str(prefix) for prefix in definition["id_prefixes"]]
    return []


def _starts(plans: Plans, prefixes: list[str]) -> tuple[str, ...]:
    """How an identifier may start, as a CURIE or as a URI."""
    starts = []
    for prefix in prefixes:
        starts.append(f"{prefix}:")
        if prefix in plans.expansions:
            starts.append(plans.expansions[prefix])
    return tuple(starts)


class Reference:
    """A slot that holds identifiers of objects of the `classes`. `others` is what else it may hold."""

    def __init__(self, plans: Plans, slot: Slot) -> None:
        self._plans = plans
        self.key = slot.key
        self.classes: list[str] = []
        self.others: list[Scalar | JsonValue] = []
        self.related: set[ClassPlan] = set()
        """Those that `may_lead_to` has accepted so far."""
        known = plans.model.elements["classes"]
        declared = slot.definition.get("range")
        for leaf in leaves(slot.range):
            if isinstance(leaf, Scalar) and leaf.name in known:
                self.classes.append(leaf.name)
            elif isinstance(leaf, Scalar) and declared in known and "any_of" not in slot.definition:
                # If the identifier is an enum, the model names that and not the class.
                self.classes.append(declared)
            elif isinstance(leaf, Scalar | JsonValue):
                self.others.append(leaf)

    @functools.cached_property
    def members(self) -> dict[str, frozenset[str]]:
        return {name: frozenset((name, *self._plans.members(name))) for name in self.classes}

    def may_lead_to(self, plan: ClassPlan) -> bool:
        if any(not plan.members.isdisjoint(members) for members in self.members.values()):
            self.related.add(plan)
        return plan in self.related

    def may_be_plain(self, value: str | int) -> bool:
        """Whether the value fits an option of the slot that is no reference."""
        return any(isinstance(other, JsonValue) or _may_fit(other, value) for other in self.others)


def _may_fit(scalar: Scalar, value: str | int) -> bool:
    if isinstance(value, int):
        return scalar.kind in ("integer", "number")
    if scalar.kind != "string":
        return False
    if scalar.choices is not None:
        return value in scalar.choices
    try:
        return re.search(scalar.pattern or "", value) is not None
    except re.error:
        return True


class Inlined:
    """A slot that holds objects."""

    def __init__(self, plans: Plans, range_: Range) -> None:
        self._plans = plans
        self._range = range_
        self.dictionary = next((inner for inner in walk(range_) if isinstance(inner, DictOf)), None)

    @functools.cached_property
    def choice(self) -> "ClassChoice":
        return self._plans.choice(members_of(leaves(self._range)))

    def is_dictionary(self, value: dict[Any, Any]) -> bool:
        if self.dictionary is None:
            return False
        if isinstance(self._range, DictOf):
            return True
        # Under any_of, the slot may also hold one object.
        takes_one = any(isinstance(option, Instance) for option in getattr(self._range, "options", ()))
        return not takes_one or not value.keys() <= self.choice.keys

    def entries(self, value: dict[Any, Any], steps: Steps) -> Iterator[tuple[dict[Any, Any], Steps]]:
        """Each object of a dictionary, in its long form."""
        assert self.dictionary is not None
        key, simple = self.dictionary.key, self.dictionary.simple
        for name, entry in value.items():
            identifier = self._identifier(name)
            if isinstance(entry, dict) and key in entry:
                yield entry, (steps, name)
            elif isinstance(entry, dict) and (simple is None or entry.keys() <= self.choice.keys):
                yield {key: identifier, **entry}, (steps, ShortEntry(name, key, None))
            elif simple is None:
                yield {key: identifier}, (steps, ShortEntry(name, key, None))
            else:
                yield {key: identifier, simple: entry}, (steps, ShortEntry(name, key, simple))

    def _identifier(self, name: Any) -> Any:
        if self._has_numbered_entries and re.fullmatch(r"0|-?[1-9][0-9]{0,98}", str(name)):
            return int(name)
        return name

    @functools.cached_property
    def _has_numbered_entries(self) -> bool:
        assert self.dictionary is not None
        range_ = self._plans.model.classes[self.dictionary.item.members[0]].by_key[self.dictionary.key].range
        return isinstance(range_, Scalar) and range_.kind == "integer"


class ClassChoice:
    """Tells which of some classes an object is of. `only` is the plan if there is no choice."""

    def __init__(self, plans: Plans, members: tuple[str, ...]) -> None:
        self._plans = plans
        self._members = tuple(name for name in members if name in plans.model.classes)
        self._by_tag: dict[str, ClassPlan] = {}
        self._candidates = functools.lru_cache(_MOST_KEY_SETS)(self._with_keys)
        self.only = plans.of_classes(*self._members) if len(self._members) == 1 else None
        self.is_empty = not self._members or (self.only is not None and self.only.is_empty)

    @functools.cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(key for name in self._members for key in self._class(name).by_key)

    def plan_for(self, data: dict[Any, Any]) -> ClassPlan | None:
        if self.only is not None or not self._members:
            return self.only
        if self._designator is not None and isinstance(tag := data.get(self._designator), str):
            plan = self._by_tag.get(tag) or self._tagged(tag)
            if plan is not None:
                return plan
        names = self._candidates(frozenset(data))
        if len(names) > 1:
            names = tuple(name for name in names if self._fits(name, data)) or names
        return self._plans.of_classes(*names)

    def _class(self, name: str) -> Class:
        return self._plans.model.classes[name]

    @functools.cached_property
    def _designator(self) -> str | None:
        return next((slot.key for slot in self._class(self._members[0]).slots if slot.is_designator), None)

    def _tagged(self, tag: str) -> ClassPlan | None:
        # A tag most often ends in its class's name, and trying that first spares unpacking the others.
        for name in sorted(self._members, key=lambda name: not tag.endswith(name)):
            slot = self._class(name).by_key.get(self._designator or "")
            if slot is not None and tag in slot.tags:
                self._by_tag[tag] = self._plans.of_classes(name)
                return self._by_tag[tag]
        return None

    def _with_keys(self, keys: frozenset[Any]) -> tuple[str, ...]:
        """The classes that know most of the keys."""
        counts = {name: len(keys.intersection(self._class(name).by_key)) for name in self._members}
        most = max(counts.values())
        names = tuple(name for name in self._members if counts[name] == most)
        first = self._class(names[0])
        # A parent stands for its descendants, unless a fixed value tells them apart.
        if set(names) <= set(first.members) and self._plans.model.tag_key(names) is None:
            return (first.name,)
        return names

    def _fits(self, name: str, data: dict[Any, Any]) -> bool:
        try:
            check_json(data)
        except ValidationError:
            return False
        target = self._plans.targets.get(name)
        return target is None or not target.faults(data)
