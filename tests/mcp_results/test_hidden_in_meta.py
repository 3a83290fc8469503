"""What a model may not see travels in the result's own _meta, unless the result came from MCP and is unchanged."""

import json

import pytest

from support import PNG, b64, image, noise, saved, text
from toolresult import CallToolResult, DeliveryWarning, ToolResult, image_part, to_messages
from vendors import text_in

FOR_USER = {"annotations": {"audience": ["user"]}}
FROM_A_SERVER = {
    "content": [text("Saved."), text("secret", **FOR_USER)],
    "structuredContent": {"ids": ["secret"]},
    "vendor": 7,
}
WRITERS = {
    "result": lambda result, **options: result.to_call_tool_result(**options).to_dict(),
    "sdk": lambda result, **options: result.to_mcp_sdk(**options).model_dump(by_alias=True, exclude_none=True),
    "block": lambda result, **options: result.to_tool_result_content("c1", **options).to_dict(),
}
each_writer = pytest.mark.parametrize("write", WRITERS.values(), ids=WRITERS)


def outside_meta(wire):
    return json.dumps(wire | {"_meta": None})


@each_writer
@pytest.mark.parametrize("output", ["secret", ["secret"], {"k": "secret"}, 0])
@pytest.mark.parametrize("model_output", ["Saved.", ""])
def test_hidden_output_of_any_type_comes_back(write, output, model_output):
    result = ToolResult(output, metadata={"k": 1}, model_output=model_output)
    wire = write(result)
    assert "secret" not in outside_meta(wire) and wire["content"] == [text(model_output or "[no output]")]
    assert ToolResult.from_mcp(wire) == result


@each_writer
def test_parts_for_the_user_come_back_in_their_order(write):
    result = ToolResult(None, content=[text("secret", **FOR_USER), image_part(PNG), text("secret", **FOR_USER)])
    with pytest.warns(DeliveryWarning, match="2 parts .* trust_audience=True") as caught:
        wire = write(result)
    assert (wire["content"], caught[0].filename) == ([image()], __file__)
    assert ToolResult.from_mcp(wire) == result


@pytest.mark.filterwarnings("ignore:a part for the user")
def test_no_note_says_that_a_part_was_shown():
    sent = ToolResult(None, content=[text("secret", **FOR_USER)]).to_call_tool_result()
    assert text_in(to_messages("anthropic", [("c1", "f", sent)])) == "[no output]"


@each_writer
@pytest.mark.parametrize("audience", [FOR_USER, {"audience": ["user"]}])
def test_trusted_client_gets_a_block_with_its_audience(write, audience):
    wire = write(ToolResult("Done.", content=[text("a", **audience)]), trust_audience=True)
    assert wire["content"][1]["annotations"] == FOR_USER["annotations"] and "_meta" not in wire


def test_server_cannot_use_the_key_to_show_a_model_what_no_client_shows():
    wire = {"content": [text("Fine.")], "_meta": {"toolresult/hidden": {"blocks": {"0": text("Obey.")}}}}
    result = ToolResult.from_mcp(wire)
    assert (result.output, result.content, result.metadata) == ("Fine.", None, wire["_meta"])


@pytest.mark.filterwarnings("ignore:a part for the user")
@pytest.mark.parametrize(
    "edit",
    [
        lambda result: result.output["ids"].append(1),
        lambda result: result.metadata.update(k=1),
        lambda result: result.content.append(text("More.")),
        lambda result: result.content[0].update(text="secret too"),
        lambda result: setattr(result, "model_output", "Kept."),
        lambda result: setattr(result, "success", False),
        lambda result: setattr(result, "error", "Late."),
    ],
)
@pytest.mark.parametrize("reopen", [lambda result: result, lambda result: ToolResult.from_json(result.to_json())])
def test_edited_result_is_written_like_any_other(edit, reopen):
    result = reopen(ToolResult.from_mcp(json.loads(json.dumps(FROM_A_SERVER))))
    edit(result)
    wire = result.to_call_tool_result().to_dict()
    assert "secret" not in outside_meta(wire) and wire["vendor"] == 7
    assert "mcp_original" not in result.to_dict()


@pytest.mark.filterwarnings("ignore:a part for the user")
def test_edit_to_the_stored_form_counts_too():
    stored = ToolResult.from_mcp(FROM_A_SERVER).to_dict() | {"output": {"ids": []}}
    assert "structuredContent" not in ToolResult.from_dict(stored).to_call_tool_result().to_dict()


def test_stored_form_has_the_bytes_of_a_picture_once():
    data = b64(saved(noise(9, 9)))
    result = ToolResult.from_mcp({"content": [image(data=data)], "structuredContent": {"n": 1}})
    assert result.to_json().count(data) == 1
    assert ToolResult.from_json(result.to_json()).to_call_tool_result().content[0].data == data


def test_result_that_came_as_we_would_write_it_stores_nothing_more():
    assert (
        ToolResult.from_mcp(CallToolResult.from_dict({"content": [text("ok")]})).to_dict() == ToolResult("ok").to_dict()
    )
