"""The cases in which the manual says that the classes and LinkML's validator differ."""

import pytest
from linkml.validator import Validator
from linkml.validator.plugins import JsonschemaValidationPlugin

from mutation import accepts


def box(slot, others=""):
    return f"classes: {{Box: {{attributes: {{a: {{{slot}}}}}}}, {others}}}"


def ruled(slot, then, flag=""):
    rule = (
        f"{{{flag} preconditions: {{slot_conditions: {{b: {{}}}}}}, postconditions: {{slot_conditions: {{{then}}}}}}}"
    )
    return f"classes: {{Box: {{attributes: {{a: {{{slot}}}, b: {{}}, c: {{}}}}, rules: [{rule}]}}}}"


LID, KEYED = (
    "Lid: {attributes: {x: {}}}",
    "Lid: {attributes: {id: {key: true}, x: {}}, unique_keys: {k: {unique_key_slots: [x]}}}",
)
ABSENT = "{value_presence: ABSENT}"
# A schema, a Box, and whether the classes take it.
CASES = {
    "null beside a fixed value": (box("range: string, equals_string: x"), {"a": None}, True),
    "null in a condition": (ruled("", f"a: {ABSENT}"), {"a": None, "b": ""}, True),
    "null in an array": (box("range: integer, array: {exact_number_dimensions: 1}"), {"a": [None]}, False),
    "no default range": (box(""), {"a": 1}, False),
    "abstract target": ("classes: {Box: {abstract: true}, Tin: {is_a: Box, attributes: {a: {}}}}", {"a": ""}, True),
    "mixin": (
        box("range: M", "M: {mixin: true, attributes: {x: {}}}, N: {mixins: [M], attributes: {y: {required: true}}}"),
        {"a": {}},
        False,
    ),
    "exact cardinality": (box("multivalued: true, exact_cardinality: 2"), {"a": [""]}, False),
    "dictionary cardinality": (box("range: Lid, multivalued: true, minimum_cardinality: 2", KEYED), {"a": {}}, False),
    "bare union": (box("range: U", f"U: {{union_of: [Lid]}}, {LID}"), {"a": {"x": ""}}, True),
    "inherited enum": (
        box("range: E") + "\nenums: {D: {permissible_values: {d: }}, E: {inherits: [D], permissible_values: {e: }}}",
        {"a": "d"},
        True,
    ),
    "enum minus": (
        box("range: E") + "\nenums: {E: {permissible_values: {d: , e: }, minus: [{permissible_values: {d: }}]}}",
        {"a": "d"},
        False,
    ),
    "unique key": (box("range: Lid, multivalued: true", KEYED), {"a": {"1": "x", "2": "x"}}, False),
    "deactivated rule": (ruled("", "a: {required: true}", "deactivated: true,"), {"b": ""}, True),
    "several absent": (ruled("", f"a: {ABSENT}, c: {ABSENT}"), {"a": "", "b": ""}, False),
    "cardinality in a condition": (
        ruled("multivalued: true", "a: {minimum_cardinality: 2}"),
        {"a": [], "b": ""},
        False,
    ),
    "member in a condition": (
        ruled("multivalued: true", "a: {has_member: {equals_string: x}}"),
        {"a": ["y"], "b": ""},
        False,
    ),
    "setting in another file": (
        box("range: string, structured_pattern: {syntax: '{digits}', interpolated: true}")
        + "\nimports: [linkml:types, settings]",
        {"a": "12"},
        True,
    ),
}
SETTINGS = "{id: 'https://example.org/settings', name: settings, settings: {digits: '[0-9]+'}}"


@pytest.mark.parametrize("case", CASES)
def test_linkml_gives_the_other_verdict(write_schema, build, case):
    body, instance, is_valid = CASES[case]
    schema = write_schema(f"prefixes: {{linkml: 'https://w3id.org/linkml/'}}\n{body}")
    schema.with_name("settings.yaml").write_text(SETTINGS, encoding="utf-8")
    types, _ = build(schema)
    assert accepts(types.Box.from_dict, instance, types.ValidationError) == is_valid
    linkml = Validator(str(schema), validation_plugins=[JsonschemaValidationPlugin(closed=True)])
    assert bool(linkml.validate(instance, "Box").results) == is_valid
