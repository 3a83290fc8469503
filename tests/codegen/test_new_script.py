"""The script to start from has a function where one is needed, and nowhere else."""

import ast
import json

import pytest

from toolresult_codegen._load import load
from toolresult_codegen._migrate.new_script import new_script
from toolresult_codegen._problems import SchemaError

SCHEMA = """
enums:
  Unit: {permissible_values: {Cel: {aliases: [C]}, g: }}
  Letter: {permissible_values: {C: , g: }}
  Mixed: {permissible_values: {C: , F: }}
classes:
  Tag: {attributes: {id: {identifier: true}, ink: }}
  Label: {attributes: {id: {identifier: true}}}
  StorageBox: {abstract: true, attributes: {kind: {designates_type: true}, SLOTS}}
  Tub: {is_a: StorageBox}
  Crate: {is_a: StorageBox}
"""
TAGS = "range: Tag, multivalued: true"


@pytest.fixture
def script(write_schema):
    def between(old, new, **options):
        return new_script(load(write_schema(old)), load(write_schema(new)), **options)

    return between


def schema(slots):
    return SCHEMA.replace("SLOTS", slots)


def docstrings(source):
    functions = [node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef)]
    return {function.name: " ".join(ast.get_docstring(function).split()) for function in functions}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("a: ", "b: {aliases: [a]}"),
        ("a: {ifabsent: string(cm)}", "a: {ifabsent: string(m)}"),
        ("a: {ifabsent: string(cm)}", "a: {required: true}"),
        ("a: ", "a: {required: true, ifabsent: string(m)}"),
        ("", "a: {required: true, ifabsent: string(m)}"),
        (f"a: {{{TAGS}, inlined: true}}", f"a: {{{TAGS}, inlined_as_list: true}}"),
        (f"a: {{{TAGS}, inlined_as_list: true}}", f"a: {{{TAGS}, inlined: true}}"),
        ("a: ", "a: {multivalued: true}"),
        ("a: {multivalued: true}", "a: "),
        ("a: {range: integer}", "a: "),
        ("a: {range: integer}", "a: {multivalued: true}"),
        ("a: ", "a: {range: Unit}"),
        ("a: {range: Letter}", "a: {range: Unit}"),
        ("a: ", "a: {slot_uri: 'https://schema.org/name'}"),
    ],
)
def test_automatic_change_gets_no_function(script, old, new):
    assert docstrings(script(schema(old), schema(new))) == {}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("a: ", "", "the slot is gone [slot-removed]"),
        ("", "a: {required: true}", "a new slot is required [required-slot-added]"),
        ("a: {unit: {symbol: cm}}", "a: {unit: {symbol: m}}", "the unit went from cm to m [unit-changed]"),
        ("a: {range: Tag}", "a: {range: Label}", "the reference went from Tag to Label [reference-changed]"),
        ("a: {range: float}", "a: ", "the range went from float to string [range-changed]"),
        ("a: ", "a: {range: Letter}", "only C, g are now allowed [enum-value-removed]"),
        ("a: {range: Mixed}", "a: {range: Unit}", "F is no longer allowed [enum-value-removed]"),
        ("a: ", "a: {multivalued: true, pattern: x}", "the pattern went from none to x [pattern-changed]"),
        ("a: ", "b: {aliases: [a], required: true}", "the slot is now required [slot-made-required]"),
    ],
)
def test_break_gets_a_function_on_the_highest_class(script, old, new, words):
    assert docstrings(script(schema(old), schema(new))) == {"migrate_storage_box": f"StorageBox.a: {words}"}


def test_break_of_one_subclass_gets_a_function_under_its_old_name(script):
    new = schema("a: ").replace("Tub: {", "Vat: {aliases: [Tub], slot_usage: {a: {required: true}}, ")
    assert docstrings(script(schema("a: "), new)) == {
        "migrate_tub": "Tub.a: the slot is now required [slot-made-required]"
    }


def test_options_take_the_place_of_functions(script):
    old, new = schema("a: , b: "), schema("c: ")
    assert docstrings(script(old, new, slot_renames=["StorageBox.a=c"], drops=["StorageBox.b"])) == {}


def test_drop_of_an_unknown_slot_is_refused(script):
    with pytest.raises(SchemaError, match=r"--drop Tub\.colur: Tub has no slot colur .* did you mean colour\?"):
        script(schema("colour: "), schema(""), drops=["Tub.colur"])


@pytest.mark.parametrize("pattern", ['"""; raise SystemExit; """', "\\d\\\\", "a\x1b[b]\x00"])
def test_function_raises_and_schema_text_stays_text(script, pattern):
    source = script(schema("a: "), schema(f"a: {{pattern: {json.dumps(pattern)}}}"))
    assert source.replace("\n", "").isprintable()
    assert f"to {pattern} [pattern-changed]" in docstrings(source)["migrate_storage_box"]
    names = {}
    exec(source, names)
    with pytest.raises(NotImplementedError):
        names["migrate_storage_box"]({})
