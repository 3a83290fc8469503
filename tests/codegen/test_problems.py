"""What the classes would not enforce stops the run, with a message that names the place and the cause."""

import pytest
from click.testing import CliRunner

from toolresult_codegen._cli import gen


def refusal(schema):
    out = schema.parent / "out"
    done = CliRunner().invoke(gen, [str(schema), "-d", str(out)], catch_exceptions=False)
    assert (done.exit_code, out.exists()) == (2, False)
    return done.stderr


@pytest.mark.parametrize(
    ("slot", "words"),
    [
        ("range: Nothing", "undefined range Nothing"),
        ("equals_expression: '1 + 1'", "equals_expression"),
        ("none_of: [{equals_string: a}]", "none_of"),
        ("exactly_one_of: [{range: string}]", "exactly_one_of"),
        ("all_of: [{pattern: a}]", "all_of"),
        ("any_of: [{range: string, value_presence: ABSENT}]", "value_presence"),
        ("multivalued: true, list_elements_unique: true", "list_elements_unique"),
        ("multivalued: true, has_member: {equals_string: a}", "has_member"),
        ("array: {exact_number_dimensions: 2}", "array"),
        ("minimum_value: 0", "minimum_value"),
        ("range: integer, pattern: a", "pattern"),
        ("pattern: '('", "pattern"),
        ("maximum_cardinality: 2", "multivalued"),
        ("range: date, ifabsent: date(today)", "ifabsent"),
        ("range: integer, minimum_value: 1, ifabsent: int(0)", "ifabsent"),
        ("range: Keyed, multivalued: true, inlined: true", "inlined_as_list"),
    ],
)
def test_unsupported_slot(write_schema, slot, words):
    keyed = "Keyed: {attributes: {id: {identifier: true}}}"
    message = refusal(write_schema(f"classes: {{Box: {{attributes: {{size: {{{slot}}}}}}}, {keyed}}}"))
    assert "class Box, slot size" in message
    assert words in message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("classes: {Box: {attributes: {a: {}}, unique_keys: {k: {unique_key_slots: [a]}}}}", "class Box: unique_keys"),
        ("classes: {Box: {rules: [{postconditions: {slot_conditions: {a: {required: true}}}}]}}", "class Box: rules"),
        ("classes: {Box: {is_a: Nothing}}", "undefined class Nothing"),
        ("classes: {Box: {slots: [nothing]}}", "undefined slot nothing"),
        ("classes: {Box: {slot_usage: {typo: {required: true}}}}", "typo"),
        ("classes: {A: {is_a: B}, B: {is_a: A}}", "circle"),
        ("classes: {Box: {atributes: {}}}", "atributes"),
        ("classes: {Box: {attributes: {a_b: {}, aB: {}}}}", "name clash"),
        ("classes: {my box: {}, MyBox: {}}", "name clash"),
        ("enums: {Colour: {reachable_from: {source_nodes: ['a:b']}}}", "enum Colour: reachable_from"),
        ("{imports: [toolresult], enums: {Role: {permissible_values: {a: }}}}", "enum Role: name clash"),
        ("{imports: [toolresult], slots: {type: {}}}", "slot type: name clash"),
        ("imports: [nothing]", "nothing.yaml"),
        ("imports: ['https://example.org/other']", "not fetched"),
        ("name: ../outside", "name"),
    ],
)
def test_unusable_schema(write_schema, body, words):
    assert words in refusal(write_schema(body))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id: a\nname: [", "not valid YAML"),
        ("id: a\nname: a\nname: b", "not valid YAML"),
        ("", "needs an id and a name"),
        ("id: a\nname: a\nenums: {Answer: {permissible_values: {no: }}}", "needs quotes"),
        ("id: a\nname: a\nslots: {size: {minimum_value: '0'}}", "/slots/size/minimum_value must be a number"),
    ],
)
def test_broken_yaml(tmp_path, content, words):
    (tmp_path / "a.yaml").write_text(content)
    assert words in refusal(tmp_path / "a.yaml")
