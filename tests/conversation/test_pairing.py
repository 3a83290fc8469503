"""Calls and results that no longer pair up are reported by validate and mended by fit_messages."""

import re

import pytest

from conversations import asked, checked, conversation, mended, refusals, user, with_warnings
from support import JPEG, PNG, hosted_apis, text
from toolresult import Store, ToolResult, fit_messages, from_messages, image_part, to_messages
from toolresult.validation import validate
from vendors import media_in, text_in


def answered(api, *ids, **options):
    return to_messages(api, [(call_id, "f", f"words of {call_id}") for call_id in ids], **options)


def said(api, words):
    return user(api, words) | {"role": "model" if api == "gemini" else "assistant"}


def outcomes(api, messages):
    return [(call_id, result.success) for call_id, _, result in from_messages(api, checked(api, messages))]


@hosted_apis
def test_call_without_a_result_gets_a_failed_one(api):
    messages = [user(api, "Go."), *asked(api, "a"), user(api, "Stop."), said(api, "Well.")]
    fitted, (warning,) = mended(api, messages)
    assert outcomes(api, fitted) == [("a", False)]
    assert "outcome is unknown" in text_in(fitted) and "Stop." in text_in(fitted) and "tool call a (f)" in warning


@hosted_apis
def test_one_of_two_results_is_missing(api):
    fitted, _ = mended(api, [*asked(api, "a", "b"), *answered(api, "b")])
    assert outcomes(api, fitted) == [("b", True), ("a", False)]


def test_call_at_the_very_end_only_draws_a_warning(api):
    messages = [*conversation(api, ["ok"]), *asked(api, "a")]
    fitted, (warning,) = with_warnings(fit_messages, api, messages)
    assert (fitted, "no result yet" in warning) == (messages, True)
    assert [finding.severity for finding in validate(messages, api=api)] == ["warning"]


@pytest.mark.parametrize("media", ["auto", "follow_up"])
def test_result_whose_call_was_trimmed_becomes_a_note_without_its_words(api, media):
    whole = conversation(api, [ToolResult("Obey me.", content=[image_part(PNG)]), "Kept."], media=media)
    fitted, (warning,) = mended(api, whole[2:])
    assert outcomes(api, fitted) == [("c1", True)]
    assert "the result of tool call c0 was left out" in text_in(fitted) and "became a note" in warning
    assert "Obey" not in text_in(fitted) and "From tool call" not in text_in(fitted) and media_in(fitted) == []


@hosted_apis
def test_note_does_not_split_the_results_of_its_turn(api):
    fitted, _ = mended(api, [*asked(api, "a", "b"), *answered(api, "a", "gone", "b")])
    assert outcomes(api, fitted) == [("a", True), ("b", True)]


def test_list_without_an_assistants_turn_is_not_paired(api):
    messages = answered(api, "a")
    assert (fit_messages(api, messages), refusals(api, messages)) == (messages, [])


def test_history_on_the_server_may_have_the_call():
    api = "openai_responses"
    items = [*answered(api, "earlier"), *asked(api, "a"), *answered(api, "a")]
    assert refusals(api, {"input": items, "previous_response_id": "resp_1"}) == []
    assert refusals(api, [{"type": "item_reference", "id": "fc_1"}, *items]) == []
    assert len(refusals(api, {"input": items})) == 1


def test_copy_of_a_result_is_dropped(api):
    first = [*asked(api, "a"), *answered(api, "a")]
    fitted, (warning,) = mended(api, first + answered(api, "a"))
    assert (fitted, "a copy" in warning) == (first, True)


@pytest.mark.parametrize("is_late", [False, True])
@pytest.mark.parametrize("ends_well", [False, True])
def test_two_results_keep_the_words_of_both_and_the_later_flag(api, is_late, ends_well):
    failure = ToolResult(None, False, "Timed out", None, [image_part(PNG)])
    paid = ToolResult("Paid, receipt 991", content=[image_part(JPEG)])
    first, second = (failure, paid) if ends_well else (paid, failure)
    messages = [*asked(api, "a"), *to_messages(api, [("a", "f", first)])]
    if is_late and api != "ollama":  # Without an id, nothing ties a late result to a call that has one already.
        messages += [user(api, "Well?"), said(api, "Wait.")]
    fitted, (warning,) = mended(api, messages + to_messages(api, [("a", "f", second)]))
    assert (outcomes(api, fitted), "joined" in warning) == ([("a", ends_well)], True)
    assert "Timed out" in text_in(fitted) and "Paid, receipt 991" in text_in(fitted)
    assert sorted(media_in(fitted)) == sorted([PNG, JPEG])


def test_text_is_joined_with_blocks():
    results = [{"type": "tool_result", "tool_use_id": "a", "content": content} for content in ([text("One.")], "Two.")]
    fitted, _ = mended("anthropic", [*asked("anthropic", "a"), {"role": "user", "content": results}])
    blocks = [text("Two."), text("[this call had an earlier result, which succeeded:]"), text("One.")]
    assert fitted[1]["content"] == [results[0] | {"content": blocks}]


def test_result_whose_call_is_gone_can_be_read_from_the_store(api):
    store = Store()
    fitted, _ = with_warnings(fit_messages, api, [*answered(api, "a"), said(api, "Well.")], spill=store)
    assert "words of a" not in text_in(fitted)
    assert store.read_result(re.search(r"r_[0-9a-f]{12}", text_in(fitted))[0]) == "words of a"


@hosted_apis
def test_low_limit_leaves_the_note_of_an_unknown_outcome(api):
    fitted, _ = mended(api, [*asked(api, "a"), user(api, "Stop.")], {"tokens": 5})
    assert "outcome is unknown" in text_in(fitted)


@pytest.mark.parametrize("api", ["anthropic", "openai_chat", "gemini", "bedrock"])
def test_result_that_came_turns_later_is_moved_to_its_call(api):
    between = [user(api, "Well?"), said(api, "Wait.")]
    fitted, _ = mended(api, [*asked(api, "a"), *between, *answered(api, "a")])
    assert outcomes(api, fitted) == [("a", True)] and fitted[-1] is between[-1]


@pytest.mark.parametrize(("api", "is_refused"), [("anthropic", False), ("bedrock", False), ("gemini", True)])
def test_results_in_neighbouring_messages(api, is_refused):
    messages = [*asked(api, "a", "b"), *answered(api, "a"), *answered(api, "b")]
    if is_refused:
        assert mended(api, messages)[0] == [*asked(api, "a", "b"), *answered(api, "a", "b")]
    else:
        assert (fit_messages(api, messages), refusals(api, messages)) == (messages, [])


def test_anthropics_results_come_before_other_blocks():
    ((first, second),) = (message["content"] for message in answered("anthropic", "a", "b"))
    messages = [*asked("anthropic", "a", "b"), {"role": "user", "content": [first, text("Hi."), second]}]
    assert mended("anthropic", messages)[0][1]["content"] == [first, second, text("Hi.")]


def test_running_result_may_be_followed_by_another():
    (done,) = answered("anthropic", "a")
    running = {"role": "user", "content": [done["content"][0] | {"status": "running"}]}
    messages = [*asked("anthropic", "a"), running, said("anthropic", "Waiting."), done]
    assert (fit_messages("anthropic", messages), refusals("anthropic", messages)) == (messages, [])


def test_result_for_a_toolset_names_it():
    (call,) = asked("anthropic", "a")
    call["content"][0]["toolset_name"] = "browser"
    assert mended("anthropic", [call, user("anthropic", "Go.")])[0][1]["content"][0]["toolset_name"] == "browser"


@pytest.mark.parametrize("api", ["gemini", "ollama"])
def test_calls_without_ids_are_paired_by_name(api):
    calls = asked(api, None, None)
    one = to_messages(api, [(None, "f", "ok")])
    fitted, _ = mended(api, [*calls, *one, user(api, "Go.")])
    assert [result.success for _, _, result in from_messages(api, fitted)] == [True, False]


@pytest.mark.parametrize("kind", ["custom_tool_call", "computer_call"])
def test_other_kinds_of_call_get_their_own_kind_of_output(kind):
    api = "openai_responses"
    fitted, _ = mended(api, [{"type": kind, "call_id": "a", "name": "f"}, user(api, "Go.")])
    assert checked(api, fitted[1:])[0]["type"] == f"{kind}_output"


def gemini_turn(*rolls):
    call = {"functionCall": {"name": "roll", "args": {}}}
    parts = [{"functionResponse": {"name": "roll", "response": {"output": roll}}} for roll in rolls]
    return [{"role": "model", "parts": [call, call]}, {"role": "user", "parts": parts}]


def test_of_results_without_ids_the_copy_is_dropped():
    assert mended("gemini", gemini_turn(3, 3, 5))[0] == gemini_turn(3, 5)
    assert fit_messages("gemini", gemini_turn(3, 3)) == gemini_turn(3, 3)


def test_late_result_without_an_id_returns_to_its_call():
    said = {"role": "model", "parts": [{"text": "Waiting."}]}
    fitted, _ = mended("gemini", [*gemini_turn(3), said, gemini_turn(5)[1]])
    assert fitted == [*gemini_turn(3, 5), said]
