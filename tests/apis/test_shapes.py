"""One turn, written out as each API wants it."""

import pytest

from support import APIS, PDF, PNG, WAV, b64
from toolresult import ToolResult, audio_part, file_part, image_part, multimodal_content, to_messages
from vendors import leaves

TURN = [
    ("c1", "plot", ToolResult("ok", content=[image_part(PNG)])),
    ("c2", "find", ToolResult(None, success=False, error="boom")),
    ("c3", "count", {"n": 1}),
]
PICTURE = f"data:image/png;base64,{b64(PNG)}"
LABEL = f"image (image/png, {len(PNG)} bytes)"


def test_anthropic():
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": b64(PNG)}}
    results = [
        {"type": "tool_result", "tool_use_id": "c1", "content": [{"type": "text", "text": "ok"}, picture]},
        {"type": "tool_result", "tool_use_id": "c2", "content": [{"type": "text", "text": "boom"}], "is_error": True},
        {"type": "tool_result", "tool_use_id": "c3", "content": [{"type": "text", "text": '{"n":1}'}]},
    ]
    assert to_messages("anthropic", TURN) == [{"role": "user", "content": results}]


def test_openai_chat():
    label = {"type": "text", "text": f"From tool call c1 (plot): {LABEL}"}
    assert to_messages("openai_chat", TURN) == [
        {"role": "tool", "tool_call_id": "c1", "content": f"ok\n[{LABEL} follows the tool results]"},
        {"role": "tool", "tool_call_id": "c2", "content": "Error: boom"},
        {"role": "tool", "tool_call_id": "c3", "content": '{"n":1}'},
        {"role": "user", "content": [label, {"type": "image_url", "image_url": {"url": PICTURE}}]},
    ]


def test_openai_responses():
    output = [{"type": "input_text", "text": "ok"}, {"type": "input_image", "image_url": PICTURE, "detail": "auto"}]
    assert to_messages("openai_responses", TURN) == [
        {"type": "function_call_output", "call_id": "c1", "output": output},
        {"type": "function_call_output", "call_id": "c2", "output": "Error: boom"},
        {"type": "function_call_output", "call_id": "c3", "output": '{"n":1}'},
    ]


def test_gemini():
    picture = {"inlineData": {"mimeType": "image/png", "data": b64(PNG)}}
    responses = [
        {"id": "c1", "name": "plot", "response": {"output": "ok"}, "parts": [picture]},
        {"id": "c2", "name": "find", "response": {"error": "boom"}},
        {"id": "c3", "name": "count", "response": {"output": {"n": 1}}},
    ]
    assert to_messages("gemini", TURN) == [{"role": "user", "parts": [{"functionResponse": r} for r in responses]}]


def test_bedrock():
    results = [
        {"toolUseId": "c1", "content": [{"text": "ok"}, {"image": {"format": "png", "source": {"bytes": PNG}}}]},
        {"toolUseId": "c2", "content": [{"text": "boom"}], "status": "error"},
        {"toolUseId": "c3", "content": [{"json": {"n": 1}}]},
    ]
    assert to_messages("bedrock", TURN) == [{"role": "user", "content": [{"toolResult": r} for r in results]}]


@pytest.mark.parametrize("api", APIS)
def test_no_results_give_no_messages(api):
    assert to_messages(api, []) == []


def test_anthropic_failure_holds_only_text_and_its_picture_follows_all_results():
    failure = ToolResult(None, False, "boom", content=[image_part(PNG)])
    (message,) = to_messages("anthropic", [("c1", "f", failure), ("c2", "f", "ok")])
    assert [block["type"] for block in message["content"]] == ["tool_result", "tool_result", "text", "image"]
    assert {block["type"] for block in message["content"][0]["content"]} == {"text"}


@pytest.mark.parametrize(
    ("output", "sent"), [({"$ref": "#/a"}, '{"$ref":"#/a"}'), ({"id": 2**60}, f'{{"id":{2**60}}}')]
)
def test_gemini_gets_risky_objects_as_text(output, sent):
    (message,) = to_messages("gemini", [(None, "f", output)])
    assert message["parts"] == [{"functionResponse": {"name": "f", "response": {"output": sent}}}]


def test_gemini_follow_up_has_a_turn_of_its_own():
    first, second = to_messages("gemini", [("c1", "f", multimodal_content(audio_part(WAV)))])
    assert [list(part) for part in first["parts"] + second["parts"]] == [["functionResponse"], ["text"], ["inlineData"]]


def test_bedrock_document_names_are_plain_and_unique():
    twice = multimodal_content(*[file_part(PDF, name="Q3  résumé.v2.pdf")] * 2)
    messages = [to_messages("bedrock", [(call_id, "f", twice)]) for call_id in ("c.1", "c.2")]
    names = [value for key, value in leaves(messages) if key == "name"]
    assert names == [f"Q3 r sum v2 ({suffix})" for suffix in ("c-1-1", "c-1-2", "c-2-1", "c-2-2")]


def test_openai_file_has_a_name_and_a_data_url():
    _, message = to_messages("openai_chat", [("c1", "f", multimodal_content(file_part(PDF)))])
    assert message["content"][1]["file"] == {
        "filename": "file.pdf",
        "file_data": f"data:application/pdf;base64,{b64(PDF)}",
    }
