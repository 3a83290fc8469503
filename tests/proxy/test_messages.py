"""What passes through the proxy, and what it answers itself."""

import json
import re
import sys

import pytest

from proxied import SCRIPTED, answer, exchanged, line_of, request, running, through_proxy
from support import REVISIONS, image, needs_official, official, run, text

LONG = "".join(f"line {number}\n" for number in range(20_000))
TOOL = {"name": "f", "inputSchema": {"type": "object"}, "outputSchema": {"type": "object", "required": ["n"]}}
REVISION_KEY = "io.modelcontextprotocol/protocolVersion"


@pytest.fixture
def client():
    with running(through_proxy(SCRIPTED)) as connected:
        yield connected


def patched(code, *options):
    """The proxy, after some Python has run in it."""
    _, *arguments = through_proxy(SCRIPTED, *options)
    return [sys.executable, "-c", f"{code}\nfrom toolresult._cli import main; main()", *arguments]


def test_what_needs_no_change_passes_byte_for_byte_and_in_order(tmp_path):
    said = [
        b'{ "jsonrpc": "2.0", "method": "notifications/progress", "params": {"progress": 1.10}}\r\n',
        b'{"jsonrpc":"2.0","id":1,"method":"sampling/createMessage","params":{"messages":[]}}\n',
        b'{"result": {"content": [{"text": "caf\\u00e9", "type": "text"}], "x": 1E2}, "id": 1, "jsonrpc": "2.0"}\n',
        b'{"jsonrpc":"2.0","id":2,"error":{"code":-32602,"message":"' + b"no " * 40_000 + b'"}}\n',
        answer(3, {"resultType": "input_required", "requestState": LONG}),
        answer(4, {"task": {"taskId": "t"}}),
        answer(5, {"content": [text(LONG)]}),
        answer("1", {"content": [text(LONG)]}),
        b'{"jsonrpc":"2.0","method":"deep","params":' + b"[" * 5000 + b"]" * 5000 + b"}\n",
    ]
    asked = [
        *(request(number, "tools/call", name="f") for number in (1, 2, 3, 4)),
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


def test_nan_and_broken_unicode_are_repaired(client):
    broken = b'{"jsonrpc":"2.0","id":1,"result":{"content":["\\ud83d caf\xe9"],"structuredContent":{"n":NaN}}}\n'
    client.send(request(1, "tools/call", broken))
    result = json.loads(client.line())["result"]
    assert result == {"content": [text("\ufffd caf\ufffd")], "structuredContent": {"n": None}}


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


def test_tools_are_listed_without_schemas_and_with_read_result_on_the_last_page(client):
    first = client.ask("tools/list", {"tools": [TOOL], "nextCursor": "2"})
    assert first == {"tools": [{"name": "f", "inputSchema": {"type": "object"}}], "nextCursor": "2"}
    (reader,) = client.ask("tools/list", {"tools": []})["tools"]
    assert (reader["name"], reader["inputSchema"]["required"]) == ("read_result", ["id"])
    assert "any letter case" in reader["inputSchema"]["properties"]["find"]["description"]


@pytest.mark.parametrize(("taken", "name"), [("f", "read_result"), ("read_result", "read_result_2")])
def test_note_names_the_tool_that_reads_the_rest(client, taken, name):
    assert [tool["name"] for tool in client.ask("tools/list", {"tools": [{"name": taken}]})["tools"]] == [taken, name]
    (block,) = client.call({"content": [text(LONG)]})["content"]
    text_id = re.search(rf'{name}\(id="(\w+)"\)', block["text"])[1]
    found = client.ask("tools/call", name=name, arguments={"id": text_id, "find": "line 12345"})
    assert found["content"] == [text(f"at {LONG.index('line 12345')}: line 12345")]
    assert client.ask("tools/call", {"content": []}, name=taken, arguments={"id": text_id}) == {"content": []}


def test_store_in_a_folder_outlives_the_proxy(tmp_path):
    cut = exchanged([request(1, "tools/call", answer(1, {"content": [text(LONG)]}))], "--store", tmp_path).stdout
    arguments = {"id": re.search(rb"r_\w{12}", cut)[0].decode(), "offset": len(LONG) - 6}
    read = exchanged([request(1, "tools/call", name="read_result", arguments=arguments)], "--store", tmp_path).stdout
    assert json.loads(read)["result"]["content"] == [text("19999\n")]


def test_keep_structured_leaves_the_schema_and_the_data():
    with running(through_proxy(SCRIPTED, "--keep-structured", "--limit", "tokens=200")) as client:
        assert client.ask("tools/list", {"tools": [TOOL]})["tools"][0] == TOOL
        result = client.call({"content": [text(LONG)], "structuredContent": {"n": LONG}})
    assert result["structuredContent"] == {"n": LONG} and len(result["content"][0]["text"]) < 1000


def test_results_of_tasks_are_fitted(client):
    assert client.ask("tasks/result", {"content": "Done."}) == {"content": [text("Done.")]}
    task = {"taskId": "t", "status": "completed"}
    assert client.ask("tasks/get", task | {"result": {"content": "a"}}) == task | {"result": {"content": [text("a")]}}


def test_batch_is_fitted_and_its_call_of_read_result_is_answered(client):
    said = line_of([json.loads(answer(1, {"content": "a"})), json.loads(answer(2, {}))])
    own = request(3, "tools/call", name="read_result", arguments={"id": "r_" + "0" * 12})
    client.send(line_of([*map(json.loads, [request(1, "tools/call", said), own, request(2, "ping")])]))
    answers = {each["id"]: each["result"] for _ in range(2) for each in json.loads(client.line())}
    assert (answers[1], answers[2]) == ({"content": [text("a")]}, {})
    assert answers[3]["content"] == [text("[no result is stored under that id]")]


@needs_official
@pytest.mark.parametrize("revision", REVISIONS)
def test_what_the_proxy_writes_is_valid_in_the_revision(client, revision):
    params = {"_meta": {REVISION_KEY: revision}} if revision >= "2026" else {}
    if not params:
        client.ask("initialize", {"protocolVersion": revision})
    link = {"type": "resource_link", "uri": "file:///a", "name": "a"}
    fitted = client.call({"content": [text(LONG), image(mimeType=None), link], "structuredContent": [1]}, **params)
    read = client.ask("tools/call", name="read_result", arguments={"id": "r_" + "0" * 12}, **params)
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
