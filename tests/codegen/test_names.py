"""Names that collide, in Python, in JSON, or with those of `imports: [toolresult]`."""

from random import Random

import pytest

import toolresult_types
from mutation import accepts, assert_classes_agree, assert_one_verdict, mutants
from support import ROOT, output_of
from toolresult_codegen._diff import compare
from toolresult_codegen._load import load


def warnings_of(schema):
    return [f"{problem.place.subject}: {problem.message}" for problem in load(schema).warnings]


@pytest.mark.parametrize("slots", ["type: {}, Type: {}, TYPE: {}", "TYPE: {}, Type: {}, type: {}"])
def test_slots_that_python_spells_alike_are_numbered_whatever_their_order(build, write_schema, slots):
    schema = write_schema(f"classes: {{Row: {{attributes: {{{slots}}}}}}}")
    row = build(schema)[0].Row.from_dict({"type": "a", "TYPE": "b", "Type": "c"})
    assert (row.type, row.type_2, row.type_3) == ("a", "b", "c")
    assert "class Row, slot Type: another name also gives type in Python, so this one is type_3 there" in warnings_of(
        schema
    )


def test_number_is_not_taken_from_a_slot_that_has_it(build, write_schema):
    types, _ = build(write_schema("classes: {Row: {attributes: {a: {}, A: {}, a_2: {}}}}"))
    assert types.Row(a="x", a_2="y", a_3="z").to_dict() == {"a": "x", "a_2": "y", "A": "z"}


def test_subclass_keeps_the_attributes_of_its_parent(build, write_schema):
    types, _ = build(write_schema("classes: {A: {attributes: {Type: {}}}, B: {is_a: A, attributes: {type: {}}}}"))
    assert types.A(type="x").to_dict() == types.B(type="x").to_dict() == {"Type": "x"}
    assert types.B(type_2="y").to_dict() == {"type": "y"}


ALIKE = """
enums: {event_type: {permissible_values: {a: }}, eventType: {permissible_values: {b: }}}
classes:
  road map: {attributes: {n: {range: integer}, first: {range: event_type}}}
  RoadMap: {attributes: {old: {range: road map}, second: {range: eventType}}}
"""


def test_classes_and_enums_that_python_spells_alike_stay_apart(build, write_schema):
    types, _ = build(write_schema(ALIKE))
    data = {"old": {"n": 1, "first": "a"}, "second": "b"}
    assert types.RoadMap.from_dict(data).old == types.RoadMap2(n=1, first="a")
    assert (types.EventType.__args__, types.EventType2.__args__) == (("b",), ("a",))
    values = mutants([data], [data], 200, Random(0))
    assert assert_classes_agree(types.RoadMap, values, types.ValidationError) == {True, False}


def test_diff_says_when_a_new_class_takes_the_python_name_of_an_old_one(write_schema):
    old, new = write_schema("classes: {road map: {}}"), write_schema("classes: {road map: {}, RoadMap: {}}")
    (change,) = (change for change in compare(load(old), load(new)) if change.breaking)
    assert change.message == "its name in Python went from RoadMap to RoadMap2"


def test_materialised_usage_slot_refines_the_slot_of_the_parent(build, write_schema):
    types, _ = build(
        write_schema("""
        slots: {name: {}, Row_name: {is_a: name, alias: name, is_usage_slot: true, required: true}}
        classes: {Base: {slots: [name]}, Row: {is_a: Base, slots: [Row_name]}}
        """)
    )
    assert types.Row(name="a").to_dict() == {"name": "a"}
    assert [accepts(cls.from_dict, {}, types.ValidationError) for cls in (types.Base, types.Row)] == [True, False]


@pytest.mark.parametrize(
    ("body", "value"),
    [
        ("classes: {Box: {attributes: {a: {range: date}}}, date: {}}", {}),
        ("{classes: {Box: {attributes: {a: {range: Lid}}}, Lid: {}}, enums: {Lid: {permissible_values: {x: }}}}", {}),
        ("{classes: {Box: {attributes: {a: {range: date}}}}, enums: {date: {permissible_values: {x: }}}}", "x"),
    ],
)
def test_range_with_two_meanings_is_the_class_or_else_the_enum(build, write_schema, body, value):
    schema = write_schema(body)
    assert build(schema)[0].Box.from_dict({"a": value}).to_dict() == {"a": value}
    assert "has the same name" in warnings_of(schema)[0]


BESIDE_OURS = """
imports: [toolresult]
slots:
  name: {pattern: "^[A-Z]"}
  id: {identifier: true, range: integer}
  type: {range: integer}
enums: {Role: {permissible_values: {mayor: }}}
classes:
  Icon: {attributes: {size: {range: integer}}}
  City:
    slots: [id, name, type]
    attributes: {link: {range: ResourceLink}, head: {range: Role}, icon: {range: Icon}}
  PlainLink: {is_a: ResourceLink}
  CityLink: {is_a: ResourceLink, slots: [name]}
"""
LINK = {"type": "resource_link", "uri": "a:b", "name": "low", "icons": [{"src": "a:c"}]}
LINK |= {"annotations": {"audience": ["user"]}}
CITY = {"id": 1, "name": "Oslo", "type": 2, "head": "mayor", "icon": {"size": 1}, "link": LINK}


def test_names_that_we_have_too_are_theirs_in_their_classes_and_ours_in_ours(build, write_schema):
    types, folder = build(write_schema(BESIDE_OURS))
    city = types.City.from_dict(CITY)
    assert (type(city.icon), type(city.link.icons[0])) == (types.Icon, toolresult_types.Icon)
    assert not accepts(types.City.from_dict, CITY | {"name": "low"})
    assert type(types.PlainLink.from_dict(LINK).icons[0]) is toolresult_types.Icon
    assert not accepts(types.CityLink.from_dict, LINK)
    values = (value for value in mutants([CITY], [CITY], 150, Random(0)) if "None" not in str(value))
    assert_one_verdict(types.City, folder / "linkml" / "mine.yaml", values)
    assert "Success" in output_of("mypy", "--strict", "--cache-dir", folder / "cache", folder / "python", cwd=ROOT)


def test_slot_named_as_a_yaml_method_does_not_hide_it(build, write_schema):
    types, _ = build(write_schema("classes: {Job: {attributes: {to_yaml: {range: boolean}}}}"))
    job = types.Job.from_dict({"to_yaml": True})
    assert (job.to_yaml_, job.to_yaml()) == (True, "to_yaml: true\n")
