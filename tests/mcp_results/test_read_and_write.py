import asyncio
import base64
import io
import json
import sys

import fastmcp
import mcp
import pytest
from PIL import Image

from support import PDF, PNG, REVISIONS, ROOT, WAV, b64, image, needs_official, official, text
from toolresult import (
    CallToolResult,
    ToolResult,
    ValidationError,
    audio_part,
    file_part,
    image_part,
    multimodal_content,
    text_part,
    to_messages,
)
from toolresult_types import ImageContent
from vendors import media_in

FOR_USER = {"audience": ["user"]}
EVERYTHING = ToolResult(
    [1, 2],
    metadata={"org.example/ms": 3},
    content=[
        text_part("a"),
        image_part(PNG, name="a.png"),
        image_part(url="https://example.org/b.png"),
        audio_part(WAV, name="c.wav"),
        file_part(PDF, mime="application/pdf", name="d e.pdf"),
        {"type": "resource_link", "uri": "db://f", "name": "f", "annotations": FOR_USER},
    ],
)


def hiding(**hidden):
    return {"_meta": {"toolresult/hidden": hidden}}


def wire(result, protocol=None):
    data = result.to_call_tool_result(protocol, trust_audience=True).to_dict()
    data.pop("resultType", None)
    return data


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (ToolResult("ok"), {"content": [text("ok")]}),
        (ToolResult(None), {"content": []}),
        (ToolResult([1]), {"content": [text("[1]")]}),
        (ToolResult({"n": 1}), {"content": [text('{"n":1}')], "structuredContent": {"n": 1}}),
        (ToolResult({"n": 1}, model_output="one"), {"content": [text("one")]} | hiding(output={"n": 1})),
        (
            ToolResult({"n": 1}, model_output=""),
            {"content": [text("[no output]")]} | hiding(output={"n": 1}, filler=True),
        ),
        (
            ToolResult("secret", model_output="", content=[image_part(PNG)]),
            {"content": [image()]} | hiding(output="secret"),
        ),
        (ToolResult("half", False, "boom"), {"content": [text("boom"), text("half")], "isError": True}),
        (ToolResult(None, False, "boom", content=[text_part("boom")]), {"content": [text("boom")], "isError": True}),
        (ToolResult("ok", metadata={"k": 1}), {"content": [text("ok")], "_meta": {"k": 1}}),
        (multimodal_content(image_part(PNG, name="a")), {"content": [image(_meta={"toolresult/name": "a"})]}),
        (multimodal_content(image_part(url=f"data:image/png;base64,{b64(PNG)}")), {"content": [image()]}),
    ],
)
def test_to_mcp(result, expected):
    assert wire(result) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"content": [text("ok")]}, ToolResult("ok")),
        ({"content": [text("a"), text("b")]}, ToolResult("a", content=[text("b")])),
        ({"content": [text("boom")], "isError": True}, ToolResult(None, False, "boom")),
        ({"content": [text('{ "n": 1 }')], "structuredContent": {"n": 1}}, ToolResult({"n": 1})),
        ({"content": [text("one")], "structuredContent": {"n": 1}}, ToolResult({"n": 1}, model_output="one")),
        ({"content": [], "structuredContent": [1], "_meta": {"k": 1}}, ToolResult([1], metadata={"k": 1})),
        (
            {"content": [image()], "structuredContent": {"n": 1}},
            ToolResult({"n": 1}, content=[image_part(PNG)], model_output=""),
        ),
        (
            {"content": [text("trace", annotations=FOR_USER), text("boom")], "isError": True},
            ToolResult(None, False, "boom", content=[text("trace", annotations=FOR_USER), text("boom")]),
        ),
    ],
)
def test_from_mcp(data, expected):
    assert ToolResult.from_mcp(data) == expected
    assert ToolResult.from_mcp(mcp.types.CallToolResult.model_validate(data)) == expected


def test_file_is_an_embedded_resource_and_url_is_a_link():
    blocks = wire(EVERYTHING)["content"]
    assert [block["type"] for block in blocks[2:]] == ["image", "resource_link", "audio", "resource", "resource_link"]
    assert blocks[3]["uri"] == "https://example.org/b.png"
    assert blocks[5]["resource"] == {
        "uri": "toolresult:///4/d%20e.pdf",
        "mimeType": "application/pdf",
        "blob": b64(PDF),
    }


def test_media_in_a_typed_output_travels_as_data_and_as_a_block():
    result = ToolResult(ImageContent.from_dict(image()))
    assert wire(result)["structuredContent"] == result.to_dict()["output"] == image()
    assert wire(result)["content"] == [text("[image 1]"), image()]


def test_only_the_newest_revision_takes_a_list_as_structured_content():
    assert [revision for revision in REVISIONS if "structuredContent" in wire(EVERYTHING, revision)] == ["2026-07-28"]


@needs_official
@pytest.mark.filterwarnings("ignore:a part for the user")
@pytest.mark.parametrize("revision", REVISIONS)
def test_output_is_valid_in_each_revision(revision):
    official(revision, "CallToolResult").validate(EVERYTHING.to_call_tool_result(revision).to_dict())
    if revision >= "2025-06-18":
        official(revision, "CallToolResult").validate(EVERYTHING.to_call_tool_result().to_dict())
    if revision >= "2025-11-25":
        official(revision, "ToolResultContent").validate(EVERYTHING.to_tool_result_content("c1").to_dict())


def test_oldest_revision_gets_stand_ins_that_come_back():
    old = wire(EVERYTHING, "2024-11-05")
    assert {block["type"] for block in old["content"]} == {"text", "image", "resource"}
    assert old["content"][4]["resource"]["blob"] == b64(WAV)
    assert (old["content"][6]["text"], old["content"][6]["annotations"]) == ("[link: f at db://f]", FOR_USER)
    assert ToolResult.from_mcp(old).to_dict()["content"] == EVERYTHING.to_dict()["content"]


def test_tool_result_content_is_never_empty():
    block = ToolResult(None).to_tool_result_content("c1")
    assert block.to_dict() == {"type": "tool_result", "toolUseId": "c1", "content": [text("[no output]")]}
    assert ToolResult.from_mcp(ToolResult("ok").to_tool_result_content("c1")) == ToolResult("ok")


def test_unknown_revision_lists_the_known_ones():
    with pytest.raises(ValueError, match="2025-06-18"):
        ToolResult("ok").to_call_tool_result("2025")


@pytest.mark.parametrize(
    ("value", "path"),
    [
        ({"content": [image(data="AAAAA")]}, "/content/0/data"),
        ({"content": [text("boom")], "is_error": True}, "/is_error"),
        ({"content": [], "structured_content": {"n": 1}}, "/structured_content"),
        ({"content": [text("Which city?")], "resultType": "input_required"}, "/resultType"),
        (mcp.types.InputRequiredResult(request_state="a"), "/resultType"),
        ({}, "/content"),
        ("text", ""),
    ],
)
def test_from_mcp_refuses(value, path):
    with pytest.raises(ValidationError) as caught:
        ToolResult.from_mcp(value)
    assert caught.value.path == path


def test_sdk_object_keeps_nulls_inside_payloads():
    result = ToolResult({"next": None}, metadata={"k": None})
    assert isinstance(result.to_mcp_sdk(), mcp.types.CallToolResult)
    assert ToolResult.from_mcp(result.to_mcp_sdk()) == result


def test_missing_sdk_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp.types", None)
    with pytest.raises(ImportError, match="mcp extra"):
        ToolResult("ok").to_mcp_sdk()


def test_broken_sdk_is_not_called_missing(monkeypatch, tmp_path):
    (tmp_path / "mcp").mkdir()
    (tmp_path / "mcp" / "__init__.py").write_text("from pydantic import no_such_name")
    monkeypatch.syspath_prepend(tmp_path)
    for name in ("mcp", "mcp.types"):
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(ImportError, match="no_such_name"):
        ToolResult("ok").to_mcp_sdk()


def test_fastmcp_client_result_is_an_mcp_result():
    server = fastmcp.FastMCP("charts")

    @server.tool
    def plot() -> mcp.types.CallToolResult:
        return ToolResult({"n": 1}, False, "boom", content=[image_part(PNG)]).to_mcp_sdk()

    async def call():
        async with fastmcp.Client(server) as client:
            return await client.call_tool("plot", raise_on_error=False)

    answer = asyncio.run(call())
    for result in (ToolResult.from_mcp(answer), ToolResult.of(answer)):
        assert (result.output, result.error, result.content) == ({"n": 1}, "boom", [image_part(b64(PNG))])
    (message,) = to_messages("anthropic", [("c1", "plot", answer)])
    assert (message["content"][0]["is_error"], media_in(message)) == (True, [PNG])


@pytest.mark.parametrize(
    "block",
    [
        {"type": "resource", "resource": {"uri": "db://cut\ud83d", "blob": b64(PDF)}},
        {"type": "resource", "resource": {"uri": "db://cut\ud83d", "text": "a"}},
        {"type": "resource_link", "uri": "db://cut\ud83d", "name": "a"},
        {
            "type": "resource_link",
            "uri": "https://a.example/\ud83d",
            "name": "a",
            "_meta": {"toolresult/type": "image"},
        },
        {"type": "audio", "data": b64(WAV), "mimeType": "audio/wav", "_meta": {"toolresult/name": "\ud83d"}},
    ],
)
@pytest.mark.filterwarnings("ignore:.*half of a surrogate pair")
def test_half_a_pair_in_an_address_is_replaced(block):
    assert "\ufffd" in ToolResult.from_mcp({"content": [block]}).to_call_tool_result("2024-11-05").to_json()
    messages = to_messages("openai_chat", [("c1", "f", CallToolResult.from_dict({"content": [block]}))])
    assert "\ufffd".encode() in json.dumps(messages, ensure_ascii=False).encode()


def test_real_client_gets_the_picture_and_the_failure():
    server = ROOT / "examples" / "mcp" / "server.py"

    async def call():
        async with mcp.Client(mcp.StdioServerParameters(command=sys.executable, args=[str(server)])) as client:
            return [await client.call_tool("plot", {"values": values}) for values in ([3, 9], [])]

    chart, failure = map(ToolResult.from_mcp, asyncio.run(call()))
    assert chart.output == '{"highest":9}'
    assert chart.content[0]["name"] == "chart.png"
    assert Image.open(io.BytesIO(base64.b64decode(chart.content[0]["data"]))).size == (40, 100)
    assert (failure.success, failure.error) == (False, "There is nothing to plot.")
