"""A finding has the line and the column at which an editor shows its fault."""

import json

import pytest

from support import text
from toolresult.validation import Finding, validate, validate_file
from toolresult_files import positions

RESULT = {"content": [text("é😀"), text(555), {"type": "image", "data": 777}], "isError": 999}
LINE = json.dumps(RESULT, ensure_ascii=False)
PRETTY = json.dumps(RESULT, ensure_ascii=False, indent=2)
YAML = """\
# A result.
content:
  - {type: text, text: "é😀\u2028"}
  - type: text
    text: 555
  - {"type": "image", data: 777}
isError: 999
"""
FILES = {
    "a.json": PRETTY,
    "list.json": f'[\n{{"content": []}},\n{PRETTY}]',
    "a.jsonl": f'{{"content": []}}\n\n  {LINE}',
    "list.jsonl": f'{{"content": []}}\n[{{"content": []}}, {LINE}]',
    "nested.json": f'{{"a/b": {{"~": [1, {PRETTY}]}}}}',
    "a.yaml": YAML,
    "second.yaml": f"content: []\n---\n{YAML}",
    "a.log": f'12:00 up\n12:01 é {{"content": []}} and {PRETTY}',
    "a.sse": "event: message\n" + "".join(f"data:{' ' * (n % 2)}{line}\n" for n, line in enumerate(PRETTY.split("\n"))),
}


@pytest.fixture
def shown(tmp_path):
    """What stands in the file at the place of each finding."""

    def starts(name, content, length=3, save=str.encode):
        (tmp_path / name).write_bytes(save(content))
        lines = content.split("\n")
        found = validate_file(tmp_path / name)
        return [
            "".join("\n".join(lines[f.line - 1 :])[f.column - 1 :].replace("data:", "").split())[:length] for f in found
        ]

    return starts


@pytest.mark.parametrize("save", [str.encode, lambda content: content.replace("\n", "\r\n").encode("utf-16")])
@pytest.mark.parametrize("name", FILES)
def test_every_fault_is_placed_at_its_value_and_a_missing_key_at_its_object(shown, name, save):
    found = shown(name, FILES[name], save=save)
    assert found == ["555", "777", '{"t', "999"]


def test_wrong_key_is_placed_at_the_key(shown):
    assert shown("a.yaml", "content: []\nis_error:\n  true", 8) == ["is_error"]
    assert shown("a.yaml", "type: tool_result\ntoolUseId: a\ncontent: [{type: text, text: a}]\nodd:\n  - 1") == ["odd"]


def test_merged_value_is_placed_where_it_was_written(shown):
    assert shown("a.yaml", "_meta: &a {type: text, text: 555}\ncontent:\n- <<: [{odd: 1}, *a]") == ["555"]


def test_fault_in_a_string_of_json_is_placed_at_the_string(shown):
    assert shown("a.json", json.dumps({"body": json.dumps({"content": [text(5)]})}, indent=1)) == ['"{\\']


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.json", '{\n"éé": @}'),
        ("a.yaml", "a: 1\n---\néé: @"),
        ("a.log", 'up\n12:00 {"jsonrpc": "éé", "id": @}'),
    ],
)
def test_syntax_error_is_placed_too(shown, name, content):
    assert shown(name, content, 1) == ["@"]


def test_no_place_is_worked_out_for_a_valid_file(shown, monkeypatch):
    monkeypatch.setattr(positions._Tree, "position_of", None)
    assert shown("a.json", '{"content": []}') == shown("a.yaml", "content: []") == []


def test_value_has_all_its_faults_and_no_place():
    found = [(finding.path, finding.line, finding.column) for finding in validate(RESULT)]
    assert found == [
        (path, None, None) for path in ("/content/1/text", "/content/2/data", "/content/2/mimeType", "/isError")
    ]


def test_value_that_json_cannot_hold_is_the_one_fault():
    assert [finding.path for finding in validate({"content": [text(5)], "_meta": {1: 2}})] == ["/_meta"]


def test_findings_at_different_places_differ(tmp_path):
    (file := tmp_path / "a.json").write_text('{"content": 5}')
    words = "expected a list, found the number 5"
    fields = {"file": str(file), "record": 1, "path": "/content", "severity": "error", "rule": "schema"}
    (finding,) = validate_file(file)
    assert finding == Finding(**fields, message=words, line=1, column=13)
    assert finding != Finding(**fields, message=words, line=2, column=13)
