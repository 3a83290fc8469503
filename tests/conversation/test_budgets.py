"""fit_messages brings a whole history within an API's limits."""

import copy
import itertools
import json

import anthropic.types
import google.genai.types
import openai.types.chat
import openai.types.responses
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from conversations import asked, checked, conversation, pictures_in, user, with_warnings
from results import wrappers
from support import APIS, JPEG, PDF, PNG, b64, hosted_apis, noise, pdf, png, saved, text
from toolresult import ToolResult, file_part, fit_messages, from_messages, image_part, to_messages
from vendors import leaves, media_in, text_in

SEEDS = itertools.count(2000)


def shots(count):
    """Each picture's width is its number."""
    return [ToolResult(f"step {n}", content=[image_part(png(n, 1))]) for n in range(1, count + 1)]


def fitted(api, messages, **limits):
    before = copy.deepcopy(messages)
    result, warned = with_warnings(fit_messages, api, messages, limits)
    assert messages == before
    assert with_warnings(fit_messages, api, result, limits)[0] == result
    return result, warned


def widths(messages):
    return [picture.width for picture in pictures_in(messages)]


def picture_block(raw, mime="image/png"):
    return {"type": "image", "source": {"type": "base64", "media_type": mime, "data": b64(raw)}}


def answer(*blocks, call_id="c1", **fields):
    result = {"type": "tool_result", "tool_use_id": call_id, "content": list(blocks), **fields}
    return [*asked("anthropic", call_id), {"role": "user", "content": [result]}]


def swapped(messages, old, new):
    """The conversation as a less careful program would have built it."""
    return eval(repr(messages).replace(b64(old), b64(new)).replace(repr(old), repr(new)))


@hosted_apis
def test_conversation_that_fits_comes_back_equal(api):
    messages = conversation(api, [*shots(3), {"n": 1}, ToolResult(None, False, "boom", content=[file_part(PDF)])])
    assert fitted(api, messages) == (messages, [])


@pytest.mark.parametrize("media", ["auto", "follow_up"])
def test_oldest_media_becomes_notes(api, media):
    messages = conversation(api, shots(4), media=media)
    result, (warning,) = fitted(api, messages, images=3)
    assert widths(checked(api, result)) == [4]
    assert text_in(result).count("was left out") == 3 and "oldest 3" in warning
    assert [call[:2] for call in from_messages(api, result)] == [(f"c{n}", "f") for n in range(4)]
    assert all(f"step {n}" in text_in(result) for n in range(1, 5))


def test_prefix_changes_only_once_for_each_batch(api):
    results = [fitted(api, conversation(api, shots(count)), images=10)[0] for count in range(1, 31)]
    changes = [n for n, (old, new) in enumerate(itertools.pairwise(results), 2) if new[: len(old)] != old]
    assert changes == [11, 17, 23, 29]
    assert all(5 <= len(widths(result)) <= 10 for result in results[4:])


def test_history_without_its_calls_is_dropped_in_batches_too():
    assert widths(fitted("anthropic", conversation("anthropic", shots(5))[2::2], images=4)[0]) == [4, 5]


def test_loop_that_keeps_the_fitted_history_sends_the_same_as_one_that_keeps_the_whole(api):
    whole, kept = [], []
    for number, result in enumerate(shots(15)):
        turn = asked(api, f"c{number}") + to_messages(api, [(f"c{number}", "f", result)])
        whole, kept = whole + turn, fitted(api, kept + turn, images=4)[0]
        assert kept == fitted(api, whole, images=4)[0]


@hosted_apis
def test_request_is_brought_under_its_size(api):
    results = [ToolResult("ok", content=[image_part(PNG + bytes([n]) * 3_000_000)]) for n in range(14)]
    result, _ = with_warnings(fit_messages, api, conversation(api, results))
    most = {"anthropic": 32, "gemini": 20, "bedrock": 25}.get(api, 50) * 1_000_000
    assert most / 3 < len(json.dumps(result, default=b64)) < most
    assert media_in(result)[-1][-1] == 13


def test_long_texts_count_towards_the_size_of_a_request():
    messages = [user("anthropic", "x" * 29_000_000), *answer(picture_block(PNG + bytes(3_000_000)))]
    assert media_in(with_warnings(fit_messages, "anthropic", messages)[0]) == []


@pytest.mark.parametrize("media", ["auto", "follow_up"])
def test_damaged_picture_that_another_program_sent_becomes_a_note(api, media):
    messages = swapped(conversation(api, shots(2), media=media), png(1, 1), png(1, 1)[:-20])
    result, (warning,) = fitted(api, messages)
    assert widths(checked(api, result)) == [2]
    assert "c0" in warning and "cut short" in text_in(result)


@hosted_apis
def test_old_results_are_shrunk_tiled_shortened_and_cut(api):
    parts = [image_part(png(300, 200)), image_part(png(10, 250)), file_part(pdf(4))]
    messages = conversation(api, [ToolResult("head" + "." * 5000 + "tail", content=parts)])
    result, warned = fitted(api, messages, image_pixels=150, pdf_pages=2, text_characters=2000)
    *pictures, document = media_in(checked(api, result))
    assert [picture.size for picture in pictures_in([{"bytes": raw} for raw in pictures])] == [
        (150, 100),
        *[(10, 125)] * 2,
    ]
    assert document.count(b"/MediaBox") == 2 and len(warned) == 3
    assert "head" in text_in(result) and "tail" in text_in(result) and text_in(result).count(".") < 2000


def test_earlier_pictures_shrink_once_there_are_more_than_twenty():
    first = ToolResult("wide", content=[image_part(png(3000, 30))])
    assert widths(fitted("anthropic", conversation("anthropic", [first, *shots(19)]))[0])[0] == 3000
    assert widths(fitted("anthropic", conversation("anthropic", [first, *shots(20)]))[0])[0] == 2000


def test_users_own_picture_counts_and_stays():
    own = {"role": "user", "content": [picture_block(png(99, 1))] * 2}
    result, _ = fitted("anthropic", [own, *conversation("anthropic", shots(2))], images=3)
    assert widths(result) == [99, 99, 2] and result[0] is own


def test_warning_says_when_the_users_own_content_is_the_trouble():
    messages = [{"role": "user", "content": [picture_block(PNG), picture_block(PNG[:-20])]}]
    result, warned = fitted("anthropic", messages, images=1)
    assert result == messages
    assert "message 0" in warned[0] and "cut short" in warned[0] and "still over its limit on images" in warned[1]


def test_users_large_picture_keeps_the_count_at_twenty():
    own = {"role": "user", "content": [picture_block(png(3000, 1))]}
    found = widths(fitted("anthropic", [own, *conversation("anthropic", shots(25))])[0])
    assert found[0] == 3000 and found[-1] == 25 and len(found) <= 20


def test_wrong_type_is_corrected_and_the_cache_mark_stays():
    mark = {"cache_control": {"type": "ephemeral"}}
    result, _ = fitted("anthropic", answer(picture_block(JPEG) | mark))
    assert result == answer(picture_block(JPEG, "image/jpeg"), **mark)


def test_picture_leaves_a_failure_where_only_text_is_taken():
    result, _ = fitted("anthropic", answer(text("boom"), picture_block(PNG), is_error=True))
    assert result[1:] == to_messages(
        "anthropic", [("c1", "f", ToolResult(None, False, "boom", None, [image_part(PNG)]))]
    )


def test_picture_leaves_a_chat_tool_message():
    part = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64(PNG)}"}}
    tools = [{"role": "tool", "tool_call_id": i, "content": [text("ok"), part]} for i in ("a", "b")]
    result, _ = fitted("openai_chat", asked("openai_chat", "a", "b") + tools)
    assert [message["role"] for message in checked("openai_chat", result)][:4] == ["assistant", "tool", "tool", "user"]
    assert media_in(result[3:]) == [PNG, PNG]


def test_blocks_that_only_the_api_can_read_stay():
    found = {"type": "search_result", "source": "a", "title": "b", "content": [text("c")]}
    for block in (found, {"type": "image", "source": {"type": "file", "file_id": "f1"}}):
        assert fitted("anthropic", answer(block)) == (answer(block), [])


def test_nul_leaves_an_old_result(api):
    messages = eval(repr(conversation(api, ["a~b", {"k": "a~b"}])).replace("~", "\\0"))
    assert not any("\0" in str(value) for _, value in leaves(checked(api, fitted(api, messages)[0])))


def test_id_of_an_earlier_turn_draws_a_warning_unless_the_api_is_known_to_take_it(api):
    messages = conversation(api, ["ok"]) * 2
    result, warned = fitted(api, messages)
    assert result == messages
    assert ["earlier result" in warning for warning in warned] == ([] if api == "anthropic" else [True])


SDK_OBJECTS = {
    "anthropic": lambda m: m | {"content": [anthropic.types.ToolUseBlock(**block) for block in m["content"]]},
    "openai_chat": lambda m: openai.types.chat.ChatCompletionMessage(**m),
    "openai_responses": lambda m: openai.types.responses.ResponseFunctionToolCall(**m),
    "gemini": google.genai.types.Content.model_validate,
}


@pytest.mark.parametrize("api", SDK_OBJECTS)
def test_sdks_objects_are_read_and_passed_on(api):
    messages = conversation(api, shots(3))
    calls = [
        n for n, message in enumerate(messages) if message.get("role") in ("assistant", "model") or "name" in message
    ]
    for n in calls:
        messages[n] = SDK_OBJECTS[api](messages[n])
    result, _ = fitted(api, messages, images=1)
    assert all(result[n] is messages[n] for n in calls) and widths(result) == [3]
    assert [name for _, name, _ in from_messages(api, messages)] == ["f"] * 3


def test_gemini_history_of_sdk_objects_alone():
    messages = [google.genai.types.Content.model_validate(m) for m in conversation("gemini", shots(3))]
    result = [google.genai.types.Content.model_validate(m) for m in fitted("gemini", messages, images=1)[0]]
    assert [len(content.parts[0].function_response.parts or ()) for content in result[2::2]] == [0, 0, 1]
    assert result[-1] == messages[-1]


def test_each_call_decodes_only_what_is_new(api, decodes):
    turn, messages = conversation(api, [ToolResult("ok", content=[image_part(PNG)])]), []
    for number in range(4):
        messages += swapped(turn, PNG, saved(noise(60, 40, next(SEEDS))))
        decodes.clear()
        with_warnings(fit_messages, api, eval(repr(messages)), {"image_pixels": 30})
        assert len(decodes) == 1, number


@pytest.mark.parametrize("wrong", [{"messages": []}, "hello", None])
def test_what_is_no_list_of_messages_is_refused(wrong):
    with pytest.raises(ValueError, match="list of a conversation's messages"):
        fit_messages("anthropic", wrong)


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
@pytest.mark.parametrize("api", APIS)
@settings(max_examples=60)
@given(
    results=st.lists(wrappers, min_size=1, max_size=4),
    media=st.sampled_from(["auto", "follow_up"]),
    limits=st.fixed_dictionaries({"images": st.integers(0, 2)}, optional={"text_characters": st.integers(0, 150)}),
)
def test_any_conversation_fits_and_keeps_its_calls(api, results, media, limits):
    result, _ = fitted(api, conversation(api, results, media=media), **limits)
    assert sum(raw in (PNG, JPEG) for raw in media_in(checked(api, result))) <= limits["images"]
    assert [(i, r.success) for i, _, r in from_messages(api, result)] == [
        (f"c{n}", r.success) for n, r in enumerate(results)
    ]


@pytest.mark.parametrize("fields", [{}, {"content": ""}, {"content": []}, {"content": [text(" ")]}])
def test_failure_without_words_gets_some(fields):
    result = {"type": "tool_result", "tool_use_id": "c1", "is_error": True} | fields
    assert "the tool failed" in text_in(
        checked("anthropic", fitted("anthropic", [{"role": "user", "content": [result]}])[0])
    )
