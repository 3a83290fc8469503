"""Walk MCP's JSON Schema and our model side by side, from each class that both have."""

import json
from collections.abc import Iterator
from typing import Any

from toolresult_codegen._model import (
    Class,
    JsonObject,
    JsonValue,
    ListOf,
    Model,
    Range,
    Scalar,
    any_of,
    members_of,
    options_of,
)

_Node = dict[str, Any]


class NotMcp(Exception):
    """The file is not one of MCP's JSON Schemas."""


def lacks_of(model: Model, theirs: Any) -> list[str]:
    """A line for each block type, field, kind of value and requirement. A `format` is only a hint, and is left out."""
    definitions = theirs.get("$defs", theirs.get("definitions")) if isinstance(theirs, dict) else None
    if not isinstance(definitions, dict) or definitions.keys().isdisjoint(model.classes):
        raise NotMcp("it defines none of our classes")
    return list(dict.fromkeys(_Comparison(model, definitions).lacks()))


class _Comparison:
    def __init__(self, model: Model, definitions: dict[str, _Node]) -> None:
        self._model = model
        self._definitions = definitions
        self._compared: set[tuple[str, int]] = set()

    def lacks(self) -> Iterator[str]:
        for name, node in self._definitions.items():
            if name in self._model.classes:
                yield from self._of_class(self._model.classes[name], node)
            elif name in self._model.aliases:
                yield from self._of_value(name, self._model.aliases[name].range, node)

    def _of_class(self, cls: Class, node: _Node) -> Iterator[str]:
        if (cls.name, id(node)) in self._compared:
            return
        self._compared.add((cls.name, id(node)))
        for part in self._parts(node):
            for key, field in part.get("properties", {}).items():
                if key in cls.by_key:
                    yield from self._of_value(f"{cls.name}.{key}", cls.by_key[key].range, field)
                else:
                    yield f"{cls.name}.{key}: the field"
            for key in part.get("required", ()):
                if key not in cls.by_key or not cls.by_key[key].required:
                    yield f"{cls.name}.{key}: the requirement that it is there"
            if part.get("additionalProperties") is False and cls.is_open:
                yield f"{cls.name}: the requirement that it has no other keys"

    def _of_value(self, place: str, ours: Range, node: _Node) -> Iterator[str]:
        for name, option in self._options(node):
            kinds = option.get("type", "object" if option.keys() & {"properties", "allOf"} else None)
            for kind in kinds if isinstance(kinds, list) else [kinds]:
                yield from self._of_kind(place, ours, name, option, kind)

    def _of_kind(self, place: str, ours: Range, name: str, node: _Node, kind: str | None) -> Iterator[str]:
        options = options_of(ours)
        takes_anything = JsonValue() in options
        if kind == "object":
            yield from self._of_object(place, ours, name, node)
        elif kind == "array":
            yield from self._of_list(
                place, [option for option in options if isinstance(option, ListOf)], node, takes_anything
            )
        elif takes_anything or kind == "null":
            return
        elif kind is None and not node.keys() & {"const", "enum"}:
            yield f"{place}: any JSON value"
        else:
            scalars = [option for option in options if isinstance(option, Scalar) and _takes(option, kind or "string")]
            if scalars:
                yield from _of_scalar(place, scalars[0], node)
            else:
                yield f"{place}: values of type {kind}"

    def _of_object(self, place: str, ours: Range, name: str, node: _Node) -> Iterator[str]:
        options = options_of(ours)
        if any(isinstance(option, JsonObject | JsonValue) for option in options):
            for part in self._parts(node):
                yield from (f"{place}.{key}: the field" for key in part.get("properties", ()))
            return
        candidates = [self._model.classes[member] for member in members_of(options)]
        if cls := self._counterpart(candidates, name, node):
            yield from self._of_class(cls, node)
        elif tag := self._tag(node):
            yield f"{place}: the block type {json.dumps(tag)}" + (f" ({name})" if name else "")
        else:
            yield f"{place}: objects of type {name}" if name else f"{place}: values of type object"

    def _counterpart(self, candidates: list[Class], name: str, node: _Node) -> Class | None:
        """By its name, by its tag, or as the only one that it can be."""
        tag = self._tag(node)
        for cls in candidates:
            if cls.name == name or (tag and "type" in cls.by_key and tag in cls.by_key["type"].tags):
                return cls
        return candidates[0] if len(candidates) == 1 and not tag else None

    def _tag(self, node: _Node) -> str | None:
        for part in self._parts(node):
            if tag := part.get("properties", {}).get("type", {}).get("const"):
                return str(tag)
        return None

    def _of_list(self, place: str, lists: list[ListOf], node: _Node, takes_anything: bool) -> Iterator[str]:
        if not lists:
            if not takes_anything:
                yield f"{place}: values of type array"
            return
        yield from _of_bounds(place, node, "minItems", "maxItems", lists[0].minimum, lists[0].maximum)
        yield from self._of_value(place, any_of(each.item for each in lists), node.get("items", {}))

    def _resolved(self, node: _Node) -> tuple[str, _Node]:
        """The definition that a reference leads to, with its name."""
        name = ""
        for _ in self._definitions:
            if "$ref" not in node:
                break
            name = node["$ref"].rpartition("/")[2]
            node = self._definitions[name]
        return name, node

    def _options(self, node: _Node) -> Iterator[tuple[str, _Node]]:
        name, node = self._resolved(node)
        options = [*node.get("anyOf", ()), *node.get("oneOf", ())]
        if not options:
            yield name, node
        for option in options:
            yield from self._options(option)

    def _parts(self, node: _Node) -> Iterator[_Node]:
        _, node = self._resolved(node)
        yield node
        for part in node.get("allOf", ()):
            yield from self._parts(part)


def _takes(ours: Scalar, kind: str) -> bool:
    return ours.kind == kind or (ours.kind, kind) == ("number", "integer")


def _of_scalar(place: str, ours: Scalar, node: _Node) -> Iterator[str]:
    values = [node["const"]] if "const" in node else node.get("enum")
    if values is not None and ours.choices is None:
        yield f"{place}: the requirement that it is one of {json.dumps(values)}"
    elif values is None and ours.choices is not None:
        yield f"{place}: any string"
    elif values is not None:
        yield from (f"{place}: the value {json.dumps(value)}" for value in values if value not in (ours.choices or ()))
    if (ours.kind, node.get("type")) == ("number", "integer"):
        yield f"{place}: the requirement that it is an integer"
    if node.get("pattern", ours.pattern) != ours.pattern:
        yield f"{place}: the requirement pattern {json.dumps(node['pattern'])}"
    yield from _of_bounds(place, node, "minimum", "maximum", ours.minimum, ours.maximum)
    for keyword in sorted(
        node.keys() & {"minLength", "maxLength", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    ):
        yield f"{place}: the requirement {keyword} {node[keyword]}"


def _of_bounds(
    place: str, node: _Node, low: str, high: str, minimum: float | None, maximum: float | None
) -> Iterator[str]:
    if low in node and (minimum is None or minimum < node[low]):
        yield f"{place}: the requirement {low} {node[low]}"
    if high in node and (maximum is None or maximum > node[high]):
        yield f"{place}: the requirement {high} {node[high]}"
