"""Which slot a column's name stands for, and which class a table's name does."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from .._model import Instance, Model, Range, Slot, any_of, leaves, members_of


def _as_written(name: str) -> str:
    return name.strip()


def _without_case_and_spaces(name: str) -> str:
    return "".join(name.split()).casefold()


def _without_word_breaks(name: str) -> str:
    return re.sub(r"[\s_-]+", "", name).casefold()


def _key_of(slot: Slot) -> Iterator[str]:
    yield slot.key


def _other_names_of(slot: Slot) -> Iterator[str]:
    yield slot.name
    if "title" in slot.definition:
        yield str(slot.definition["title"])
    yield from map(str, slot.definition.get("aliases", ()))
    for alias in slot.definition.get("structured_aliases", ()):
        if isinstance(alias, str):
            yield alias
        elif "literal_form" in alias:
            yield str(alias["literal_form"])


# The closest fit comes first.
_WAYS_TO_NAME = (
    (_key_of, _as_written),
    (_key_of, _without_case_and_spaces),
    (_other_names_of, _as_written),
    (_other_names_of, _without_case_and_spaces),
    (_key_of, _without_word_breaks),
    (_other_names_of, _without_word_breaks),
)


class SlotNames:
    """The slots that a record of one class may have, by every name that they go by.

    A name that none of them has is looked up in `others`.
    """

    def __init__(self, model: Model, class_name: str, others: "SlotNames | None" = None) -> None:
        self._others = others
        classes = [model.classes[member] for member in classes_read_as(model, class_name)]
        self.is_open = not classes or any(cls.is_open for cls in classes)
        self._slots = [slot for cls in classes for slot in cls.slots]
        self._indexes: list[tuple[Callable[[str], str], dict[str, set[str]]]] = []
        for names_of, fold in _WAYS_TO_NAME:
            index: dict[str, set[str]] = {}
            for slot in self._slots:
                for name in names_of(slot):
                    index.setdefault(fold(name), set()).add(slot.key)
            index.pop("", None)
            self._indexes.append((fold, index))

    @property
    def keys(self) -> set[str]:
        return {slot.key for slot in self._slots}

    def keys_named(self, name: str) -> list[str]:
        """Those that the name fits best. More than one fit it equally."""
        for fold, index in self._indexes:
            if keys := index.get(fold(name)):
                return sorted(keys)
        return self._others.keys_named(name) if self._others else []

    def count_in(self, cells: list[str]) -> int:
        """How many slots a row names."""
        return len({keys[0] for cell in set(cells) if (keys := self.keys_named(cell))})

    def range_of(self, key: str) -> Range:
        return any_of(slot.range for slot in self._slots if slot.key == key)


def classes_read_as(model: Model, class_name: str) -> Iterable[str]:
    if class_name in model.classes:
        return model.classes[class_name].reads_as
    if class_name in model.aliases:
        return members_of(leaves(model.aliases[class_name].range))
    if class_name in model.mixins:
        return [member for member in model.mixins[class_name].members if member in model.classes]
    return ()


class Pick(NamedTuple):
    """A table's class, and the key of the tree root's slot that holds such records."""

    class_name: str
    root_key: str | None


def pick_by_name(name: str, model: Model, targets: Iterable[str]) -> Pick | None:
    """A slot of the tree root comes before a class. A name that fits several equally picks none."""
    if model.root is not None:
        root = SlotNames(model, model.root)
        keys = root.keys_named(name)
        if len(keys) == 1:
            held = [leaf.name for leaf in leaves(root.range_of(keys[0])) if isinstance(leaf, Instance)]
            if len(held) == 1 and held[0] in targets:
                return Pick(held[0], keys[0])
    for fold in (_as_written, _without_word_breaks):
        classes = [target for target in targets if fold(target) == fold(name)]
        if len(classes) == 1:
            return pick_of(classes[0], model)
    return None


def pick_of(class_name: str, model: Model) -> Pick:
    if model.root is None or model.root not in model.classes or class_name == model.root:
        return Pick(class_name, None)
    of_class = set()
    of_ancestor = set()
    for slot in model.classes[model.root].slots:
        for leaf in leaves(slot.range):
            if isinstance(leaf, Instance) and leaf.name == class_name:
                of_class.add(slot.key)
            elif isinstance(leaf, Instance) and class_name in leaf.members:
                of_ancestor.add(slot.key)
    keys = of_class or of_ancestor
    return Pick(class_name, keys.pop() if len(keys) == 1 else None)
