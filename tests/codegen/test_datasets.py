"""`toolresult validate -s`, and `schema=` in Python."""

import json
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from linkml.validator.loaders import default_loader_for_file

from support import DATA, output_of, public_schemas
from toolresult._cli import main
from toolresult.validation import validate, validate_file

SCHEMA = DATA / "staff.yaml"
TABLE = 'name,age,zip,note\nAda,36,01234,"two\nlines, ""quoted"""\n\n,,,\nBéa, old,,\n,1.0,5,x\n'
TABLE_FAULTS = [(2, "/age", 6, 5), (3, "/name", 7, 1)]


def command(*arguments, content=None):
    if content is not None:
        Path("input").write_text(content, encoding="utf-8")
    return CliRunner().invoke(main, ["validate", *map(str, arguments)], catch_exceptions=False)


def findings(name, content, class_name="Person"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return validate_file(name, schema=SCHEMA, class_name=class_name)


def places(*arguments):
    return [(finding.record, finding.path, finding.line, finding.column) for finding in findings(*arguments)]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_tree_root_has_every_fault_with_its_place():
    Path("a.yaml").write_text("people:\n- name: no\n  age: -1\n- {agee: 1}\n")
    done = command("-s", SCHEMA, "a.yaml")
    assert done.stdout.splitlines() == [
        "a.yaml:3:8 /people/0/age: error: expected an integer of at least 0, found the number -1 [schema]",
        'a.yaml:4:3 /people/1/name: error: expected a string, found nothing: "name" is required [schema]',
        'a.yaml:4:4 /people/1/agee: error: expected a known key, found "agee"; did you mean "age"? [schema]',
    ]
    assert (done.exit_code, done.stderr) == (1, "checked 1 record in 1 file: 3 errors, 0 warnings\n")


def test_nothing_is_searched_or_passed_over():
    lines = '{"jsonrpc": "2.0", "name": "a"}\n{"inside": {"name": "a"}}\n5'
    assert [(record, path) for record, path, _, _ in places("a.jsonl", lines)] == [
        (1, "/jsonrpc"),
        (2, "/name"),
        (2, "/inside"),
        (3, ""),
    ]


@pytest.mark.parametrize("name", ["parking place", "ParkingPlace"])
def test_class_is_named_as_in_the_schema_or_as_in_python(name):
    assert command("-C", name, "-s", SCHEMA, "input", content="Level: 2").exit_code == 0
    assert [finding.path for finding in validate([{}, {"Level": "x"}], schema=SCHEMA, class_name=name)] == ["/Level"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-s", SCHEMA, "-C", "Persn"], "no class Persn that a record can be; did you mean Person?"),
        (["-s", DATA / "schemas" / "nameless_part.yaml"], "has no tree_root"),
        (["-s", "broken.yaml"], "broken.yaml:3: error: class A: undefined class B"),
        (["-s", "missing.yaml"], "does not exist"),
        (["-s", SCHEMA, "--api", "gemini"], "do not go with -s"),
        (["--importmap", SCHEMA], "needs -s"),
    ],
)
def test_wrong_call_exits_2(arguments, words):
    Path("broken.yaml").write_text("id: a:b\nname: a\nclasses: {A: {is_a: B}}")
    done = command(*arguments, "input", content="{}")
    assert (done.exit_code, words in done.stderr) == (2, True)


def test_wrong_call_in_python_raises_value_error():
    for options in ({"class_name": "Nothing"}, {"protocol": "2025-06-18"}):
        with pytest.raises(ValueError, match=r"Nothing|do not go with"):
            validate({}, schema=SCHEMA, **options)


def test_damaged_line_of_a_log_is_reported_if_it_has_a_key_of_the_class():
    log = '12:00 {"name": "Ada"}\n12:01 {"name": "Be\n12:02 {"content": "Be'
    assert [(finding.line, finding.rule) for finding in findings("a.log", log)] == [(2, "syntax")]


def test_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "jinja2", None)
    done = command("-s", SCHEMA, "input", content="{}")
    assert (done.exit_code, "needs the codegen extra" in done.stderr) == (2, True)


def test_import_map_is_followed():
    Path("a.yaml").write_text("id: a:b\nname: a\nimports: ['ex:staff']")
    Path("map.json").write_text(json.dumps({"ex:": str(DATA)}))
    assert command("-s", "a.yaml", "--importmap", "map.json", "input", content="people: []").exit_code == 0


@pytest.mark.parametrize("name", ["a.json", "a.yaml", "a.csv"])
def test_file_without_a_record_fails(name):
    assert [finding.rule for finding in findings(name, "")] == ["nothing-to-check"]


def test_host_program_gets_no_linkml():
    program = f"import sys; from toolresult.validation import validate; validate({{}}, schema={str(SCHEMA)!r})"
    done = output_of(
        "python", "-c", f"{program}; print('linkml_runtime' in sys.modules)", env={"XDG_CACHE_HOME": str(Path.cwd())}
    )
    assert done == "False\n"


def test_generator_is_not_loaded_without_a_schema():
    program = "import sys, toolresult._cli; from toolresult.validation import validate; validate({})"
    assert output_of("python", "-c", f"{program}; print('toolresult_codegen' in sys.modules)") == "False\n"


@pytest.mark.parametrize("suffix", ["csv", "tsv"])
def test_table_is_read_as_linkml_reads_it(suffix):
    table = 'name,age,zip,note\nAda,36,01234,"two\nlines, ""quoted"""\nBéa,,,\n'
    (file := Path(f"a.{suffix}")).write_text(table if suffix == "csv" else table.replace(",", "\t"), encoding="utf-8")
    theirs = default_loader_for_file(file, schema_path=SCHEMA, target_class="Person").iter_instances()
    ours = json.loads(CliRunner().invoke(main, ["convert", "-s", str(SCHEMA), "-C", "Person", file.name]).stdout)
    assert repr(ours) == repr(list(theirs))
    assert (ours[0]["age"], ours[0]["zip"]) == (36, "01234")


EXCEL = {
    "clean": str.encode,
    "CSV UTF-8": lambda table: table.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda table: table.encode("utf-16"),
    "old Mac": lambda table: table.replace("\n", "\r").encode(),
    "empty columns": lambda table: table.replace("note\n", "note,,\n").replace("x\n", "x,,\n").encode(),
}


@pytest.mark.parametrize("save", EXCEL.values(), ids=EXCEL)
def test_table_as_excel_saves_it_has_the_same_faults(save):
    assert places("A.CSV", save(TABLE)) == TABLE_FAULTS


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        (TABLE.encode("cp1252"), 6, 'save the file as UTF-8, which Excel calls "CSV UTF-8"'),
        ('name,age\n"Ada,36\nBea,1', 2, "never closed"),
        ("name,age\nLovelace, 1, 36", 2, "this cell has no column"),
        ("name,age\nAda,nan", 2, 'found the string "nan"'),
    ],
)
def test_table_that_cannot_be_read_as_meant_gets_one_message_with_the_cause(content, line, words):
    (finding,) = findings("a.csv", content)
    assert (finding.line, words in finding.message) == (line, True)


def test_folder_has_its_tables_checked_only_against_a_schema():
    Path("a.csv").write_text("name\nAda")
    assert "checked 1 record" in command("-s", SCHEMA, "-C", "Person", ".").stderr
    assert "checked 0 records" in command(".").stderr


@pytest.mark.parametrize(
    "schema",
    [path for path in public_schemas() if path.with_name("verdicts.jsonl").exists()],
    ids=lambda path: path.name,
)
def test_recorded_verdicts(schema):
    for case in map(json.loads, schema.with_name("verdicts.jsonl").read_bytes().splitlines()):
        done = command("-s", schema, "-C", case["class"], "input", content=json.dumps(case["instance"]))
        assert done.exit_code == (0 if case["valid"] else 1), case
