"""Records as LinkML's tools write them: in YAML 1.1, and with `@type`."""

import copy

import pytest

from toolresult_codegen._cache import package_for
from toolresult_codegen._datasets.documents import as_record
from toolresult_files.findings import Place
from toolresult_files.positions import JsonSource, Piece
from toolresult_files.yaml_text import read_document

SCHEMA = """
id: https://example.org/a
name: a
imports: [linkml:types]
classes:
  fruit tree:
    attributes:
      code: {}
      word: {pattern: '^[a-m]'}
      grafted: {range: boolean}
      height: {range: integer}
      codes: {multivalued: true, list_elements_unique: true}
      flags: {multivalued: true, range: boolean}
      either: {any_of: [{range: integer}, {range: string, multivalued: true}]}
      parent: {range: fruit tree}
"""
MENDED = [
    ("{code: 08540, grafted: yes, height: 09}", {"code": "08540", "grafted": True, "height": 9}),
    ("{code: no, grafted: Off}", {"code": "no", "grafted": False}),
    ("{codes: [08, 008, 1e3, no]}", {"codes": ["08", "008", "1e3", "no"]}),
    ("{codes: &both [yes], flags: *both}", {"codes": ["yes"], "flags": [True]}),
    ("{either: [09, no]}", {"either": ["09", "no"]}),
    ("{parent: {<<: {code: 0o7}}}", {"parent": {"code": "0o7"}}),
    ("{'@type': FruitTree, code: 09}", {"code": "09"}),
    ("{'@type': fruit tree}", {}),
]
FAULTY = [
    "{code: 8540}",
    "{code: 010}",
    "{code: true}",
    "{word: no}",
    "{grafted: 'yes'}",
    "{grafted: !!str yes}",
    "{height: 1_000}",
    "{'@type': Shrub}",
    "{'@type': [FruitTree]}",
    "{parent: {'@type': FruitTree}}",
]


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    path = tmp_path_factory.mktemp("documents") / "a.yaml"
    path.write_text(SCHEMA)
    return path


@pytest.fixture(scope="module")
def package(schema):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(schema.parent))
        return package_for(schema, None, lambda: None)


@pytest.fixture(scope="module")
def types(build, schema):
    return build(schema)[0]


def second_record(text):
    (value,) = read_document(Piece(f"- {{}}\n- {text}"), "a.yaml")
    return value.data[1], Place("a.yaml", 2, source=value.source, item=1)


@pytest.mark.parametrize(("text", "record"), MENDED)
def test_what_linkml_writes_is_read_as_it_was_meant(package, types, text, record):
    data, place = second_record(text)
    before = copy.deepcopy(data)
    assert as_record(data, place, package, "fruit tree") == record
    assert data == before
    assert types.FruitTree.from_yaml(text).to_dict() == record


@pytest.mark.parametrize("text", FAULTY)
def test_other_fault_stays(package, types, text):
    data, place = second_record(text)
    assert as_record(data, place, package, "fruit tree") is data
    with pytest.raises(types.ValidationError):
        types.FruitTree.from_yaml(text)


def test_error_is_about_the_value_that_fits_in_neither_version(types):
    with pytest.raises(types.ValidationError, match='/height: expected an integer, found the string "yes"'):
        types.FruitTree.from_yaml("---\n---\ncode: 09\nheight: yes".encode("utf-16"))


@pytest.mark.parametrize("source", [None, JsonSource(Piece('{"@type": "FruitTree", "grafted": "yes"}'))])
def test_json_loses_only_its_type(package, source):
    data = {"@type": "FruitTree", "grafted": "yes"}
    assert as_record(data, Place("a.json", source=source), package, "fruit tree") == {"grafted": "yes"}
