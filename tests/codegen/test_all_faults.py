"""Every independent fault of a value is found, and none that only follows from another."""

import pytest

from mutation import faults_of

SCHEMA = """
classes:
  Shop:
    attributes:
      name: {required: true}
      staff: {range: Person, multivalued: true, inlined_as_list: true, maximum_cardinality: 3}
      shelves: {range: Shelf, multivalued: true, inlined: true}
      tags: {multivalued: true, none_of: [{equals_string: x}], range: uriorcurie}
      grid: {range: integer, array: {exact_number_dimensions: 2}}
      sign: {any_of: [{range: Poster}, {range: Lamp}]}
      inner: {range: Shop}
  Person:
    attributes: {badge: {range: integer}, age: {range: integer, minimum_value: 0}, job: {}, licence: {}, van: {}}
    unique_keys: {one badge each: {unique_key_slots: [badge]}}
    rules:
      - preconditions: {slot_conditions: {job: {equals_string: driver}}}
        postconditions: {slot_conditions: {licence: {}, van: {}}}
      - preconditions: {slot_conditions: {age: {maximum_value: 15}}}
        postconditions: {slot_conditions: {job: {value_presence: ABSENT}}}
  Shelf: {attributes: {code: {identifier: true}, width: {range: integer}, depth: {range: integer}}}
  Poster: {attributes: {words: {}, ink: {}}}
  Lamp: {attributes: {watts: {range: integer}, volts: {range: integer}}}
"""


@pytest.fixture
def paths(build, write_schema):
    types, _ = build(write_schema(SCHEMA))
    return lambda **fields: [path for path, _ in faults_of(types.Shop, {"name": "a"} | fields)]


def test_every_field_item_and_unknown_key(paths):
    assert paths(name=1, tags=[1, "a", 2], a=1, b=2) == ["/name", "/tags/0", "/tags/2", "/a", "/b"]
    assert paths(grid=[[1, "a"], 2, ["b"]]) == ["/grid/0/1", "/grid/1", "/grid/2/0"]
    assert paths(shelves={"a": {"width": "", "depth": ""}, "b": 1}) == [
        "/shelves/a/width",
        "/shelves/a/depth",
        "/shelves/b",
    ]


def test_list_of_the_wrong_length_has_its_items_checked(paths):
    assert paths(staff=[{}, {"age": -1}, {}, {}]) == ["/staff", "/staff/1/age"]


def test_every_broken_condition_but_those_on_a_faulty_value(paths):
    assert paths(tags=["x", "y", "x"]) == ["/tags/0", "/tags/2"]
    assert paths(staff=[{"job": "driver", "age": 9}]) == ["/staff/0/licence", "/staff/0/van", "/staff/0/job"]
    assert paths(staff=[{"job": "driver", "age": -9, "van": "a"}]) == ["/staff/0/age", "/staff/0/licence"]


def test_repeated_unique_key_is_found_beside_a_faulty_item(paths):
    assert paths(staff=[{"badge": 1}, {"age": ""}, {"badge": 1}]) == ["/staff/1/age", "/staff/2"]


def test_choice_of_classes_has_the_faults_of_the_likeliest_only(paths):
    assert paths(sign={"watts": "", "volts": ""}) == ["/sign/watts", "/sign/volts"]


def test_misspelt_required_key_is_one_fault(paths):
    assert paths(inner={"nmae": "a"}) == ["/inner/name"]


def test_fault_at_the_deepest_level_is_found(paths):
    shop = {"name": 1}
    for _ in range(195):
        shop = {"name": "a", "inner": shop}
    assert paths(inner=shop) == ["/inner" * 196 + "/name"]
