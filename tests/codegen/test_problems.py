"""A faulty schema gets errors, and a constraint that the classes do not enforce gets a warning."""

import json
from random import Random

import pytest
import yaml
from click.testing import CliRunner

from mutation import mutants
from support import DATA
from toolresult_codegen._cli import gen

HEAD = "id: https://example.org/a\nname: a\nimports: [linkml:types]\n"


def generate(schema, *options):
    return CliRunner().invoke(gen, [str(schema), "-d", str(schema.parent / "out"), *options], catch_exceptions=False)


def refusal(schema, *options):
    done = generate(schema, *options)
    assert (done.exit_code, (schema.parent / "out").exists()) == (2, False)
    return done.stderr


def warning(schema):
    refusal(schema, "--strict")
    done = generate(schema)
    assert done.exit_code == 0
    (line,) = (line for line in done.stderr.splitlines() if ": warning: " in line)
    return line


@pytest.fixture
def typed(tmp_path, monkeypatch):
    """A schema file with just this text, whose lines can be counted."""
    monkeypatch.chdir(tmp_path)

    def write(text, name="a.yaml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return (tmp_path / name).relative_to(tmp_path)

    return write


def box(slot):
    return f"classes: {{Box: {{attributes: {{size: {{{slot}}}}}}}}}"


@pytest.mark.parametrize(
    ("slot", "words"),
    [
        ("range: Nothing", "undefined range Nothing"),
        ("range: int", "undefined range int; did you mean integer?"),
        ("requried: true", "unknown key requried; did you mean required?"),
        ("required: maybe", 'required must be true or false, not "maybe"'),
        ("any_of: [{range: Nothing}]", "undefined range Nothing"),
        ("range: [string]", "range must be text, not a list"),
        ("array: {minimum_number_dimensions: 3, maximum_number_dimensions: 2}", "must agree"),
    ],
)
def test_faulty_slot_is_an_error(write_schema, slot, words):
    message = refusal(write_schema(box(slot)))
    assert "error: class Box, slot size: " in message
    assert words in message


@pytest.mark.parametrize(
    ("slot", "words"),
    [
        ("equals_expression: '1 + 1'", "equals_expression is not enforced"),
        ("values_from: [ex:list]", "values_from is not enforced"),
        ("bindings: [{binds_value_of: id}]", "bindings is not enforced"),
        ("inverse: size", "inverse is not enforced"),
        ("list_elements_unique: true", "list_elements_unique without multivalued: true is not enforced"),
        ("range: integer, minimum_value: 2020-01-01", "minimum_value on a range that is not a date"),
        ("range: date, maximum_value: '17:00:00'", "maximum_value on a range that is not a time"),
        ("range: date, minimum_value: 1900", "minimum_value on a range that is not a number"),
        ("range: date, minimum_value: '2020-02-30'", "not a finite number, a date or a time"),
        ("range: date, minimum_value: 2021-01-01, maximum_value: 2020-01-01", "no value fits"),
        ("range: date, minimum_value: 2021-01-01, ifabsent: date(2020-01-01)", "not filled in"),
        ("minimum_value: 0", "minimum_value"),
        ("range: integer, pattern: a", "pattern"),
        ("range: integer, equals_string: a", "equals_string"),
        ("range: integer, equals_string_in: [a]", "equals_string_in"),
        ("maximum_cardinality: 2", "multivalued"),
        ("range: date, ifabsent: date(today)", "computed"),
        ("range: integer, minimum_value: 5, maximum_value: 1", "minimum"),
    ],
)
def test_slot_that_is_not_enforced_is_a_warning(write_schema, slot, words):
    line = warning(write_schema(box(slot)))
    assert "class Box, slot size: " in line
    assert words in line


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("classes: {Box: {is_a: Nothing}}", "undefined class Nothing"),
        ("classes: {Box: {slots: [nothing]}}", "undefined slot nothing"),
        ("{slots: {size: {is_a: nothing}}, classes: {Box: {slots: [size]}}}", "slot size: undefined slot nothing"),
        (f"{{types: {{Size: {{typeof: nothing}}}}, {box('range: Size')}}}", "type Size: undefined type nothing"),
        ("classes: {A: {is_a: B}, B: {is_a: A}}", "circle"),
        ("classes: {Box: {atributes: {}}}", "did you mean attributes?"),
        ("imports: [nothing]", "nothing.yaml"),
        ("imports: ['https://example.org/other']", "not fetched"),
        ("name: ../outside", "name"),
    ],
)
def test_unusable_schema(write_schema, body, words):
    assert words in refusal(write_schema(body))


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("enums: {Colour: {reachable_from: {source_nodes: ['a:b']}}}", "enum Colour: reachable_from"),
        ("enums: {Colour: {}}", "enum Colour: an enum with no values"),
        ("classes: {Box: {classification_rules: [{is_a: Box}]}}", "classification_rules"),
        ("classes: {Box: {attributes: {size: {}}, slot_usage: {sise: {required: true}}}}", "did you mean size?"),
        ("classes: {A: {tree_root: true}, B: {tree_root: true}}", "class B: a second tree_root"),
        ("classes: {Box: {attributes: {age: integer}}}", "did you mean {range: integer}?"),
    ],
)
def test_usable_schema_with_a_slip_is_a_warning(write_schema, body, words):
    assert words in warning(write_schema(body))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("id: a\nname: [", "not valid YAML"),
        ("id: a\nname: a\nname: b", "a.yaml:3: error: not valid YAML: the key name is repeated"),
        ("", "needs an id and a name"),
        ("id: a\nname: a\nx: " + "[" * 500 + "]" * 500, "nests more than 50 levels"),
    ],
    ids=lambda value: value[:30],
)
def test_broken_yaml(typed, content, words):
    assert words in refusal(typed(content))


def test_one_run_reports_every_problem_grouped_by_cause(typed):
    slots = "      a: {range: int}\n      b: {requried: true}\n      c: {range: int}\n      d: {range: int}\n"
    assert refusal(typed(f"{HEAD}classes:\n  Box:\n    attributes:\n{slots}")).splitlines() == [
        "a.yaml:7: error: class Box, slot a: undefined range int; did you mean integer?",
        "  and in 2 more: a.yaml:9 (class Box, slot c), a.yaml:10 (class Box, slot d)",
        "a.yaml:8: error: class Box, slot b: unknown key requried; did you mean required?",
    ]


def test_each_kind_has_one_warning_and_a_line_on_its_pages(typed, tmp_path):
    schema = typed(f"{HEAD}classes:\n  Box:\n    attributes:\n      a: {{inverse: b}}\n      b: {{inverse: a}}\n")
    assert warning(schema) == "a.yaml:7: warning: class Box, slot a: inverse is not enforced (2 places)"
    page = (tmp_path / "out" / "docs" / "classes" / "Box.md").read_text(encoding="utf-8")
    assert page.count("inverse is not enforced") == 2


def test_name_in_two_of_the_users_files_is_a_warning(typed):
    typed("id: https://example.org/b\nname: b\nclasses: {Box: {attributes: {theirs: {}}}}", "b.yaml")
    schema = typed(HEAD.replace("types]", "types, b]") + "classes: {Box: {attributes: {mine: {}}}}")
    assert "a.yaml:4: warning: class Box: the name is defined twice" in warning(schema)


@pytest.mark.parametrize(
    ("syntax", "flag", "is_hinted"),
    [
        ("{digits}{dots}", "", True),
        ("{digits}", "", False),
        ("{dots}", "interpolated: false", False),
        (r"a{2,3}\{b\}", "", False),
    ],
)
def test_braces_that_are_not_interpolated_draw_a_warning_that_passes_strict(write_schema, syntax, flag, is_hinted):
    schema = write_schema("settings: {digits: '[0-9]'}\n" + box(f"structured_pattern: {{syntax: '{syntax}', {flag}}}"))
    done = generate(schema, "--strict")
    assert done.exit_code == 0
    assert ("warning: class Box, slot size: {dots} names no setting" in done.stderr) == is_hinted


def test_unreadable_import_hides_no_other_error(typed):
    slots = "      a: {range: int}\n      b: {requried: true}\n      c: {range: Lid}\n"
    schema = typed(HEAD.replace("types]", "types, lids]") + f"classes:\n  Box:\n    attributes:\n{slots}")
    assert refusal(schema).splitlines() == [
        "a.yaml:3: error: lids.yaml cannot be read: No such file or directory",
        "a.yaml:7: error: class Box, slot a: undefined range int; did you mean integer?",
        "a.yaml:8: error: class Box, slot b: unknown key requried; did you mean required?",
        "a.yaml:9: error: class Box, slot c: undefined range Lid; it may be in the import that was not read",
    ]


def test_no_schema_gives_a_traceback(typed):
    schemas = [yaml.safe_load((DATA / name).read_bytes()) for name in ("shipping.yaml", "library.yaml")]
    codes = {generate(typed(json.dumps(schema))).exit_code for schema in mutants(schemas, schemas, 80, Random(0))}
    assert codes == {0, 2}
