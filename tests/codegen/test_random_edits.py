"""Random schemas and random edits: whatever the diff calls safe must leave old data loading as it did."""

import copy
import dataclasses
import json
from random import Random

import pytest

from mutation import assert_classes_agree, mutants
from samples import sample
from toolresult_codegen._diff import compare
from toolresult_codegen._load import load

CLASSES, KEYS = ["A", "B", "C", "D"], ["p", "q", "r"]


def value_expression(random, depth=0):
    choices = [
        {"range": random.choice(["string", "integer", "float", "Colour", "Free", "Either", *CLASSES, *CLASSES])},
        {
            "range": random.choice(CLASSES),
            "multivalued": True,
            "inlined": True,
            "inlined_as_list": random.random() < 0.5,
        },
        {"range": "integer", random.choice(["minimum_value", "maximum_value"]): random.choice([1, 5])},
        {"range": "string", random.choice(["pattern", "equals_string"]): random.choice("ab")},
        {"range": "integer", "multivalued": True, random.choice(["has_member", "all_members"]): {"minimum_value": 1}},
        {"range": "integer", "array": {"maximum_number_dimensions": random.choice([1, 2, False])}},
    ]
    if depth < 2 and random.random() < 0.3:
        operator = random.choice(["any_of", "any_of", "exactly_one_of", "none_of", "all_of"])
        return {operator: [value_expression(random, depth + 1) for _ in range(2)]}
    return random.choice([choices[0], *choices])


def class_expression(random):
    conditions = [{"value_presence": "ABSENT"}, {"required": True}, {"equals_string": "a"}, {"minimum_value": 5}]
    return {"slot_conditions": {random.choice(KEYS): random.choice(conditions)}}


def edit(schema, random):
    name = random.choice(CLASSES)
    cls, key = schema["classes"][name], random.choice(KEYS)
    slots, members = cls["attributes"], schema["classes"]["Either"]["union_of"]

    def toggle(holder, key, value):
        if holder.pop(key, None) is None:
            holder[key] = value

    rule = {"preconditions": class_expression(random), "postconditions": class_expression(random)}
    random.choice(
        [
            lambda: slots.update({key: value_expression(random)}),
            lambda: slots.setdefault(key, value_expression(random)),
            lambda: slots.pop(key, None),
            lambda: toggle(slots.get(key, {}), "required", True),
            lambda: slots.update({key: {"any_of": random.sample([slots.get(key, {}), value_expression(random)], 2)}}),
            lambda: random.shuffle(slots.get(key, {}).get("any_of", [])),
            lambda: toggle(slots, "id", {"key": True}),
            lambda: toggle(cls, "extra_slots", {"allowed": True}),
            lambda: toggle(cls, "abstract", True),
            lambda: toggle(cls, "rules", [rule]),
            lambda: toggle(cls, random.choice(["any_of", "none_of"]), [class_expression(random) for _ in range(2)]),
            lambda: name != "A" and toggle(cls, "is_a", random.choice(CLASSES[: CLASSES.index(name)])),
            lambda: random.shuffle(members),
            lambda: name not in members and members.insert(random.randint(0, len(members)), name),
            lambda: toggle(schema["enums"]["Colour"]["permissible_values"], "b", {}),
        ]
    )()


def random_schema(random):
    root = {"either": {"range": "Either"}, "family": {"range": "A"}, "many": {"range": "B", "multivalued": True}}
    schema = {
        "enums": {"Colour": {"permissible_values": {"a": {}, "c": {}}}},
        "classes": {name: {"attributes": {random.choice(KEYS): value_expression(random)}} for name in CLASSES}
        | {"Either": {"union_of": ["C", "D"]}, "Free": {"extra_slots": {"allowed": True}}}
        | {"Root": {"tree_root": True, "attributes": root}},
    }
    for _ in range(10):
        edit(schema, random)
    return schema


def classes_in(value):
    """The name of the class that each object was read as, by its path."""
    if dataclasses.is_dataclass(value):
        fields = (field.name for field in dataclasses.fields(value) if field.init and field.name != "extra")
        return {(): type(value).__name__} | classes_in({name: getattr(value, name) for name in fields})
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    return {(step, *path): name for step, item in items for path, name in classes_in(item).items()}


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.release) for seed in range(4, 12))])
def test_safe_edit_leaves_old_data_loading_as_the_same_classes(write_schema, build, seed):
    random = Random(seed)
    schema = random_schema(random)
    old = write_schema(json.dumps(schema))
    types, _ = build(old)
    stored = []
    for name in ("Root", *CLASSES):
        cls = getattr(types, name)
        seeds = [sample(cls.json_schema(), random) for _ in range(40)]
        for value in (*seeds, *mutants(seeds, seeds, 40, random)):
            try:
                stored.append((name, value, classes_in(cls.from_dict(value))))
            except types.ValidationError:
                continue
        assert_classes_agree(cls, seeds, types.ValidationError)
    safe = 0
    for _ in range(25):
        edited = copy.deepcopy(schema)
        edit(edited, random)
        changes = compare(load(old), load(new := write_schema(json.dumps(edited))))
        # The one exception that the manual names: an open class's data may have had the new key already.
        if (edited == schema and safe) or any(c.breaking or "has this key already" in c.message for c in changes):
            continue
        safe += 1
        new_types, _ = build(new)
        for name, value, classes in stored:
            assert classes_in(getattr(new_types, name).from_dict(value)) == classes, (name, value, schema, edited)
    assert safe and stored
