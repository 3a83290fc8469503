"""A value may fit the new slot and still mean something else."""

import pytest

from toolresult_codegen._diff.meanings import changed_meaning
from toolresult_codegen._diff.renames import Renames
from toolresult_codegen._load import load

SCHEMA = """
types:
  Centimetres: {typeof: float, unit: {ucum_code: cm}}
  Height: {typeof: Centimetres}
classes:
  Agent: {attributes: {id: {identifier: true}}}
  Paid: {mixin: true, attributes: {id: {identifier: true}}}
  Person: {is_a: Agent, mixins: [Paid]}
  Firm: {is_a: Agent}
  Box: {attributes: {a: {SLOT}}}
"""
CM_TO_M = "the unit went from cm to m"


@pytest.fixture
def meaning(write_schema):
    def between(before, after, new_schema=SCHEMA):
        old = load(write_schema(SCHEMA.replace("SLOT", before)))
        new = load(write_schema(new_schema.replace("SLOT", after)))
        return changed_meaning(Renames(old, new), old.classes["Box"].slots[0], new.classes["Box"].slots[0])

    return between


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ("unit: {ucum_code: cm}", "unit: {ucum_code: m}", CM_TO_M),
        ("unit: {symbol: cm}", "unit: {ucum_code: m}", CM_TO_M),
        ("unit: cm", "unit: m", CM_TO_M),
        ("range: Height", "range: float, unit: {ucum_code: m}", CM_TO_M),
        ("unit: {ucum_code: mm}", "unit: {ucum_code: Mm}", "the unit went from mm to Mm"),
        ("", "unit: {ucum_code: m}", None),
        ("unit: {symbol: cm}", "unit: {ucum_code: cm}", None),
        ("unit: {symbol: cm}", "unit: {symbol: cm, descriptive_name: centimetre}", None),
        ("unit: {ucum_code: Cel, symbol: C}", "unit: {ucum_code: Cel, symbol: °C}", None),
        ("range: Person", "range: Firm", "the reference went from Person to Firm"),
        ("range: Person", "range: Firm, multivalued: true", "the reference went from Person to Firm"),
        ("range: Agent", "range: Firm", "the reference went from Agent to Firm"),
        (
            "range: Agent, pattern: x, any_of: [{range: Person}, {range: Firm}]",
            "range: Agent, pattern: x, any_of: [{range: Firm}]",
            "the reference went from Person or Firm to Firm",
        ),
        ("range: Person", "range: Agent", None),
        ("range: Person", "range: Paid", None),
        ("range: Person", "any_of: [{range: Firm}, {range: Person}]", None),
        ("range: Person", "range: string", None),
        ("range: string", "range: Person", None),
        ("range: Person, inlined: true", "range: Firm, inlined: true", None),
    ],
)
def test_changed_meaning(meaning, before, after, words):
    assert meaning(before, after) == words


def test_reference_follows_a_renamed_class(meaning):
    renamed = SCHEMA.replace("Firm: {", "Company: {aliases: [Firm], ")
    assert meaning("range: Firm", "range: Company", renamed) is None
