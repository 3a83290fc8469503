"""Work out which kinds of value a slot takes."""

import dataclasses
import functools

from .._logic import narrowed
from .._model import DictOf, Instance, JsonObject, JsonValue, ListOf, Range, Scalar, any_of, members_of, options_of
from .arrays import array_of, cardinality
from .definitions import Definition, listed
from .metamodel import OPERATORS
from .scalars import CHOICE_KEYS, STRING, Scalars
from .schema import Schema, key_of, parents_named

LIST_KEYS = ("minimum_cardinality", "maximum_cardinality", "exact_cardinality", "has_member", "all_members")
_RANGE_SECTIONS = ("types", "enums", "classes")
_STAND_INS_FOR_A_RANGE = {*OPERATORS, *CHOICE_KEYS}


def _is_implied(slot: Definition) -> bool:
    """Whether the range is a string only because the schema names none. That needs no import."""
    return slot["range"] == "string" and "range" not in slot.places


class Ranges:
    """A range may be wider than its slot. `Conditions` has the rest."""

    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._problems = schema.problems
        self._order = {name: index for index, name in enumerate(schema.classes)}
        self.scalars = Scalars(schema)
        self.of_class = functools.cache(self._of_class)
        self.members = functools.cache(self._members)

    def of_slot(self, slot: Definition) -> Range:
        """The range of a slot that has its default range filled in, or of one option of a slot."""
        range_ = self.of_item(slot)
        if slot.get("multivalued"):
            has_unique_items = slot.get("list_elements_unique", False)
            bounds = cardinality(slot, self._problems)
            range_ = self._dictionary(slot, *bounds) or ListOf(range_, *bounds, has_unique_items)
        else:
            for key in (key for key in LIST_KEYS if key in slot):
                self._problems.unenforced(slot.at(key), f"{key} without multivalued: true")
            if slot.get("list_elements_unique"):
                feature = "list_elements_unique without multivalued: true"
                self._problems.unenforced(slot.at("list_elements_unique"), feature)
        return array_of(range_, slot["array"], self._problems) if "array" in slot else range_

    def of_item(self, slot: Definition) -> Range:
        range_ = self.declared(slot)
        groups = [slot[key] for key in ("any_of", "exactly_one_of") if key in slot]
        for group in (*groups, *([part] for part in slot.get("all_of", ()))):
            options = [self.of_slot(option) for option in group]
            for option, definition in zip(options, group, strict=True):
                if not narrowed(range_, option):
                    message = f"this option is never met, since a value must also fit the range {slot.get('range')}"
                    self._problems.warn(definition.place, message, kind="an option that is never met")
            if JsonValue() not in options:
                range_ = narrowed(range_, any_of(options)) or range_
        if range_ == JsonValue() and (choices := self.scalars.choices(slot)):
            return dataclasses.replace(STRING, choices=choices)
        return range_

    def declared(self, slot: Definition) -> Range:
        """What `range` asks of each value, with the constraints that a scalar can hold."""
        schema, name = self._schema, slot.get("range")
        if name is None or self._gives_way(slot):
            return JsonValue()
        if name not in schema.classes:
            if _is_implied(slot) or schema.can_enforce(name, slot.at("range"), "range", *_RANGE_SECTIONS):
                return self.scalars.named(name, slot)
            return JsonValue()
        if not self._is_inlined(slot):
            return self.scalars.constrained(self.reference(name), slot)
        range_ = self.of_class(name)
        if not isinstance(range_, JsonValue):
            self.scalars.warn_misfits(slot, None)
        return range_

    def require_defined(self, slot: Definition) -> None:
        """An undefined range is an error where nothing else says what the slot holds."""
        expressions = list(slot.get("any_of", ()))
        if not _is_implied(slot):
            expressions.append(slot)
        for expression in expressions:
            if "range" not in expression or expression.keys() & _STAND_INS_FOR_A_RANGE:
                continue
            name = expression["range"]
            self._schema.require(name, expression.at("range"), "range", *_RANGE_SECTIONS)
            if name in self._schema.types and "base" not in self._schema.induced_type(name):
                self._require_parent_types(name)

    def _require_parent_types(self, name: str) -> None:
        for ancestor in self._schema.ancestors("types", name):
            for parent, place in parents_named(self._schema.types[ancestor]):
                self._schema.require(parent, place, "type", "types")

    def _gives_way(self, slot: Definition) -> bool:
        """Whether LinkML's validator lets the slot's options take the place of its range."""
        name, schema = slot["range"], self._schema
        if not any(key in slot for key in OPERATORS):
            return False
        is_inlined = self._is_inlined(slot)
        if name == schema.default_range and not is_inlined:
            return True
        if "any_of" not in slot or not all("range" in option for option in slot["any_of"]):
            return False
        is_nullable = not slot.get("required") and not slot.get("multivalued")
        if not is_inlined:
            return is_nullable and name in schema.enums
        is_family = not self.is_union(name) and len(members_of([self.of_class(name)])) > 1
        return is_nullable or is_family or isinstance(self.of_class(name), JsonValue)

    def _is_inlined(self, slot: Definition) -> bool:
        if slot.get("range") not in self._schema.classes:
            return False
        definitions = [slot]
        if "inlined" not in slot and "inlined_as_list" not in slot:
            parents = (name for key in ("is_a", "mixins") for name in listed(slot, key) if name in self._schema.slots)
            definitions = [self._schema.slots[a] for name in parents for a in self._schema.ancestors("slots", name)]
        says_so = any(d.get("inlined") or d.get("inlined_as_list") for d in definitions)
        return says_so or self.identifier(slot["range"], "identifier") is None

    def identifier(self, name: str, *flags: str) -> str | None:
        slots = self._schema.class_slots(name)
        return next(filter(None, (min((s for s in slots if slots[s].get(f)), default=None) for f in flags)), None)

    def reference(self, name: str) -> Scalar:
        """The value that points at an instance. It has the type of the identifier, without that slot's constraints."""
        schema, target, seen = self._schema, name, set()
        while target in schema.classes and target not in seen and (key := self.identifier(target, "identifier")):
            seen.add(target)
            target = schema.class_slots(target)[key].get("range", schema.default_range)
        scalar = self.scalars.plain(target)
        return scalar if target in schema.enums else dataclasses.replace(scalar, name=name)

    def _dictionary(self, slot: Definition, minimum: int, maximum: int | None) -> DictOf | None:
        if slot.get("inlined_as_list") or not self._is_inlined(slot):
            return None
        item, key = self.of_class(slot["range"]), self.identifier(slot["range"], "identifier", "key")
        if key is None or not isinstance(item, Instance):
            return None
        slots = self._schema.class_slots(item.name)
        others = [name for name in slots if name != key]
        marked = [name for name in others if "simple_dict_value" in slots[name].get("annotations", ())]
        required = [name for name in others if slots[name].get("required")]
        simple = next((names[0] for names in (others, marked, required) if len(names) == 1), None)
        if simple is None or set(required) - {simple}:
            return DictOf(item, key_of(key, slots[key]), None, minimum, maximum)
        return DictOf(item, key_of(key, slots[key]), key_of(simple, slots[simple]), minimum, maximum)

    def _of_class(self, name: str, unions: tuple[str, ...] = ()) -> Range:
        """The range of a slot that inlines the class."""
        definition = self._schema.classes[name]
        if self.is_free_form(name):
            return JsonValue(takes_lists=False) if definition.get("class_uri") == "linkml:Any" else JsonObject(name)
        if not self.is_union(name):
            return Instance(name, self.members(name))
        options: list[Range] = []
        for member in definition["union_of"]:
            if member in (*unions, name):
                self._problems.error(definition.at("union_of"), f"union_of goes in a circle through {member}")
            elif self._schema.require(member, definition.at("union_of"), "class", "classes"):
                options += options_of(self._of_class(member, (*unions, name)))
        others = [option for option in options if not isinstance(option, Instance)]
        members = members_of(options)
        return any_of([Instance(name, members), *others] if members else others or [JsonObject(name)])

    def _members(self, name: str) -> tuple[str, ...]:
        """A class with no concrete descendant stands for itself, as in LinkML's validator."""
        family = sorted(self._schema.descendants("classes", name), key=self._order.__getitem__)
        return tuple(filter(self._is_concrete, family)) or (name,)

    def _is_concrete(self, name: str) -> bool:
        definition = self._schema.classes[name]
        return not (
            definition.get("abstract") or definition.get("mixin") or self.is_union(name) or self.is_free_form(name)
        )

    def is_union(self, name: str) -> bool:
        """A class with slots or children of its own is an ordinary class, whatever its `union_of` says."""
        return "union_of" in self._schema.classes[name] and self._is_empty_leaf(name)

    def is_free_form(self, name: str) -> bool:
        definition = self._schema.classes[name]
        if definition.get("class_uri") == "linkml:Any":
            return True
        says_more = definition.keys() & {"union_of", "is_a", "rules", *OPERATORS}
        return not says_more and bool(definition.get("extra_slots", {}).get("allowed")) and self._is_empty_leaf(name)

    def _is_empty_leaf(self, name: str) -> bool:
        return not self._schema.class_slots(name) and len(self._schema.descendants("classes", name)) == 1
