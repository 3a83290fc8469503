import json
from random import Random

import pytest
from click.testing import CliRunner

from mutation import accepts, mutants
from toolresult_codegen._cli import diff
from toolresult_codegen._diff.rules import RULES

OLD = """
name: mine
enums:
  Colour: {permissible_values: {red: , blue: }}
  Spare: {permissible_values: {a: }}
classes:
  Free: {extra_slots: {allowed: true}}
  Lid: {attributes: {tight: {range: boolean, required: true}}}
  Strap: {extra_slots: {allowed: true}, attributes: {length: {range: integer, required: true}, knot: {}}}
  Fastener: {union_of: [Lid, Strap]}
  Thing: {attributes: {mass: {range: integer}}}
  Toy: {is_a: Thing}
  Unused: {attributes: {a: {}}}
  Typed: {attributes: {kind: {designates_type: true}}}
  Shape: {abstract: true}
  Disc: {is_a: Shape, attributes: {wide: {range: integer}}}
  Ball: {is_a: Shape, attributes: {wide: {range: string}, soft: {}}}
  Pet: {abstract: true, attributes: {kind: {designates_type: true}, age: {unit: {symbol: a}}}}
  Cat: {is_a: Pet}
  Owner: {attributes: {id: {identifier: true}, pet: {range: Pet}, vet: {range: Owner}}}
  Vet: {is_a: Owner, attributes: {fee: {range: integer, required: true, ifabsent: int(1)}}}
  Mark: {attributes: {id: {key: true}, ink: {}}}
  Box:
    tree_root: true
    attributes:
      label: {required: true, pattern: "^[a-z]"}
      size: {range: integer, minimum_value: 1, maximum_value: 9}
      colour: {range: Colour, ifabsent: Colour(red)}
      tags: {multivalued: true, maximum_cardinality: 2}
      lid: {range: Lid}
      fastener: {range: Fastener}
      code: {any_of: [{range: integer}, {range: string}]}
      round: {any_of: [{range: Disc}, {range: Ball}]}
      marks: {range: Mark, multivalued: true}
      grid: {range: integer, array: {exact_number_dimensions: 2}}
      word: {none_of: [{equals_string: x}, {equals_string: z}]}
      note: {}
"""
BOX = {"label": "a", "size": 9, "colour": "blue", "tags": ["a", "b"], "lid": {"tight": True}, "code": "x", "note": "n"}
SEEDS = [BOX, {"label": "b", "size": 1, "code": 1, "fastener": {"length": 2, "knot": "a", "other": 1}}]
NOTE = "      note: {}\n"
RULE = "{preconditions: {slot_conditions: {size: {}}}, postconditions: {slot_conditions: {note: {}}}}"
# What to replace in the old schema, with what, and the rules that must be reported.
CHANGES = [
    ("note: {}", "note: {description: Words.}", []),
    (NOTE, "    mixins: [Noted]\n  Noted: {mixin: true, attributes: {note: {}}}\n", []),
    ("  Unused: {attributes: {a: {}}}\n", "", ["class-removed"]),
    ("Thing: {attributes", "Thing: {abstract: true, attributes", ["class-made-abstract"]),
    ("Strap: {extra_slots: {allowed: true}, ", "Strap: {", ["class-closed"]),
    (NOTE, NOTE + "    any_of: [{slot_conditions: {note: {required: true}}}]\n", ["condition-added"]),
    (NOTE, NOTE + f"    rules: [{RULE}]\n", ["condition-added"]),
    ("{equals_string: z}", "{equals_string: y}", ["condition-added"]),
    (", {equals_string: z}", "", ["constraint-loosened"]),
    ("Shape: {abstract: true}", "Shape: {}", ["class-made-concrete"]),
    ("[{range: Disc}, {range: Ball}]", "[{range: Ball}, {range: Disc}]", ["class-choice-changed"]),
    (
        "[{range: Disc}, {range: Ball}]",
        "[{range: Toy}, {range: Disc}, {range: Ball}]",
        ["class-choice-changed", "member-added"],
    ),
    (
        "wide: {range: integer}",
        "wide: {any_of: [{range: integer}, {range: string}]}",
        ["class-choice-changed", "constraint-loosened"],
    ),
    ("soft: {}", "soft: {}, hard: {}", ["slot-added"]),
    ("[Lid, Strap]", "[Strap, Lid]", []),
    ("ink: {}}", "ink: {}}, unique_keys: {k: [ink]}", ["unique-key-added"]),
    ("ink: {}", "ink: {}, pen: {}", ["range-changed", "slot-added"]),
    ("Mark, multivalued: true", "Mark, multivalued: true, inlined_as_list: true", ["range-changed"]),
    ("exact_number_dimensions: 2", "exact_number_dimensions: 3", ["range-changed"]),
    ("exact_number_dimensions: 2", "maximum_number_dimensions: 2", ["constraint-loosened"]),
    (NOTE, "", ["slot-removed"]),
    (NOTE, NOTE + "      owner: {required: true}\n", ["required-slot-added"]),
    ("note: {}", "note: {required: true}", ["slot-made-required"]),
    ("note: {}", "note: {range: integer}", ["range-changed"]),
    ("note: {}", "note: {multivalued: true}", ["range-changed"]),
    ("{any_of: [{range: integer}, {range: string}]}", "{range: integer}", ["range-changed"]),
    ("maximum_value: 9", "maximum_value: 8", ["bound-tightened"]),
    ("maximum_cardinality: 2", "maximum_cardinality: 1", ["cardinality-tightened"]),
    ("maximum_cardinality: 2", "maximum_cardinality: 2, list_elements_unique: true", ["unique-items-added"]),
    ("[a-z]", "[b-z]", ["pattern-changed"]),
    ("note: {}", "note: {range: date}", ["pattern-changed"]),
    (", blue: ", "", ["enum-value-removed"]),
    ("[Lid, Strap]", "[Lid, Toy]", ["member-removed", "member-added"]),
    ("note: {}", "note: {alias: remark}", ["key-renamed"]),
    ("note: {}", "remark: {aliases: [note]}", ["slot-renamed"]),
    ("note: {}", "remark: {}", ["slot-removed", "slot-added"]),
    ("blue: ", "navy: {aliases: [blue]}", ["enum-value-renamed"]),
    ("Unused:", "Idle:", ["class-removed", "element-added"]),
    ("Unused: {", "Idle: {aliases: [Unused], ", ["class-renamed"]),
    ("Typed: {", "Kinded: {aliases: [Typed], ", ["designated-class-renamed"]),
    ("Spare: {", "Extra: {aliases: [Spare], ", ["type-renamed"]),
    ("note: {}", "note: {deprecated: Say it aloud.}", ["element-deprecated"]),
    (NOTE, "      note: {deprecated_element_has_exact_replacement: remark}\n      remark: {}\n", ["rename-announced"]),
    ("    tree_root: true\n", "", ["root-changed"]),
    (", knot: {}", "", ["slot-removed-from-open-class"]),
    ("note: {}", "remark: {alias: note}", ["attribute-renamed"]),
    ("Colour(red)", "Colour(blue)", ["default-changed"]),
    ("int(1)", "int(2)", ["constructor-default-changed"]),
    ("symbol: a", "symbol: mo", ["unit-changed"]),
    ("vet: {range: Owner}", "vet: {range: Vet}", ["reference-changed"]),
    ("note: {}", "note: {slot_uri: 'https://schema.org/comment'}", ["slot-uri-changed"]),
    ("note: {}", "note: {slot_uri: 'https://example.org/mine/note'}", []),
    ("  Cat:", "  Dog: {is_a: Pet}\n  Cat:", ["member-added", "untagged-choice-changed", "element-added"]),
    ("lid: {range: Lid}", "lid: {range: Free}", ["python-type-changed"]),
    ("Toy: {is_a: Thing}", "Toy: {attributes: {mass: {range: integer}}}", ["parent-removed"]),
    ("  Spare: {permissible_values: {a: }}\n", "", ["type-removed"]),
    ("name: mine", "name: yours", ["package-renamed"]),
    (NOTE, NOTE + "  Bag: {attributes: {a: {}}}\n", ["element-added"]),
    (NOTE, NOTE + "      owner: {}\n", ["slot-added"]),
    ("label: {required: true, ", "label: {", ["slot-made-optional"]),
    ("Unused: {attributes", "Unused: {extra_slots: {allowed: true}, attributes", ["class-opened"]),
    ("blue: ", "blue: , green: ", ["enum-value-added"]),
    ("[Lid, Strap]", "[Lid, Strap, Toy]", ["member-added"]),
    ("size: {range: integer, minimum_value: 1", "size: {range: float, minimum_value: 0", ["constraint-loosened"]),
    ("note: {}", "note: {any_of: [{range: string}, {range: Lid}]}", ["constraint-loosened"]),
]


def report(old, new, *options):
    return CliRunner().invoke(diff, [str(old), str(new), *options], catch_exceptions=False)


@pytest.fixture(scope="module")
def stored():
    return {}


@pytest.mark.parametrize(("before", "after", "rules"), CHANGES, ids=[" ".join(c[2]) or "none" for c in CHANGES])
def test_change_gets_its_rule_and_safe_data_loads(write_schema, build, stored, before, after, rules):
    assert OLD.count(before) == 1
    old, new = write_schema(OLD), write_schema(OLD.replace(before, after))
    done = report(old, new, "--format", "json")
    changes = [json.loads(line) for line in done.stdout.splitlines()]
    assert list(dict.fromkeys(change["rule"] for change in changes)) == rules
    assert done.exit_code == int(any(change["hurts"] for change in changes))
    if not any("data" in change["hurts"] for change in changes):
        if not stored:
            types, _ = build(old)
            values = mutants(SEEDS, SEEDS, 2000, Random(0))
            stored["boxes"] = [value for value in values if accepts(types.Box.from_dict, value, types.ValidationError)]
        assert len(stored["boxes"]) > 200
        types, _ = build(new)
        assert [box for box in stored["boxes"] if not accepts(types.Box.from_dict, box, types.ValidationError)] == []


def test_every_rule_has_a_case():
    assert {rule for _, _, rules in CHANGES for rule in rules} == RULES.keys()


def test_text_says_what_changed_and_whom_it_hurts(write_schema):
    done = report(write_schema(OLD), write_schema(OLD.replace("note: {}", "note: {alias: remark}")))
    assert done.stdout == "Box.note: breaks stored data: the key note is now remark [key-renamed]\n"
    assert done.stderr == "1 change, 1 breaking\n"


def test_unusable_schema_exits_2(write_schema):
    assert report(write_schema(OLD), write_schema("classes: {Box: {is_a: Nothing}}")).exit_code == 2
