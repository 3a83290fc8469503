"""The LinkML features that the generated classes enforce. Any other feature stops the run."""

import dataclasses
from typing import Any

from linkml_runtime.linkml_model.meta import Element

from .._model import SchemaError


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These describe an element, or its RDF form, and put no demand on JSON data.
_DESCRIPTIVE = (frozenset(field.name for field in dataclasses.fields(Element)) - {"id_prefixes_are_closed"}) | _names(
    "class_uri slot_uri enum_uri subclass_of represents_relationship defining_slots slot_names_unique "
    "singular_name domain domain_of owner inherited readonly recommended shared role relational_role unit "
    "is_usage_slot usage_slot_name slot_group is_grouping_slot is_class_field list_elements_ordered"
)

VALUE_CONSTRAINTS = _names("pattern minimum_value maximum_value equals_string equals_string_in equals_number")
CARDINALITIES = _names("minimum_cardinality maximum_cardinality exact_cardinality")
OPTION = VALUE_CONSTRAINTS | CARDINALITIES | _names("range multivalued inlined inlined_as_list")
SLOT = OPTION | _names(
    "is_a mixins abstract mixin alias required identifier key designates_type ifabsent structured_pattern any_of all_of"
)
CLASS = _names("is_a mixins abstract mixin slots slot_usage attributes tree_root extra_slots any_of")
UNION = _names("union_of abstract tree_root extra_slots any_of all_of rules")
ENUM = _names("permissible_values")
TYPE = (VALUE_CONSTRAINTS - {"equals_string_in"}) | _names("typeof base uri repr structured_pattern")


def features(definition: Any) -> set[str]:
    """The metaslots of a definition that say something about data."""
    values = {field.name: getattr(definition, field.name) for field in dataclasses.fields(definition)}
    # A bound of 0 is a demand, while `false` and an empty collection are not.
    present = {name for name, value in values.items() if value is not None and value is not False}
    return {name for name in present - _DESCRIPTIVE if not _is_empty_collection(values[name])}


def _is_empty_collection(value: Any) -> bool:
    return (
        not isinstance(value, str) and not dataclasses.is_dataclass(value) and hasattr(value, "__len__") and not value
    )


def require_supported(definition: Any, supported: frozenset[str]) -> None:
    if unsupported := sorted(features(definition) - supported):
        raise SchemaError(f"{', '.join(unsupported)} is not supported, so the generated classes would not enforce it")
