import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from support import ALL_BLOCKS, BIN, ROOT, image, load, output_of, run, text
from toolresult._cli import main

GOOD, WARNS, BAD = '{"content": []}', '{"content": [], "isError": null}', '{"content": 5}'


def validate(*arguments, stdin=None):
    return CliRunner().invoke(main, ["validate", *map(str, arguments)], stdin, catch_exceptions=False)


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("content", "options", "code"),
    [
        (GOOD, ["--strict"], 0),
        (WARNS, [], 0),
        (WARNS, ["--strict"], 1),
        (BAD, [], 1),
        (GOOD, ["-C", "ToolResultContent"], 1),
        (json.dumps(text("a")), ["-C", "ContentBlock"], 0),
        (GOOD, ["--protocol", "2026-07-28"], 1),
        (GOOD, ["--protocol", "2020"], 2),
        (GOOD, ["-C", "Nothing"], 2),
        (GOOD, ["--api", "gemini"], 1),
        (GOOD, ["--api", "gemini", "-C", "CallToolResult"], 2),
        (BAD, ["missing.json"], 2),
    ],
)
def test_exit_code(content, options, code):
    Path("a.json").write_text(content)
    assert validate("a.json", *options).exit_code == code


def test_findings_go_to_standard_output_and_the_count_to_standard_error():
    Path("a.jsonl").write_text(f"{GOOD}\n{BAD}")
    done = validate("a.jsonl")
    assert done.stdout == "a.jsonl:2:13 /content: error: expected a list, found the number 5 [schema]\n"
    assert done.stderr == "checked 2 records in 1 file: 1 error, 0 warnings\n"
    assert json.loads(validate("a.jsonl", "--format", "json").stdout) == {
        "file": "a.jsonl",
        "record": 2,
        "path": "/content",
        "severity": "error",
        "rule": "schema",
        "message": "expected a list, found the number 5",
        "line": 2,
        "column": 13,
        "sheet": None,
    }


def test_folder_is_walked_without_hidden_and_other_files():
    for name in ("in/b.JSON", "in/deep/a.yml", "in/.git/c.json", "in/.d.json", "in/notes.md"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(BAD)
    assert [line.split(":")[0] for line in validate("in").stdout.splitlines()] == ["in/b.JSON", "in/deep/a.yml"]


def test_empty_folder_fails():
    assert validate(".").exit_code == 1


@pytest.mark.parametrize("content", [f"{GOOD}\n{WARNS}", f"[{GOOD}, {WARNS}]", f"content: []\n---\n{WARNS}"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_standard_input(content, encoding):
    done = subprocess.run([BIN / "toolresult", "validate", "-"], input=content.encode(encoding), capture_output=True)
    assert done.stderr == b"checked 2 records in 1 file: 0 errors, 1 warning\n"


@pytest.mark.parametrize("format_", ["text", "json"])
def test_output_has_no_control_character_and_no_bulk(format_):
    hostile = "\x1b[2J\x07\x9b\u202e\n" + "x" * 100_000
    records = [{"content": [], "_meta": {hostile: 1}}, {"content": [{"type": hostile}]}, image(mimeType=hostile)]
    Path("\x1b.json").write_text(json.dumps(records))
    lines = validate("\x1b.json", "--format", format_).stdout.splitlines()
    assert len(lines) == 3
    assert all(line.isprintable() and len(line) < 1500 for line in lines)


def test_colour_only_on_a_terminal():
    pty = pytest.importorskip("pty")
    Path("a.json").write_text(BAD)
    ours, theirs = pty.openpty()
    subprocess.run([BIN / "toolresult", "validate", "a.json"], stdout=theirs, stderr=theirs)
    assert b"\x1b[31merror" in os.read(ours, 1000)
    os.close(ours), os.close(theirs)
    assert "\x1b" not in validate("a.json").stdout


def test_schema_command_names_the_installed_files():
    assert load(Path(output_of("toolresult", "schema").strip()))["name"] == "toolresult"
    assert "ToolResultContent" in load(Path(output_of("toolresult", "schema", "--json-schema").strip()))["$defs"]


@pytest.mark.parametrize(
    "command",
    [
        "toolresult",
        "toolresult validate",
        "toolresult repair",
        "toolresult schema",
        "toolresult-gen",
        "toolresult-diff",
        "toolresult-migrate",
    ],
)
def test_help_and_version(command):
    assert output_of(*command.split(), "--help").startswith(f"Usage: {command}")
    assert ", version " in output_of(*command.split(), "--version")


def test_pre_commit_hook_names_a_working_command():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_bytes())
    assert output_of(*hook["entry"].split(), ALL_BLOCKS) == ""


def test_linked_subfolder_is_entered_once():
    for folder in ("in", "elsewhere"):
        Path(folder).mkdir()
    Path("elsewhere/a.json").write_text(BAD)
    Path("in/linked").symlink_to("../elsewhere")
    Path("elsewhere/back").symlink_to("../in")
    assert [line.split(":")[0] for line in validate("in").stdout.splitlines()] == ["in/linked/a.json"]


def test_pipe_in_a_folder_is_named_and_not_opened():
    os.mkfifo("a.json")
    Path("b.json").write_text(GOOD)
    done = run("toolresult", "validate", ".", timeout=60)
    assert "a.json: cannot be read: not a regular file" in done.stderr and "checked 1 record" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize("command", ["validate", "repair"])
def test_full_output_is_not_blamed_on_the_input(command):
    Path("a.json").write_text(BAD)
    done = run("sh", "-c", f"toolresult {command} a.json > /dev/full")
    assert (done.returncode, done.stderr) == (2, "Error: the output cannot be written: No space left on device\n")
