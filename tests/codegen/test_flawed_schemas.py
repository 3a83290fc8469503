"""A schema with a flaw that gen-pydantic lets pass gives useful classes, and a warning."""

import pytest
from click.testing import CliRunner

from mutation import accepts
from support import DATA
from toolresult_codegen._cli import gen
from toolresult_codegen._load import load

SMALL = sorted(path for path in (DATA / "schemas").iterdir() if path.name != "nameless_part.yaml")
ENUM = "enums: {E: {permissible_values: {x: , y: }}}"


def box(slot, others=""):
    return f"classes: {{Box: {{attributes: {{a: {{{slot}}}}}}}}}\n{others}"


def ruled(slot, before):
    rule = f"{{preconditions: {{slot_conditions: {{a: {before}}}}}, postconditions: {{slot_conditions: {{b: {{}}}}}}}}"
    return f"classes: {{Box: {{attributes: {{a: {slot}, b: {{}}}}, rules: [{rule}]}}}}"


# A schema, words of its warning, a value that a Box takes as `a`, and one that it refuses.
FLAWS = [
    (box("range: float, minimum_value: '0.5'"), "in quotes", 0.5, 0.4),
    (box("range: integer, equals_number: '7'"), "in quotes", 7, 8),
    (box("range: Any, any_of: [{range: integer}, {range: boolean}]"), "undefined range Any", True, "x"),
    (box("range: Any, equals_string: x"), "undefined range Any", "x", "y"),
    (box("range: integer, none_of: [{range: Odd}, {equals_number: 0}]"), "undefined range Odd", 1, 0),
    (box("range: integer, exactly_one_of: [{range: Odd}, {minimum_value: 0}]"), "undefined range Odd", 1, "x"),
    (box("multivalued: true, has_member: {range: Odd}"), "undefined range Odd", ["x"], [1]),
    (box("range_expression: {is_a: Odd}"), "undefined class Odd", "x", 1),
    (box("pattern: '^\\p{Nothing}$'"), "pattern is not enforced", "1", 1),
    (box("range: uriorcurie, none_of: [{pattern: '('}]"), "pattern is not enforced", "x", 1),
    (box("pattern: [a-z]"), "pattern must be text", "1", 1),
    (box("multivalued: true, maximum_cardinality: 1.5"), "must be a whole number", ["x", "y"], "x"),
    (box("multivalued: true, ifabsent: []"), "ifabsent must be text", ["x"], "x"),
    (box("range: integer, minimum_value: 1, ifabsent: int(0)"), "not filled in", 1, 0),
    (box("range: E, subproperty_of: s", f"{ENUM}\nslots: {{s: }}"), "subproperty_of leaves no value of E", "x", "s"),
    (box("range: E, ifabsent: 'string(\"x\")'", ENUM), "not filled in", "x", "z"),
    (box("range: E, equals_string: z", ENUM), "equals_string leaves no value of E", "x", "z"),
    (box("subproperty_of: 'rdfs:label'"), "undefined slot rdfs:label", "x", 1),
    (box("range: integer, array: {exact_number_dimensions: 40}"), "number of dimensions", [[1]], [["x"]]),
    (box("is_a: nothing"), "undefined slot nothing", "x", 1),
    (box("range: E", "enums: {E: {is_a: Odd, permissible_values: {x: }}}"), "undefined enum Odd", "x", "y"),
    (box("range: T", "types: {T: {typeof: odd, base: int}}"), "undefined type odd", 1, "x"),
    ("{slots: {a: {is_a: b, range: integer}, b: {is_a: a}}, classes: {Box: {slots: [a]}}}", "circle", 1, "x"),
    ("{slots: {my slot: {alias: a, range: integer}}, classes: {Box: {slots: [my_slot]}}}", "is read as", 1, "x"),
    ("classes: {Box: {slots: [a], attributes: {a: {range: integer}}}}", "is an attribute", 1, "x"),
    ("classes: {Box: {attributes: {a: []}}}", "this list is ignored", "x", 1),
    (ruled("{}", "{pattern: '('}"), "a rule with a faulty precondition", "x", 1),
    (ruled("{pattern: '('}", "{equals_string: x}"), "pattern is not enforced", "y", "x"),
]


@pytest.mark.parametrize(("body", "words", "taken", "refused"), FLAWS)
def test_flaw_is_a_warning_and_the_rest_holds(build, write_schema, body, words, taken, refused):
    schema = write_schema(body)
    assert any(words in problem.message for problem in load(schema).warnings)
    types, _ = build(schema)
    verdicts = [accepts(types.Box.from_dict, {"a": value}, types.ValidationError) for value in (taken, refused)]
    assert verdicts == [True, False]


def test_name_that_yaml_reads_as_a_flag_is_taken_as_written(build, tmp_path):
    (schema := tmp_path / "a.yaml").write_text("id: a:b\nname: a\nenums: {Answer: {permissible_values: {no: , on: }}}")
    assert build(schema)[0].Answer.__args__ == ("no", "on")
    assert "needs quotes" in load(schema).warnings[0].message


@pytest.mark.parametrize("schema", SMALL, ids=lambda path: path.stem)
def test_small_schema_generates_unless_strict(build, schema, tmp_path):
    assert CliRunner().invoke(gen, [str(schema), "-d", str(tmp_path), "--strict"]).exit_code == 2
    assert len(build(schema)[0].__all__) > 1


def test_warning_on_subproperty_of_names_its_class():
    (problem,) = load(DATA / "schemas" / "subprop_enum.yaml").warnings
    assert problem.place.subject == "class Cause, slot predicate"
