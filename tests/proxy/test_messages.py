"""What passes through the proxy, and what it answers itself."""

import json
import re
import sys

import pytest

from proxied import SCRIPTED, answer, exchanged, line_of, reader_of, request, running, through_proxy
from support import REVISIONS, image, needs_official, official, run, text

LONG = "".join(f"line {number}\n" for number in range(20_000))
TOOL = {"name": "f", "inputSchema": {"type": "object"}, "outputSchema": {"type": "object", "required": ["n"]}}
READER = reader_of(SCRIPTED)
REVISION_KEY = "io.modelcontextprotocol/protocolVersion"


@pytest.fixture
def client():
    with running(through_proxy(SCRIPTED)) as connected:
        yield connected


def patched(code, *options):
    """The proxy, after some Python has run in it."""
    program = [sys.executable, "-c", f"{code}\nfrom toolresult._cli import main; main()"]
    return through_proxy(SCRIPTED, *options, program=program)


def test_what_needs_no_change_passes_byte_for_byte_and_in_order(tmp_path):
    said = [
        b'{ "jsonrpc": "2.0", "method": "notifications/progress", "params": {"progress": 1.10}}\r\n',
        b'{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"messages":[]}}\n',
        b'{"result": {"content": [{"text": "caf\\u00e9", "type": "text"}], "x": 1E2}, "id": 1, "jsonrpc": "2.0"}\n',
        b'{"jsonrpc":"2.0","id":2,"error":{"code":-32602,"message":"' + b"no " * 40_000 + b'"}}\n',
        answer(3, {"resultType": "input_required", "requestState": LONG}),
        answer(4, {"task": {"taskId": "t"}}),
        answer(6, {"resultType": "vendor/partial", "content": [text(LONG)]}),
        answer(5, {"content": [text(LONG)]}),
        answer("1", {"content": [text(LONG)]}),
        b'{"jsonrpc":"2.0","method":"deep","params":' + b"[" * 5000 + b"]" * 5000 + b"}\n",
    ]
    asked = [
        *(request(number, "tools/call", name="f") for number in (1, 2, 3, 4, 6)),
        b'{"jsonrpc" : "2.0", "id": 1, "result": {"role": "assistant"}}\n',
        b'{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":9}}\r\n',
        b"not JSON \xff\n",
        request(5, "vendor/unknown", *said),
    ]
    patient = patched("import toolresult._proxy.relay as jobs; jobs._SECONDS_OF_PATIENCE = 60")
    with running([*patient, str(tmp_path / "heard")]) as client:
        client.send(b"".join(asked))
        assert [client.line() for _ in said] == said
    assert (tmp_path / "heard").read_bytes() == b"".join(asked)


def test_other_lines_and_each_change_go_to_standard_error():
    noise = [b"Starting \x1b[1mup\n", b'{"level":"info"}\n', b"\n", b"42\n"]
    done = exchanged([request(1, "tools/call", *noise, answer(1, {"content": "Hello."}), name="greet")])
    assert json.loads(done.stdout)["result"] == {"content": [text("Hello.")]}
    assert done.stderr.decode().splitlines() == [
        "Starting \\x1b[1mup",
        '{"level":"info"}',
        "42",
        "toolresult proxy: greet: its /content was repaired: made it a text block",
    ]


def test_nan_and_half_a_surrogate_pair_are_repaired(client):
    broken = b'{"jsonrpc":"2.0","id":1,"result":{"content":["\\ud83d"],"structuredContent":{"n":NaN}}}\n'
    client.send(request(1, "tools/call", broken))
    result = json.loads(client.line())["result"]
    assert result == {"content": [text("\ufffd")], "structuredContent": {"n": None}}


def test_nan_stays_if_a_null_would_break_the_schema(client):
    client.start("a program", outputSchema={"properties": {"n": {"type": "number"}}})
    said = answer(1, {"content": [text("a")], "structuredContent": {"n": float("nan")}})
    client.send(request(1, "tools/call", said, name="f"))
    assert client.line() == said


def test_bytes_that_are_not_utf_8_are_escaped_with_a_note(client):
    client.send(request(1, "tools/call", answer(1, {"content": [text("caf@ \u00e9")]}).replace(b"@", b"\xe9")))
    words, note = json.loads(client.line().decode())["result"]["content"]
    assert words == text("caf\\xe9 \u00e9") and "not UTF-8" in note["text"]
    client.send(request(2, "resources/read", answer(2, {"contents": [{"text": "@"}]}).replace(b"@", b"\xff")))
    assert json.loads(client.line().decode())["result"] == {"contents": [{"text": "\\xff"}]}


NUMBERS = b"[1.10,1E2,-0,0.1234567890123456789012,12345678901234567890123,1e999,1e-07]"


@pytest.mark.parametrize(
    ("method", "result", "count"),
    [
        ("tools/call", {"content": [text(LONG, _meta={"n": "@"})], "structuredContent": {"n": "@", "log": LONG}}, 2),
        ("tools/call", {"structuredContent": {"n": "@"}, "_meta": {"n": "@"}, "other": "@"}, 4),
        ("tools/list", {"tools": [{"name": "f", "description": "half a pair: \ud83d", "x": "@"}]}, 1),
    ],
    ids=["cut", "repaired", "listed"],
)
def test_rewritten_result_keeps_its_digits(client, method, result, count):
    client.start("a program")
    said = answer(1, result).replace(b'"@"', NUMBERS)
    client.send(request(1, method, said, name="f"))
    line = client.line()
    assert line != said and line.count(NUMBERS) == count


def test_priority_keeps_its_digits(client):
    said = answer(1, {"content": [text(LONG, annotations={"priority": "@"})]}).replace(b'"@"', b"0.50")
    client.send(request(1, "tools/call", said))
    assert b'"annotations":{"priority":0.50}' in client.line()


@pytest.mark.parametrize(
    ("before", "after"),
    [(b"\xef\xbb\xbf", b""), (b"Loading\xff...\r", b""), (b'\x1b[0m{"level":"info"} {"', b""), (b"[db] ", b" done")],
)
def test_answer_amid_noise_is_delivered(before, after):
    said = answer(1, {"content": [text("Hello.")]})
    assert exchanged([request(1, "tools/call", before + said.rstrip() + after + b"\n")]).stdout == said


def test_two_answers_on_one_line_are_both_delivered():
    first, second = answer(1, {}), answer(2, {})
    assert exchanged([request(1, "ping"), request(2, "ping", first.rstrip() + second)]).stdout == first + second


def test_messages_in_the_servers_log_reach_the_client_only_once():
    said = answer(1, {"content": [text("Hello.")]})
    logged = [b"read: " + request(1, "tools/call"), b"old: " + answer(7, {}), b"sending: " + said]
    assert exchanged([request(1, "tools/call", *logged, said)]).stdout == said


def test_oldest_of_very_many_open_requests_is_fitted():
    asked = [request(number, "tools/call") for number in range(10_050)]
    with running(through_proxy(SCRIPTED)) as client:
        client.send(b"".join(asked) + request("last", "ping", answer(0, {"content": "a"})))
        assert json.loads(client.line())["result"] == {"content": [text("a")]}


def test_answer_whose_id_is_quoted_is_fitted_too(client):
    client.send(request(7, "tools/call", answer("7", {"content": "a"})))
    assert json.loads(client.line()) == {"jsonrpc": "2.0", "id": "7", "result": {"content": [text("a")]}}


def test_what_cannot_be_fitted_goes_through():
    said = answer(1, {"temperature": 3})
    done = exchanged([request(1, "tools/call", said, name="f")])
    assert done.stdout == said and b"f: its result was passed on as it came" in done.stderr


SLOW_FIT = """
import os, time, toolresult._proxy.fitting as results
fit = results.fit_result

def slow(result, *others):
    while "slow" in result and not os.path.exists(result["slow"]):
        time.sleep(0.01)
    return fit(result, *others)

results.fit_result = slow
"""


def test_slow_fit_holds_up_no_other_call(tmp_path):
    slow, quick = answer(1, {"content": [image()], "slow": str(tmp_path / "go")}), answer(2, {"content": []})
    with running(patched(SLOW_FIT)) as client:
        client.send(request(1, "tools/call", slow) + request(2, "tools/call", quick))
        assert client.line() == quick
        client.process.stdin.close()
        (tmp_path / "go").touch()
        assert client.line() == slow


@pytest.mark.parametrize("order", [["jsonrpc", "id", "result"], ["result", "jsonrpc", "id"]], ids=["first", "last"])
def test_line_past_the_limit_fails_that_call_alone(order):
    server = [sys.executable, "-c", "import sys; input(); print(sys.argv[1].replace('@', 'x' * 3_000_000)); input()"]
    message = {"jsonrpc": "2.0", "id": "a", "result": {"content": [text("@", id=7)]}}
    lines = line_of({key: message[key] for key in order}) + answer(2, {})
    command = patched("import toolresult_files.limits as limits; limits.MAX_CHARACTERS = 10_000")
    with running([*command[: -len(SCRIPTED)], *server, lines.decode()], env={"PYTHONUNBUFFERED": "1"}) as client:
        client.send(request("a", "tools/call"))
        answers = {each["id"]: each["result"] for each in (json.loads(client.line()) for _ in range(2))}
    failure = text("toolresult proxy: a message of over 10,000 bytes was left out")
    assert (answers["a"]["content"], answers["a"]["isError"], answers[2]) == ([failure], True, {})


def test_request_past_the_limit_gets_an_error():
    with running(patched("import toolresult_files.limits as limits; limits.MAX_CHARACTERS = 999")) as client:
        client.send(request(1, "tools/call", name="x" * 5000))
        assert json.loads(client.line())["error"]["code"] == -32603
        assert client.call({"content": []}) == {"content": []}


@pytest.mark.parametrize("cursor", ["2", ""])
def test_tools_are_listed_unchanged_and_with_read_result_on_the_last_page(client, cursor):
    first = {"tools": [TOOL], "nextCursor": cursor}
    assert client.ask("tools/list", first) == first
    (reader,) = client.ask("tools/list", {"tools": []}, cursor=cursor)["tools"]
    assert re.fullmatch("read_result_[0-9a-f]{4}", reader["name"]) and reader["inputSchema"]["required"] == ["id"]


def test_name_of_read_result_follows_from_the_servers_command_alone(tmp_path):
    def name(server, *options):
        done = exchanged([request(1, "tools/list", answer(1, {"tools": []}))], *options, server=server)
        return json.loads(done.stdout)["result"]["tools"][0]["name"]

    assert name(SCRIPTED) == name(SCRIPTED, "--store", tmp_path) != name([*SCRIPTED, "/dev/null"])


DRAFT_07 = {"$schema": "http://json-schema.org/draft-07/schema#"}


@pytest.mark.parametrize(
    ("field", "means_the_same"),
    [
        ({"type": "array", "items": {"type": "string"}}, True),
        ({"$ref": "#/definitions/a", "description": "An a."}, True),
        ({"properties": {"dependencies": {"default": {"items": []}}}}, True),
        ({"anyOf": [{"items": [{"type": "string"}]}]}, False),
        ({"dependencies": {"a": ["b"]}}, False),
        ({"$ref": "#/definitions/a", "maxLength": 3}, False),
        ({"prefixItems": [{"type": "string"}]}, False),
        ({"$id": "#a"}, False),
    ],
)
def test_draft_07_is_named_only_where_it_matters(client, field, means_the_same):
    schema = {"type": "object", "properties": {"n": field}, "definitions": {"a": {}}}
    tool, _ = client.start("any", inputSchema=DRAFT_07 | schema, outputSchema=DRAFT_07 | schema)
    assert tool["inputSchema"] == tool["outputSchema"] == (schema if means_the_same else DRAFT_07 | schema)


def test_note_names_our_tool_and_the_servers_own_read_result_stays_its_own(client):
    (block,) = client.call({"content": [text(LONG)]})["content"]
    text_id = re.search(rf'{READER}\(id="(\w+)"\)', block["text"])[1]
    found = client.read(id=text_id, find="line 12345")
    assert found["content"] == [text(f"at {LONG.index('line 12345')}: line 12345")] and "isError" not in found
    assert client.ask("tools/call", {"content": []}, name="read_result", arguments={"id": text_id}) == {"content": []}


@pytest.mark.parametrize("arguments", [{"id": "r_" + "0" * 12}, {"id": "../a"}, {}])
def test_unknown_id_is_a_failure(client, arguments):
    assert client.read(**arguments)["isError"]


def test_page_of_another_proxy_is_not_cut_again():
    page = {"content": [text(LONG[:9000])]}
    with running(through_proxy(SCRIPTED, "--limit", "tokens=200")) as client:
        assert client.ask("tools/call", page, name="read_result_0a1b") == page != client.call(page)


@pytest.mark.parametrize("has_folder", [False, True])
def test_any_later_proxy_answers_an_id(tmp_path, has_folder):
    options = ["--store", tmp_path] if has_folder else []
    cut = exchanged([request(1, "tools/call", answer(1, {"content": [text(LONG)]}))], *options).stdout
    arguments = {"id": re.search(rb"r_\w{12}", cut)[0].decode(), "offset": len(LONG) - 6}
    other = [*SCRIPTED, "/dev/null"]
    read = exchanged([request(1, "tools/call", name=reader_of(other), arguments=arguments)], *options, server=other)
    assert json.loads(read.stdout)["result"]["content"] == [text("19999\n")]


def test_keep_structured_sends_the_data_whole():
    with running(through_proxy(SCRIPTED, "--keep-structured", "--limit", "tokens=200")) as client:
        assert client.ask("tools/list", {"tools": [TOOL]})["tools"][0] == TOOL
        result = client.call({"content": [text(LONG)], "structuredContent": {"n": LONG}})
    assert result["structuredContent"] == {"n": LONG} and len(result["content"][0]["text"]) < 1000


def test_results_of_tasks_are_fitted(client):
    assert client.ask("tasks/result", {"content": "Done."}) == {"content": [text("Done.")]}
    task = {"taskId": "t", "status": "completed"}
    assert client.ask("tasks/get", task | {"result": {"content": "a"}}) == task | {"result": {"content": [text("a")]}}


def task_news(result):
    params = {"taskId": "t", "status": "completed", "result": result}
    return line_of({"jsonrpc": "2.0", "method": "notifications/tasks", "params": params})


def test_result_in_the_news_of_a_task_is_fitted(client):
    client.send(request(1, "subscriptions/listen", task_news({"content": "a"})))
    assert json.loads(client.line()) == json.loads(task_news({"content": [text("a")]}))


@pytest.mark.parametrize("created", [{"task": {"taskId": "t"}}, {"resultType": "task", "taskId": "t"}])
def test_result_of_a_task_is_treated_as_its_tools(client, created):
    client.start("any", _meta={"ui": {"visibility": ["app"]}})
    client.call(created)
    result = {"content": [text(LONG)]}
    assert client.ask("tasks/result", result, taskId="t") == result
    client.send(request(1, "subscriptions/listen", task_news(result)))
    assert client.line() == task_news(result)


def test_batch_with_a_call_of_read_result_gets_one_array(client):
    said = line_of([json.loads(answer(1, {"content": "a"})), json.loads(answer(2, {}))])
    own = request(3, "tools/call", name=READER, arguments={"id": "r_" + "0" * 12})
    client.send(line_of([*map(json.loads, [request(1, "tools/call", said), own, request(2, "ping")])]))
    answers = {each["id"]: each["result"] for each in json.loads(client.line())}
    assert (answers[1], answers[2]) == ({"content": [text("a")]}, {})
    assert answers[3]["content"] == [text("[no result is stored under that id]")]
    client.send(line_of([json.loads(own), {"jsonrpc": "2.0", "method": "notifications/initialized"}]))
    assert [each["id"] for each in json.loads(client.line())] == [3]


@needs_official
@pytest.mark.parametrize("revision", REVISIONS)
def test_what_the_proxy_writes_is_valid_in_the_revision(client, revision):
    params = {"_meta": {REVISION_KEY: revision}} if revision >= "2026" else {}
    if not params:
        client.ask("initialize", {"protocolVersion": revision})
    link = {"type": "resource_link", "uri": "file:///a", "name": "a"}
    fitted = client.call({"content": [text(LONG), image(mimeType=None), link], "structuredContent": [1]}, **params)
    read = client.ask("tools/call", name=READER, arguments={"id": "r_" + "0" * 12}, **params)
    for result in (fitted, read):
        official(revision, "CallToolResult").validate(result)
    official(revision, "Tool").validate(client.ask("tools/list", {"tools": []}, **params)["tools"][0])


def test_recording_holds_the_originals_and_validate_reads_it(tmp_path):
    listed, sloppy = answer(1, {"tools": [TOOL]}), answer(2, {"content": [], "is_error": True})
    asked = [request(1, "tools/list", listed), request(2, "tools/call", b"noise\n", sloppy, name="f")]
    for _ in range(2):
        exchanged(asked, "--record", tmp_path / "log.jsonl")
    assert sorted((tmp_path / "log.jsonl").read_bytes().splitlines(True)) == sorted([*asked, listed, sloppy] * 2)
    report = run("toolresult", "validate", tmp_path / "log.jsonl").stdout
    assert report.count("[near-miss-key]") == report.count("[structured-missing]") == 2
