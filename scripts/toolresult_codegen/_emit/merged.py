"""The schema as one file that LinkML's stock tools can use, and the JSON Schema that LinkML makes of it."""

import copy
from typing import Any

import yaml
from linkml.generators.jsonschemagen import JsonSchemaGenerator
from linkml_runtime.linkml_model import SchemaDefinition

from .._load.sources import SECTIONS, Sources

_URI_FIELDS = {"classes": "class_uri", "slots": "slot_uri", "enums": "enum_uri"}


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True


def merged_yaml(sources: Sources) -> str:
    merged = {key: value for key, value in sources.entry.document.items() if key not in SECTIONS}
    merged |= {"imports": sources.linkml_imports, "default_range": sources.default_range}
    view = sources.view()
    for section in ("prefixes", "settings", *SECTIONS):
        elements = {}
        for file in sources.files:
            for name, body in copy.deepcopy(file.section(section)).items():
                elements[name] = body or {}
                if section in _URI_FIELDS and file is not sources.entry:
                    # Otherwise the element would move into the entry point's namespace.
                    element = getattr(view, f"all_{section}")()[name]
                    elements[name].setdefault(_URI_FIELDS[section], str(view.get_uri(element)))
        if elements:
            merged[section] = elements
    for name, body in merged.get("classes", {}).items():
        if name != sources.root:
            body.pop("tree_root", None)
        _spell_out_union(body)
    _spell_out_cardinalities(merged)
    return yaml.dump(merged, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=120)


def _spell_out_union(body: dict[str, Any]) -> None:
    """LinkML's validator ignores `union_of`."""
    if body.get("union_of") and not body.get("rules"):
        body |= {"extra_slots": {"allowed": True}, "any_of": [{"is_a": member} for member in body["union_of"]]}


def _spell_out_cardinalities(node: Any) -> None:
    """LinkML's validator ignores `exact_cardinality`."""
    if isinstance(node, dict):
        if isinstance(count := node.get("exact_cardinality"), int):
            node |= {"minimum_cardinality": count, "maximum_cardinality": count}
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        _spell_out_cardinalities(child)


def json_schema(merged: str) -> str:
    # linkml-validate lets a subclass stand in for its parent, so this must too.
    generator = JsonSchemaGenerator(
        SchemaDefinition(**yaml.safe_load(merged)), include_range_class_descendants=True, indent=2
    )
    return str(generator.serialize())
