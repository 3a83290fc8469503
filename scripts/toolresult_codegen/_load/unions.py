"""LinkML's validator ignores `union_of`, so a tagged union repeats its members in rules. The two must agree."""

from collections.abc import Iterator, Mapping

from .._model import At, Class, Condition, If, Instance, Is, Rule, Scalar, parts_of


def disagreements(union: Instance, condition: Condition, classes: Mapping[str, Class]) -> Iterator[str]:
    """`condition` is the union's own, simplified for an object."""
    parts = parts_of(condition)
    ruled = dict(filter(None, map(_tag_rule, parts)))
    if len({key for key, _ in ruled}) != 1:
        return
    key = next(iter(ruled))[0]
    slots = {member: classes[member].by_key.get(key) for member in union.members}
    tags = {member: slot.constant for member, slot in slots.items() if slot and slot.constant}
    for member, tag in tags.items():
        if member not in ruled.get((key, tag), ()):
            yield f"rules lacks the rule that when {key} is {tag}, the value is_a {member}"
    for member in (member for members in ruled.values() for member in members if member not in union.members):
        yield f"union_of lacks {member}, which a rule names"
    for listed in (_tags(part) for part in parts if isinstance(part, At) and part.key == key):
        if listed and set(listed) != set(tags.values()):
            yield f"all_of must require {key}, with equals_string_in: [{', '.join(dict.fromkeys(tags.values()))}]"


def _tags(condition: At) -> tuple[str, ...]:
    match condition.condition:
        case Is(Scalar(choices=choices)):
            return choices or ()
    return ()


def _tag_rule(condition: Condition) -> tuple[tuple[str, str], tuple[str, ...]] | None:
    match condition:
        case Rule(If(At(key) as test, Is(Instance(members=members)))) if len(tags := _tags(test)) == 1:
            return (key, tags[0]), members
    return None
