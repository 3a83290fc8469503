"""What single vendors and models ask of a conversation is reported by validate, and mended by fit_messages."""

import base64
import json
import re

import pytest
from google.genai.types import Content
from openai.types.responses import ResponseFunctionToolCall

from conversations import asked, checked, mended, refusals, user, with_warnings
from support import DATA, PDF, PNG, b64, text
from toolresult import Store, ToolResult, file_part, fit_messages, image_part, to_messages
from vendors import media_in, text_in

CASES = [json.loads(line) for line in (DATA / "conversations.jsonl").read_text(encoding="utf-8").splitlines()]
ROWS = [{"id": number} for number in range(20_000)]
THINKING = {"type": "thinking", "thinking": "Hm.", "signature": "s"}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_case(case):
    api, (model, messages) = case["api"], case["request"].values()
    if case["valid"]:
        assert (refusals(api, case["request"]), fit_messages(api, messages, model=model)) == ([], messages)
    else:
        fitted, _ = mended(api, messages, model=model)
        assert [words for words in case["keeps"] if words not in json.dumps(fitted)] == []


def test_async_call_of_the_sdks_own_type_is_still_running():
    call = ResponseFunctionToolCall.model_validate(asked("openai_responses", "a")[0] | {"async": True})
    messages = [call, user("openai_responses", "Meanwhile?")]
    assert fit_messages("openai_responses", messages) == messages


def by_program(api):
    if api == "openai_responses":
        return [asked(api, "a")[0] | {"caller": {"type": "program", "caller_id": "p1"}}]
    program = {"type": "server_tool_use", "id": "p1", "name": "code_execution", "input": {"code": "f()"}}
    call = asked(api, "a")[0]["content"][0] | {"caller": {"type": "code_execution_20260120", "tool_id": "p1"}}
    return [{"role": "assistant", "content": [program, call]}]


def test_output_of_a_programs_call_repeats_its_caller():
    api = "openai_responses"
    for answers in (to_messages(api, [("a", "f", "ok")]), [user(api, "Stop.")]):
        fitted, _ = mended(api, by_program(api) + answers)
        assert checked(api, fitted)[1]["caller"] == {"type": "program", "caller_id": "p1"}


@pytest.mark.parametrize("api", ["openai_responses", "anthropic"])
def test_program_gets_its_whole_output_under_any_limit(api):
    store = Store()
    later = [*asked(api, "b"), *to_messages(api, [("b", "f", "ok")])]
    whole = fit_messages(api, by_program(api) + to_messages(api, [("a", "f", ROWS)]) + later)
    assert json.dumps(ROWS, separators=(",", ":")) in text_in(whole)
    assert fit_messages(api, whole, {"tokens": 50, "total_tokens": 1000}, spill=store) == whole
    cut = to_messages(api, [("a", "f", ROWS)], spill=store)
    assert "were left out" in text_in(cut)
    assert fit_messages(api, by_program(api) + cut + later, spill=store) == whole


def holding(*blocks, **keys):
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "a", "content": [*blocks], **keys}]}


def test_program_gets_only_text_on_anthropic():
    picture = {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": b64(PNG)}}
    document = {"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": "Minutes."}}
    fitted, (warning,) = mended("anthropic", [*by_program("anthropic"), holding(text("ok"), picture, document)])
    first, note, last = fitted[1]["content"][0]["content"]
    assert (first, note["type"], last, "only text" in warning) == (text("ok"), "text", text("Minutes."), True)


def test_picture_of_a_failure_does_not_end_a_program_on_anthropic():
    failure = ToolResult(None, False, "No.", None, [image_part(PNG)])
    messages = by_program("anthropic") + to_messages("anthropic", [("a", "f", failure)])
    (calls, answer), (warning,) = mended("anthropic", messages)
    assert (calls, len(answer["content"]), media_in([answer])) == (messages[0], 1, [])
    assert "was left out" in text_in([answer]) and "only text" in warning


def test_open_server_call_is_replaced_only_once_the_user_speaks():
    api = "anthropic"
    running = [*by_program(api), holding(text("ok"))]
    assert (refusals(api, running), fit_messages(api, running)) == ([], running)
    fitted, _ = mended(api, [*running, user(api, "Stop.")])
    note, call = fitted[0]["content"]
    assert ("code_execution" in note["text"], call) == (True, asked(api, "a")[0]["content"][0])


def test_server_result_whose_call_is_gone_goes_to_the_store_with_the_thinking_that_read_it():
    store = Store()
    found = {"type": "web_search_tool_result", "tool_use_id": "s1", "content": [{"title": "Tides"}]}
    messages = [{"role": "assistant", "content": [THINKING, found, THINKING, text("High.")]}]
    ((fitted,), _) = with_warnings(fit_messages, "anthropic", messages, spill=store)
    thinking, note, said = fitted["content"]
    assert (thinking, said) == (THINKING, text("High."))
    assert store.read_result(re.search(r"r_\w{12}", note["text"])[0]) == '[{"title":"Tides"}]'


def test_search_result_beside_text_becomes_text():
    found = {"type": "search_result", "source": "kb://1", "title": "Tides", "content": [text("High at noon.")]}
    fitted, _ = mended("anthropic", [*asked("anthropic", "a"), holding(text("One hit."), found)])
    assert fitted[1] == holding(text("One hit."), text("Tides (kb://1)\nHigh at noon."))


def test_cache_mark_inside_a_result_is_moved_and_is_no_error():
    mark = {"cache_control": {"type": "ephemeral"}}
    messages = [*asked("anthropic", "a"), holding(text("ok") | mark)]
    assert refusals("anthropic", messages) == []
    assert with_warnings(fit_messages, "anthropic", messages)[0][1] == holding(text("ok"), **mark)


def step(*ids):
    return asked("gemini", *ids) + to_messages("gemini", [(call_id, "f", "ok") for call_id in ids])


@pytest.mark.parametrize("as_objects", [False, True])
def test_first_call_of_each_step_since_the_user_spoke_is_signed(as_objects):
    messages = [user("gemini", "Go."), *step("a"), user("gemini", "More."), *step("b", "c"), *step("d")]
    assert refusals("gemini", messages, model="gemini-2.5-flash") == []
    assert len(refusals("gemini", messages, model="gemini-4-neon")) == 2
    given = list(map(Content.model_validate, messages)) if as_objects else messages
    fitted, _ = with_warnings(fit_messages, "gemini", given, model="gemini-3-flash-preview")
    parts = [part for message in fitted for part in Content.model_validate(message).parts if part.function_call]
    stand_in = b"skip_thought_signature_validator"
    assert [part.thought_signature for part in parts] == [None, stand_in, None, stand_in]
    assert as_objects or base64.b64decode(fitted[-2]["parts"][0]["thoughtSignature"]) == stand_in


def layout(messages):
    """Each message as the kinds of its media, with that of a result in brackets."""

    def kinds(blocks):
        for block in blocks:
            if "toolResult" in block:
                yield f"[{' '.join(kinds(block['toolResult']['content']))}]"
            elif "text" not in block:
                yield from block

    return [
        message["role"] if message["role"] != "user" else " ".join(kinds(message["content"])) for message in messages
    ]


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", ["[image document]"]),
        ("us.amazon.nova-pro-v1:0", ["[image] document"]),
        ("us.meta.llama4-maverick-17b-instruct-v1:0", ["[image document]"]),
        ("us.mistral.pixtral-large-2502-v1:0", ["[document]", "assistant", "image"]),
        ("mistral.mistral-large-3-675b-instruct", ["[document] image"]),
        ("qwen.qwen3-vl-235b-a22b", ["[] image document"]),
        ("moonshotai.kimi-k2.5", ["[] image document"]),
        ("us.writer.palmyra-x5-v1:0", ["[image document]"]),
    ],
)
def test_media_stands_where_a_model_on_bedrock_takes_it(model, expected):
    results = [("a", "f", ToolResult("Both.", content=[image_part(PNG), file_part(PDF, name="a.pdf")]))]
    written = asked("bedrock", "a") + to_messages("bedrock", results, model=model)
    fitted = with_warnings(
        fit_messages, "bedrock", asked("bedrock", "a") + to_messages("bedrock", results), model=model
    )[0]
    for messages in (written, fitted):
        assert (layout(checked("bedrock", messages)[1:]), sorted(media_in(messages))) == (expected, sorted([PNG, PDF]))
        assert (refusals("bedrock", messages, model=model), fit_messages("bedrock", messages, model=model)) == (
            [],
            messages,
        )


def test_users_next_message_does_not_follow_a_result_for_llama():
    messages = [*asked("bedrock", "a"), *to_messages("bedrock", [("a", "f", "ok")]), user("bedrock", "More.")]
    fitted, _ = mended("bedrock", messages, model="us.meta.llama4-maverick-17b-instruct-v1:0")
    assert (fitted[:2] + fitted[3:], fitted[2]["role"]) == (messages, "assistant")


def test_failure_says_so_in_its_text_for_palmyra():
    model, results = "us.writer.palmyra-x4-v1:0", [("a", "f", ToolResult(None, False, "No."))]
    expected = [{"role": "user", "content": [{"toolResult": {"toolUseId": "a", "content": [{"text": "Error: No."}]}}]}]
    assert to_messages("bedrock", results, model=model) == expected
    assert mended("bedrock", asked("bedrock", "a") + to_messages("bedrock", results), model=model)[0][1:] == expected
