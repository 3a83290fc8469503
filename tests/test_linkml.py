import json

import pytest
from linkml.validator import Validator
from linkml.validator.plugins import JsonschemaValidationPlugin

from support import ROOT, SCHEMA, run
from toolresult.linkml import LintPlugin, RecordLoader


def results(source, plugin, target="CallToolResult"):
    report = Validator(str(SCHEMA), validation_plugins=[plugin]).validate_source(RecordLoader(source), target)
    return [(result.severity.value, result.type) for result in report.results]


def test_loader_changes_nothing(tmp_path):
    record = {"content": [], "structuredContent": {"@id": None, "rows": {}}}
    (tmp_path / "a.json").write_text(json.dumps(record), encoding="utf-16")
    assert list(RecordLoader(tmp_path / "a.json").iter_instances()) == [record]


@pytest.mark.parametrize("source", ["empty.yaml", "cut.jsonl", "missing.json", "folder"])
def test_source_without_a_record_fails_under_either_plugin(tmp_path, source):
    (tmp_path / "empty.yaml").touch()
    (tmp_path / "cut.jsonl").write_text('{"content": [')
    (tmp_path / "folder").mkdir()
    for plugin in (LintPlugin(), JsonschemaValidationPlugin(closed=True)):
        assert [severity for severity, _ in results(tmp_path / source, plugin)] == ["ERROR"]


@pytest.mark.parametrize(
    ("options", "target", "expected"),
    [
        ({}, "CallToolResult", [("WARN", "near-miss-key")]),
        ({"strict": True}, "CallToolResult", [("ERROR", "near-miss-key")]),
        ({"protocol": "2026-07-28"}, "CallToolResult", [("ERROR", "protocol"), ("WARN", "near-miss-key")]),
        ({}, "ToolResultContent", [("ERROR", "schema")] * 4),
        ({"infer_class": True}, "ToolResultContent", [("WARN", "near-miss-key")]),
    ],
)
def test_plugin_options(tmp_path, options, target, expected):
    (tmp_path / "a.jsonl").write_text('{"content": [], "is_error": true}')
    assert results(tmp_path / "a.jsonl", LintPlugin(**options), target) == expected


@pytest.mark.release
@pytest.mark.parametrize(
    ("content", "words"),
    [('{"content": []}', "No issues found"), ("{}", '"content" is required'), ("", "nothing-to-check")],
)
def test_make_validate(checkout, content, words):
    (checkout.path / "a.json").write_text(content)
    done = checkout.make("validate", "FILES=a.json")
    assert words in done.stdout
    assert (done.returncode == 0) == (words == "No issues found")


def test_make_validate_without_files_fails():
    assert run("python", ROOT / "scripts" / "linkml_validate.py", SCHEMA).returncode == 2
