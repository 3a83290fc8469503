"""The diff reports a rename as one change if a schema says so, and never guesses."""

import pytest

from toolresult_codegen._diff import compare
from toolresult_codegen._load import load
from toolresult_codegen._problems import SchemaError

HEAD = "prefixes: {ex: 'https://example.org/'}\ndefault_prefix: ex\n"
BY = "deprecated_element_has_exact_replacement"
RENAMED = ["Box.a: breaks Python callers and stored data: the slot a is now b [slot-renamed]"]


@pytest.fixture
def changes(write_schema):
    def between(old, new, *slot_renames):
        models = load(write_schema(HEAD + old)), load(write_schema(HEAD + new))
        return [str(change) for change in compare(*models, slot_renames)]

    return between


def box(slots):
    return f"classes: {{Box: {{attributes: {{{slots}}}}}}}"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (box("a: "), box("b: {aliases: [a]}")),
        (box(f"a: {{{BY}: b}}"), box("b: ")),
        (box(f"a: {{{BY}: 'ex:b'}}"), box("b: ")),
        (box(f"a: {{{BY}: 'https://example.org/b'}}"), box("b: ")),
        (box(f"a: {{{BY}: 'schema:name'}}"), box("b: {slot_uri: 'schema:name'}")),
        (
            "slots: {a: }\nclasses: {Box: {slots: [a]}}",
            f"slots: {{a: {{{BY}: b}}, b: }}\nclasses: {{Box: {{slots: [b]}}}}",
        ),
    ],
)
def test_each_way_of_saying_it(changes, old, new):
    assert changes(old, new) == RENAMED


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (box("a: "), box("a: , b: {aliases: [a]}")),
        (box("a: "), box("b: {aliases: [z]}")),
        (box("a: , b: {aliases: [a]}"), box("b: ")),
        (box("a: , b: {aliases: [a]}"), box("b: {aliases: [a]}")),
        (box("a: , b: "), box("b: {aliases: [a]}")),
        (
            "slots: {a: , b: {aliases: [a]}}\nclasses: {Box: {slots: [a]}}",
            "slots: {b: {aliases: [a]}}\nclasses: {Box: {slots: [b]}}",
        ),
        (box("a: {aliases: [b]}"), box("b: ")),
        (box("a: "), box("b: {aliases: [a]}, c: {aliases: [a]}")),
        (box(f"a: {{{BY}: 'other:b'}}"), box("b: ")),
        (box(f"a: {{{BY}: b}}, b: "), box("a: , b: ")),
    ],
)
def test_no_rename_is_guessed(changes, old, new):
    assert not any("rename" in change for change in changes(old, new))


def test_synonym_of_a_renamed_slot_stays_a_synonym(changes):
    found = changes(box("a: {aliases: [title]}, title: "), box("b: {aliases: [a, title]}"))
    assert found == [*RENAMED, "Box.title: breaks Python callers and stored data: the slot is gone [slot-removed]"]


BEFORE = """
classes:
  Marked: {mixin: true, attributes: {old mark: }}
  Box: {mixins: [Marked]}
  Tub: {is_a: Box}
"""
AFTER = """
classes:
  Marked: {mixin: true, attributes: {new mark: , spare: }}
  Crate: {aliases: [Box], mixins: [Marked]}
  Tub: {is_a: Crate}
"""


@pytest.mark.parametrize("stated", ["Box.old mark=new mark", "Crate.old_mark=new_mark", "Marked.old mark=new_mark"])
def test_stated_rename_takes_either_name_and_reaches_subclasses(changes, stated):
    breaks = [change for change in changes(BEFORE, AFTER, stated) if "stored data" in change]
    assert len(breaks) == 1
    assert "the slot old mark is now new mark (also in Tub) [slot-renamed]" in breaks[0]


def test_stated_rename_of_a_subclass_wins(changes):
    found = changes(BEFORE, AFTER, "Tub.old_mark=spare", "Box.old_mark=new_mark")
    assert [(c.split(":")[0], c.split(" is now ")[1]) for c in found if "slot-renamed" in c] == [
        ("Box.old mark", "new mark [slot-renamed]"),
        ("Tub.old mark", "spare [slot-renamed]"),
    ]


def test_stated_rename_may_join_a_slot_that_was_there(changes):
    assert changes(box("a: , b: "), box("b: "), "Box.a=b") == RENAMED


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        (["old_mark=new_mark"], "expected CLASS.OLD=NEW, such as Person.surname=family_name"),
        (["Box.old_mark"], "expected CLASS.OLD=NEW, such as Person.surname=family_name"),
        (["Boxx.old_mark=new_mark"], "the old schema has no class Boxx; did you mean Box?"),
        (["Box.old_mrak=new_mark"], "Box has no slot old_mrak in the old schema; did you mean old_mark?"),
        (["Box.old_mark=spar"], "Crate has no slot spar in the new schema; did you mean spare?"),
        (
            ["Box.old_mark=spare", "Box.old_mark=new_mark"],
            "--rename Box.old_mark=spare gives the slot another name; keep one of the two",
        ),
    ],
)
def test_faulty_stated_rename_is_refused(changes, stated, message):
    with pytest.raises(SchemaError) as caught:
        changes(BEFORE, AFTER, *stated)
    assert caught.value.args == (f"error: --rename {stated[-1]}: {message}",)


def test_replacement_that_both_schemas_name_is_no_change(changes):
    schema = box(f"a: {{{BY}: b}}, b: ")
    assert changes(schema, schema) == []


WIDE = """
enums: {Size: {permissible_values: {SMALL: , big: }}}
slots: {WIDTH: {range: Size, ifabsent: Size(SMALL)}}
classes:
  Shop:
    tree_root: true
    attributes: {bins: {range: BIN, multivalued: true}, best: {range: BIN}}
  BIN:
    slots: [WIDTH]
    attributes: {code: {identifier: true}}
    unique_keys: {k: {unique_key_slots: [WIDTH]}}
    rules:
      - preconditions: {slot_conditions: {WIDTH: {equals_string: SMALL}}}
        postconditions: {slot_conditions: {code: {pattern: "^s"}}}
  Tub: {is_a: BIN}
"""


@pytest.mark.parametrize(
    ("name", "defined_as", "change"),
    [
        (
            "WIDTH",
            "new: {aliases: [WIDTH], range",
            "BIN.WIDTH: breaks Python callers and stored data: the slot WIDTH is now new (also in Tub) [slot-renamed]",
        ),
        (
            "SMALL",
            "new: {aliases: [SMALL]}, big",
            "Size: breaks Python callers and stored data: the value SMALL is now new [enum-value-renamed]",
        ),
        (
            "BIN",
            "new:\n    aliases: [BIN]\n    slots",
            "BIN: breaks Python callers: the class BIN is now new [class-renamed]",
        ),
    ],
    ids=["slot", "value", "class"],
)
def test_rename_is_one_change_wherever_the_name_is_used(changes, name, defined_as, change):
    plain = {"WIDTH": "new: {range", "SMALL": "new: , big", "BIN": "new:\n    slots"}[name]
    assert changes(WIDE, WIDE.replace(name, "new").replace(plain, defined_as)) == [change]


def test_other_changes_to_a_renamed_slot_are_still_found(changes):
    found = changes(box("a: "), box("b: {aliases: [a], required: true}"))
    assert found == [
        *RENAMED,
        "Box.b: breaks Python callers and stored data: the slot is now required [slot-made-required]",
    ]


def test_deprecation_is_a_note_in_the_authors_words(changes):
    enum = "enums: {{Size: {{permissible_values: {{small: {{{}}}, {}}}}}}}"
    assert changes(enum.format("", ""), enum.format("deprecated: Too tight.", "")) == [
        "Size: note: the value small is deprecated: Too tight. [element-deprecated]"
    ]
    assert changes(enum.format("", ""), enum.format(f"deprecated: Say tiny., {BY}: tiny", "tiny: ")) == [
        "Size: note: the value small is now tiny, and the old name is deprecated: Say tiny. [rename-announced]"
    ]
