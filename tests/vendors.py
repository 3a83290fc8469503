"""Check messages against each vendor's own types, more strictly than the SDKs themselves do."""

import base64
import collections.abc
import functools
import json
import re
import types
import typing

import botocore.session
import botocore.validate
import typing_extensions
from anthropic.types import MessageParam
from google.genai.types import Content
from openai.types.chat import ChatCompletionMessageParam
from openai.types.responses import ResponseInputItemParam


@functools.cache
def fields_of(typed_dict):
    hints = typing_extensions.get_type_hints(typed_dict, include_extras=True)
    return hints, {key for key, hint in hints.items() if typing.get_origin(hint) is typing.Required}


def fits(value, hint):
    """An eager, closed walk of an SDK's TypedDicts."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Required, typing.NotRequired, typing.Annotated):
        return fits(value, arguments[0])
    if origin in (typing.Union, types.UnionType):
        return any(fits(value, option) for option in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin in (list, collections.abc.Iterable, collections.abc.Sequence):
        return isinstance(value, list) and all(fits(item, arguments[0]) for item in value)
    if origin is dict:
        return isinstance(value, dict)
    if typing_extensions.is_typeddict(hint):
        hints, required = fields_of(hint)
        has_keys = isinstance(value, dict) and required <= value.keys() <= hints.keys()
        return has_keys and all(fits(item, hints[key]) for key, item in value.items())
    return hint in (str, bool, int, float, type(None)) and type(value) is hint


def check_typed_dicts(hint, message):
    assert fits(message, hint), message
    json.dumps(message)


def check_gemini(message):
    content = Content.model_validate_json(json.dumps(message))
    assert content.role == "user"
    assert content.parts
    for part in content.parts:
        assert len(part.model_fields_set) == 1
        blobs = [part.inline_data] if part.inline_data else []
        if response := part.function_response:
            assert response.name
            assert list(response.response) in (["output"], ["error"])
            blobs += [inner.inline_data for inner in response.parts or ()]
        assert all(blob.data and blob.mime_type for blob in blobs)


@functools.cache
def bedrock_message():
    return botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("Message")


def walk_shape(value, shape):
    """What botocore's own validator leaves out: enums, patterns, maximum lengths, and that a blob is bytes."""
    rules = shape.metadata
    if shape.type_name == "structure" and not shape.is_document_type:
        for key, item in value.items():
            walk_shape(item, shape.members[key])
    elif shape.type_name == "list":
        for item in value:
            walk_shape(item, shape.member)
    elif shape.type_name == "blob":
        assert isinstance(value, bytes) and value
    elif shape.type_name == "string":
        assert value in rules.get("enum", [value])
        assert len(value) <= rules.get("max", len(value))
        assert re.fullmatch(rules.get("pattern", "(?s).*"), value)


def check_bedrock(message):
    report = botocore.validate.ParamValidator().validate(message, bedrock_message())
    assert not report.has_errors(), report.generate_report()
    walk_shape(message, bedrock_message())


def check_ollama(message):
    assert message.keys() <= {"role", "content", "images", "tool_name", "tool_call_id", "tool_calls"}
    assert isinstance(message["content"], str)


CHECKS = {
    "anthropic": functools.partial(check_typed_dicts, MessageParam),
    "openai_chat": functools.partial(check_typed_dicts, ChatCompletionMessageParam),
    "openai_responses": functools.partial(check_typed_dicts, ResponseInputItemParam),
    "gemini": check_gemini,
    "bedrock": check_bedrock,
    "ollama": check_ollama,
}


def leaves(value, key=None):
    """Every (key, scalar) in the messages. The items of a list have the list's key."""
    if isinstance(value, dict | list):
        for name, item in value.items() if isinstance(value, dict) else ((key, item) for item in value):
            yield from leaves(item, name)
    else:
        yield key, value


def media_in(messages):
    """The bytes of all that is sent as media."""
    found = []
    for key, value in leaves(messages):
        if key == "bytes":
            found.append(value)
        elif key in ("data", "images") or (
            key in ("url", "image_url", "file_data", "audio_url") and value.startswith("data:")
        ):
            found.append(base64.b64decode(value.rpartition(",")[2], validate=True))
    return found


def text_in(messages):
    return "\n".join(str(value) for key, value in leaves(messages) if key in ("text", "content", "output", "error"))
