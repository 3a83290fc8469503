"""Prepare `_faults.py`, whose readers have the tests and the words of the classes but go on after a fault."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ..._model import (
    Class,
    DictOf,
    Instance,
    JsonValue,
    ListOf,
    Model,
    Nested,
    Range,
    Slot,
    keys_in,
    members_of,
    options_of,
    parts_of,
)
from ..._names import BASE_SCHEMA, package_name
from ..words import expected
from .checks import Checks
from .deprecations import deprecation_table
from .expressions import Expressions
from .readers import Readers
from .source import Statement, Test, call, literal


class Target(NamedTuple):
    read: str
    keys: tuple[str, ...]
    type_names: tuple[str, ...]


class _FaultExpressions(Expressions):
    """In this module a class's name is that of its reader, so the generated names are reached through their module."""

    def named(self, element: str) -> str:
        if element in self._model.borrowed:
            return f"{self.use(package_name(BASE_SCHEMA))}.{self._model.borrowed[element]}"
        return f"{self.use('_classes')}.{self._model.type_names[element]}"


class _FaultReaders(Readers):
    _LIST_HELPERS = "_all"

    def _entry_helpers(self) -> str:
        return "_all"

    def _own_reader(self, name: str) -> str:
        return f"{self._model.type_names[name]}._read"

    def _returns(self, range_: Range) -> str:
        return "Any"

    def _best_fit(self, members: tuple[str, ...]) -> str:
        if len(members) == 1:
            return f"{self._own_reader(members[0])}(data, depth)"
        return f"_all.read_best_fit(data, depth, {', '.join(self._model.type_names[name] for name in members)})"

    def _collection_branches(self, range_: ListOf | DictOf | Nested, label: str) -> list[tuple[Test, str]]:
        branches = super()._collection_branches(range_, label)
        is_counted = isinstance(range_, ListOf | DictOf) and (range_.minimum or range_.maximum is not None)
        if is_counted or (isinstance(range_, ListOf) and range_.has_unique_items):
            _, read_items = branches[0]
            shape = "list" if isinstance(range_, ListOf) else "dict"
            read = f"_all.miscounted({literal(expected(range_))}, value, lambda: {read_items})"
            branches.append((call(f"isinstance(value, {shape})"), read))
        return branches


class FaultsModule:
    def __init__(self, model: Model) -> None:
        self.model = model
        self.expressions = _FaultExpressions(model)
        self.readers = _FaultReaders(model, self.expressions)
        self.classes = [Reader(self, cls) for cls in model.classes.values() if cls.reads_as == (cls.name,)]
        self.deprecations = deprecation_table(model)
        self._ranges = dict(self._target_ranges())

    def _target_ranges(self) -> Iterator[tuple[str, Range]]:
        """What is read when a class is asked for by name. A mixin that no class mixes in has nothing to read."""
        model = self.model
        for name in model.elements["classes"]:
            if name in model.classes:
                yield name, Instance(name, model.classes[name].reads_as)
            elif name in model.aliases:
                yield name, model.aliases[name].range
            elif name not in model.mixins:
                yield name, JsonValue(takes_lists=False)
            elif model.classes.keys() >= set(model.mixins[name].members):
                yield name, Instance(name, model.mixins[name].members)

    @property
    def targets(self) -> dict[str, Target]:
        targets = {}
        for name, range_ in self._ranges.items():
            members = members_of(options_of(range_))
            slots = [slot for member in members for slot in self.model.classes[member].slots]
            targets[name] = Target(
                read=self.readers.reader(range_, name),
                keys=_keys(slots),
                type_names=self._spellings((name, *members)),
            )
        return targets

    def _spellings(self, classes: tuple[str, ...]) -> tuple[str, ...]:
        """Their names in the schema and in LinkML's generated code, and their URIs."""
        spellings = set()
        for name in classes:
            element = self.model.elements["classes"][name]
            spellings |= {name, self.model.definition_names.get(name, name), element.uri, element.full_uri}
        return tuple(sorted(spellings))

    @property
    def names_by_python_name(self) -> dict[str, str]:
        """The targets that Python spells in another way."""
        names = self.model.type_names
        return {names[name]: name for name in self._ranges if names[name] not in self._ranges}


class Reader:
    def __init__(self, module: FaultsModule, source: Class) -> None:
        self._module = module
        self._model = module.model
        self.source = source
        self.name = module.model.type_names[source.name]

    @property
    def read_to_first_fault(self) -> str:
        cls = self._module.expressions.named(self.source.name)
        return f"{cls}.from_dict(data)" if self.source.name in self._model.borrowed else f"{cls}._read(data, depth)"

    @property
    def fields(self) -> Iterator[tuple[str, list[str]]]:
        """Each key, with the arguments of its `Field`."""
        for slot in self.source.slots:
            arguments = [self._module.readers.reader(slot.range, slot.name)]
            if slot.required:
                arguments.append(f"required={literal(expected(slot.range))}")
            if self._model.has_unique_keys(slot.range):
                arguments.append("has_unique_keys=True")
            yield slot.key, arguments

    @property
    def conditions(self) -> Iterator[Statement]:
        module = self._module
        checks = Checks(module.expressions, module.readers, f"{self.source.name} option", goes_on=True)
        for part in parts_of(self.source.whole_condition):
            keys = keys_in(part)
            test = "not faulty" if keys is None else f"faulty.isdisjoint({literal(keys)})"
            yield Statement(f"if {test}:", tuple(checks.statements(part)))


def _keys(slots: Iterable[Slot]) -> tuple[str, ...]:
    return tuple(sorted({slot.key for slot in slots}))
