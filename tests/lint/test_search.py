"""Results are found in recordings, logs and event streams, and nothing else is taken for one."""

import json
from types import SimpleNamespace

import pytest
import yaml
from click.testing import CliRunner

from conversations import conversation
from support import DATA, PNG, b64, hosted_apis, image, run, text
from toolresult import ToolResult, image_part
from toolresult._cli import main
from toolresult.validation import validate, validate_file
from toolresult_files import logs

CASES = [json.loads(line) for line in (DATA / "files.jsonl").read_text(encoding="utf-8").splitlines()]
GOOD, BAD, FAULT = {"content": [text("café")]}, {"content": [text(5)]}, "/content/0/text"
SAVED = {
    "clean": str.encode,
    "CRLF and a mark": lambda source: source.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda source: source.encode("utf-16"),
}


def rpc(result, **dump):
    return json.dumps({"jsonrpc": "2.0", "id": 1, "result": result}, ensure_ascii=False, **dump)


def paths(value, **options):
    return [finding.path if finding.rule == "schema" else finding.rule for finding in validate(value, **options)]


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("through", ["file", "pipe"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: case["file"])
def test_case(case, through, save, tmp_path):
    (file := tmp_path / case["file"]).write_bytes(save((DATA / "files" / case["file"]).read_text(encoding="utf-8")))
    command = ["toolresult", "validate", "--format", "json", *case["options"]]
    if through == "file":
        printed = CliRunner().invoke(main, [*command[1:], str(file)], catch_exceptions=False).stdout
    else:
        printed = run("sh", "-c", f'cat "$0" | {" ".join(command)} -', file).stdout
    findings = [json.loads(line) for line in printed.splitlines()]
    for severity in ("error", "warning"):
        found, ends = [each["path"] for each in findings if each["severity"] == severity], case[f"{severity}s_at"]
        assert len(found) == len(ends) and all(map(str.endswith, found, ends))


EVENTS = f"event: message\ndata: {rpc(GOOD)}\n\nevent: message\ndata: {rpc(BAD)}\n\n"
PRETTY = rpc(BAD, indent=1)
TEXTS = {
    "events after a comment": (f": ping\n\n{EVENTS}", 7),
    "events with only data": (f"data:{rpc(GOOD)}\ndata:{rpc(BAD)}\ndata: [DONE]\n", 2),
    "one event on many lines": ("id: 1\n" + "".join(f"data: {line}\n" for line in PRETTY.splitlines()), 2),
    "events after HTTP's headers": (f"HTTP/1.1 200 OK\ncontent-type: text/event-stream\n\n{EVENTS}", 8),
    "a prefix in brackets": (f"[12:00:01] up\n[12:00:02] <- {rpc(GOOD)}\n[12:00:03] <- {rpc(BAD)}\n", 3),
    "a prefix that is a YAML key": (f"recv: {rpc(GOOD)}\nrecv: {rpc(BAD)}\n", 2),
    "levels that are YAML keys": (f"info: up\nerror: slow\ninfo: got {rpc(BAD)}\n", 3),
    "words after it": (f"12:00 {{main}} got {rpc(BAD)} {{ metadata: undefined }}\n", 1),
    "two on a line": (f'12:00 {{"pid": 1}} {rpc(BAD)}\n', 1),
    "indented JSON": (f"12:00 up\n12:01 got {PRETTY}\n12:02 down\n", 2),
    "quoted JSON": (f"level=info msg={json.dumps(rpc(BAD))}\n", 1),
    "a banner first": (f"Server 1.0 is up\n{rpc(GOOD)}\n{rpc(BAD)}\n", 3),
    "bare JSON first": (f"{rpc(GOOD)}\n12:00 got {rpc(GOOD)}\n12:01 idle\n12:02 got {rpc(BAD)}\n", 4),
    "colours": (f"\x1b[32mINFO\x1b[0m {rpc(BAD)}\x1b[0m\n", 1),
}


@pytest.mark.parametrize("name", ["a.log", "a.txt"])
@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("kind", TEXTS)
def test_result_in_other_text_is_found_at_its_line(kind, save, name, tmp_path):
    source, line = TEXTS[kind]
    (tmp_path / name).write_bytes(save(source))
    assert [(each.record, each.path) for each in validate_file(tmp_path / name)] == [(line, f"/result{FAULT}")]


def test_result_that_a_log_cut_short_is_reported_and_other_braces_are_not(tmp_path):
    (tmp_path / "a.log").write_text(f'1 set {{"a": undefined}}\n2 got {rpc(GOOD)[:50]}...\n3 got {rpc(GOOD)}')
    assert [(each.record, each.rule) for each in validate_file(tmp_path / "a.log")] == [(2, "syntax")]


@pytest.mark.parametrize(
    ("record", "path"),
    [
        ({"steps": [{"out": {"a/b": BAD}}]}, "/steps/0/out/a~1b"),
        ({"success": True, "result": BAD}, "/result"),
        ({"type": "tool_result", "at": 1, "result": BAD}, "/result"),
        ({"src": "server", "frame": rpc(BAD)}, "/frame/result"),
        ({"log": f"got {rpc(BAD)}\n"}, "/log/result"),
        ({"body": json.dumps({"inner": json.dumps(BAD)})}, "/body/inner"),
        ({"body": EVENTS}, "/body/5/result"),
        ({"call": BAD | {"tool": "a", "ms": 3}}, "/call"),
        ({"jsonrpc": "2.0", "method": "item/done", "params": {"item": BAD}}, "/params/item"),
        (
            {"jsonrpc": "2.0", "id": 1, "result": {"taskId": "t", "status": "completed", "result": BAD}},
            "/result/result",
        ),
    ],
)
def test_path_leads_to_the_result_inside(record, path):
    assert paths(record) == [path + FAULT]


def test_http_cassette(tmp_path):
    call = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "a"}})
    exchange = {"request": {"body": call}, "response": {"body": {"string": f"data: {rpc({})}\r\n\r\n"}}}
    (tmp_path / "a.yaml").write_text(yaml.safe_dump({"interactions": [exchange, {"zipped": b"\x1f\x8b"}]}))
    assert [each.path for each in validate_file(tmp_path / "a.yaml")] == [
        "/interactions/0/response/body/string/result/content"
    ]


def test_stored_form_inside_a_record_is_read_as_one():
    stored = ToolResult("ok", content=[image_part(PNG)]).to_dict()
    assert (paths({"artifact": stored}), paths({"artifact": stored | {"success": 1}})) == ([], ["/artifact/success"])


OTHERS = [
    {"name": "app", "description": "An app.", "version": "1.0"},
    {"level": "info", "text": "up", "at": 3},
    {"type": "doc", "content": [{"type": "paragraph", "content": [text("a")]}]},
    {"page": {"content": "Hello", "title": "a"}},
    {"query": {"isError": False, "data": [1]}},
    {"parameters": {"properties": {"content": {"type": "string"}, "isError": {"type": "boolean"}}}},
    {"contents": [{"uri": "db://a", "text": "a"}], "nextCursor": "b"},
    "started",
]


@pytest.mark.parametrize("record", OTHERS)
def test_other_record_is_passed_over_and_counted(record, tmp_path):
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, [record, GOOD, record])))
    done = CliRunner().invoke(main, ["validate", str(tmp_path)])
    assert (done.exit_code, done.stderr) == (
        0,
        "checked 1 record in 1 file: 0 errors, 0 warnings; 2 records passed over\n",
    )
    assert paths(record) == ["nothing-to-check"]


@pytest.mark.parametrize(
    "misspelt",
    [
        {"contents": [text("a")]},
        {"Content": [image()], "IsError": False},
        {"contnet": []},
        {"content": "a"},
        {"content": text("a")},
        {"blocks": [text("a")], "isError": False, "structuredContent": {}},
        {"structured_content": {}},
        {"isError": True},
        {"at": 1, "result": {"contents": [text("a")]}},
        {},
    ],
)
def test_misspelt_result_among_good_ones_is_an_error(misspelt):
    (finding,) = validate([GOOD, misspelt, GOOD])
    assert (finding.record, finding.severity) == (2, "error") and finding.path.endswith("/content")


def test_faulty_result_is_reported_and_not_the_one_that_it_quotes():
    assert paths({"content": [text(json.dumps(GOOD)), text(5)]}) == ["/content/1/text"]


def test_named_class_is_not_searched_for():
    assert paths({"result": GOOD}, class_name="CallToolResult") == ["/content"]


@hosted_apis
@pytest.mark.parametrize("form", ["body", "list", "lines", "wrapped lines"])
def test_transcript_gets_one_error_that_names_its_api(api, form, tmp_path):
    messages = conversation(api, ["ok", ToolResult("ok", content=[image_part(PNG)])])
    records = {"body": [{"model": "m", "messages": messages}], "list": [messages], "lines": messages}
    lines = records.get(form, [{"at": 1, "message": message} for message in messages])
    (tmp_path / "a.json").write_text("\n".join(json.dumps(line, default=b64) for line in lines))
    (finding,) = validate_file(tmp_path / "a.json")
    assert finding.rule == "nothing-to-check" and f"--api {api}" in finding.message
    assert validate_file(tmp_path / "a.json", api=api) == []


@pytest.mark.parametrize("piece", ['{"', '{"a":', '"{\\"', '{"a":1} ', "[ ", 'data: {"a":\n', "x {\n "])
def test_text_is_read_a_bounded_number_of_times(piece, tmp_path, monkeypatch):
    read, decode = [], logs._DECODER.raw_decode

    def counting(text, start):
        read.append(len(text))  # A failure costs that much, since it counts the lines before it.
        value, end = decode(text, start)
        read[-1] = end - start
        return value, end

    monkeypatch.setattr(logs, "_DECODER", SimpleNamespace(raw_decode=counting))
    (tmp_path / "a.log").write_text("log " + piece * 5000)
    assert [each.rule for each in validate_file(tmp_path / "a.log")] == ["nothing-to-check"]
    assert sum(read) < 10 * 5000 * len(piece)


@pytest.mark.parametrize("block", [{"type": "hologram"}, {"text": "a"}, "a"])
def test_faulty_result_with_keys_of_its_recorder_is_still_checked(block):
    more = {"tool": "a", "ms": 3}
    (found,) = paths({"content": [block]} | more)
    (nested,) = paths({"call": {"content": [text("a"), block]} | more})
    assert found.startswith("/content/0") and nested.startswith("/call/content/1")
