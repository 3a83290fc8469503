"""Turn LinkML's rules and expressions into condition trees."""

import dataclasses
from collections.abc import Callable, Iterator
from functools import partial

from .._logic import negation
from .._model import (
    ALWAYS,
    At,
    Condition,
    DictOf,
    Each,
    Either,
    ExactlyOne,
    If,
    Is,
    JsonObject,
    JsonValue,
    ListOf,
    Others,
    Range,
    Rule,
    Scalar,
    Some,
    all_of,
    has,
    members_of,
    options_of,
)
from .arrays import cardinality
from .definitions import Definition
from .metamodel import NUMBER_KEYS, OPERATORS
from .periods import TIME_FORMATS
from .ranges import Ranges
from .scalars import NUMBER, STRING
from .schema import Schema, key_of

_Context = tuple[str, ...]
"""The classes whose slots a condition may name."""


class Conditions:
    """The trees say all that the schema does, also what a range says already. `simplified` takes that out."""

    def __init__(self, schema: Schema, ranges: Ranges) -> None:
        self._schema = schema
        self._problems = schema.problems
        self._ranges = ranges
        self._open_unions: set[str] = set()

    def of_class(self, name: str) -> Condition:
        """As in LinkML's validator, a class inherits rules but not any_of and its like."""
        definition = self._schema.classes[name]
        context = (name, *members_of(options_of(self._ranges.of_class(name)) if self._ranges.is_union(name) else ()))
        rules = (rule for owner in self._schema.ancestors("classes", name) for rule in self._rules(owner, context))
        slots = self._schema.class_slots(name)
        absent = (negation(has(key_of(*item))) for item in slots.items() if self.presence(item[1]) == "ABSENT")
        operators = self._operators(
            definition, lambda part, key: self._object(part, context, required=key == "none_of")
        )
        others: Condition = ALWAYS
        if extra := definition.get("extra_slots", {}).get("range_expression"):
            others = Others(tuple(key_of(*item) for item in slots.items()), self._option(extra, ()))
        return all_of([*absent, operators, *rules, others])

    def of_slot(self, slot: Definition, context: _Context = ()) -> Condition:
        """What is asked of a value that is known to fit the slot's range."""
        declared = self._ranges.declared(slot)
        context = members_of(options_of(declared)) or context
        item = self._item(slot, context, has_limits=isinstance(declared, JsonValue))
        if "array" in slot or isinstance(self._ranges.of_slot(slot), DictOf):
            if item != ALWAYS or slot.keys() & {"has_member", "all_members"}:
                self._problems.unenforced(slot.place, "a condition on the items of an array or a dictionary")
            return ALWAYS
        item = all_of([Is(declared), self._of_union(slot.get("range")), item])
        return all_of([Each(item), *self._members(slot, context)]) if slot.get("multivalued") else item

    def presence(self, slot: Definition) -> str | None:
        presence = slot.get("value_presence")
        if presence not in (None, "PRESENT", "ABSENT", "UNCOMMITTED"):
            self._problems.error(slot.at("value_presence"), "value_presence must be PRESENT, ABSENT or UNCOMMITTED")
        return presence

    def _of_union(self, name: str | None) -> Condition:
        """A union has no class of its own to check its conditions, so each slot that names it does."""
        if name not in self._schema.classes or not self._ranges.is_union(name) or name in self._open_unions:
            return ALWAYS
        self._open_unions.add(name)
        condition = self.of_class(name)
        self._open_unions.remove(name)
        return condition

    def _rules(self, owner: str, context: _Context) -> Iterator[Condition]:
        for number, rule in enumerate(self._schema.classes[owner].get("rules", ()), 1):
            if rule.get("deactivated"):
                continue
            if not rule.get("preconditions"):
                # LinkML's validator and its compliance suite both pass over such a rule.
                self._problems.unenforced(rule.place, "a rule without preconditions", "put its conditions in all_of")
                continue
            test, is_test_whole = self._rule_part(rule, "preconditions", context)
            then, is_then_whole = self._rule_part(rule, "postconditions", context)
            otherwise, _ = self._rule_part(rule, "elseconditions", context)
            if not is_test_whole:
                self._problems.unenforced(rule.place, "a rule with a faulty precondition")
                continue
            is_mutual = rule.get("bidirectional") and "postconditions" in rule and is_then_whole
            converse = If(then, test) if is_mutual else ALWAYS
            words = " ".join(rule.get("title", rule.get("description", "")).split())
            name = f'the rule "{words}"' if words else f"rule {number} of {owner}"
            yield Rule(all_of([If(test, then, otherwise), converse]), name)

    def _rule_part(self, rule: Definition, key: str, context: _Context) -> tuple[Condition, bool]:
        if key not in rule:
            return ALWAYS, True
        required = key == "preconditions" or not rule.get("open_world")
        return self._checked_for_drops(partial(self._object, rule[key], context, required=required))

    def _object(self, expression: Definition, context: _Context, *, required: bool) -> Condition:
        """A class expression. `required` says whether a slot that it names must be there by default."""
        conditions = expression.get("slot_conditions", {})
        slots = all_of(self._slot_condition(name, slot, context, required) for name, slot in conditions.items())
        operators = self._operators(expression, lambda part, _: self._object(part, context, required=required))
        return all_of([self._is_a(expression), If(Is(JsonObject()), slots) if conditions else ALWAYS, operators])

    def _is_a(self, expression: Definition) -> Condition:
        name, ranges = expression.get("is_a"), self._ranges
        if name is None or not self._schema.can_enforce(
            name, expression.at("is_a"), "class", "classes", "enums", "types"
        ):
            return ALWAYS
        if name not in self._schema.classes:
            return Is(ranges.scalars.named(name, expression))
        inlined = all_of([Is(ranges.of_class(name)), self._of_union(name)])
        return Either((inlined, Is(ranges.reference(name)))) if ranges.identifier(name, "identifier") else inlined

    def _slot_condition(self, name: str, condition: Definition, context: _Context, required: bool) -> Condition:
        slot = self._slot_named(name, condition, context)
        key, presence = key_of(name, slot), self.presence(condition)
        if presence == "ABSENT":
            return negation(has(key))
        if "range" in condition:
            self._problems.unenforced(condition.at("range"), "range in a slot condition", "put it inside any_of")
        item_range, slot_range = self._ranges_of(slot)
        if isinstance(item_range, Scalar) and item_range.kind != "string":
            for key_name in condition.keys() & {"equals_string", "equals_string_in"}:
                message = f"{key_name} is never met, since the slot's range is not a string"
                self._problems.warn(condition.at(key_name), message, kind="an option that is never met")
        if isinstance(item_range, Scalar):
            self._ranges.scalars.warn_of_stray_period(condition, item_range.format)
        inner = members_of(options_of(item_range))
        item = self._item(condition, inner, has_limits=True)
        has_unique_items = condition.get("list_elements_unique", False)
        counted = Is(ListOf(JsonValue(), *cardinality(condition, self._problems), has_unique_items))
        of_list = all_of([counted, *self._members(condition, inner), Each(item) if slot.get("multivalued") else ALWAYS])
        demand = all_of([ALWAYS if slot.get("multivalued") else item, If(Is(ListOf(JsonValue())), of_list)])
        if isinstance(slot_range, DictOf) and of_list != all_of([Is(ListOf(JsonValue())), Each(ALWAYS)]):
            self._problems.unenforced(condition.place, "a condition on the items of an array or a dictionary")
        return At(key, demand, presence == "PRESENT" if presence else condition.get("required", required))

    def _ranges_of(self, slot: Definition) -> tuple[Range, Range]:
        """That of one value and that of the whole slot. A fault in the slot takes nothing from a condition on it."""
        dropped = self._problems.constraints_dropped
        ranges = self._ranges.declared(slot), self._ranges.of_slot(slot)
        self._problems.constraints_dropped = dropped
        return ranges

    def _slot_named(self, name: str, condition: Definition, context: _Context) -> Definition:
        slots = [item for owner in context for item in self._schema.class_slots(owner).items()]
        by_key = (slot for other, slot in slots if key_of(other, slot) == key_of(name, condition))
        if (slot := next((slot for other, slot in slots if other == name), next(by_key, None))) is not None:
            return slot
        if context:
            self._schema.warn_stray(name, condition, "a condition", (other for other, _ in slots))
        return self._schema.slots.get(name, Definition(condition.place))

    def _item(self, expression: Definition, context: _Context, *, has_limits: bool) -> Condition:
        """What an expression asks of one value, apart from its range."""
        operators = self._operators(expression, lambda part, _: self._option(part, context))
        nested = expression.get("range_expression")
        of_object = self._object(nested, context, required=False) if nested else ALWAYS
        return all_of([*(self._limits(expression) if has_limits else ()), operators, of_object])

    def _option(self, option: Definition, context: _Context) -> Condition:
        if "value_presence" in option:
            self._problems.unenforced(option.at("value_presence"), "value_presence in an option of a slot")
        return all_of([Is(self._ranges.of_slot(option)), self.of_slot(option, context)])

    def _members(self, slot: Definition, context: _Context) -> Iterator[Condition]:
        for key, quantifier in (("all_members", Each), ("has_member", Some)):
            if key in slot:
                yield quantifier(self._option(slot[key], context))

    def _limits(self, expression: Definition) -> Iterator[Condition]:
        """As in JSON Schema, a pattern says nothing of a number, and a bound nothing of another kind of value."""
        scalars = self._ranges.scalars
        if (choices := scalars.choices(expression)) is not None:
            yield Is(dataclasses.replace(STRING, choices=choices)) if choices else negation(ALWAYS)
        if (pattern := scalars.pattern(expression)) is not None:
            yield If(Is(STRING), Is(dataclasses.replace(STRING, pattern=pattern)))
        if not expression.keys() & set(NUMBER_KEYS):
            return
        if (number := scalars.bounded(NUMBER, expression)) != NUMBER:
            yield Is(number) if "equals_number" in expression else If(Is(NUMBER), Is(number))
        for format_ in TIME_FORMATS:
            unbounded = dataclasses.replace(STRING, format=format_)
            if (bounded := scalars.in_period(unbounded, expression)) != unbounded:
                yield If(Is(unbounded), Is(bounded))

    def _operators(self, expression: Definition, read: Callable[[Definition, str], Condition]) -> Condition:
        """An option that lost a constraint takes too much, so no value may be refused for meeting it."""
        conditions: list[Condition] = []
        for key in OPERATORS:
            if key not in expression:
                continue
            is_whole = dict(self._checked_for_drops(partial(read, option, key)) for option in expression[key])
            options = tuple(is_whole)
            if key == "all_of":
                conditions += options
            elif key == "none_of":
                conditions += (negation(option) for option in options if is_whole[option])
            elif key == "exactly_one_of" and all(is_whole.values()):
                conditions.append(ExactlyOne(options))
            else:
                conditions.append(Either(options))
        return all_of(conditions)

    def _checked_for_drops(self, read: Callable[[], Condition]) -> tuple[Condition, bool]:
        """The condition, and whether it has all the constraints that its author wrote."""
        before = self._problems.constraints_dropped
        condition = read()
        return condition, self._problems.constraints_dropped == before
