"""Build conversations in each API's own shape."""

import copy
import io
import warnings

from PIL import Image

from toolresult import fit_messages, to_messages
from toolresult.validation import validate
from vendors import CHECKS, media_in


def user(api, words):
    if api == "gemini":
        return {"role": "user", "parts": [{"text": words}]}
    return {"role": "user", "content": [{"text": words}] if api == "bedrock" else words}


def asked(api, *ids, name="f"):
    """The assistant's messages for one turn of calls."""
    if api == "openai_responses":
        return [{"type": "function_call", "call_id": i, "name": name, "arguments": "{}"} for i in ids]
    if api == "openai_chat":
        calls = [{"id": i, "type": "function", "function": {"name": name, "arguments": "{}"}} for i in ids]
        return [{"role": "assistant", "tool_calls": calls}]
    if api == "ollama":
        return [{"role": "assistant", "tool_calls": [{"function": {"name": name, "arguments": {}}} for _ in ids]}]
    if api == "gemini":
        return [{"role": "model", "parts": [{"functionCall": {"id": i, "name": name, "args": {}}} for i in ids]}]
    if api == "bedrock":
        blocks = [{"toolUse": {"toolUseId": i, "name": name, "input": {}}} for i in ids]
    else:
        blocks = [{"type": "tool_use", "id": i, "name": name, "input": {}} for i in ids]
    return [{"role": "assistant", "content": blocks}]


def conversation(api, results, **options):
    """One turn for each result."""
    messages = [user(api, "Go.")]
    for number, result in enumerate(results):
        messages += asked(api, f"c{number}") + to_messages(api, [(f"c{number}", "f", result)], **options)
    return messages


def checked(api, messages):
    for message in messages:
        if message.get("role") not in ("assistant", "model"):
            CHECKS[api](message)
    return messages


def with_warnings(function, *arguments, **options):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        return function(*arguments, **options), [str(warning.message) for warning in caught]


def refusals(api, messages, **options):
    return [finding.message for finding in validate(messages, api=api, **options) if finding.rule == "api-refuses"]


def mended(api, messages, limits=None, **options):
    """What fit_messages makes of a list that the API refuses, and its warnings. That must then need no more."""
    before = copy.deepcopy(messages)
    assert refusals(api, messages, **options)
    fitted, warned = with_warnings(fit_messages, api, messages, limits, **options)
    assert (messages, refusals(api, fitted, **options)) == (before, [])
    assert with_warnings(fit_messages, api, fitted, limits, **options)[0] == fitted
    return fitted, warned


def pictures_in(messages):
    return [Image.open(io.BytesIO(raw)) for raw in media_in(messages)]
