"""What an edit makes of the text, letter for letter."""

import datetime
import json
import random

import pytest
import yaml

from toolresult_codegen._migrate.json_edits import edited_json
from toolresult_codegen._migrate.yaml_edits import edited_yaml
from toolresult_types._yaml import parse

YAML = {
    "renamed key": ("a: 1 # c\n'b': 0x1F # d\nc: 3\n", "a: 1 # c\n'x': 0x1F # d\nc: 3\n"),
    "removed key": ("a: 1 # c\n# Heading\nb: 2 # d\n# e\nc: 3\n", "a: 1 # c\n# Heading\n# e\nc: 3\n"),
    "removed first key of an item": ("- a: 1 # c\n  b: 2 # d\n", "- b: 2 # d\n"),
    "removed last key": ("a: # c\n  b: 1\nd: 2\n", "a: {} # c\nd: 2\n"),
    "removed in brackets": ("a: [\n  1, # c\n  2, # d\n  3 # e\n]\n", "a: [\n  1, # c\n  2 # d\n]\n"),
    "added item": ("a:\n  - 1 # c\n\n  - 2\nb: 1\n", "a:\n  - 1 # c\n\n  - 2\n\n  - 3\nb: 1\n"),
    "added object": ("a:\n    b:\n      - 1\n", "a:\n    b:\n      - 1\nc:\n    d:\n      - 2\n"),
    "reordered items": ("# c\n- a # d\n# e\n- b\n", "# e\n- b\n# c\n- a # d\n"),
    "changed item": ("- id: a # c\n- id: b # d\n  n: 1.50\n", "- id: b # d\n  n: 2\n"),
    "one is not true": ("a: 1\nb: 1\nc: 1\n", "a: true\nb: 1.0\nc: '1'\n".replace("'", '"')),
    "folded text": ("a: >- # c\n  one\n  two\n\nb: 1\n", "a: >- # c\n  three\n\nb: 1\n"),
    "folded text to a number": ("a: >- # c\n  one\nb: 1\n", "a: 1 # c\nb: 1\n"),
    "text at the very end": ("a: |\n  one", "a: |-\n  one\nb: 1"),
    "wrapped in an object": ("depth: 1.50 # c\n", "depth:\n  value: 1.50 # c\n  unit: m\n"),
    "wrapped in a list": ("a:  # c\n  b: 1 # d\n  e: 2\n", "a:  # c\n- b: 1 # d\n  e: 2\n"),
    "list of one": ("a:\n  # c\n  - 'x' # d\n", "# c\na: 'x' # d\n"),
    "list of one object": ("a:\n- b: 1 # c\n  d: 2\n", "a:\n  b: 1 # c\n  d: 2\n"),
    "dictionary to list": ("a:\n  # c\n  x:\n    n: 1.50 # d\n", "a:\n# c\n- id: x\n  n: 1.50 # d\n"),
    "list to dictionary": ("a:\n- id: x # c\n  n: 1.50 # d\n", "a:\n  x: # c\n    n: 1.50 # d\n"),
    "moved to another record": (
        "- id: a\n  # c\n  site: # d\n    note: | # e\n      one\n- id: b\n  in:\n    n: 1\n",
        "- id: a\n- id: b\n  in:\n    n: 1\n    # c\n    site: # d\n      note: | # e\n        one\n",
    ),
    "shared object": (
        "a: &a\n  x: 1 # c\nb: *a\nc:\n  <<: *a # d\n  z: 2\n",
        "a: &a\n  w: 1 # c\nb: *a\nc:\n  <<: *a # d\n  z: 2\n",
    ),
    "merged list": ("- &a {x: 1}\n- &b {z: 2}\n- <<: [*a, *b]\n", "- &a {w: 1}\n- &b {z: 2}\n- <<: [*a, *b]\n"),
    "anchor behind a merge key": ("- <<: &a\n    x: 1 # c\n- <<: *a\n", "- <<: &a\n    w: 1 # c\n- <<: *a\n"),
    "merged value overridden": ("- &a {x: 1}\n- <<: *a\n", "- &a {x: 1}\n- <<: *a\n  x: 2\n"),
    "merged key removed": ("- &a {x: 1, z: 2}\n- <<: *a\n", "- &a {x: 1, z: 2}\n- z: 2\n"),
    "anchor removed": ("a: &a\n  x: 1 # c\nb: *a\nc: *a\n", "b: &a\n  x: 1 # c\nc: *a\n"),
    "alias changed alone": ("a: &a {x: 1}\nb: *a\n", "a: &a {x: 1}\nb: {x: 2}\n"),
    "tags": ("a: !!str 1\nb: !!str 2\n", "a: !!str 1\nb: 2\n"),
    "markers": ("%YAML 1.2\n--- # c\na: 1\n...\n", "%YAML 1.2\n--- # c\na: 2\n...\n"),
    "byte order mark": ("\ufeffa: é😀\nb: 1", "\ufeffa: é😀\nb: 2"),
    "all in brackets": ("--- { a: 1, b: [x,z] } # c\n", "--- { a: 1, b: [x,z,w], d: 2 } # c\n"),
    "nothing left": ("# c\na: 1\n# d\n", "# c\n{}\n# d\n"),
}


def unknown(path):
    return None


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("name", YAML)
def test_yaml_keeps_all_that_need_not_change(name, newline):
    old, new = (text.replace("\n", newline) for text in YAML[name])
    assert edited_yaml(old, parse(old), parse(new), unknown) == new


@pytest.mark.parametrize("text", ["? a\n: - 1\n? b\n", "a: [b: 1, ? c]\n", "&k a: 1\nb: {*k : 2, c, d: }\n"])
def test_rare_forms_of_keys_are_read(text):
    new = parse(text) | {"added": 1}
    assert parse(edited_yaml(text, parse(text), new, unknown)) == new


def test_origin_tells_equal_values_apart():
    text = "a: 1 # c\nb: 1 # d\n"
    origins = {("x",): ("b",), ("z",): ("a",)}
    assert edited_yaml(text, parse(text), {"x": 1, "z": 1}, origins.get) == "z: 1 # c\nx: 1 # d\n"


@pytest.mark.parametrize("value", ["08540", "no", "y", "2026-01-02", "1e3", "0o7", "1_000", "1:30", "~", "<<", "="])
def test_new_text_that_looks_like_something_else_is_quoted(value):
    assert edited_yaml("a: x\n", {"a": "x"}, {"a": value}, unknown) == f'a: "{value}"\n'


def test_any_new_text_is_read_back():
    chance = random.Random(0)
    for _ in range(500):
        value = "".join(chance.choices("a1 \n\t\r:#-?,[{'\"\\|>&*!%.\x85\u2028\ufeff\x7f😀", k=chance.randint(1, 4)))
        text = "a: x\nb: ['x', x]\nc: |\n  x\n"
        new = {"a": value, "b": [value, value], "c": value, f"{value}": 1}
        result = edited_yaml(text, parse(text), new, unknown)
        assert parse(result) == yaml.safe_load(result) == new


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"a":1.10e2,"b":"\\u00e9"}\n', '{"x":1.10e2,"b":["\\u00e9"],"c":{"d":[1,2]}}\n'),
        ('{ "a" : 1, "b" : [ 1.0, 2 ] }', '{ "a" : true, "b" : [ 1.0 ], "c" : null }'),
        (
            '{\r\n\t"a": {\r\n\t\t"b": 1.50\r\n\t}\r\n}',
            '{\r\n\t"a": [\r\n\t\t{\r\n\t\t\t"b": 1.50\r\n\t\t}\r\n\t]\r\n}',
        ),
        ('[{"id": 1, "a": [1.50]}, {"id": 2}]', '[{"id": 1}, {"id": 2, "b": [1.50]}]'),
    ],
)
def test_json_keeps_all_that_need_not_change(old, new):
    assert edited_json(old, json.loads(old), json.loads(new), unknown) == new


@pytest.mark.parametrize("edit", [edited_json, edited_yaml])
def test_value_that_is_no_json_gives_text_that_reads_as_something_else(edit):
    loop = []
    loop.append(loop)
    for value in [loop, {1, 2}, datetime.date(2026, 1, 2), b"x", {1: 2}, (1,)]:
        assert parse(edit('{"a": 1}', {"a": 1}, {"a": value}, unknown)) != {"a": value}


@pytest.mark.parametrize("edit", [edited_json, edited_yaml])
def test_deepest_value_that_can_be_read_is_edited(edit):
    old, new = ("[" * 199 + number + "]" * 199 for number in "12")
    assert edit(old, json.loads(old), json.loads(new), unknown) == new
