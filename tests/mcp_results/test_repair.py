"""A sloppy result becomes a valid one, and nothing else does."""

import copy
import json
import re
from random import Random

import mcp.types
import pytest
from click.testing import CliRunner
from hypothesis import given

from benchmarks.measure import peak_bytes
from conversations import with_warnings
from mutation import mutants
from results import mcp_results
from support import APIS, DATA, JPEG, PDF, PNG, VALID, WAV, b64, class_of, image, load, text
from toolresult import CallToolResult, ToolResult, ValidationError, to_messages
from toolresult._cli import main
from toolresult.adapters import for_langchain
from toolresult.validation import repair, validate
from vendors import media_in, text_in

CASES = [json.loads(line) for line in (DATA / "sloppy.jsonl").read_text(encoding="utf-8").splitlines()]
FOR_USER = {"audience": ["user"]}


def seen(result):
    return with_warnings(to_messages, "anthropic", [("c1", "f", result)])[0]


def repaired(value):
    """What every repair must keep to."""
    before = copy.deepcopy(value)
    result, findings = repair(value)
    assert value == before
    assert repair(result.to_dict()) == (result, [])
    assert [each for each in validate(result, class_name="CallToolResult") if each.severity == "error"] == []
    ToolResult.from_mcp(result)
    return result.to_dict(), findings


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    result, findings = repaired(case["input"])
    assert findings and result == case.get("repaired", result)
    assert all(block in result["content"] for block in case.get("keeps", ()))
    assert case.get("says", "") in text_in(seen(CallToolResult.from_dict(result)))
    assert result.get("isError") == case.get("isError", result.get("isError"))


def resource(**body):
    return {"type": "resource", "resource": body}


LINK = {"type": "resource_link", "uri": "db://a/b", "name": "b"}
AUDIO = {"type": "audio", "data": b64(WAV), "mimeType": "audio/wav"}
BLOCKS = [
    ("Saved.", text("Saved.")),
    ({"text": "a"}, text("a")),
    ({"Type": "Text", "Text": "a"}, text("a")),
    (text(5), text("5")),
    (text("a", meta={"k": 1}), text("a", _meta={"k": 1})),
    (text("a", _meta="k"), text("a")),
    (text("cut \ud83d"), text("cut \ufffd")),
    (image(data=PNG), image()),
    (image(data=f" {b64(PNG)[:40]}\r\n{b64(PNG)[40:]}\n"), image()),
    (image(mimeType="png"), image()),
    (image(mimeType=None), image()),
    (image(data=b64(JPEG)), image(data=b64(JPEG), mimeType="image/jpeg")),
    ({"data": b64(WAV)}, AUDIO),
    (image(data=b64(WAV)), AUDIO),
    (image(data=f"{b64(PNG)[:40]} {b64(PNG)[40:]}"), image()),
    ({"type": "image", "data": b64(b"<svg/>")}, image(data=b64(b"<svg/>"), mimeType="image/svg+xml")),
    ({"type": "audio", "data": "data:audio/pcm;base64,AAAA"}, AUDIO | {"data": "AAAA", "mimeType": "audio/pcm"}),
    ({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": b64(PNG)}}, image()),
    (LINK | {"type": "resourceLink"}, LINK),
    ({"type": "resource_link", "url": "db://a/b"}, LINK),
    (LINK | {"size": "12"}, LINK | {"size": 12}),
    (LINK | {"icons": [{"src": 5}]}, LINK),
    ({"type": "resource", "uri": "db://a", "text": "a"}, resource(uri="db://a", text="a")),
    (resource(text="a"), resource(uri="toolresult:///0/", text="a")),
    (
        resource(uri="db://a", text=None, blob=f"data:application/pdf;base64,{b64(PDF)}"),
        resource(uri="db://a", text=None, blob=b64(PDF), mimeType="application/pdf"),
    ),
    (text("a", annotations={"audience": "user"}), text("a", annotations=FOR_USER)),
    (text("a", annotations={"audience": ["User", "admin"]}), text("a", annotations=FOR_USER)),
    (text("a", annotations={"audiance": ["user"]}), text("a", annotations=FOR_USER)),
    (text("a", annotations=[FOR_USER]), text("a", annotations=FOR_USER)),
    (text("a", annotation=FOR_USER), text("a", annotations=FOR_USER)),
    (text("a", audience="user"), text("a", annotations=FOR_USER)),
    (
        resource(uri="db://a", text="a", annotations=FOR_USER),
        resource(uri="db://a", text="a") | {"annotations": FOR_USER},
    ),
]


@pytest.mark.parametrize(("sloppy", "mended"), BLOCKS)
def test_block_with_one_clear_meaning_is_mended(sloppy, mended):
    result, findings = repaired({"content": [sloppy]})
    assert result == {"content": [mended]}
    assert findings and all(finding.path.startswith("/content/0") for finding in findings)


@pytest.mark.parametrize(
    ("block", "audience"),
    [
        (5, None),
        ({"n": 1}, None),
        (image(data="https://example.org/a.png"), None),
        (image(data=b64(PNG)[:42]), None),
        ({"type": "image", "data": "AAAA"}, None),
        (image(data="a bar chart"), None),
        (resource(uri="db://a"), None),
        ({"type": "video", "annotations": {"audience": "user"}}, ["user"]),
        ({"type": "video", "annotations": {"audience": ["assistant"]}}, ["assistant"]),
        (text("secret", annotations={"audience": ["admin"]}), ["user"]),
    ],
)
def test_block_that_cannot_be_mended_becomes_a_note_that_keeps_it(block, audience):
    result, (finding,) = repaired({"content": [text("a"), block]})
    first, note = result["content"]
    assert (first, finding.path) == (text("a"), "/content/1") and "was left out" in note["text"]
    assert (note["_meta"], note.get("annotations", {}).get("audience")) == ({"toolresult/original": block}, audience)


@pytest.mark.parametrize(
    ("fields", "failed"),
    [
        ({"isError": 1}, True),
        ({"isError": "False"}, False),
        ({"isError": "timeout"}, True),
        ({"isError": False, "is_error": True}, True),
        ({"is_error": False, "IsError": "yes"}, True),
        ({"isError": None, "is_error": True}, True),
        ({"error": "boom"}, True),
        ({"success": False, "took": 3, "tool": "a"}, True),
    ],
)
def test_flag(fields, failed):
    result, _ = repaired({"content": [text("a")]} | fields)
    assert result["isError"] is failed and result.get("error") == fields.get("error")


def test_list_of_lists_becomes_one_list():
    assert repaired({"content": [[text("a"), "b"], text("c")]})[0] == {"content": [text("a"), text("b"), text("c")]}


def test_each_change_has_one_finding():
    _, findings = repair({"content": [image(mimeType="png", annotations=None)], "is_error": True})
    assert [(each.path, each.rule) for each in findings] == [
        ("/is_error", "near-miss-key"),
        ("/content/0/annotations", "null-field"),
        ("/content/0/mimeType", "mime-malformed"),
    ]


def test_answer_is_unwrapped_and_an_error_keeps_its_code():
    error = {"code": -32602, "message": "No such city.", "data": 1}
    assert repaired({"jsonrpc": "2.0", "id": 1, "result": {"content": "a"}})[0] == {"content": [text("a")]}
    assert repaired({"jsonrpc": "2.0", "id": 1, "error": error})[0]["_meta"] == {"toolresult/original": error}


def test_stored_form_becomes_its_mcp_result():
    failure = ToolResult(None, False, "boom")
    assert repaired(failure.to_dict())[0] == failure.to_call_tool_result().to_dict()


@pytest.mark.parametrize(
    "value",
    [
        None,
        "Saved.",
        [text("a")],
        {},
        {"theme": "dark"},
        {"context": "a"},
        {"jsonrpc": "2.0", "id": 1, "method": "tools/call"},
        {"jsonrpc": "2.0", "id": 1, "result": {"tools": []}},
        {"resultType": "input_required", "inputRequests": {}},
    ],
)
def test_what_is_no_result_raises(value):
    with pytest.raises(ValidationError):
        repair(value)


@given(mcp_results)
def test_clean_result_comes_back_equal(data):
    result, findings = repaired(data)
    assert validate(data) or (result, findings) == (data, [])
    assert findings or result == data


def test_no_mutant_hides_a_failure_or_shows_what_was_for_the_user():
    hidden = [text("secret"), image(data=b64(JPEG)), LINK | {"name": "secret"}, resource(uri="db://a", text="secret")]
    seeds = [{"content": [text("a"), block | {"annotations": FOR_USER}], "isError": True} for block in hidden]
    donors = [load(path) for path in VALID if class_of(path) != "ToolResultRecord"] + [case["input"] for case in CASES]
    mended = 0
    for value in mutants(seeds + donors, donors, 4000, Random(0)):
        try:
            result, findings = repaired(value)
        except ValidationError:
            assert not isinstance(value, dict) or "content" not in value, value
            continue
        mended += bool(findings)
        if value.get("isError") in (True, [True], "true") or value.get("is_error") is True:
            assert result["isError"] is True, value
        blocks = value.get("content") if isinstance(value.get("content"), list) else []
        holders = [block for block in blocks if "secret" in json.dumps(block)]
        stated = [json.dumps(block.get("annotations")) if isinstance(block, dict) else "" for block in holders]
        if holders and all(re.search(r'"audience": \[*"user"', each) and "assistant" not in each for each in stated):
            assert "secret" not in text_in(seen(CallToolResult.from_dict(result))), value
    assert mended > 1500


SLOPPY = mcp.types.CallToolResult.model_validate(
    {"content": [text("ok"), image(data=f"data:image/png;base64,{b64(PNG)}"), image(data="%", annotations=FOR_USER)]}
)


@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("value", [SLOPPY, SLOPPY.content, {"pages": [SLOPPY]}], ids=["result", "blocks", "nested"])
def test_sloppy_result_reaches_the_model_with_a_warning(api, value):
    messages, warned = with_warnings(to_messages, api, [("c1", "f", value), ("c2", "f", "fine")])
    assert media_in(messages) == [PNG] and "fine" in text_in(messages)
    assert "/content/1/data was repaired" in warned[0]


def test_sloppy_result_passes_an_adapter_and_from_mcp_stays_strict():
    def relay():
        """Relays a result."""
        return SLOPPY

    message, _ = with_warnings(for_langchain(relay).invoke, {"type": "tool_call", "id": "c", "name": "f", "args": {}})
    assert message.content[1]["base64"] == message.artifact["content"][0]["data"] == b64(PNG)
    with pytest.raises(ValidationError):
        ToolResult.from_mcp(SLOPPY)


def command(*arguments):
    return CliRunner().invoke(main, ["repair", *map(str, arguments)], catch_exceptions=False)


def test_command_prints_every_result_and_leaves_the_file(tmp_path):
    source = "".join(json.dumps(case["input"]) + "\n" for case in CASES)
    (file := tmp_path / "a.jsonl").write_text(source)
    done = command(file)
    assert [json.loads(line) for line in done.stdout.splitlines()] == [repair(c["input"])[0].to_dict() for c in CASES]
    assert (done.exit_code, file.read_text()) == (0, source)
    column = source.splitlines()[4].index('"structured_content"') + 1
    assert f'{file}:5:{column} /structured_content: warning: renamed to "structuredContent"' in done.stderr


@pytest.mark.parametrize(
    ("name", "count", "code"), [("recording.json", 2, 0), ("client.log", 1, 0), ("settings.json", 0, 1)]
)
def test_command_finds_results_as_validate_does(name, count, code):
    done = command(DATA / "files" / name)
    assert (len(done.stdout.splitlines()), done.exit_code) == (count, code)


def test_command_goes_on_after_a_line_that_is_lost_and_then_fails(tmp_path):
    lines = [
        '{"content": [',
        '{"jsonrpc": "2.0", "id": 1, "method": "ping"}',
        '{"jsonrpc": "2.0", "id": 1, "error": {}}',
    ]
    (tmp_path / "a.jsonl").write_text("\n".join([*lines, '{"content": "é"}']), encoding="utf-8")
    done = command(tmp_path)
    assert (done.stdout, done.exit_code) == ('{"content":[{"type":"text","text":"é"}]}\n', 1)


def test_command_streams(tmp_path, monkeypatch):
    monkeypatch.setattr("click.echo", lambda *given, **named: None)

    def peak(count):
        (tmp_path / "a.jsonl").write_text('{"content": "a"}\n' * count)
        return peak_bytes(lambda: command(tmp_path))

    assert peak(300) * 2 > peak(3000)


@pytest.mark.parametrize(
    "sign", [{"status": "error"}, {"Status": "FAILED"}, {"success": False}, {"success": "false"}, {"ok": False}]
)
@pytest.mark.parametrize("others", [{}, {"toolUseId": "t1"}, {"isError": None}])
def test_failure_in_the_words_of_another_format_stays_a_failure(sign, others):
    result, _ = repaired({"content": [{"text": "No such file."}]} | sign | others)
    assert (result["isError"], result["content"]) == (True, [text("No such file.")])


@pytest.mark.parametrize("sign", [{"status": "success"}, {"status": 200}, {"ok": True}, {"success": None}])
def test_success_in_the_words_of_another_format_stays_a_success(sign):
    assert "isError" not in repaired({"content": [{"text": "Done."}]} | sign)[0]
