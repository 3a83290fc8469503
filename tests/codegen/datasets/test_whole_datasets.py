"""Whole datasets through `toolresult validate -s`, `toolresult convert` and `validate_files`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from support import DATA, ROOT, output_of
from toolresult._cli import main
from toolresult.validation import validate_files

SCHEMA = DATA / "orchard.yaml"
CASES = [json.loads(line) for line in (DATA / "datasets.jsonl").read_bytes().splitlines()]
SHARED = ROOT.parent / "shared"
needs_shared = pytest.mark.skipif(not (SHARED / "datasets").is_dir(), reason="the tables are not in ../shared/datasets")
TREES = "id,variety\nTREE:1,Cox\n"
HARVESTS = "id,tree,year\nh1,TREE:1,2025\n"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).write_text(text, encoding="utf-8", newline="")
    return list(files)


def command(name, *arguments, schema=SCHEMA):
    return CliRunner().invoke(main, [name, "-s", str(schema), *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    arguments = [*case["options"], *write(case["files"])]
    done = command("validate", "--format", "json", *arguments)
    findings = [json.loads(line) for line in done.stdout.splitlines()]
    places = {
        severity: [[each["file"], each["line"]] for each in findings if each["severity"] == severity]
        for severity in ("error", "warning")
    }
    assert (places["error"], done.exit_code) == (case.get("errors", []), 1 if case.get("errors") else 0)
    assert [place for place in case.get("warnings", []) if place not in places["warning"]] == []
    if "records" in case:
        assert json.loads(command("convert", *arguments).stdout) == case["records"]


def test_converted_tables_and_documents_are_one_tree_root_that_linkml_accepts():
    files = write({"harvests.csv": HARVESTS, "trees.csv": TREES, "more.yaml": "trees: [{id: 'TREE:2'}]"})
    done = command("convert", "--complete", *files)
    assert json.loads(done.stdout) == {
        "harvests": [{"id": "h1", "tree": "TREE:1", "year": 2025}],
        "trees": [{"id": "TREE:1", "variety": "Cox"}, {"id": "TREE:2"}],
    }
    Path("all.json").write_text(done.stdout)
    assert "No issues found" in output_of("linkml-validate", "-s", SCHEMA, "all.json")


def test_convert_prints_no_records_beside_an_error():
    done = command("convert", *write({"trees.csv": TREES + "TREE:1,Gala\n"}))
    assert (done.exit_code, done.stdout, "[duplicate-identifier]" in done.stderr) == (1, "", True)


def test_convert_refuses_records_that_the_tree_root_has_no_slot_for():
    done = command("convert", *write({"trees.csv": TREES, "species.csv": "id\nS:1\n"}))
    assert (done.exit_code, done.stdout, "holds the records of Species" in done.stderr) == (1, "", True)


def test_folder_has_each_other_file_named_and_still_passes():
    write({"trees.csv": TREES, "README.md": "# Trees", "notes.txt": "Prune in March.", "~$trees.xlsx": "lock"})
    Path("orchard.yaml").write_bytes(SCHEMA.read_bytes())
    done = command("validate", "--strict", ".", schema="orchard.yaml")
    named = [line.split(":")[0] for line in done.stdout.splitlines() if line.endswith("[passed-over]")]
    assert (done.exit_code, named) == (0, ["./README.md", "./notes.txt", "./orchard.yaml", "./~$trees.xlsx"])


def test_summary_names_the_classes_whose_references_were_not_checked():
    done = command("validate", "--complete", *write({"trees.csv": "id,pest\nTREE:1,NCBITaxon:82600\n"}))
    assert (done.exit_code, "references to Species were not checked" in done.stderr) == (0, True)


@pytest.mark.parametrize("text", [TREES, '{"id": "TREE:1", "variety": "Cox"}'])
def test_standard_input_may_be_a_table(text):
    arguments = [Path(sys.executable).with_name("toolresult"), "convert", "-s", SCHEMA, "-C", "Tree", "-"]
    done = subprocess.run(arguments, input=text, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == [{"id": "TREE:1", "variety": "Cox"}]


def test_other_encoding_is_read_once_it_is_named():
    Path("trees.csv").write_bytes("id,variety\nTREE:1,Märchen\n".encode("cp1252"))
    assert "--encoding" in command("validate", "trees.csv").stdout
    assert (
        json.loads(command("convert", "--encoding", "cp1252", "trees.csv").stdout)["trees"][0]["variety"] == "Märchen"
    )


@pytest.mark.parametrize("option", [["--encoding", "klingon"], ["--encoding", "hex"], ["--list-delimiter", ""]])
def test_wrong_reading_option_is_a_wrong_call(option):
    assert command("validate", *option, *write({"trees.csv": TREES})).exit_code == 2


def test_python_gets_the_same_for_a_folder():
    write({"trees.csv": TREES, "harvests.csv": HARVESTS + "h2,TREE:9,2025\n"})
    assert validate_files([Path()], schema=SCHEMA) == []
    (finding,) = validate_files([Path()], schema=SCHEMA, complete=True)
    assert (finding.rule, Path(finding.file).name, finding.line) == ("reference-missing", "harvests.csv", 3)
    with pytest.raises(FileNotFoundError):
        validate_files(["gone.csv"], schema=SCHEMA)


@needs_shared
def test_tables_of_sssom_pass():
    tables = sorted((SHARED / "datasets/sssom").glob("*.tsv"))
    done = command("validate", "-C", "mapping", *tables, schema=SHARED / "linkml/sssom/sssom_schema.yaml")
    assert (done.stdout, done.stderr) == ("", "checked 52 records in 3 files: 0 errors, 0 warnings\n")


@needs_shared
def test_table_and_workbook_of_cancogen_give_the_same_record():
    folder = SHARED / "datasets/cancogen"
    options = ["-C", "CanCOGeNCovid19", "--list-delimiter", ";"]
    table, workbook, invalid = (
        command("convert", *options, folder / name, schema=folder / "schema.yaml")
        for name in ("validTestData_2-1-2.csv", "validTestData_2-1-2.xlsx", "invalidTestData_1-0-0.csv")
    )
    assert (table.exit_code, workbook.exit_code, invalid.exit_code) == (0, 0, 1)
    assert json.loads(table.stdout) == json.loads(workbook.stdout)
    assert len(json.loads(table.stdout)) == 1


@pytest.mark.parametrize(("row", "column"), [("h1,TREE:9,2025", 4), ('"h,1", TREE:9,2025', 7)])
def test_missing_reference_is_placed_at_its_cell(row, column):
    files = write({"harvests.csv": f"id,tree,year\n{row}\n", "trees.csv": TREES})
    (finding,) = validate_files(files, schema=SCHEMA, complete=True)
    assert (finding.line, finding.column) == (2, column)


def test_time_without_a_zone_is_told_so():
    classes = "classes: {A: {attributes: {at: {range: datetime}}}}"
    Path("s.yaml").write_text(f"id: a:b\nname: a\nimports: [linkml:types]\n{classes}")
    (finding,) = validate_files(write({"a.csv": "at\n2025-01-02 03:04:00\n"}), schema="s.yaml")
    assert finding.message.endswith("if it is UTC, write 2025-01-02T03:04:00Z")
