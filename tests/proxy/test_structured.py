"""What the proxy does with data for a program or a widget, and what it does for single clients and tools."""

import json

import pytest

from cuts import id_in, paged
from proxied import SCRIPTED, answer, request, running, through_proxy
from support import WAV, b64, text
from toolresult import estimate_tokens

LOG = "".join(f"line {number}\n" for number in range(20_000))
ROWS = [{"id": number, "tags": ["a", "b", "c"]} for number in range(3000)]
FOUND = [text("Found 3000 orders.")]
NOTE_KEY = "toolresult/note"


@pytest.fixture(scope="module")
def client():
    with running(through_proxy(SCRIPTED)) as connected:
        yield connected


def sent(client, data):
    result = client.call({"content": FOUND, "structuredContent": data})
    assert result["content"] == FOUND
    return result["structuredContent"]


def tokens_of(data):
    return estimate_tokens(json.dumps(data, separators=(",", ":")))


def test_program_gets_every_item_and_key(client):
    client.start("a program")
    for data in ({"rows": ROWS}, {str(row["id"]): row for row in ROWS}):
        assert sent(client, data) == data


@pytest.mark.parametrize("name", ["a program", "claude-code"])
def test_long_strings_are_cut_with_their_notes_inside(client, name):
    client.start(name, outputSchema={"type": "object", "required": ["logs", "title"]})
    data = sent(client, {"title": "t" * 900, "logs": [LOG, LOG.upper()], "ratio": 0.5})
    assert 14_000 < tokens_of(data) <= 15_000 and list(data) == ["title", "logs", "ratio"]
    assert data["title"] == "t" * 900 and [paged(client, id_in(log)) for log in data["logs"]] == [LOG, LOG.upper()]


def test_long_string_is_cut_even_if_the_lists_stay_over_the_limit(client):
    client.start("a program")
    data = sent(client, {"rows": ROWS, "log": LOG})
    assert data["rows"] == ROWS and len(data["log"]) < 1000 and paged(client, id_in(data["log"])) == LOG


@pytest.mark.parametrize(
    "schema",
    [{"properties": {"log": {"pattern": "^[a-z0-9 \n]*$"}}}, {"$ref": "other.json"}, {"type": 7}],
    ids=["would break", "refers to another file", "is no schema"],
)
def test_data_goes_whole_unless_its_schema_is_known_to_hold(client, schema):
    client.start("claude-code", outputSchema=schema)
    assert sent(client, {"log": LOG}) == {"log": LOG}


def test_data_of_a_tool_that_was_not_listed_goes_whole(client):
    result = {"content": FOUND, "structuredContent": {"log": LOG}}
    assert client.ask("tools/call", result, name="unlisted") == result


@pytest.mark.parametrize("name", ["claude-code", "codex-mcp-client"])
def test_client_that_shows_the_data_to_its_model_gets_shorter_lists(client, name):
    client.start(name)
    whole = {"total": 3000, "rows": ROWS}
    data = sent(client, whole)
    rows = data["rows"]
    assert 14_000 < tokens_of(data) <= 15_000 and (data["total"], rows[0], rows[-1]) == (3000, ROWS[0], ROWS[-1])
    assert f"{3000 - len(rows):,} of the 3,000 items of /rows" in data[NOTE_KEY]
    assert json.loads(paged(client, id_in(data[NOTE_KEY]))) == whole


def test_client_may_name_itself_in_each_request(client):
    client.start("a program")
    meta = {"io.modelcontextprotocol/clientInfo": {"name": "claude-code"}}
    result = client.call({"content": FOUND, "structuredContent": {"rows": ROWS}}, _meta=meta)
    assert NOTE_KEY in result["structuredContent"]


@pytest.mark.parametrize(
    "schema",
    [{"properties": {"rows": {}}, "additionalProperties": False}, {"properties": {"rows": {"minItems": 3000}}}],
)
def test_lists_stay_whole_if_the_schema_would_break(client, schema):
    client.start("claude-code", outputSchema=schema)
    assert sent(client, {"rows": ROWS}) == {"rows": ROWS}


@pytest.mark.parametrize(("revision", "tool"), [("2025-11-25", {"outputSchema": {}}), ("2026-07-28", {})])
def test_null_stays(client, revision, tool):
    client.start("a program", revision, **tool)
    result = client.call({"content": [text(LOG)], "structuredContent": None})
    assert result["structuredContent"] is None


def test_null_that_its_revision_forbids_and_no_schema_asks_for_is_left_out(client):
    client.start("a program", "2025-11-25")
    assert client.call({"content": FOUND, "structuredContent": None}) == {"content": FOUND}


def test_list_gets_a_key_in_a_revision_that_takes_only_objects(client):
    client.start("a program", "2025-11-25")
    assert sent(client, ROWS) == {"result": ROWS}


@pytest.mark.parametrize("meta", [{"ui": {"resourceUri": "ui://a"}}, {"openai/outputTemplate": "ui://a"}])
def test_widget_gets_its_data_whole_and_the_model_no_copy(client, meta):
    client.start("claude-code", _meta=meta)
    data = {"rows": ROWS, "log": LOG}
    for blocks in ({}, {"content": []}):
        assert client.call(blocks | {"structuredContent": data}) == {"content": [], "structuredContent": data}
    result = client.call({"content": [text(LOG)], "structuredContent": data})
    assert result["structuredContent"] == data and estimate_tokens(result["content"][0]["text"]) <= 15_000


@pytest.mark.parametrize("meta", [{"ui": {"visibility": ["app"]}}, {"openai/visibility": "private"}])
def test_result_that_only_the_app_sees_passes_byte_for_byte(client, meta):
    client.start("claude-ai", _meta=meta)
    said = answer(1, {"content": [text(LOG * 6)], "structuredContent": {"log": LOG}})
    client.send(request(1, "tools/call", said, name="f"))
    assert client.line() == said


@pytest.mark.parametrize("body", [{"text": LOG * 6}, {"blob": b64(LOG.encode() * 6)}], ids=["text", "blob"])
def test_widget_in_a_result_is_not_cut(client, body):
    client.start("claude-ai")
    widget = {"type": "resource", "resource": {"uri": "ui://a", "mimeType": "text/html"} | body}
    same, cut = client.call({"content": [widget, text(LOG)]})["content"]
    assert same == widget and 14_000 < estimate_tokens(cut["text"]) <= 15_000


def test_tool_gets_the_larger_size_that_it_declares(client):
    client.start("claude-code", _meta={"anthropic/maxResultSizeChars": 300_000})
    result = {"content": [text(LOG)], "structuredContent": {"log": LOG}}
    assert client.call(result) == result
    assert 290_000 < len(client.call({"content": [text(LOG * 2)]})["content"][0]["text"]) <= 300_000


def test_smaller_size_that_a_tool_declares_changes_nothing(client):
    client.start("claude-code", _meta={"anthropic/maxResultSizeChars": 100})
    assert estimate_tokens(client.call({"content": [text(LOG)]})["content"][0]["text"]) > 14_000


def test_users_limit_outranks_the_size_that_a_tool_declares():
    with running(through_proxy(SCRIPTED, "--limit", "tokens=200")) as client:
        client.start("claude-code", _meta={"anthropic/maxResultSizeChars": 300_000})
        assert estimate_tokens(client.call({"content": [text(LOG)]})["content"][0]["text"]) <= 200


def test_only_claude_desktop_has_a_limit_on_bytes(client):
    result = {"content": [{"type": "audio", "data": b64(WAV + bytes(900_000)), "mimeType": "audio/wav"}]}
    client.start("a program")
    assert client.call(result) == result
    client.start("claude-ai")
    (note,) = client.call(result)["content"]
    assert "message_bytes; the original is at /" in note["text"]
