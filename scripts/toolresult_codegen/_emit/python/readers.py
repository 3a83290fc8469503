"""The module-level functions that read a range, each called as `read(value, depth)`."""

from collections import Counter
from dataclasses import dataclass

from ..._model import (
    AnyOf,
    DictOf,
    Instance,
    ListOf,
    Model,
    Nested,
    Range,
    Scalar,
    holds_instances,
    members_of,
    options_of,
)
from ..._names import snake_case, type_name
from ..words import expected, one_of
from .expressions import Expressions
from .source import Test, call, comparison, literal


@dataclass(frozen=True)
class ClassChoice:
    """Reads one of several classes: by the value of `tag_key` if there is one, else by `fallback`."""

    name: str
    returns: str
    tag_key: str | None
    branches: list[tuple[Test, str]]
    expected: str
    fallback: str | None


@dataclass(frozen=True)
class ShapeChoice:
    """Reads a value with the expression of the first branch whose test it passes."""

    name: str
    branches: list[tuple[Test, str]]
    expected: str


class Readers:
    _LIST_HELPERS = "_rt"

    def __init__(self, model: Model, expressions: Expressions) -> None:
        self._model = model
        self._expressions = expressions
        self._names: set[str] = set()
        self._counts: Counter[str] = Counter()
        self.class_choices: dict[tuple[str, ...], ClassChoice] = {}
        self.shape_choices: dict[Range, ShapeChoice] = {}

    def reader(self, range_: Range, label: str) -> str:
        """The function's name. `label` names it if the range has no name."""
        options = options_of(range_)
        if all(isinstance(option, Instance) for option in options):
            return self._class_choice(members_of(options), getattr(range_, "name", label), range_)
        if range_ not in self.shape_choices:
            branches = self._branches(options, label)
            name = self._new_name(self._plain_name(range_) or label)
            self.shape_choices[range_] = ShapeChoice(name, branches, literal(expected(range_)))
        return self.shape_choices[range_].name

    def _branches(self, options: tuple[Range, ...], label: str) -> list[tuple[Test, str]]:
        """What stays plain JSON comes first."""
        if len(options) == 1 and isinstance(only := options[0], ListOf | DictOf | Nested):
            return self._collection_branches(only, label)
        branches = [(self._expressions.test(o, "value"), "value") for o in options if not holds_instances(o)]
        instances = tuple(option for option in options if isinstance(option, Instance))
        objects = [instances[0] if len(instances) == 1 else AnyOf(instances)] if instances else []
        shapes: dict[str, list[Range]] = {
            "dict": [*objects, *(option for option in options if isinstance(option, DictOf))],
            "list": [option for option in options if isinstance(option, ListOf | Nested) and holds_instances(option)],
        }
        for shape, ranges in shapes.items():
            if readers := [self.reader(range_, f"{label} {shape}") for range_ in ranges]:
                read = (
                    f"{readers[0]}(value, depth)"
                    if len(readers) == 1
                    else f"_rt.read_first(value, depth, {', '.join(readers)})"
                )
                branches.append((call(f"isinstance(value, {shape})"), read))
        return branches

    def _collection_branches(self, range_: ListOf | DictOf | Nested, label: str) -> list[tuple[Test, str]]:
        return [(self._expressions.container_test(range_, "value"), self._read_items(range_, label))]

    def _read_items(self, range_: ListOf | DictOf | Nested, label: str) -> str:
        read = self.reader(range_.item, f"{label} item")
        if isinstance(range_, DictOf):
            keys = f"key={literal(range_.key)}, simple={literal(range_.simple)}"
            return f"{self._entry_helpers()}.read_entries({read}, value, depth, {keys})"
        helper = "read_list" if isinstance(range_, ListOf) else "read_nested"
        return f"{self._LIST_HELPERS}.{helper}({read}, value, depth)"

    def _entry_helpers(self) -> str:
        return self._expressions.use("_entries")

    def _own_reader(self, name: str) -> str:
        return f"{self._expressions.named(name)}._read"

    def _returns(self, range_: Range) -> str:
        return self._expressions.annotation(range_)

    def _class_choice(self, members: tuple[str, ...], label: str, range_: Range) -> str:
        if len(members) == 1 and members[0] not in self._model.borrowed:
            return self._own_reader(members[0])
        if members not in self.class_choices:
            key = self._model.tag_key(members)
            slots = [self._model.classes[member].by_key[key] for member in members] if key else []
            by_tag: dict[str, tuple[str, ...]] = {}
            for member, slot in zip(members, slots, strict=False):
                by_tag |= {tag: (*by_tag.get(tag, ()), member) for tag in slot.tags}
            groups: dict[tuple[str, ...], list[str]] = {}
            for tag, group in by_tag.items():
                groups.setdefault(group, []).append(tag)
            branches = [(_is_one_of("tag", tags), self._best_fit(group)) for group, tags in groups.items()]
            fallback = None if slots and all(slot.required for slot in slots) else self._best_fit(members)
            words = literal(one_of(tuple(by_tag))) if by_tag else ""
            returns = self._returns(range_)
            self.class_choices[members] = ClassChoice(self._new_name(label), returns, key, branches, words, fallback)
        return self.class_choices[members].name

    def _best_fit(self, members: tuple[str, ...]) -> str:
        if len(members) == 1:
            # This package relies on nothing private in the one that it borrows from.
            name = self._expressions.named(members[0])
            return f"{name}.from_dict(data)" if members[0] in self._model.borrowed else f"{name}._read(data, depth)"
        readers = (self.reader(Instance(member, (member,)), member) for member in members)
        candidates = (f"({read}, {self._keys(member)})" for read, member in zip(readers, members, strict=True))
        return f"_rt.read_best_fit(data, depth, {', '.join(candidates)})"

    def _keys(self, name: str) -> str:
        if name in self._model.borrowed:
            return f"frozenset({literal(tuple(self._model.classes[name].by_key))})"
        return f"{self._expressions.named(name)}._KEYS"

    def _plain_name(self, range_: Range) -> str | None:
        """What a range is called that many slots may share, since none of them adds to it."""
        match range_:
            case Scalar(name, choices=None, pattern=None, minimum=None, maximum=None, earliest=None, latest=None):
                return name
            case Scalar(name) if self._model.is_whole_enum(range_):
                return name
        return None

    def _new_name(self, label: str) -> str:
        name = stem = f"_read_{snake_case(type_name(label))}"
        while name in self._names:
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem] + 1}"
        self._names.add(name)
        return name


def _is_one_of(value: str, texts: list[str]) -> Test:
    return comparison(value, "==", literal(texts[0])) if len(texts) == 1 else comparison(value, "in", literal(texts))
