"""Patterns beyond `re`, bounds on dates and times, lists without repeats, and patterns made of settings."""

import tomllib

import jsonschema
import pytest
import yaml

from mutation import accepts, faults_of
from toolresult_codegen._diff.range_changes import range_changes
from toolresult_codegen._load import load

HEAD = "id: https://example.org/a\nname: a\nimports: [linkml:types]\nsettings: {letters: '[A-Z]{2}'}\n"
UPPER = r"pattern: '^\p{Lu}'"
UNIQUE = "multivalued: true, list_elements_unique: true"


@pytest.fixture
def box(tmp_path):
    """A schema whose Box has the slot `a`, written as typed so that dates and times stay unquoted."""

    def write(slot, more=""):
        path = tmp_path / "a.yaml"
        classes = f"classes:\n  Lid: {{attributes: {{n: {{{UPPER}}}}}}}\n" if "Lid" in slot else "classes:\n"
        path.write_text(f"{HEAD}{classes}  Box:\n    attributes: {{a: {{{slot}}}, b: {{}}}}\n{more}", encoding="utf-8")
        return path

    return write


def rule(before):
    test = f"preconditions: {{slot_conditions: {{a: {{{before}}}}}}}"
    return f"    rules: [{{{test}, postconditions: {{slot_conditions: {{b: {{}}}}}}}}]"


# A slot, more of its class, a value that it takes, and one that it refuses.
CASES = [
    (UPPER, "", "Åsa", "åsa"),
    (r"pattern: '^(?<year>\d{4})$'", "", "2026", "26"),
    (f"none_of: [{{{UPPER}}}]", "", "åsa", "Åsa"),
    (f"exactly_one_of: [{{{UPPER}}}, {{pattern: a$}}]", "", "åsa", "Åsa"),
    ("range: Lid, none_of: [{range: Lid}], multivalued: true", "", [], [{"n": "A"}]),
    ("", rule(UPPER), "åsa", "Åsa"),
    ("range: date, minimum_value: 1900-01-01", "", "1900-01-01", "1899-12-31"),
    ("range: date, maximum_value: '1900-01-01'", "", "1900-01-01", "1900-01-02"),
    ("range: date, minimum_value: 1900-01-01", "", "1999-01-01", "soon"),
    ("range: datetime, maximum_value: 2020-01-01", "", "2020-01-01t23:59:59z", "2020-01-01T23:00:00-02:00"),
    ("range: datetime, minimum_value: 2020-01-01 12:00:00", "", "2020-01-01T11:00:00-01:00", "2020-01-01T11:59:59Z"),
    ("range: time, maximum_value: 17:00:00", "", "18:00:00+01:00", "17:00:00.5Z"),
    ("any_of: [{range: integer}, {range: date, minimum_value: 2020-01-01}]", "", "2020-01-01", "2019-01-01"),
    ("range: date, none_of: [{minimum_value: 2020-01-01}]", "", "2019-01-01", "2020-01-01"),
    ("range: date", rule("minimum_value: 2020-01-01"), "2019-12-31", "2020-01-01"),
    (
        "range: date, minimum_value: 2020-01-01",
        "    slot_usage: {a: {minimum_value: 2010-01-01}}",
        "2020-01-01",
        "2015-01-01",
    ),
    ("range: Modern", "types: {Modern: {typeof: date, minimum_value: 1900-01-01}}", "1900-01-01", "1800-01-01"),
    (UNIQUE, "", ["x", "y"], ["x", "y", "x"]),
    (f"{UNIQUE}, any_of: [{{range: float}}, {{range: boolean}}]", "", [1, True], [1, 1.0]),
    (f"{UNIQUE}, range: Lid", "", [{"n": "A"}, {"n": "B"}], [{"n": "A"}, {"n": "A"}]),
    ("multivalued: true", rule("list_elements_unique: true"), ["x", "x"], ["x", "y"]),
    ("structured_pattern: {syntax: '{letters}-[0-9]{1,2}'}", "", "NW-4", "{letters}-4"),
    ("structured_pattern: {syntax: '{letters}', interpolated: false}", "", "{letters}", "NW"),
]


@pytest.mark.parametrize(("slot", "more", "taken", "refused"), CASES)
def test_constraint_holds_and_the_json_schema_refuses_no_sound_value(build, box, slot, more, taken, refused):
    schema = box(slot, more)
    assert load(schema).warnings == ()
    types, _ = build(schema)
    verdicts = [accepts(types.Box.from_dict, {"a": value}, types.ValidationError) for value in (taken, refused)]
    assert verdicts == [True, False]
    assert [len(faults_of(types.Box, {"a": value})) for value in (taken, refused)] == [0, 1]
    jsonschema.validate({"a": taken}, types.Box.json_schema(), jsonschema.Draft201909Validator)


def test_repeated_item_is_named_and_hides_no_other_fault(build, box):
    types, _ = build(box(UNIQUE))
    assert faults_of(types.Box, {"a": ["jam", 1, "jam"]}) == [
        ("/a", 'expected a list with no item twice, found a list that repeats the string "jam"'),
        ("/a/1", "expected a string, found the number 1"),
    ]
    with pytest.raises(types.ValidationError, match="no item twice"):
        types.Box(a=["jam", "jam"])


@pytest.mark.parametrize(("slot", "needs_regex"), [(UPPER, True), ("pattern: '^[A-Z]'", False)])
def test_package_depends_on_regex_only_if_its_schema_needs_it(build, box, slot, needs_regex):
    types, folder = build(box(slot))
    dependencies = tomllib.loads((folder / "python/pyproject.toml").read_text())["project"]["dependencies"]
    assert any(name.startswith("regex") for name in dependencies) == needs_regex
    assert ("import regex" in (folder / "python/a_types/_classes.py").read_text()) == needs_regex
    assert ("pattern" in types.Box.json_schema()["properties"]["a"]) != needs_regex


def test_json_schema_and_reference_state_the_constraints(build, box):
    types, folder = build(box(f"{UNIQUE}, range: date, minimum_value: 1900-01-01"))
    stated = types.Box.json_schema()["properties"]["a"]
    assert (stated["uniqueItems"], stated["items"]["formatMinimum"]) == (True, "1900-01-01")
    assert "no item twice, not before 1900" in (folder / "docs/classes/Box.md").read_text()


def test_merged_schema_says_that_settings_are_filled_in(build, box):
    _, folder = build(box("structured_pattern: {syntax: '{letters}'}"))
    merged = yaml.safe_load((folder / "linkml/a.yaml").read_text())
    assert merged["classes"]["Box"]["attributes"]["a"]["structured_pattern"]["interpolated"] is True


@pytest.mark.parametrize(
    ("loose", "tight", "rule_id"),
    [
        ("multivalued: true", UNIQUE, "unique-items-added"),
        ("", UPPER, "pattern-changed"),
        ("range: date", "range: date, maximum_value: 2020-01-01", "bound-tightened"),
        ("range: time, minimum_value: 10:00:00+02:00", "range: time, minimum_value: 09:00:00Z", "bound-tightened"),
    ],
)
def test_tighter_constraint_breaks_and_a_looser_one_is_a_note(box, loose, tight, rule_id):
    old, new = (load(box(slot)).classes["Box"].by_key["a"].range for slot in (loose, tight))
    assert [found for found, _ in range_changes(old, new)] == [rule_id]
    assert [found for found, _ in range_changes(new, old)] == ["constraint-loosened"]
