"""Dicts that are results, iterators, bytes, and the error of a success."""

import io
import itertools
import json

import httpx
import pydantic
import pytest

from conversations import with_warnings
from frameworks import answers, in_pydantic_ai, returning
from support import PDF, PNG, b64, image, text
from toolresult import DeliveryWarning, ToolResult, to_messages
from vendors import leaves, media_in, text_in

FAILURE = {"content": [text("Declined.")], "isError": True, "_meta": {"k": "secret"}}
STORED = {"output": None, "success": False, "error": "Declined.", "metadata": {}}


def sent(value, api="anthropic"):
    return to_messages(api, [("c1", "f", value)])


@pytest.mark.parametrize("value", [FAILURE, FAILURE | {"type": "tool_result", "toolUseId": "c1"}, STORED])
def test_dict_that_is_a_result_is_read_as_one(value):
    assert text_in(sent(value)) == "Declined." and ("is_error", True) in leaves(sent(value))
    assert (ToolResult.of(value).success, ToolResult(value).success) == (False, True)
    assert json.loads(text_in(sent(ToolResult(value)))) == value


@pytest.mark.parametrize(
    "value",
    [
        {"content": []},
        {"content": "Declined.", "isError": True},
        {"content": [{"type": "row"}]},
        FAILURE | {"author": "Ann"},
        {"output": 1, "success": True},
        STORED | {"success": "no"},
        STORED | {"status": 3},
    ],
)
def test_dict_that_only_resembles_a_result_stays_data(value):
    assert json.loads(text_in(sent(value))) == value


def test_dict_whose_metadata_is_hidden_draws_a_warning():
    with pytest.warns(DeliveryWarning, match="metadata was not sent"):
        assert text_in(sent(STORED | {"metadata": {"k": "secret"}})) == "Declined."


def test_hook_that_gets_the_raw_value_reads_a_dict_in_the_same_way():
    (messages,), _ = answers(in_pydantic_ai, "anthropic", [("tool", {})], [returning(FAILURE)])
    assert ("is_error", True) in leaves(messages) and "secret" not in str(messages)


@pytest.mark.parametrize("nest", [lambda result: result, lambda result: [result]])
def test_error_of_a_success_is_sent_and_it_stays_a_success(nest):
    (message,) = sent(nest(ToolResult("3 rows", error="Page 2 timed out.")), "openai_chat")
    assert "3 rows" in message["content"][:9] and "Page 2 timed out." in message["content"]


@pytest.mark.parametrize("raw", [PNG, PDF, bytearray(PNG)])
def test_bytes_as_the_whole_output_are_a_file(raw):
    result = ToolResult(raw)
    (part,) = result.to_dict()["content"]
    assert (part["type"], part["data"], result.is_multimodal) == ("file", b64(raw), True)
    assert media_in(sent(raw)) == media_in(sent(result.to_call_tool_result())) == [raw]


def test_bytes_inside_an_output_are_stored_and_not_sent():
    result = ToolResult({"scan": PNG})
    assert result.to_dict()["output"] == {"scan": f"data:application/octet-stream;base64,{b64(PNG)}"}
    assert text_in(sent(ToolResult.from_json(result.to_json()))) == '{"scan":"[67 bytes of binary data left out]"}'
    assert result.to_call_tool_result().structured_content is None


def test_picture_from_a_response_reaches_mcp():
    assert ToolResult.of(httpx.Response(200, content=PNG)).to_call_tool_result().to_dict()["content"][1] == image()


@pytest.mark.parametrize("items", [lambda: (n for n in range(3)), lambda: map(int, "012"), lambda: iter([0, 1, 2])])
@pytest.mark.parametrize("wrap", [ToolResult, ToolResult.of])
def test_iterator_is_read_once_and_kept(items, wrap):
    result = wrap(items())
    assert (str(result), text_in(sent(result)), result.to_dict()["output"]) == ("[0, 1, 2]", "[0,1,2]", [0, 1, 2])
    assert text_in(sent(items())) == "[0,1,2]"


def test_endless_iterator_ends_with_a_note():
    messages, (warning,) = with_warnings(sent, itertools.count())
    *numbers, note = json.loads(text_in(messages))
    assert numbers == list(range(10_000)) and "all after the first 10,000 items" in note and note[1:-1] in warning
    assert len(json.loads(text_in(sent(iter(range(10_000)))))) == 10_000


def test_generator_that_raises_is_a_failure_with_what_it_gave():
    def rows():
        yield 1
        raise TimeoutError("Page 2 timed out.")

    assert sent(ToolResult(rows()), "openai_chat")[0]["content"] == "Error: Page 2 timed out.\n[1]"


def test_stream_is_left_unread():
    stream = io.StringIO("a line")
    with pytest.warns(DeliveryWarning, match="use it up"):
        sent(stream)
    assert stream.read() == "a line"


def test_infinity_in_a_model_stays_one():
    class Range(pydantic.BaseModel):
        high: float
        low: object

    assert text_in(sent(Range(high=float("inf"), low=-float("inf")))) == '{"high":"Infinity","low":"-Infinity"}'
