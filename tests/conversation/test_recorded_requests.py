"""Real requests with their hosts' answers, which are in ../shared/requests."""

import copy
import json
from random import Random

import pytest

from conversations import refusals, with_warnings
from support import REQUESTS
from toolresult import fit_messages, from_messages
from toolresult.validation import validate

pytestmark = pytest.mark.skipif(not REQUESTS.is_dir(), reason="the recorded requests are not in ../shared/requests")
RESULT_KEYS = ("toolResult", "functionResponse", "function_response")
CALL_KEYS = ("toolUse", "functionCall", "function_call")


def recorded(name):
    """The API, the request, its model and its messages, for each request to a vendor's own host."""
    for line in (REQUESTS / name).read_bytes().splitlines():
        case = json.loads(line)
        if case["vendor"]:
            request = case["request"]
            messages = next(value for value in request.values() if isinstance(value, list))
            yield case["api"], request, request["model"], messages


@pytest.mark.parametrize("name", ["accepted.jsonl", "accepted-more.jsonl"])
def test_no_accepted_request_draws_a_finding_or_is_changed(name):
    for api, request, model, messages in recorded(name):
        assert validate(request, api=api) == [], request
        assert fit_messages(api, messages, model=model) == messages, request


def test_every_refusal_is_reported_and_mended_unless_the_media_is_the_users():
    for api, request, model, messages in recorded("refused.jsonl"):
        assert refusals(api, request), request
        fitted, warned = with_warnings(fit_messages, api, messages, model=model)
        is_users = any("is not a tool's" in warning for warning in warned)
        assert fitted == messages if is_users else not refusals(api, fitted, model=model), request


def lists_in(messages):
    yield messages
    for message in messages:
        yield from (message[key] for key in ("content", "parts", "tool_calls") if isinstance(message.get(key), list))


def is_result(node):
    return (
        node.get("role") == "tool"
        or node.get("type") in ("tool_result", "function_call_output")
        or bool(node.keys() & RESULT_KEYS)
    )


def is_call(node):
    return node.get("type") in ("tool_use", "function_call", "function") or bool(node.keys() & CALL_KEYS)


def body_of(result):
    return next((result[key] for key in RESULT_KEYS if key in result), result)


def broken(api, messages, random):
    """A copy with one fault, and how many of the results must still be there when it is mended."""
    messages = copy.deepcopy(messages)
    places = [(holder, index) for holder in lists_in(messages) for index in range(len(holder))]
    holder, index = random.choice([(holder, index) for holder, index in places if is_result(holder[index])])
    result = holder[index]
    body = body_of(result)
    key = {"openai_responses": "output", "gemini": "response"}.get(api, "content")
    closing = {
        "role": "user",
        "parts" if api == "gemini" else "content": "Go on." if "openai" in api else [{"text": "Go on."}],
    }
    if api == "anthropic":
        closing["content"] = "Go on."
    lost = 0
    match random.choice(["no result", "no call", "twice", "late", "data", "null"]):
        case "no result":
            del holder[index]
            messages.append(closing)
            lost = 1
        case "no call":
            holder, index = random.choice([(holder, index) for holder, index in places if is_call(holder[index])])
            del holder[index]
            messages.insert(0, closing | {"role": "model" if api == "gemini" else "assistant"})
            messages.insert(1, closing)
            lost = 2 if api == "gemini" else 1  # Without ids, its result is joined with another of that tool.
        case "twice":
            holder.insert(index, copy.deepcopy(result))
        case "late" if api != "openai_responses":
            del holder[index]
            content_key = "parts" if api == "gemini" else "content"
            messages += [closing, closing | {"role": "model" if api == "gemini" else "assistant"}]
            messages.append(result if api == "openai_chat" else {"role": "user", content_key: [result]})
        case "data":
            body[key], lost = "Rows." if api == "gemini" else {"rows": [1]}, 1
        case _:
            body[key], lost = None, 1
            body.pop("parts", None)
    return messages, lost


def outputs(api, messages):
    return [result.to_json() for _, _, result in with_warnings(from_messages, api, messages)[0]]


def test_broken_request_is_found_and_mended_and_loses_no_other_result():
    random = Random(0)
    for api, request, model, messages in recorded("accepted.jsonl"):
        if (
            request.keys() & {"conversation", "previous_response_id"}
            or "server_tool_use" in str(messages)
            or "tool_search_call" in str(messages)
        ):
            continue
        before = outputs(api, messages)
        for _ in range(3):
            faulty, lost = broken(api, messages, random)
            assert refusals(api, faulty, model=model), faulty
            fitted, warned = with_warnings(fit_messages, api, faulty, model=model)
            assert warned and refusals(api, fitted, model=model) == [], faulty
            assert fit_messages(api, fitted, model=model) == fitted, faulty
            after = outputs(api, fitted)
            assert sum(output not in after for output in before) <= lost, faulty
