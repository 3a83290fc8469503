"""Give each class, enum and slot a Python name of its own, also where two of the schema's names are spelled alike."""

import itertools
from collections.abc import Callable, Collection, Iterable, Mapping

from .._model import Class
from .._names import attribute_name, definition_name, type_name
from .definitions import Definition
from .schema import Schema, key_of


def type_names(schema: Schema, generated: Collection[str]) -> dict[str, str]:
    """The Python name of every class and enum. Only the `generated` ones stand in the package."""
    names = _distinct_elements(schema, generated, type_name)
    definitions = schema.classes | schema.enums
    for name in generated:
        if names[name] != type_name(name) and not schema.is_borrowed(definitions[name]):
            _warn_numbered(schema, definitions[name], type_name(name), names[name])
    return names


def definition_names(schema: Schema, generated: Collection[str]) -> dict[str, str]:
    """The name of every class and enum in the JSON Schema."""
    return _distinct_elements(schema, generated, definition_name)


def attribute_names(schema: Schema, slots: Mapping[str, Definition], parent: Class | None) -> dict[str, str]:
    """The attribute of each slot of one class. A slot that the parent has keeps the attribute that it has there."""
    inherited = {}
    by_key = {key_of(name, slot): name for name, slot in slots.items()}
    for slot in parent.slots if parent else ():
        if slot.name in slots:
            inherited[slot.name] = slot.attribute
        elif slot.key in by_key:
            inherited[by_key[slot.key]] = slot.attribute
    own = [name for name in slots if name not in inherited]
    names = _distinct(own, attribute_name, separator="_", taken=inherited.values())
    for name, attribute in names.items():
        if attribute != attribute_name(name):
            _warn_numbered(schema, slots[name], attribute_name(name), attribute)
    return inherited | names


def _distinct_elements(schema: Schema, generated: Collection[str], spelling: Callable[[str], str]) -> dict[str, str]:
    """The first choice goes to the user's generated elements, then to the borrowed ones, then to the rest."""
    own, borrowed, others = [], [], []
    for name, definition in (schema.classes | schema.enums).items():
        if name not in generated:
            others.append(name)
        elif schema.is_borrowed(definition):
            borrowed.append(name)
        else:
            own.append(name)
    names: dict[str, str] = {}
    for group in (own, borrowed, others):
        names |= _distinct(group, spelling, separator="", taken=names.values())
    return names


def _distinct(
    names: Iterable[str], spelling: Callable[[str], str], *, separator: str, taken: Iterable[str]
) -> dict[str, str]:
    """A name that needs no respelling keeps its spelling, and the others are numbered in the order of the alphabet.

    So the order of the definitions in the file changes nothing.
    """
    used = set(taken)
    chosen = {}
    clashing = []
    for name in sorted(names, key=lambda name: (spelling(name) != name, name)):
        if spelling(name) in used:
            clashing.append(name)
        else:
            chosen[name] = spelling(name)
            used.add(chosen[name])
    for name in clashing:
        numbered = (f"{spelling(name).rstrip('_')}{separator}{number}" for number in itertools.count(2))
        chosen[name] = next(candidate for candidate in numbered if candidate not in used)
        used.add(chosen[name])
    return chosen


def _warn_numbered(schema: Schema, definition: Definition, wanted: str, given: str) -> None:
    message = f"another name also gives {wanted} in Python, so this one is {given} there"
    schema.problems.warn(definition.place, message)
