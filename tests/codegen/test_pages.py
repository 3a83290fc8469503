import pytest

SCHEMA = """
enums:
  Base: {permissible_values: {red: {meaning: "ex:Red", description: Like a rose.}}}
  Colour: {inherits: [Base], permissible_values: {blue: {meaning: "ex:Blue"}}}
classes:
  Person:
    attributes:
      id: {identifier: true}
      boss: {range: Person}
      twin: {range: Person, inlined: true}
"""


@pytest.fixture
def page(build, write_schema):
    _, folder = build(write_schema(SCHEMA))
    return lambda name: (folder / "docs" / f"{name}.md").read_text(encoding="utf-8")


def test_class_page_marks_the_identifier_and_tells_a_reference_from_an_inlined_object(page):
    rows = page("classes/Person")
    assert "| [id](../slots/id.md) | 1 | string | identifier, required |" in rows
    assert "| [boss](../slots/boss.md) | 0..1 | [Person](../classes/Person.md) (reference) |" in rows
    assert "| [twin](../slots/twin.md) | 0..1 | [Person](../classes/Person.md) (inlined) |" in rows


def test_enum_page_gives_the_meaning_of_its_own_and_inherited_values(page):
    assert "| blue | ex:Blue |  |\n| red | ex:Red | Like a rose. |" in page("enums/Colour")
