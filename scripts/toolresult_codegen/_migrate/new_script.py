"""Write the script that a migration starts from: a function for each class with a break that needs one."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from .._diff import structure_changes
from .._diff.meanings import meaning_changes
from .._diff.renames import Renames
from .._diff.respelling import respelled
from .._diff.rules import RULES, Change
from .._emit.python.source import docstring
from .._model import (
    AnyOf,
    Class,
    DictOf,
    Instance,
    ListOf,
    Model,
    Nested,
    Range,
    Scalar,
    Slot,
    any_of,
    leaves,
    options_of,
)
from .._names import migration_function
from .moves import dropped_keys
from .values import values_by_alias

_INTRODUCTION = """A script for toolresult-migrate --script.

Each function gets every object of its class or of a subclass, as the plain dict that the file has, with the old keys. \
It changes the dict in place. Delete a function that your files do not need.

Renames, defaults and other changes that lose nothing need no function. --dry-run names each value that is left."""

# Old defaults are written out, and no edit of a file undoes the others.
_NOT_FOR_A_SCRIPT = {"default-changed", "slot-uri-changed", "root-changed", "class-made-concrete"}


class _Trait(NamedTuple):
    """What a break has in common with the same one in another class."""

    slot: str
    rule: str
    message: str


def new_script(old: Model, new: Model, slot_renames: Sequence[str] = (), drops: Sequence[str] = ()) -> str:
    """Python source. `slot_renames` and `drops` are the values of `--rename` and `--drop`."""
    renames = Renames(old, new, slot_renames)
    breaks = _breaks_by_class(renames, dropped_keys(renames, drops))
    lines_by_function: dict[str, list[str]] = {}
    for name, changes in breaks.items():
        if not all(_goes_by_aliases(change, new) for change in changes):
            lines = lines_by_function.setdefault(migration_function(name), [])
            lines += (_line(change, name, renames) for change in changes)
    functions = [_function(name, lines) for name, lines in lines_by_function.items()]
    return "\n\n".join([docstring(_INTRODUCTION) + "\n", *functions])


def _function(name: str, lines: list[str]) -> str:
    text = docstring("\n\n".join(lines), indent=4)
    return f"def {name}(obj):\n    {text}\n    raise NotImplementedError\n"


def _line(change: Change, class_name: str, renames: Renames) -> str:
    """It has the old names, since a function gets the old keys."""
    element = class_name
    if change.slot is not None:
        element = f"{class_name}.{change.slot.key}"
        counterparts = renames.slot_counterparts(class_name)
        for slot in renames.old.classes[class_name].slots:
            if slot.name in counterparts and counterparts[slot.name].name == change.slot.name:
                element = f"{class_name}.{slot.key}"
    return f"{element}: {change.message} [{change.rule}]"


def _trait(change: Change) -> _Trait:
    return _Trait(change.slot.name if change.slot else "", change.rule, change.message)


def _breaks_by_class(renames: Renames, dropped: Container[tuple[str, str]]) -> dict[str, list[Change]]:
    """By the old name of the highest class that has each."""
    old = renames.old
    by_new_name: dict[str, dict[_Trait, Change]] = {}
    for change in _breaks(renames):
        by_new_name.setdefault(change.owner, {})[_trait(change)] = change
    found = {name: by_new_name.get(renames.element(name), {}) for name in old.classes}
    breaks: dict[str, dict[_Trait, Change]] = {name: {} for name in old.classes}
    for name, cls in old.classes.items():
        if name not in cls.members:
            continue  # It is abstract, so only its subclasses have objects.
        for trait, change in found[name].items():
            if change.rule == "slot-removed" and change.slot and (name, change.slot.key) in dropped:
                continue
            with_it = [each for each in (name, *old.ancestors(name)) if trait in found[each]]
            breaks[with_it[-1]][trait] = change
    return {name: list(changes.values()) for name, changes in breaks.items() if changes}


def _breaks(renames: Renames) -> Iterator[Change]:
    """What still breaks stored data after the automatic changes."""
    old, new = respelled(renames), renames.new
    classes = {name: _migrated_class(cls, new) for name, cls in old.classes.items()}
    for change in (*structure_changes(replace(old, classes=classes), new), *meaning_changes(renames)):
        if "data" in RULES[change.rule].hurts and change.rule not in _NOT_FOR_A_SCRIPT:
            yield change


def _migrated_class(cls: Class, new: Model) -> Class:
    """The class that its objects fit after the automatic changes."""
    if cls.name not in new.classes:
        return cls
    slots = {slot.name: slot for slot in cls.slots}
    for target in new.classes[cls.name].slots:
        if target.name in slots:
            slots[target.name] = _migrated_slot(slots[target.name], target, new)
        elif target.constructor_default is not None:
            slots[target.name] = target
    return replace(cls, slots=tuple(slots.values()))


def _migrated_slot(slot: Slot, target: Slot, new: Model) -> Slot:
    if slot.is_designator and target.is_designator:
        return target
    is_filled_in = target.required and (slot.default is not None or target.constructor_default is not None)
    return replace(slot, required=slot.required or is_filled_in, range=_migrated_range(slot.range, target.range, new))


def _migrated_range(range_: Range, target: Range, new: Model) -> Range:
    takes_collection = any(isinstance(option, ListOf | DictOf | Nested) for option in options_of(target))
    match range_, target:
        case ListOf(item), ListOf():
            return replace(range_, item=_migrated_values(item, target.item, new))
        case DictOf(item), ListOf():
            return ListOf(item, range_.minimum, range_.maximum, has_unique_items=True)
        case ListOf(Instance() as item), DictOf():
            return replace(target, item=item, minimum=range_.minimum, maximum=range_.maximum)
        case ListOf(item), _ if not takes_collection:
            return _migrated_values(item, target, new)
        case AnyOf(options), _:
            return any_of(_migrated_range(option, target, new) for option in options)
        case _, ListOf():
            return ListOf(_migrated_values(range_, target.item, new), minimum=1, maximum=1, has_unique_items=True)
    return _migrated_values(range_, target, new)


def _migrated_values(range_: Range, target: Range, new: Model) -> Range:
    match range_, target:
        case Scalar(kind="integer"), Scalar(kind="string"):
            return Scalar(range_.name, "string")
        case Scalar(choices=tuple(choices)), Scalar():
            values = values_by_alias(target, new)
            return replace(range_, choices=tuple(values.get(choice, choice) for choice in choices))
        case AnyOf(options), _:
            return any_of(_migrated_values(option, target, new) for option in options)
    return range_


def _goes_by_aliases(change: Change, new: Model) -> bool:
    """Whether free text became an enum with aliases. Only the files can tell whether those are enough."""
    if change.rule != "enum-value-removed" or change.slot is None:
        return False
    target = new.classes[change.owner].by_key[change.slot.key]
    was_free = any(isinstance(leaf, Scalar) and leaf.choices is None for leaf in leaves(change.slot.range))
    return was_free and any(isinstance(leaf, Scalar) and values_by_alias(leaf, new) for leaf in leaves(target.range))
