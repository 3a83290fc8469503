"""The schema as one file that LinkML's stock tools can use."""

from collections.abc import Container, Mapping
from typing import Any

import yaml

from .._model import Element, Model, Scalar, is_interpolated

_URI_KEYS = {"classes": "class_uri", "slots": "slot_uri", "enums": "enum_uri"}


def as_yaml(definition: Mapping[str, Any]) -> str:
    return yaml.dump(_plain(definition), Dumper=yaml.CSafeDumper, sort_keys=False, allow_unicode=True, width=120)


def _plain(node: Any) -> Any:
    """A copy in which no two parts are the same object, so that YAML needs no aliases."""
    if isinstance(node, Mapping):
        return {key: _plain(value) for key, value in node.items()}
    return [_plain(item) for item in node] if isinstance(node, list) else node


def merged_yaml(model: Model) -> str:
    merged = {**model.header, "imports": [f"linkml:{name}" for name in model.standard_imports]}
    if "string" in model.elements["types"]:
        merged.setdefault("default_range", "string")
    own_sources = {
        element.source
        for elements in model.elements.values()
        for element in elements.values()
        if not element.is_standard
    }
    headers = [header for header in model.headers if header["id"] in own_sources or header is model.header]
    for section, key in (("prefixes", "prefix_reference"), ("settings", "setting_value")):
        merged[section] = {name: body.get(key, "") for h in headers for name, body in h.get(section, {}).items()}
    for section, elements in model.elements.items():
        merged[section] = {name: _body(element, model) for name, element in elements.items() if not element.is_standard}
        _spell_out_interpolation(merged[section], merged["settings"])
    return as_yaml({key: value for key, value in merged.items() if value != {}})


def _body(element: Element, model: Model) -> dict[str, Any]:
    """The definition, with what LinkML's validator ignores said again in a way that it reads."""
    body: dict[str, Any] = _plain(element.definition)
    if element.section in _URI_KEYS and element.source != model.header["id"]:
        # Otherwise the element would move into the entry point's namespace.
        body.setdefault(_URI_KEYS[element.section], element.uri)
    alias = model.aliases.get(element.name)
    if element.section == "enums" and alias and isinstance(alias.range, Scalar) and alias.range.choices:
        own = body.get("permissible_values", {})
        body["permissible_values"] = {value: own.get(value, {}) for value in alias.range.choices}
    if element.section == "classes":
        if element.name != model.root:
            body.pop("tree_root", None)
        if "rules" in body:
            body["rules"] = [rule for rule in body["rules"] if not rule.get("deactivated")]
        if alias and "union_of" in body and not body.get("rules"):
            members = [{"is_a": member} for member in body["union_of"]]
            if body.setdefault("any_of", members) != members:
                body.setdefault("all_of", []).append({"any_of": members})
            body["extra_slots"] = {"allowed": True}
    _spell_out_cardinalities(body)
    return body


def _spell_out_cardinalities(node: Any) -> None:
    if isinstance(node, dict):
        if isinstance(count := node.get("exact_cardinality"), int):
            node |= {"minimum_cardinality": count, "maximum_cardinality": count}
        # LinkML reads a dimension's exact_cardinality, and refuses bounds beside it.
        node = [value for key, value in node.items() if key != "dimensions" or not isinstance(value, list)]
    for child in node if isinstance(node, list) else ():
        _spell_out_cardinalities(child)


def _spell_out_interpolation(node: Any, settings: Container[str]) -> None:
    if isinstance(node, dict):
        pattern = node.get("structured_pattern")
        if isinstance(pattern, dict) and isinstance(pattern.get("syntax"), str) and is_interpolated(pattern, settings):
            pattern["interpolated"] = True
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _spell_out_interpolation(child, settings)
