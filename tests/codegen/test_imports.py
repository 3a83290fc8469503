import json

import pytest
from click.testing import CliRunner
from linkml_runtime import SchemaView

from toolresult_codegen._cli import gen
from toolresult_codegen._load import load
from toolresult_codegen._problems import SchemaError

PREFIXES = {"linkml": "https://w3id.org/linkml/", "ex": "https://example.org/", "near": "../lib/"}


@pytest.fixture
def importing(tmp_path):
    """A schema with one import. `lib/core.yaml` lies elsewhere, and imports its neighbour."""

    def write(name, **body):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        head = {"id": f"https://example.org/{name}", "name": (tmp_path / name).stem, "prefixes": PREFIXES}
        (tmp_path / name).write_text(json.dumps(head | body))
        return tmp_path / name

    write("lib/base.yaml", classes={"Base": {}})
    write("lib/core.yaml", imports=["base"], classes={"Core": {"is_a": "Base"}})
    return lambda name: write("app/main.yaml", imports=["linkml:types", name], classes={"Main": {"is_a": "Core"}})


@pytest.mark.parametrize(
    ("name", "importmap"),
    [
        ("core", {"core": "../lib/core"}),
        ("ex:core", {"ex:core": "../lib/core"}),
        ("ex:core", {"ex:": "../lib"}),
        ("ex:core", {"https://example.org/core": "../lib/core"}),
        ("https://example.org/core", {"https://example.org/core": "../lib/core"}),
        ("near:core", {}),
    ],
)
def test_import_leads_where_it_does_in_linkml(importing, tmp_path, name, importmap):
    schema = importing(name)
    (tmp_path / "map.json").write_text(json.dumps(importmap))
    theirs = SchemaView(str(schema), importmap=importmap).all_classes()
    assert load(schema, tmp_path / "map.json").classes.keys() == theirs.keys() == {"Base", "Core", "Main"}


def test_file_url_is_read(importing, tmp_path):
    assert "Core" in load(importing((tmp_path / "lib" / "core").as_uri())).classes


def test_merged_schema_needs_no_map(importing, tmp_path):
    (tmp_path / "map.yaml").write_text(f"ex:core: {tmp_path}/lib/core")
    arguments = [importing("ex:core"), "-d", tmp_path / "out", "--importmap", tmp_path / "map.yaml", "--strict"]
    assert CliRunner().invoke(gen, list(map(str, arguments))).exit_code == 0
    assert "Core" in SchemaView(str(tmp_path / "out" / "linkml" / "main.yaml")).all_classes()


@pytest.mark.parametrize(
    ("content", "words"),
    [("[a]", "must give a path"), ("a: [b]", "must give a path"), ("{a", "not valid"), ("{}", "--importmap")],
)
def test_map_that_does_not_help_gets_a_clear_error(importing, tmp_path, content, words):
    (tmp_path / "map.yaml").write_text(content)
    with pytest.raises(SchemaError, match=words):
        load(importing("ex:core"), tmp_path / "map.yaml")
