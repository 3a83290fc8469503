"""The two uses of class-level conditions that are supported: a union's rules, and "at least one of these slots"."""

from typing import Any

from .._model import Model, SchemaError, Slot
from . import support
from .ranges import Ranges


def needed_keys(definition: Any, slots: tuple[Slot, ...], ranges: Ranges) -> tuple[str, ...]:
    """The keys of an `any_of` in which each option requires one slot."""
    by_name = {slot.name: slot for slot in slots}
    keys = []
    for option in definition.any_of:
        name, condition = _sole_condition(option)
        slot = by_name.get(name)
        if slot is None or not condition.required or not support.features(condition) <= {"required", "any_of"}:
            raise SchemaError("any_of on a class is supported only with options that each require one of its slots")
        if condition.any_of and [ranges.of_slot(repeat) for repeat in condition.any_of] != [slot.range]:
            raise SchemaError(f"any_of in the condition on {name} may only repeat that slot's range")
        keys.append(slot.key)
    return tuple(keys)


def check_union(definition: Any, model: Model) -> None:
    """Conditions on a union must say just what its `union_of` says, since only that reaches the classes."""
    members = [str(member) for member in definition.union_of]
    used = support.features(definition) & {"any_of", "all_of", "rules"}
    if not used:
        return
    if not (definition.extra_slots and definition.extra_slots.allowed):
        raise SchemaError("a union with rules needs extra_slots: {allowed: true}")
    if used == {"any_of"} and [_sole_class(option) for option in definition.any_of] == members:
        return
    if used != {"all_of", "rules"} or len(definition.all_of) != 1:
        raise SchemaError("a union takes either no conditions, or rules and one all_of that lists the tags")
    name, condition = _sole_condition(definition.all_of[0])
    tags = {member: _tag(model, member, name) for member in members}
    listed = condition and support.features(condition) == {"required", "equals_string_in"}
    if not listed or set(condition.equals_string_in) != set(tags.values()):
        raise SchemaError(f"all_of must require {name}, with equals_string_in: [{', '.join(tags.values())}]")
    rules = [_read_rule(rule, name) for rule in definition.rules]
    for member, tag in tags.items():
        if (member, tag) not in rules:
            raise SchemaError(f"rules lacks the rule that when {name} is {tag}, the value is_a {member}")
    if len(rules) != len(tags):
        raise SchemaError("rules on a union are supported only as one rule for each member of union_of")


def _tag(model: Model, member: str, slot_name: str) -> str:
    slots = model.classes[member].slots if member in model.classes else ()
    tag = next((slot.constant for slot in slots if slot.name == slot_name and slot.required), None)
    if tag is None:
        raise SchemaError(f"the member {member} needs a required slot {slot_name} with equals_string")
    return tag


def _read_rule(rule: Any, slot_name: str) -> tuple[str | None, str] | None:
    if support.features(rule) != {"preconditions", "postconditions"}:
        return None
    name, condition = _sole_condition(rule.preconditions)
    if name != slot_name or support.features(condition) != {"equals_string"}:
        return None
    return _sole_class(rule.postconditions), str(condition.equals_string)


def _sole_class(expression: Any) -> str | None:
    return str(expression.is_a) if support.features(expression) == {"is_a"} else None


def _sole_condition(expression: Any) -> tuple[str, Any]:
    if support.features(expression) != {"slot_conditions"} or len(expression.slot_conditions) != 1:
        return "", None
    (condition,) = expression.slot_conditions.values()
    return str(condition.name), condition
