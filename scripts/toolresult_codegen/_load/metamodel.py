"""What LinkML's metamodel allows in each kind of definition, read from the copy that linkml-runtime ships."""

import functools
from collections.abc import Iterator
from importlib import resources
from pathlib import Path
from typing import Any, NamedTuple

import yaml

STANDARD_SCHEMAS = Path(str(resources.files("linkml_runtime"))) / "linkml_model" / "model" / "schema"
OPERATORS = ("any_of", "all_of", "exactly_one_of", "none_of")
NUMBER_KEYS = ("minimum_value", "maximum_value", "equals_number")


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INHERITANCE = _names("is_a mixins abstract mixin")
_OPERATORS = frozenset(OPERATORS)
_VALUE = _names("pattern structured_pattern minimum_value maximum_value equals_string equals_number")
_CARDINALITY = _names("minimum_cardinality maximum_cardinality exact_cardinality")
_SLOT_EXPRESSION = (_OPERATORS | _VALUE | _CARDINALITY) | _names(
    "range range_expression required multivalued inlined inlined_as_list value_presence equals_string_in "
    "has_member all_members array"
)
_ENUM_EXPRESSION = _names("permissible_values inherits include minus")

DYNAMIC_ENUM = _names("reachable_from matches concepts code_set code_set_tag code_set_version pv_formula")

ENFORCED = {
    "schema_definition": _names(
        "id imports prefixes default_prefix default_range default_curi_maps settings subsets types enums slots classes"
    ),
    "class_definition": (_INHERITANCE | _OPERATORS)
    | _names("slots slot_usage attributes tree_root extra_slots union_of unique_keys rules"),
    "slot_definition": (_INHERITANCE | _SLOT_EXPRESSION)
    | _names("alias identifier key designates_type ifabsent subproperty_of list_elements_unique"),
    "enum_definition": _INHERITANCE | _ENUM_EXPRESSION,
    "type_definition": _VALUE | _names("typeof base uri repr"),
    "subset_definition": _names(""),
    "anonymous_slot_expression": _SLOT_EXPRESSION,
    "anonymous_class_expression": _OPERATORS | _names("is_a slot_conditions"),
    "anonymous_enum_expression": _ENUM_EXPRESSION,
    "permissible_value": _names("text meaning is_a mixins"),
    "class_rule": _names("preconditions postconditions elseconditions bidirectional open_world deactivated"),
    "unique_key": _names("unique_key_name unique_key_slots consider_nulls_inequal"),
    "extra_slots_expression": _names("allowed range_expression"),
    "pattern_expression": _names("syntax interpolated partial_match"),
    "array_expression": _names(
        "exact_number_dimensions minimum_number_dimensions maximum_number_dimensions dimensions"
    ),
    "dimension_expression": _CARDINALITY | _names("alias"),
    "prefix": _names("prefix_prefix prefix_reference"),
    "setting": _names("setting_key setting_value"),
    "annotation": _names("tag value"),
}
"""The kinds of definition that the generator reads, each with the keys whose meaning reaches the classes."""

# With what every element may say of itself, these put no demand on JSON data.
_DESCRIPTIVE = _names(
    "class_uri slot_uri enum_uri subclass_of represents_relationship defining_slots slot_names_unique alias "
    "singular_name domain domain_of owner inherited readonly recommended shared role relational_role unit "
    "is_usage_slot usage_slot_name slot_group is_grouping_slot is_class_field list_elements_ordered "
    "string_serialization version license emit_prefixes metamodel_version source_file source_file_date "
    "source_file_size generation_date"
)


class Key(NamedTuple):
    """A key of a definition. `range` is a kind of definition, or else text, boolean, integer or anything."""

    range: str
    is_many: bool


@functools.cache
def _metamodel() -> tuple[dict[str, Any], dict[str, Any]]:
    names = ("meta", "annotations", "extensions", "mappings", "units")
    files = [yaml.load((STANDARD_SCHEMAS / f"{name}.yaml").read_bytes(), yaml.CSafeLoader) for name in names]
    classes, slots = ({k: v for file in files for k, v in file.get(s, {}).items()} for s in ("classes", "slots"))
    return classes, slots


def _lineage(name: str, section: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The definition after its ancestors."""
    definition = section[name] or {}
    for parent in filter(None, [*definition.get("mixins", ()), definition.get("is_a")]):
        yield from _lineage(parent, section)
    yield definition


@functools.cache
def keys_of(kind: str) -> dict[str, Key]:
    classes, slots = _metamodel()
    lineage = list(_lineage(kind, classes))
    keys = {}
    for name in (name for cls in lineage for name in cls.get("slots", ())):
        usages = (cls.get("slot_usage", {}).get(name) or {} for cls in lineage)
        slot = {key: value for layer in (*_lineage(name, slots), *usages) for key, value in layer.items()}
        range_ = slot.get("range")
        if range_ in classes and (slot.get("inlined") or slot.get("inlined_as_list") or not name_key(range_)):
            range_ = range_ if range_ in ENFORCED else "anything"
        elif range_ not in ("boolean", "integer"):
            range_ = "text"
        keys[_key(name)] = Key(range_, bool(slot.get("multivalued")))
    return keys


def _key(slot: str) -> str:
    return str((_metamodel()[1][slot] or {}).get("alias", slot)).replace(" ", "_")


@functools.cache
def name_key(kind: str) -> str | None:
    """The key that holds the name, if definitions of this kind are listed by name."""
    classes, slots = _metamodel()
    for name in (name for cls in _lineage(kind, classes) for name in cls.get("slots", ())):
        if any(layer.get("identifier") or layer.get("key") for layer in _lineage(name, slots)):
            return _key(name)
    return None


@functools.cache
def descriptive_keys() -> frozenset[str]:
    return (frozenset(keys_of("element")) - {"id_prefixes_are_closed"}) | _DESCRIPTIVE


@functools.cache
def inherited_keys() -> frozenset[str]:
    """The keys that a slot or a type takes from its parents."""
    return frozenset(_key(name) for name, slot in _metamodel()[1].items() if slot and slot.get("inherited"))
