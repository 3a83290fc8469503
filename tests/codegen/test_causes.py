"""The diff reports each true break, once, and nothing else."""

import json

import pytest

from support import ROOT
from toolresult_codegen._diff import compare
from toolresult_codegen._load import load

DATASETS = ROOT.parent / "shared/datasets"
needs_shared = pytest.mark.skipif(not DATASETS.is_dir(), reason="the schemas are not in ../shared/datasets")
CASES = [json.loads(line) for line in (ROOT / "tests/data/migrations.jsonl").read_text(encoding="utf-8").splitlines()]

SHOP = """
enums:
  Size: {permissible_values: {S: , M: , L: }}
slots:
  note: {}
classes:
  Item: {slots: [note], attributes: {id: {identifier: true}, size: {range: Size}, price: {range: integer}}}
  Hat: {is_a: Item, attributes: {brim: }}
  Sock: {is_a: Item}
  Shop:
    slots: [note]
    attributes:
      sizes: {range: Size, multivalued: true}
      stock: {range: Item, multivalued: true, inlined_as_list: true}
      price: {range: integer}
"""
RULE = "{preconditions: {slot_conditions: {note: {}}}, postconditions: {slot_conditions: {size: {}}}}"


@pytest.fixture
def changes(write_schema):
    def between(old, new):
        return compare(load(write_schema(old)), load(write_schema(new)))

    return between


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("S: , M: , ", "", [("Size", "S, M are no longer allowed (reaches Item.size, Shop.sizes)")]),
        ("note: {}", "note: {required: true}", [("Item.note", "the slot is now required (also in Shop, Hat, Sock)")]),
        ("  Sock: {is_a: Item}\n", "", [("Sock", "the class is gone (reaches Shop.stock)")]),
        (
            "Item: {slots",
            f"Item: {{rules: [{RULE}], slots",
            [("Item", "rule 1 of Item is new or may now refuse more (reaches Hat, Sock)")],
        ),
        (
            "price: {range: integer}",
            "price: {range: integer, minimum_value: 1}",
            [
                ("Item.price", "the minimum went from none to 1 (also in Hat, Sock)"),
                ("Shop.price", "the minimum went from none to 1"),
            ],
        ),
    ],
    ids=["enum", "shared slot", "class", "rule", "two attributes"],
)
def test_cause_is_reported_once_with_what_it_reaches(changes, before, after, expected):
    found = changes(SHOP, SHOP.replace(before, after))
    assert [(c.element, c.message) for c in found if c.rule != "class-choice-changed"] == expected


def with_slot(slot):
    classes = "A: {attributes: {id: {identifier: true}}}, B: {is_a: A}, C: {is_a: A}"
    return f"classes: {{{classes}, Box: {{attributes: {{a: {{{slot}}}}}}}}}"


B_OR_C = "any_of: [{range: B}, {range: C}]"
TEXT_OR_NUMBER = "any_of: [{range: string}, {range: integer}]"


@pytest.mark.parametrize(
    ("old", "new", "rules"),
    [
        (f"pattern: x, {B_OR_C}", "pattern: x, range: A", []),
        (f"multivalued: true, pattern: x, {B_OR_C}", "multivalued: true, pattern: x, range: A", []),
        ("pattern: x, range: B", f"pattern: x, {B_OR_C}", []),
        (f"pattern: x, {TEXT_OR_NUMBER}", "any_of: [{range: string, pattern: x}, {range: integer}]", []),
        (f"minimum_value: 1, {TEXT_OR_NUMBER}", "any_of: [{range: string}, {range: integer, minimum_value: 1}]", []),
        (f"pattern: x, {B_OR_C}", "pattern: y, range: A", ["pattern-changed"]),
        (B_OR_C, f"pattern: x, {B_OR_C}", ["pattern-changed"]),
        (f"minimum_value: 1, {TEXT_OR_NUMBER}", f"minimum_value: 2, {TEXT_OR_NUMBER}", ["bound-tightened"]),
        (
            "any_of: [{range: string, pattern: x}, {range: integer}]",
            "pattern: y, any_of: [{range: string, pattern: x}, {range: integer}]",
            ["condition-added"],
        ),
    ],
)
def test_limit_beside_any_of_counts_as_the_same_limit_in_a_range(changes, old, new, rules):
    assert [change.rule for change in changes(with_slot(old), with_slot(new)) if change.breaking] == rules


def test_reference_to_an_ancestor_is_a_note(changes):
    (change,) = changes(with_slot("range: B"), with_slot("range: A"))
    assert str(change) == "Box.a: note: the reference may now point to any A [constraint-loosened]"


@pytest.mark.parametrize(
    ("kind", "rule"), [("designates_type: true", "untagged-choice-changed"), ("", "class-choice-changed")]
)
def test_designator_keeps_data_from_being_read_as_a_new_class(changes, kind, rule):
    old = f"""
    classes:
      Shop: {{attributes: {{pet: {{range: Pet}}}}}}
      Pet: {{abstract: true, attributes: {{kind: {{{kind}}}}}}}
      Cat: {{is_a: Pet}}
    """
    found = changes(old, old.replace("Cat:", "Dog: {is_a: Pet}\n      Cat:"))
    assert [change.rule for change in found if "choice" in change.rule] == [rule]


@pytest.mark.parametrize("case", [case for case in CASES if "breaks_data" in case], ids=lambda case: case["name"])
def test_changed_meaning_breaks_data(changes, case):
    found = changes(json.dumps(case["old"]), json.dumps(case["new"]))
    assert any("data" in change.to_dict()["hurts"] for change in found) == case["breaks_data"]


def breaks_between(old, new):
    changes = compare(load(DATASETS / old), load(DATASETS / new))
    return [(change.element, change.rule) for change in changes if change.breaking]


@needs_shared
def test_gocam_release_has_only_its_true_breaks():
    assert breaks_between("gocam/0.5.5/gocam.yaml", "gocam/0.8.0/gocam.yaml") == [
        ("TermAssociation", "member-removed"),
        ("TermObject", "class-made-concrete"),
        ("EnabledByProteinComplexAssociation.members", "range-changed"),
        ("BiologicalProcessAssociation.happens_during", "range-changed"),
        ("MoleculeAssociation", "parent-removed"),
        ("MoleculeAssociation.term", "slot-removed"),
        ("PhaseEnum", "type-removed"),
    ]


@needs_shared
def test_nmdc_release_has_one_break_for_each_cause():
    assert breaks_between("nmdc/11.9.1/nmdc.yaml", "nmdc/11.10.0/nmdc.yaml") == [
        ("MetagenomeSequencing", "class-removed"),
        ("FunctionalAnnotationAggMember.gene_function_id", "pattern-changed"),
        ("QuantityValue.has_unit", "slot-made-required"),
        ("QuantityValue.has_unit", "enum-value-removed"),
        ("ExecutionResourceEnum", "enum-value-removed"),
        ("WorkflowExecution.processing_institution", "slot-made-required"),
        ("DNASampleFormatEnum", "enum-value-removed"),
        ("RNASampleFormatEnum", "enum-value-removed"),
        ("NucleotideSequencing.target_gene", "slot-removed"),
        ("NucleotideSequencing.target_subfragment", "slot-removed"),
    ]
