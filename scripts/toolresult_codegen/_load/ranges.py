"""Work out which values a slot takes."""

import dataclasses
import re
from typing import Any

from linkml.generators.jsonschemagen import JsonSchemaGenerator
from linkml_runtime import SchemaView

from .._model import AnyOf, Instance, JsonObject, JsonValue, ListOf, Range, Scalar, SchemaError, holds_instances
from . import support


class Ranges:
    def __init__(self, view: SchemaView) -> None:
        self._view = view
        # Asking LinkML's own generator for types and constraints keeps our verdicts equal to its validator's.
        self._linkml = JsonSchemaGenerator(view.schema, importmap=view.importmap)
        self._linkml.schemaview = view

    def of_slot(self, slot: Any) -> Range:
        """The range of an induced slot, or of one option of its `any_of`."""
        item = self._alternatives(slot) if slot.any_of else self._single(slot)
        if not slot.multivalued:
            if used := sorted(support.features(slot) & support.CARDINALITIES):
                raise SchemaError(f"{used[0]} needs multivalued: true")
            return item
        if isinstance(item, Instance) and not slot.inlined_as_list and self._view.get_identifier_slot(item.name, True):
            raise SchemaError("a list inlined as a dictionary is not supported; set inlined_as_list: true")
        if slot.exact_cardinality is not None:
            return ListOf(item, int(slot.exact_cardinality), int(slot.exact_cardinality))
        maximum = None if slot.maximum_cardinality is None else int(slot.maximum_cardinality)
        return ListOf(item, int(slot.minimum_cardinality or 0), maximum)

    def of_class(self, name: str) -> Instance | JsonObject | JsonValue:
        """The range of a slot that inlines the class."""
        definition = self._view.get_class(name)
        if self._linkml.is_class_unconstrained(definition):
            return JsonValue(takes_lists=False)
        if self.is_free_form(name):
            return JsonObject(name)
        return Instance(name, tuple(dict.fromkeys(self._members(name, ()))))

    def of_enum(self, name: str) -> Scalar:
        definition = self._view.get_enum(name)
        if not definition.permissible_values:
            raise SchemaError(f"the enum {name} has no permissible_values")
        return Scalar(name, "string", choices=tuple(str(text) for text in definition.permissible_values))

    def is_free_form(self, name: str) -> bool:
        definition = self._view.get_class(name)
        if self._linkml.is_class_unconstrained(definition):
            return True
        stands_alone = not (definition.union_of or definition.is_a or self._view.class_children(name))
        return stands_alone and self.is_open(name) and not self._view.class_slots(name)

    def is_open(self, name: str) -> bool:
        """Like LinkML's validator, this does not look at parents."""
        extra_slots = self._view.get_class(name).extra_slots
        return bool(extra_slots and extra_slots.allowed)

    def _members(self, name: str, unions: tuple[str, ...]) -> list[str]:
        definition = self._view.get_class(name)
        if definition is None or self.is_free_form(name) or name in unions:
            raise SchemaError(f"union_of needs other classes with slots, and {name} is not one")
        if definition.union_of:
            return [found for member in definition.union_of for found in self._members(member, (*unions, name))]
        family = set(self._view.class_descendants(name))
        classes = self._view.all_classes().values()
        return [str(c.name) for c in classes if c.name in family and not (c.abstract or c.mixin)]

    def _alternatives(self, slot: Any) -> Range:
        if not all(support.features(option) for option in slot.any_of):
            return self._single(slot)
        if used := sorted(support.features(slot) & support.VALUE_CONSTRAINTS):
            raise SchemaError(f"{used[0]} beside any_of is not supported; move it into the options")
        for option in slot.any_of:
            support.require_supported(option, support.OPTION)
        options = tuple(self.of_slot(option) for option in slot.any_of)
        if slot.range != self._view.schema.default_range and not _covers(self._single(slot), options):
            raise SchemaError(f"any_of allows values outside the range {slot.range}; remove one of the two")
        if sum(isinstance(option, ListOf) and holds_instances(option) for option in options) > 1:
            raise SchemaError("any_of with more than one list of objects is not supported")
        return options[0] if len(options) == 1 else AnyOf(options)

    def _single(self, slot: Any) -> Range:
        if any(support.features(condition) for condition in slot.all_of):
            raise SchemaError("all_of is not supported, so the generated classes would not enforce it")
        name = slot.range
        if name is None:
            raise SchemaError("each option of any_of needs a range")
        if name in self._view.all_classes() and self._view.is_inlined(slot):
            return self._unconstrained(slot, self.of_class(str(name)))
        if name == self._view.schema.default_range and (slot.any_of or slot.all_of):
            return self._unconstrained(slot, JsonValue())
        return self._scalar(slot, str(name))

    def _unconstrained(self, slot: Any, range_: Range) -> Range:
        if used := sorted(support.features(slot) & support.VALUE_CONSTRAINTS):
            raise SchemaError(f"{used[0]} does not apply to objects")
        if isinstance(range_, Instance) and not range_.members:
            raise SchemaError(f"the range {range_.name} has no concrete class")
        return range_

    def _scalar(self, slot: Any, name: str) -> Scalar:
        view = self._view
        if name not in view.all_types() and name not in view.all_enums() and name not in view.all_classes():
            advice = "" if "string" in view.all_types() else "; is linkml:types among the imports?"
            raise SchemaError(f"undefined range {name}{advice}")
        kind, format_, enum = self._linkml.get_type_info_for_slot_subschema(slot)
        base = self.of_enum(str(enum)) if enum else Scalar(name, kind)
        constraints = self._linkml.get_value_constraints_for_slot(slot)
        minimum, maximum = constraints.get("minimum"), constraints.get("maximum")
        choices = constraints.get("enum")
        if isinstance(constant := constraints.get("const"), str):
            choices = [constant] if choices is None or constant in choices else []
        elif constant is not None:
            minimum = maximum = constant
        if choices is not None and base.choices is not None:
            choices = [choice for choice in choices if choice in base.choices]
        scalar = dataclasses.replace(
            base,
            choices=base.choices if choices is None else tuple(str(choice) for choice in choices),
            pattern=str(constraints["pattern"]) if "pattern" in constraints else None,
            format=format_,
            minimum=minimum,
            maximum=maximum,
            is_base64=name in view.all_types() and view.induced_type(name).uri == "xsd:base64Binary",
        )
        _require_sense(scalar)
        return scalar


def _covers(outer: Range, options: tuple[Range, ...]) -> bool:
    match outer:
        case JsonObject():
            return all(isinstance(option, Instance | JsonObject) for option in options)
        case Instance(members=members):
            return all(isinstance(option, Instance) and set(option.members) <= set(members) for option in options)
    return isinstance(outer, JsonValue)


def _require_sense(scalar: Scalar) -> None:
    """JSON Schema passes over a constraint of the wrong kind, which its author would never notice."""
    bounds = [bound for bound in (scalar.minimum, scalar.maximum) if bound is not None]
    if bounds and not (scalar.kind in ("integer", "number") and all(isinstance(b, int | float) for b in bounds)):
        raise SchemaError(f"minimum_value, maximum_value and equals_number need numbers, not {scalar.name}")
    if scalar.kind != "string" and (scalar.pattern is not None or scalar.choices is not None):
        raise SchemaError(f"pattern, equals_string and equals_string_in need a string range, not {scalar.name}")
    if scalar.choices == ():
        raise SchemaError("equals_string or equals_string_in leaves no allowed value")
    try:
        re.compile(scalar.pattern or "")
    except re.error as error:
        raise SchemaError(f"pattern is not a regular expression: {error}") from None
