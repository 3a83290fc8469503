"""from_messages reads results back, so that a conversation can move to another API."""

import json
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations import asked, checked, conversation, with_warnings
from results import wrappers
from support import APIS, JPEG, PDF, PNG, b64, hosted_apis
from toolresult import DeliveryWarning, ToolResult, file_part, from_messages, image_part, to_messages
from vendors import media_in, text_in


@pytest.mark.parametrize("media", ["auto", "follow_up"])
def test_results_come_back_with_their_media_and_their_failures(api, media):
    turn = [
        ("a", "f", ToolResult("Drawn.", content=[image_part(PNG)])),
        ("b", "f", ToolResult(None, False, "boom", content=[image_part(JPEG)])),
        ("c", "f", ToolResult("plain")),
    ]
    assert from_messages(api, asked(api, "a", "b", "c") + to_messages(api, turn, media)) == turn


@hosted_apis
def test_document_comes_back(api):
    ((_, _, result),) = from_messages(
        api, conversation(api, [ToolResult("ok", content=[file_part(PDF, name="a.pdf")])])
    )
    assert [(part["name"], part["data"]) for part in result.to_dict()["content"]] == [("a.pdf", b64(PDF))]


@pytest.mark.parametrize("api", ["gemini", "bedrock"])
def test_object_comes_back_as_an_object(api):
    assert from_messages(api, conversation(api, [{"n": 1}]))[0][2].output == {"n": 1}


def test_name_is_empty_if_the_call_is_not_there():
    assert from_messages("anthropic", to_messages("anthropic", [("c1", "f", "ok")])) == [("c1", "", ToolResult("ok"))]


def test_gemini_calls_without_ids_each_get_their_own_picture():
    turn = [(None, "f", ToolResult("ok", content=[image_part(raw)])) for raw in (PNG, JPEG)]
    assert from_messages("gemini", to_messages("gemini", turn, "follow_up")) == turn


def test_users_own_picture_is_no_tools():
    own = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64(PNG)}"}}
    messages = [*conversation("openai_chat", ["ok"]), {"role": "user", "content": [own]}]
    assert from_messages("openai_chat", messages) == [("c0", "f", ToolResult("ok"))]


def test_uploaded_file_becomes_a_note_and_a_warning():
    output = {"type": "function_call_output", "call_id": "c1", "output": [{"type": "input_file", "file_id": "f1"}]}
    with pytest.warns(DeliveryWarning, match="only its own API"):
        ((_, _, result),) = from_messages("openai_responses", [output])
    assert "left out" in str(result)


OUR_LINES = r"(?m)^(Error:\s*)?(\[attached: .*\]|\[.* follows the tool results\]|From tool call .*)$|^Error:"


def spelled(node):
    """With each JSON object that a model reads as its text."""
    if isinstance(node, list):
        return [spelled(item) for item in node]
    if not isinstance(node, dict):
        return node
    if isinstance(data := node.get("json", node.get("output")), dict):
        return {"text": json.dumps(data, ensure_ascii=False)}
    return {key: spelled(value) for key, value in node.items()}


def seen(messages):
    """The media and the words, without the lines that only tie the two together."""
    return sorted(media_in(messages)), re.findall(r"\w+", re.sub(OUR_LINES, "", text_in(spelled(messages))))


@pytest.mark.parametrize("source", APIS)
@settings(max_examples=120)
@given(result=wrappers, target=st.sampled_from(APIS), media=st.sampled_from(["auto", "follow_up"]))
def test_what_the_model_sees_survives_a_move_or_a_warning_says_what_did_not(source, result, target, media):
    first, _ = with_warnings(conversation, source, [result], media=media)
    (call,) = from_messages(source, first)
    moved, warned = with_warnings(to_messages, target, [call])
    assert call[2].success == result.success
    if not warned:
        assert seen(checked(target, moved)) == seen(first[2:])
