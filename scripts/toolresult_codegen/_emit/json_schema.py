"""The JSON Schema, which accepts what the classes accept. Its draft and the names of its definitions are LinkML's.

Where it cannot state a constraint it takes more than the classes do, and never less.
"""

import json
from collections.abc import Iterable
from typing import Any
from urllib.parse import quote

from .._logic import of_short_entry
from .._model import (
    ALWAYS,
    Alias,
    All,
    AnyOf,
    At,
    Class,
    Condition,
    DictOf,
    Each,
    Either,
    ExactlyOne,
    If,
    Instance,
    Is,
    JsonObject,
    JsonValue,
    ListOf,
    Model,
    Nested,
    Not,
    Others,
    Range,
    Rule,
    Scalar,
    Slot,
    Some,
    leaves,
    members_of,
    ranges_in,
)
from .words import described

_Schema = dict[str, Any]
_NULL = {"type": "null"}


def json_schema(model: Model) -> str:
    definitions = _Definitions(model).all()
    schema = (definitions[model.definition_names[model.root]] if model.root else {"type": "object"}) | {
        "$schema": "https://json-schema.org/draft/2019-09/schema",
        "$id": model.header["id"],
        "$defs": definitions,
        "title": model.name,
    }
    return json.dumps(_present(schema | {"version": model.version}), indent=2, sort_keys=True) + "\n"


def _present(keywords: _Schema) -> _Schema:
    return {keyword: value for keyword, value in keywords.items() if value is not None}


def _deprecation(element: Slot | Class | Alias) -> _Schema:
    """JSON Schema has only a flag, and none for one value of an enum, so the author's words go in the description."""
    if described(element) == element.description:
        return {}
    return {"description": described(element), "deprecated": element.deprecation is not None or None}


def _ref(name: str) -> _Schema:
    return {"$ref": f"#/$defs/{quote(name.replace('~', '~0').replace('/', '~1'))}"}


def _any_of(schemas: Iterable[_Schema]) -> _Schema:
    flat = (option for schema in schemas for option in (schema["anyOf"] if schema.keys() == {"anyOf"} else [schema]))
    options = list({json.dumps(option): option for option in flat}.values())
    return {"not": {}} if not options else options[0] if len(options) == 1 else {"anyOf": options}


def _all_of(*schemas: _Schema) -> _Schema:
    parts = [schema for schema in schemas if schema]
    return {} if not parts else parts[0] if len(parts) == 1 else {"allOf": parts}


def _nullable(schema: _Schema) -> _Schema:
    if isinstance(schema.get("type"), str) and not schema.keys() & {"const", "enum", "allOf"}:
        return schema | {"type": [schema["type"], "null"]}
    return _any_of([schema, _NULL]) if schema else schema


def _is_understated(range_: Range) -> bool:
    """Whether a validator may take a string that the classes refuse."""
    scalars = (leaf for leaf in leaves(range_) if isinstance(leaf, Scalar))
    return any(scalar.needs_regex or scalar.earliest or scalar.latest for scalar in scalars)


class _Definitions:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._names = model.definition_names
        self._classes = model.mixins | model.classes
        self._without_identifier: dict[str, tuple[str, str]] = {}
        self._nested: dict[Nested, tuple[str, _Schema]] = {}
        understated = (name for name, cls in model.classes.items() if any(map(_is_understated, cls.ranges)))
        self._understated_classes = model.holding(understated)

    def all(self) -> dict[str, _Schema]:
        definitions = {}
        elements = self._model.elements["enums"] | self._model.elements["classes"]
        for name in elements:
            words = {"title": self._names[name], "description": elements[name].definition.get("description")}
            if element := self._model.aliases.get(name, self._classes.get(name)):
                words |= _deprecation(element)
            definitions[self._names[name]] = self._definition(name) | _present(words)
        for name, (member, key) in self._without_identifier.items():
            whole = definitions[self._names[member]]
            definitions[name] = whole | {"required": [other for other in whole.get("required", ()) if other != key]}
        return definitions | dict(self._nested.values())

    def _definition(self, name: str) -> _Schema:
        match self._model.aliases.get(name), self._classes.get(name):
            case None, None:
                return self._range(JsonValue(takes_lists=False))
            case None, Class() as cls:
                return self._class(cls) if cls.reads_as == (name,) else self._choice(cls.members)
            case alias, _:
                assert alias is not None
                return self._range(alias.range, defines=name)

    def _class(self, cls: Class) -> _Schema:
        schema: _Schema = {"type": "object", "additionalProperties": cls.is_open}
        schema["properties"] = {slot.key: self._property(slot) for slot in cls.slots} or None
        schema["required"] = [slot.key for slot in cls.slots if slot.required] or None
        schema["allOf"] = None if cls.condition == ALWAYS else [self._condition(cls.condition)]
        return _present(schema)

    def _value(self, slot: Slot) -> _Schema:
        return _all_of(self._range(slot.range), self._condition(slot.condition))

    def _property(self, slot: Slot) -> _Schema:
        examples = slot.definition.get("examples", [])
        is_text = isinstance(slot.range, Scalar) and slot.range.kind == "string"
        values = [
            e["value"]
            for e in (examples if isinstance(examples, list) else [examples])
            if isinstance(e, dict) and "value" in e
        ]
        notes = {
            "description": slot.description or None,
            "readOnly": "readonly" in slot.definition or None,
            "examples": [str(value) if is_text else value for value in values if value == value] or None,
        }
        return (self._value(slot) if slot.required else _nullable(self._value(slot))) | _present(
            notes | _deprecation(slot)
        )

    def _range(self, range_: Range, defines: str = "") -> _Schema:
        name = getattr(range_, "name", "")
        alias = self._model.aliases.get(name)
        if alias and alias.range == range_ and name != defines:
            return _ref(self._names[name])
        match range_:
            case Scalar(choices=choices):
                keywords = {key: getattr(range_, key) for key in ("format", "pattern", "minimum", "maximum")}
                if range_.needs_regex:
                    # Python's clients would refuse the whole schema.
                    del keywords["pattern"]
                # These are Ajv's keywords. Other validators pass over them.
                keywords |= {"formatMinimum": range_.earliest, "formatMaximum": range_.latest}
                listed = {"const": choices[0]} if choices and len(choices) == 1 else {"enum": choices}
                return _present({"type": range_.kind} | keywords | listed)
            case JsonObject():
                return {"type": "object", "additionalProperties": True}
            case JsonValue(takes_lists):
                return {} if takes_lists else {"type": ["null", "boolean", "object", "number", "string"]}
            case Instance(members=members):
                return self._choice(members) if defines else _any_of(_ref(self._names[m]) for m in members)
            case ListOf(item, minimum, maximum):
                limits = {"minItems": minimum or None, "maxItems": maximum}
                uniqueness = {"uniqueItems": range_.has_unique_items or None}
                return _present({"type": "array", "items": self._range(item)} | limits | uniqueness)
            case DictOf(minimum=minimum, maximum=maximum):
                entry = _any_of(form for member in range_.item.members for form in self._entry_forms(member, range_))
                counts = {"minProperties": minimum or None, "maxProperties": maximum}
                return _present({"type": "object", "additionalProperties": entry} | counts)
            case Nested(item):
                if range_ not in self._nested:
                    leaf, own = self._range(item), f"nested-{len(self._nested) + 1}"
                    self._nested[range_] = own, _any_of([leaf, {"type": "array", "items": _ref(own)}])
                return _ref(self._nested[range_][0])
            case AnyOf(options):
                return _any_of(map(self._range, options))

    def _choice(self, members: tuple[str, ...]) -> _Schema:
        """Choosing by the tag lets a validator name the faulty field, and not just list every member."""
        key = self._model.tag_key(members) if set(members) <= self._model.classes.keys() else None
        if key is None or not all(self._classes[member].by_key[key].required for member in members):
            return {"type": "object"} | _any_of(_ref(self._names[member]) for member in members)
        by_tag: dict[str, list[_Schema]] = {}
        for member in members:
            for tag in self._classes[member].by_key[key].tags:
                by_tag.setdefault(tag, []).append(_ref(self._names[member]))
        branches = [
            {"if": {"properties": {key: {"const": tag}}, "required": [key]}, "then": _any_of(refs)}
            for tag, refs in by_tag.items()
        ]
        return {"type": "object", "properties": {key: {"enum": list(by_tag)}}, "required": [key], "allOf": branches}

    def _entry_forms(self, member: str, range_: DictOf) -> Iterable[_Schema]:
        name, cls = f"{self._names[member]}__identifier_optional", self._classes[member]
        self._without_identifier[name] = member, range_.key
        yield _ref(name)
        required = {slot.key for slot in cls.slots if slot.required} - {range_.key}
        simple = cls.by_key.get(range_.simple or "")
        if simple and required <= {simple.key}:
            # An entry's value may itself be a dictionary of this class, so it is referred to and not spelled out.
            pointer = _ref(simple.key)["$ref"].removeprefix("#/$defs")
            value = {"$ref": _ref(name)["$ref"] + "/properties" + pointer}
            rest = self._condition(of_short_entry(cls.condition, range_.key, simple.key))
            yield _all_of(value, {"not": _NULL}, rest) if cls.condition != ALWAYS else value
        if not required:
            yield _all_of(_NULL, self._condition(of_short_entry(cls.condition, range_.key, None)))

    def _takes_too_much(self, condition: Condition) -> bool:
        return any(
            _is_understated(range_) or not self._understated_classes.isdisjoint(members_of(leaves(range_)))
            for range_ in ranges_in(condition)
        )

    def _condition(self, condition: Condition) -> _Schema:
        match condition:
            # No value may be refused for meeting a part that takes too much.
            case Not(inner) if self._takes_too_much(inner):
                return {}
            case ExactlyOne(parts) if self._takes_too_much(condition):
                return self._condition(Either(parts))
            case If(test, then, otherwise) if self._takes_too_much(test):
                return self._condition(Either((then, otherwise)))
            case Is(range_):
                return self._range(range_)
            case At(key, inner, True):
                return {"properties": {key: _all_of({"not": _NULL}, self._condition(inner))}, "required": [key]}
            case At(key, inner):
                return {"properties": {key: _nullable(self._condition(inner))}}
            case Others(known, inner):
                return {
                    "properties": {key: {} for key in known},
                    "additionalProperties": _nullable(self._condition(inner)),
                }
            case Each(inner):
                return {"items": self._condition(inner)}
            case Some(inner):
                return {"contains": self._condition(inner)}
            case Not(inner):
                return {"not": self._condition(inner)}
            case All(parts):
                return _all_of(*map(self._condition, parts))
            case Either(parts):
                return _any_of(map(self._condition, parts))
            case ExactlyOne(parts):
                return {"oneOf": list(map(self._condition, parts))}
            case If(test, then, otherwise):
                return _present(
                    {
                        "if": self._condition(test),
                        "then": self._condition(then),
                        "else": self._condition(otherwise) or None,
                    }
                )
            case Rule(inner, name):
                return {"$comment": name, "allOf": [self._condition(inner)]}
