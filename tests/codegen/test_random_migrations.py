"""Seeded random edits of a schema: what is written is valid under the new one, and holds every old value."""

import copy
import importlib
import json
from collections import Counter
from random import Random
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner

from mutation import accepts, places
from samples import sample
from toolresult_codegen._cli import migrate
from toolresult_codegen._migrate import schemas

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
def test_file_is_migrated_whole_or_left_whole(write_schema, build, tmp_path, monkeypatch, seed):
    packages = {}

    def built_here(schema, *options):
        """In place of the cache, which starts a process for each schema."""
        if schema not in packages:
            packages[schema] = build(schema)[0]
        return SimpleNamespace(faults=importlib.import_module(f"{packages[schema].__name__}._faults"))

    monkeypatch.setattr(schemas, "package_for", built_here)
    random = Random(seed)
    schema = random_schema(random)
    built_here(old := write_schema(json.dumps(schema)))
    root = packages[old].Root
    samples = (sample(root.json_schema(), random) for _ in range(30))
    records = [data for data in samples if accepts(root.from_dict, data, packages[old].ValidationError)]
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
            packages[new].Root.from_dict(written)
            found = scalars(written, renamed)
            del found["0.25"]
            assert found == scalars(data, {}), (data, written)
            migrated += written != data
        assert ": 0 migrated" in CliRunner().invoke(migrate, arguments).stderr
    assert migrated
