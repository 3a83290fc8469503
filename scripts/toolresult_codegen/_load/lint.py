"""Faults in definitions that no slot of a class would bring to light."""

import re

from .._problems import suggestion
from .metamodel import OPERATORS
from .ranges import Ranges
from .schema import Schema, parents_named


def check_definitions(schema: Schema, ranges: Ranges) -> None:
    problems = schema.problems
    if not re.fullmatch(r"\w[\w.-]*", schema.entry["name"]):
        message = "the schema's name names files, so it may hold only letters, digits and _ . -"
        problems.error(schema.entry.at("name"), message)
    roots = [(name, cls) for name, cls in schema.classes.items() if cls.get("tree_root")]
    own_roots = [(name, cls) for name, cls in roots if schema.source_of(cls).origin == "user"]
    for _, cls in (root for root in own_roots if root[0] != schema.root):
        problems.warn(cls.at("tree_root"), f"a second tree_root is ignored; the root is {schema.root}")
    used = {slot for name in schema.classes for slot in schema.class_slots(name)}
    known = [*schema.types, *schema.enums, *schema.classes]
    for slot in (slot for name, slot in schema.slots.items() if name not in used and "range" in slot):
        if slot["range"] not in known:
            message = f"undefined range {slot['range']}{suggestion(slot['range'], known)}"
            problems.warn(slot.at("range"), message, kind="undefined range of an unused slot")
    for name in schema.classes:
        _check_class(schema, ranges, name)
    _require_parents(schema, used & schema.slots.keys())


def _require_parents(schema: Schema, used_slots: set[str]) -> None:
    """A slot that a class has would be another one without its parents. An attribute hands nothing down."""
    attributes = {name for cls in schema.classes.values() for name in cls.get("attributes", ())}
    lineage = {ancestor for name in used_slots for ancestor in schema.ancestors("slots", name)}
    for name in lineage:
        for parent, place in parents_named(schema.slots[name]):
            if parent not in attributes:
                schema.require(parent, place, "slot", "slots")


def _check_class(schema: Schema, ranges: Ranges, name: str) -> None:
    cls, slots, problems = schema.classes[name], schema.class_slots(name), schema.problems
    for slot, usage in cls.get("slot_usage", {}).items():
        # A mixin or a parent may refine a slot that only its descendants list.
        if not any(slot in schema.class_slots(heir) for heir in schema.descendants("classes", name)):
            schema.warn_stray(slot, usage, "slot_usage", slots)
    for attribute in cls.get("attributes", {}).values():
        for parent, place in parents_named(attribute):
            if parent not in slots and parent not in schema.slots:
                problems.warn(place, schema.undefined(parent, "slot", "slots"))
    if "union_of" in cls and not ranges.is_union(name):
        problems.unenforced(cls.at("union_of"), "union_of on a class with slots or children")
    if ranges.is_free_form(name) and (keys := sorted(cls.keys() & {"rules", *OPERATORS})):
        problems.unenforced(cls.at(keys[0]), "a condition on linkml:Any")
