import pytest

from support import JPEG, PDF, PNG, b64, image, text
from toolresult import ToolResult, image_part
from toolresult._lint.rules import LINTS
from toolresult.validation import validate


def result(*blocks, **fields):
    return {"content": list(blocks), **fields}


def link(**fields):
    return {"type": "resource_link", "uri": "db://a", "name": "a", **fields}


def blob(raw, mime):
    return {"type": "resource", "resource": {"uri": "db://a", "blob": b64(raw), "mimeType": mime}}


def turn(*blocks, role=None):
    return {"role": role or ("assistant" if USE in blocks else "user"), "content": list(blocks)}


USE = {"type": "tool_use", "id": "c1", "name": "f", "input": {}}
ANSWER = {"type": "tool_result", "toolUseId": "c1", "content": [text("ok")]}
WARNINGS = [
    ("null-field", result(text("a"), isError=None), "/isError"),
    ("null-field", result(link(annotations={"priority": None})), "/content/0/annotations/priority"),
    ("near-miss-key", result(text("a"), is_error=True), "/is_error"),
    ("near-miss-key", result(text("a"), structured_content={}), "/structured_content"),
    ("near-miss-key", result(text("a"), meta={}), "/meta"),
    ("near-miss-key", result(link(mimetype="a/b")), "/content/0/mimetype"),
    ("near-miss-key", result(text("a", annotations={"audiance": []})), "/content/0/annotations/audiance"),
    ("mime-malformed", result(image(mimeType="png")), "/content/0/mimeType"),
    ("mime-malformed", result(link(icons=[{"src": "db://a", "mimeType": ""}])), "/content/0/icons/0/mimeType"),
    ("mime-mismatch", result(image(data=b64(JPEG))), "/content/0/mimeType"),
    ("mime-mismatch", result(image(data=b64(b"<html>"))), "/content/0/mimeType"),
    ("mime-mismatch", result(blob(PDF, "text/plain")), "/content/0/resource/mimeType"),
    ("base64-wrapped", result(image(data=b64(PNG) + "\n")), "/content/0/data"),
    ("base64-empty", result(image(data="")), "/content/0/data"),
    ("base64-length", result(image(data=b64(PNG)[:-3])), "/content/0/data"),
    ("base64-length", result(image(data=b64(PNG) * 2)), "/content/0/data"),
    ("media-damaged", result(image(data=b64(PNG[:-20]))), "/content/0/data"),
    ("media-damaged", result(blob(PDF[:-30], "application/pdf")), "/content/0/resource/blob"),
    ("timestamp-zone", text("a", annotations={"lastModified": "2026-01-02T03:04:05"}), "/annotations/lastModified"),
    ("timestamp-zone", text("a", annotations={"lastModified": "2026-01-02"}), "/annotations/lastModified"),
    ("audience-misplaced", result(text("a", audience=["user"])), "/content/0/audience"),
    ("audience-misplaced", result(text("a"), annotations={"audience": ["user"]}), "/annotations/audience"),
    (
        "audience-misplaced",
        {"type": "resource", "resource": {"uri": "db://a", "text": "a", "annotations": {"audience": ["user"]}}},
        "/resource/annotations/audience",
    ),
    ("tool-role", turn(USE, role="user"), "/role"),
    ("tool-role", [turn(USE), turn(ANSWER, role="assistant")], "/role"),
    ("tool-result-repeated", [turn(USE), turn(ANSWER, ANSWER)], "/content/1/toolUseId"),
    ("uri-scheme", result(link(uri="/tmp/a")), "/content/0/uri"),
    ("uri-scheme", result(link(uri="C:\\a")), "/content/0/uri"),
    ("timestamp", result(text("a", annotations={"lastModified": "today"})), "/content/0/annotations/lastModified"),
    ("timestamp", text("a", annotations={"lastModified": "2026-01-02 03:04"}), "/annotations/lastModified"),
    ("meta-key", result(text("a"), _meta={"a b": 1}), "/_meta/a b"),
    ("meta-key", result(text("a", _meta={"1a/b": 1})), "/content/0/_meta/1a~1b"),
    ("structured-without-blocks", result(structuredContent={}), "/content"),
    ("failure-without-text", result(image(), text(" "), isError=True), "/content"),
    ("base64-in-text", result(text(f"see data:image/png;base64,{b64(PNG)}")), "/content/0/text"),
    ("base64-in-text", result(text(f'{{"file": "{b64(PDF)}"}}')), "/content/0/text"),
    ("base64-in-structured", result(image(), structuredContent={"a": [b64(PNG)]}), "/structuredContent/a/0"),
    ("unsafe-integer", result(text("a"), structuredContent=[-(2**53) - 1]), "/structuredContent/0"),
    ("tool-use-unanswered", [turn(USE), turn(text("a"))], "/content/0/id"),
    ("tool-result-unasked", [turn(text("a")), turn(ANSWER)], "/content/0/toolUseId"),
    ("tool-results-mixed", [turn(USE), turn(ANSWER, text("a"))], "/content"),
]


@pytest.mark.parametrize(("rule", "value", "path"), WARNINGS)
def test_fault_draws_its_warning_and_no_other(rule, value, path):
    assert [(found.severity, found.rule, found.path) for found in validate(value)] == [("warning", rule, path)]


def test_every_rule_has_a_case():
    need_a_file = {"duplicate-key", "extra-cell", "deprecated", "structured-missing", "output-schema"}
    assert {rule for rule, _, _ in WARNINGS} == LINTS.keys() - need_a_file


@pytest.mark.parametrize(
    "value",
    [
        result(text("a", vendor=1), structuredContent={"next": None, "is_error": 2**53 - 1}),
        result(text("a", annotations={"lastModified": "2026-01-02T03:04:05.678+01:00"})),
        result(text("a"), _meta={"progressToken": 1, "io.modelcontextprotocol/related-task": None}),
        result(text("commit " + "0123456789abcdef" * 4)),
        result(blob(b"BMW,3", "text/csv; charset=utf-8"), blob(PNG, "application/octet-stream")),
        result(link(uri="urn:isbn:1", audience="developers")),
        [turn(USE), turn(ANSWER)],
        ToolResult(None, content=[image_part(PNG, name="a.png")]),
        ToolResult({"n": 1}, content=[image_part(PNG, name="a.png")]).to_call_tool_result(),
    ],
)
def test_ordinary_value_draws_no_warning(value):
    assert validate(value) == []


@pytest.mark.parametrize(
    ("fields", "protocol", "found"),
    [
        ({"resultType": "done"}, "2026-07-28", [("error", "/resultType")]),
        ({"resultType": "done"}, "2025-11-25", []),
        ({"resultType": "complete", "structuredContent": None}, "2026-07-28", []),
        ({"structuredContent": None}, "2025-11-25", [("error", "/structuredContent")]),
        ({"structuredContent": None}, None, [("warning", "/structuredContent")]),
    ],
)
def test_newest_revision_knows_its_result_types_and_takes_null(fields, protocol, found):
    assert [(each.severity, each.path) for each in validate(result(text("a"), **fields), protocol=protocol)] == found
