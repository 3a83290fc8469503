"""Seeded random edits of a schema: what is written is valid under the new one, and holds every old value."""

import copy
import json
from collections import Counter
from random import Random

import pytest
import yaml
from click.testing import CliRunner

from mutation import accepts, places
from samples import sample
from toolresult_codegen._cli import migrate

CLASSES, KEYS = ["A", "B", "C"], ["p", "q", "r"]
RANGES = ["string", "integer", "Colour", "Colour", "Free", "Tagged", "Tagged", *CLASSES]


def random_schema(random):
    def slots():
        chosen = random.sample(KEYS, 2)
        return {key: {"range": random.choice(RANGES), "multivalued": random.random() < 0.3} for key in chosen}

    classes = {name: {"attributes": slots(), "extra_slots": {"allowed": random.random() < 0.3}} for name in CLASSES}
    classes["Tagged"] = {"attributes": {"kind": {"designates_type": True, "required": True}}}
    classes |= {name: {"is_a": "Tagged", "attributes": slots()} for name in ("Red", "Blue")}
    classes["Free"] = {"extra_slots": {"allowed": True}}
    root = {name.lower(): {"range": name} for name in (*CLASSES, "Tagged")}
    root["either"] = {"any_of": [{"range": "A"}, {"range": "B"}]}
    classes["Root"] = {"tree_root": True, "attributes": root}
    return {"enums": {"Colour": {"permissible_values": {"p": {}, "Red": {}}}}, "classes": classes}


def edit(schema, random, renamed):
    """`renamed` gets the old spelling of each value that must change."""
    slots = random.choice([cls["attributes"] for cls in schema["classes"].values() if cls.get("attributes")])
    key = random.choice(sorted(slots))
    match random.choice(["slot", "slot", "key", "list", "default", "value", "class", "removal"]):
        case "slot" if key in KEYS:
            slots[f"{key}_new"] = slots.pop(key) | {"aliases": [key]}
        case "key" if key in KEYS:
            slots[key]["alias"] = random.choice([f"{key}_key", f"{key}_key", *KEYS])
        case "list" if key != "kind":
            slots[key]["multivalued"] = True
        case "default":
            slots["filled"] = {"range": "float", "required": True, "ifabsent": "float(0.25)"}
        case "value":
            schema["enums"]["Colour"]["permissible_values"] = {"pink": {"aliases": ["p"]}, "Red": {}}
            renamed["pink"] = "p"
        case "class" if "Red" in schema["classes"]:
            schema["classes"]["Crimson"] = schema["classes"].pop("Red") | {"aliases": ["Red"]}
            renamed["Crimson"] = "Red"
        case "removal" if key in KEYS:
            del slots[key]


def scalars(data, renamed):
    values = (holder[key] for holder, key in places(data))
    return Counter(repr(renamed.get(value, value)) for value in values if not isinstance(value, dict | list))


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.release) for seed in range(2, 16))])
def test_file_is_migrated_whole_or_left_whole(write_schema, package_of, tmp_path, seed):
    random = Random(seed)
    schema = random_schema(random)
    old = write_schema(json.dumps(schema))
    types = package_of(old).types
    root = types.Root
    samples = (sample(root.json_schema(), random) for _ in range(30))
    records = [data for data in samples if accepts(root.from_dict, data, types.ValidationError)]
    migrated = 0
    for attempt in range(4):
        edited, renamed = copy.deepcopy(schema), {}
        for _ in range(5):
            edit(edited, random, renamed)
        new = write_schema(json.dumps(edited))
        (folder := tmp_path / f"files-{attempt}").mkdir()
        before = {}
        for number, data in enumerate(records):
            as_yaml = yaml.safe_dump(
                data, default_flow_style=random.choice([False, None]), indent=random.choice([2, 4])
            )
            suffix, text = random.choice([("json", json.dumps(data, indent=1)), ("yaml", as_yaml)])
            before[folder / f"{number}.{suffix}"] = data, text
            (folder / f"{number}.{suffix}").write_text(text)
        arguments = [str(old), str(new), str(folder), "--in-place"]
        report = CliRunner().invoke(migrate, arguments, catch_exceptions=False).stdout
        assert "not-editable" not in report
        for file, (data, text) in before.items():
            if any(line.startswith(f"{file}:") and ": error: " in line for line in report.splitlines()):
                assert file.read_text() == text
                continue
            written = yaml.safe_load(file.read_text())
            package_of(new).types.Root.from_dict(written)
            found = scalars(written, renamed)
            del found["0.25"]
            assert found == scalars(data, {}), (data, written)
            migrated += written != data
        assert ": 0 migrated" in CliRunner().invoke(migrate, arguments).stderr
    assert migrated


# Each edit is a slot of a box: its old definition, its new one, a random old value, and what that must become.

ABSENT, REFUSED = object(), object()
ITEMS = {"range": "Item", "multivalued": True}
ANIMALS = {"ant": "A", "bee": "B"}


def random_items(random):
    return {name: {"count": random.randrange(9)} for name in random.sample("xyz", random.randrange(1, 4))}


def as_list(items):
    return [{"id": name} | item for name, item in items.items()]


def first_if_alone(values):
    return values[0] if len(values) == 1 else REFUSED


def in_unit(code):
    return {"range": "float", "unit": {"ucum_code": code}}


EDITS = {
    "to_list": (ITEMS | {"inlined": True}, ITEMS | {"inlined_as_list": True}, random_items, as_list),
    "to_dictionary": (
        ITEMS | {"inlined_as_list": True},
        ITEMS | {"inlined": True},
        lambda random: as_list(random_items(random)),
        lambda items: {item["id"]: {"count": item["count"]} for item in items},
    ),
    "to_one": ({"multivalued": True}, {}, lambda random: random.choice([["a"]] * 9 + [["a", "b"]]), first_if_alone),
    "to_text": ({"range": "integer"}, {}, lambda random: random.randrange(-9, 99), str),
    "to_enum": ({}, {"range": "Animal"}, lambda random: random.choice(sorted(ANIMALS)), ANIMALS.get),
    "dropped": ({}, None, lambda random: "a", lambda value: ABSENT),
    "unconverted": (
        in_unit("g"),
        in_unit("kg"),
        lambda random: random.choice([None] * 9 + [5]),
        lambda value: None if value is None else REFUSED,
    ),
    "converted": (in_unit("cm"), in_unit("m"), lambda random: random.randrange(300), lambda value: value / 100),
    "defaulted": ({"ifabsent": "string(cm)"}, {"ifabsent": "string(m)"}, lambda random: "km", lambda value: value),
}
SCRIPT = """
def migrate_box(box):
    if "converted" in box:
        box["converted"] /= 100
"""


def box_schema(slots):
    boxes = {"boxes": {"range": "Box", "multivalued": True}}
    classes = {
        "Box": {"tree_root": True, "attributes": slots | boxes},
        "Item": {"attributes": {"id": {"identifier": True}, "count": {"range": "integer"}}},
    }
    values = {value: {"aliases": [alias]} for alias, value in ANIMALS.items()}
    return json.dumps({"classes": classes, "enums": {"Animal": {"permissible_values": values}}})


def random_box(random, edited, made, depth=0):
    """An old box, and the new one that it must become. One that was `made` before may come again, as a YAML alias."""
    if made and depth and random.random() < 0.3:
        return random.choice(made)
    old, new = {}, {}
    for key in random.sample(sorted(EDITS), 4):
        _, _, random_value, migrated = EDITS[key]
        old[key] = random_value(random)
        new[key] = migrated(old[key]) if key in edited else old[key]
    if "defaulted" in edited:
        new.setdefault("defaulted", "cm")
    if depth < 2:
        inner = [random_box(random, edited, made, depth + 1) for _ in range(random.randrange(3))]
        old["boxes"], new["boxes"] = [box for box, _ in inner], [box for _, box in inner]
    made.append((old, {key: value for key, value in new.items() if value is not ABSENT}))
    return made[-1]


@pytest.mark.parametrize("seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.release) for seed in range(2, 16))])
def test_values_say_what_they_said_or_the_file_is_left(write_schema, package_of, tmp_path, seed):
    random = Random(seed)
    edited = {"dropped", "converted", *random.sample(sorted(EDITS), 6)}
    old_slots = {key: edit[0] for key, edit in EDITS.items()}
    new_slots = old_slots | {key: EDITS[key][1] for key in edited}
    del new_slots["dropped"]
    (folder := tmp_path / "in").mkdir()
    expected = {}
    for number in range(40):
        data, new_data = random_box(random, edited, [])
        as_yaml = "# Kept.\n" + yaml.safe_dump(data, default_flow_style=random.choice([False, None]), sort_keys=False)
        suffix, text = random.choice([("json", json.dumps(data, indent=1)), ("yaml", as_yaml)])
        (folder / f"{number}.{suffix}").write_text(text)
        if not any(holder[key] is REFUSED for holder, key in places(new_data)):
            expected[f"{number}.{suffix}"] = new_data
    (script := tmp_path / "script.py").write_text(SCRIPT)
    schemas = write_schema(box_schema(old_slots)), write_schema(box_schema(new_slots))
    arguments = [*schemas, folder, "-d", tmp_path / "out", "--script", script, "--drop", "Box.dropped"]
    done = CliRunner().invoke(migrate, list(map(str, arguments)), catch_exceptions=False)
    written = {file.name: file.read_text() for file in (tmp_path / "out").iterdir()}
    assert {name: yaml.safe_load(text) for name, text in written.items()} == expected, done.output
    assert all(text.startswith("# Kept.\n") for name, text in written.items() if name.endswith(".yaml"))
    assert len(expected) > 10
