"""`--api` says why an API would refuse a conversation."""

import functools
import json
from random import Random

import pytest

from conversations import asked, conversation, with_warnings
from mutation import mutants
from support import APIS, JPEG, PDF, PNG, b64, hosted_apis, pdf, png, text
from toolresult import ToolResult, file_part, fit_messages, from_messages, image_part
from toolresult.validation import validate


def picture(raw, mime="image/png"):
    return {"type": "image", "source": {"type": "base64", "media_type": mime, "data": b64(raw)}}


def answer(*blocks, call_id="c1", **fields):
    return {
        "role": "user",
        "content": [{"type": "tool_result", "tool_use_id": call_id, "content": list(blocks), **fields}],
    }


def document(raw):
    return picture(raw, "application/pdf") | {"type": "document"}


def at(value, path):
    return functools.reduce(lambda node, step: node[int(step) if step.isdigit() else step], path.split("/")[1:], value)


DATA = "/messages/0/content/0/content/0/source/data"
REFUSED = {
    "damaged": ([answer(picture(PNG[:-20]))], DATA, "cut short"),
    "too many pixels": ([answer(picture(png(8001, 1)))], DATA, "image_pixels=8,000"),
    "too many bytes": ([answer(picture(PNG + bytes(4_000_000)))], DATA, "image_bytes"),
    "another type": ([answer(picture(JPEG))], DATA, "its bytes are image/jpeg"),
    "a type's other name": ([answer(picture(JPEG, "image/jpg"))], DATA, "its bytes are image/jpeg"),
    "no picture": ([answer(picture(b"<svg/>", "image/svg+xml"))], DATA, "as text"),
    "empty": ([answer(picture(b""))], DATA, "empty"),
    "encrypted": ([answer(document(pdf(password="a")))], DATA, "encrypted"),
    "too many pages": ([answer(document(pdf(101)))], DATA, "pdf_pages, which leaves it 100"),
    "large in a crowd": ([answer(picture(png(2001, 1)), *[picture(PNG)] * 20)], DATA, "above 20 images"),
    "too many": ([answer(*[picture(PNG)] * 102)], "/messages/0/content/0/content/100", "images=100"),
    "in a failure": ([answer(text("a"), picture(PNG), is_error=True)], "/messages/0/content/0/content/1", "failed"),
    "a mute failure": ([answer(is_error=True)], "/messages/0/content/0", "some text"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_what_anthropic_refuses_is_an_error_until_fit_messages_has_run(case):
    messages, path, words = REFUSED[case]
    (finding,) = validate({"model": "m", "messages": messages}, api="anthropic")
    assert (finding.severity, finding.path) == ("error", path) and words in finding.message
    assert validate(with_warnings(fit_messages, "anthropic", messages)[0], api="anthropic") == []


@hosted_apis
@pytest.mark.parametrize("media", ["auto", "follow_up"])
@pytest.mark.parametrize(("part", "raw"), [(image_part, PNG), (file_part, PDF)])
def test_path_leads_to_the_damaged_data(api, media, part, raw):
    whole = repr(conversation(api, [ToolResult("ok", content=[part(raw)])], media=media))
    body = {"input": eval(whole.replace(b64(raw), b64(raw[:-21])).replace(repr(raw), repr(b64(raw[:-21]))))}
    (finding,) = validate(body, api=api)
    assert at(body, finding.path).endswith(b64(raw[:-21]))


@pytest.mark.parametrize("api", [api for api in APIS if api != "anthropic"])
def test_id_may_not_repeat_in_a_conversation_but_each_request_repeats_its_history(api):
    messages = conversation(api, ["ok"])
    assert validate([{"messages": messages}] * 2, api=api) == []
    for twice in (messages * 2, [{"message": message} for message in messages * 2]):
        assert [(each.record, "earlier result" in each.message) for each in validate(twice, api=api)] == [(6, True)]


@pytest.mark.parametrize(("api", "key"), [("gemini", "$ref"), ("bedrock", "__type")])
def test_json_key_that_the_api_refuses(api, key):
    messages = eval(repr(conversation(api, [{"k": 1}])).replace("'k'", repr(key)))
    assert [key in each.message for each in validate(messages, api=api)] == [True]


def test_picture_in_a_chat_tool_message():
    part = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64(PNG)}"}}
    messages = [*asked("openai_chat", "c1"), {"role": "tool", "tool_call_id": "c1", "content": [part]}]
    assert [(each.record, each.path) for each in validate(messages, api="openai_chat")] == [(2, "/content/0")]


def test_request_that_is_too_large_as_a_whole():
    messages = [answer(picture(PNG + bytes(3_000_000)), call_id=f"c{n}") for n in range(10)]
    assert [(each.record, "size of a request" in each.message) for each in validate(messages, api="anthropic")] == [
        (8, True)
    ]


def test_wrong_api_names_the_right_one():
    (finding,) = validate(conversation("gemini", ["ok"]), api="bedrock")
    assert (finding.rule, finding.message[-12:]) == ("nothing-to-check", "--api gemini")


@hosted_apis
def test_no_mutant_raises(api):
    parts = [image_part(PNG), file_part(PDF)]
    results = [ToolResult({"n": 1}, content=parts), ToolResult(None, False, "boom", content=parts)]
    seed = json.loads(json.dumps(conversation(api, results), default=b64))
    rules = set()
    for messages in mutants([seed], [seed], 400, Random(api)):
        rules |= {finding.rule for finding in validate(messages, api=api)}
        if isinstance(messages, list):
            with_warnings(fit_messages, api, messages, {"images": 1})
            with_warnings(from_messages, api, messages)
    assert "api-refuses" in rules
