"""Dictionaries, conditions and the other features of tests/data/library.yaml."""

import copy
import functools
from random import Random
from typing import get_args, get_type_hints

import pytest

from mutation import assert_classes_agree, mutants
from support import DATA, ROOT, output_of

BOOK = {
    "title": "A",
    "format": "audio",
    "minutes": 9,
    "year": 1,
    "copies": 4,
    "mark": "A1",
    "slug": "az",
    "stars": [1, 5],
}
LIBRARY = {
    "books": {"1": BOOK, "2": {"isbn": "2", "title": "B", "subject": "any", "link": "sequel"}, "3": "C"},
    "shelves": {"a": 30, "b": {"height": 40}, "c": {"code": "c"}, "d": None},
    "readers": [{"phone": "1"}],
    "owner": {"email": "a@example.org"},
    "desk": {"legs": 4},
    "tags": {"title": "a", "weight": 1},
    "plan": [[1], [2, 3]],
}


@pytest.fixture(scope="module")
def built(build):
    return build(DATA / "library.yaml")


@pytest.fixture
def types(built):
    return built[0]


def test_dictionary_holds_instances_and_is_written_back_as_it_came(types):
    library = types.Library.from_dict(LIBRARY)
    assert get_type_hints(types.Library)["shelves"] == dict[str, types.Shelf] | None
    assert (library.shelves["a"], library.books["3"]) == (
        types.Shelf(code="a", height=30),
        types.Book(isbn="3", title="C"),
    )
    assert library.to_dict() == LIBRARY


def test_entry_that_outgrows_its_form_is_written_whole(types):
    library = types.Library.from_dict({"books": {"3": "C"}})
    library.books["3"].author = "D"
    library.books["4"] = types.Book(isbn="4", title="E")
    assert library.to_dict() == {"books": {"3": {"title": "C", "author": "D"}, "4": {"isbn": "4", "title": "E"}}}


@pytest.mark.parametrize(
    ("place", "value", "path"),
    [
        ("/shelves/a", "tall", "/shelves/a"),
        ("/shelves", [{"code": "a"}], "/shelves"),
        ("/books/1/minutes", None, "/books/1/minutes"),
        ("/books/1/pages", 3, "/books/1/pages"),
        ("/books/1/format", "scroll", "/books/1/format"),
        ("/books/1/year", 0, "/books/1/year"),
        ("/books/1/copies", 5, "/books/1/copies"),
        ("/books/1/mark", "a1", "/books/1/mark"),
        ("/books/1/mark", "A3", "/books/1/mark"),
        ("/books/1/slug", "ab", "/books/1/slug"),
        ("/books/1/stars", [1, 2], "/books/1/stars"),
        ("/books/1/stars", [4, 6], "/books/1/stars/1"),
        ("/books/1/link", "other", "/books/1/link"),
        ("/books/3", "A", "/books/3"),
        ("/readers", [{"email": "a", "phone": "1"}], "/readers/0"),
        ("/readers", [{"email": "a", "banned": True}], "/readers/0/banned"),
        ("/owner", {"phone": "1"}, "/owner/email"),
        ("/desk/legs", "four", "/desk/legs"),
        ("/tags/weight", "heavy", "/tags/weight"),
        ("/plan", [[1]], "/plan"),
        ("/plan", [1, 2], "/plan/0"),
    ],
)
def test_fault_has_one_error_with_its_path(types, place, value, path):
    library = copy.deepcopy(LIBRARY)
    *steps, key = place.split("/")[1:]
    functools.reduce(dict.get, steps, library)[key] = value
    with pytest.raises(types.ValidationError) as caught:
        types.Library.from_dict(library)
    assert caught.value.path == path


def test_constructor_names_the_rule_or_the_key_that_is_broken(types):
    with pytest.raises(types.ValidationError, match='the rule "A recording has a length"'):
        types.Book(isbn="1", title="A", format="audio")
    with pytest.raises(types.ValidationError, match='unique key "edition"'):
        types.Library(books={isbn: types.Book(isbn=isbn, title="A") for isbn in "12"})


def test_classes_agree_with_the_json_schema(types):
    values = mutants([LIBRARY], [LIBRARY], 600, Random(0))
    assert assert_classes_agree(types.Library, values, types.ValidationError) == {True, False}


def test_enum_takes_values_from_others_and_a_dynamic_one_is_any_string(types):
    assert (get_args(types.Format), types.Subject) == (("audio", "hardback", "paperback"), str)


def test_generated_conditions_pass_mypy(built):
    folder = built[1]
    assert "Success" in output_of("mypy", "--strict", "--cache-dir", folder / "cache", folder / "python", cwd=ROOT)


@pytest.mark.parametrize(
    ("slot", "default"),
    [
        ("range: float, ifabsent: float(0.5)", 0.5),
        ("range: boolean, ifabsent: 'False'", False),
        ("range: date, ifabsent: date(2026-01-31)", "2026-01-31"),
        ("range: uriorcurie, ifabsent: uriorcurie(ex:a)", "ex:a"),
        ("range: uri, ifabsent: class_uri", "https://example.org/mine/Box"),
        ("ifabsent: default_range", "string"),
    ],
)
def test_fixed_default_is_filled_in(build, write_schema, slot, default):
    types, _ = build(write_schema(f"classes: {{Box: {{attributes: {{size: {{{slot}}}}}}}}}"))
    assert (types.Box().size, types.Box.from_dict({}).to_dict()) == (default, {})


def test_names_and_enum_values_are_taken_as_written(build, tmp_path):
    enums = "enums: {Code: {permissible_values: {1.10: , 010: , 12:30: , self: }}}"
    (tmp_path / "a.yaml").write_text(
        f"id: a\nname: a\n{enums}\nclasses: {{Box: {{attributes: {{self: {{range: Code}}}}}}}}"
    )
    types, _ = build(tmp_path / "a.yaml")
    assert get_args(types.Code) == ("1.10", "010", "12:30", "self")
    assert types.Box(self="010").to_dict() == {"self": "010"}


def test_linkmls_own_schemas_can_be_imported(build, write_schema):
    body = "{imports: [linkml:types, linkml:units], classes: {Size: {attributes: {of: {range: UnitOfMeasure}}}}}"
    types, _ = build(write_schema(body))
    assert types.Size.from_dict({"of": {"ucum_code": "cm"}}).of.ucum_code == "cm"


def test_data_that_holds_itself_is_refused(build, write_schema):
    types, _ = build(write_schema("classes: {Box: {attributes: {inner: {range: Box}}}}"))
    box = {}
    box["inner"] = box
    with pytest.raises(types.ValidationError, match="200"):
        types.Box.from_dict(box)
