"""Turn a schema's files into the model, collecting every problem on the way."""

import dataclasses
from collections.abc import Iterator
from pathlib import Path

from .._logic import simplified
from .._model import (
    Alias,
    Class,
    Element,
    Instance,
    JsonObject,
    JsonValue,
    Model,
    Range,
    deprecation_of,
    leaves,
    members_of,
    options_of,
)
from .._names import type_name
from .._problems import Problems
from .borrowing import keep_names_apart, original_name
from .classes import Classes, description_of
from .conditions import Conditions
from .enums import enum_values
from .lint import check_definitions
from .naming import definition_names, type_names
from .ranges import Ranges
from .schema import SECTIONS, Schema
from .sources import read_sources
from .unions import disagreements


def load(path: Path, importmap: Path | None = None) -> Model:
    """Raises SchemaError if the schema cannot be used."""
    problems = Problems()
    sources = read_sources(path, importmap, problems)
    keep_names_apart(sources, problems)
    schema = Schema(sources, problems)
    ranges = Ranges(schema)
    conditions = Conditions(schema, ranges)
    check_definitions(schema, ranges)
    built = _built(schema, ranges, conditions)
    aliases = {alias.name: alias for alias in _aliases(schema, ranges, built)}
    classes = _with_instances(schema, built, aliases)
    for name in filter(ranges.is_union, schema.classes):
        condition = simplified(conditions.of_class(name), JsonObject(), built)
        if isinstance(union := ranges.of_class(name), Instance):
            for message in disagreements(union, condition, built):
                problems.warn(schema.classes[name].at("union_of"), message)
    generated = classes.keys() | aliases.keys()
    python_names = type_names(schema, generated)
    problems.stop_on_errors()
    return Model(
        headers=tuple({k: v for k, v in file.schema.items() if k not in SECTIONS} for file in schema.sources),
        files={source.path: source.content for source in sources},
        addresses={address: source.path for source in sources for address in source.addresses},
        standard_imports=tuple(sorted(source.path.stem for source in sources if source.origin == "linkml")),
        elements={section: dict(_elements(schema, section)) for section in SECTIONS},
        root=schema.root,
        classes=classes,
        aliases={name: alias for name, alias in aliases.items() if name not in classes},
        mixins={name: cls for name, cls in built.items() if name not in classes},
        type_names=python_names,
        definition_names=definition_names(schema, generated),
        borrowed=_borrowed(schema),
        warnings=tuple(sorted(set(problems.warnings))),
    )


def _built(schema: Schema, ranges: Ranges, conditions: Conditions) -> dict[str, Class]:
    """Every class that has slots, parents first."""
    builder = Classes(schema, ranges, conditions)
    names = [name for name in schema.classes if not ranges.is_union(name) and not ranges.is_free_form(name)]
    built: dict[str, Class] = {}
    for name in sorted(names, key=lambda name: len(list(schema.lineage(name)))):
        ancestors = (built[ancestor] for ancestor in schema.lineage(name) if ancestor in built)
        built[name] = builder.build(name, next(ancestors, None))
    return {name: _simplified(cls, built) for name, cls in built.items()}


def _borrowed(schema: Schema) -> dict[str, str]:
    elements = schema.classes | schema.enums
    return {name: type_name(original_name(name)) for name, body in elements.items() if schema.is_borrowed(body)}


def _simplified(cls: Class, classes: dict[str, Class]) -> Class:
    slots = (dataclasses.replace(s, condition=simplified(s.condition, s.range, classes)) for s in cls.slots)
    condition = simplified(cls.condition, Instance(cls.name, (cls.name,)), classes)
    return dataclasses.replace(cls, slots=tuple(slots), condition=condition)


def _with_instances(schema: Schema, built: dict[str, Class], aliases: dict[str, Alias]) -> dict[str, Class]:
    """All but the mixins, unless one is a range and no class mixes it in."""
    members = {member for alias in aliases.values() for member in _instances(alias.range)}
    kept = {name for name in built if not schema.classes[name].get("mixin") or name in members}
    return {
        name: dataclasses.replace(cls, parent=next((a for a in schema.lineage(name) if a in kept), None))
        for name, cls in built.items()
        if name in kept
    }


def _instances(range_: Range) -> tuple[str, ...]:
    return members_of(options_of(range_))


def _aliases(schema: Schema, ranges: Ranges, built: dict[str, Class]) -> Iterator[Alias]:
    for name, definition in schema.enums.items():
        range_: Range = ranges.scalars.of_enum(name)
        values = enum_values(schema, name) or {}
        yield Alias(name, description_of(definition), range_, deprecation_of(definition), values)
    # A mixin is only a way to share slots, unless it is named as a range.
    used: set[str] = set()
    pending = [name for name in built if not schema.classes[name].get("mixin")]
    pending += (
        member for name in filter(ranges.is_union, schema.classes) for member in _instances(ranges.of_class(name))
    )
    while pending:
        if (name := pending.pop()) not in used:
            used.add(name)
            found = built[name].ranges
            pending += (
                leaf.name for r in found for leaf in leaves(r) if isinstance(leaf, Instance) and leaf.name in built
            )
    for name, definition in schema.classes.items():
        is_alias = name not in built or (definition.get("mixin") and name in used)
        if is_alias and not isinstance(range_ := ranges.of_class(name), JsonValue):
            yield Alias(name, description_of(definition), range_, deprecation_of(definition), {})


def _elements(schema: Schema, section: str) -> Iterator[tuple[str, Element]]:
    for name, definition in schema.sections[section].items():
        source, uri = schema.source_of(definition), schema.uri(section, name)
        is_standard = source.origin == "linkml"
        yield name, Element(section, name, definition, source.schema["id"], uri, schema.expanded(uri), is_standard)
