import copy
import dataclasses
import functools
import json
import pickle

import jsonschema
import pytest

from support import ALL_BLOCKS, b64, image, load, text
from toolresult_types import (
    Annotations,
    CallToolResult,
    ImageContent,
    ResourceLink,
    TextContent,
    ToolResultContent,
    ValidationError,
)


def fault(job, *arguments, **keywords):
    with pytest.raises(ValidationError) as caught:
        job(*arguments, **keywords)
    return caught.value


def nested(depth):
    return functools.reduce(lambda inner, _: [inner], range(depth), 1)


def test_attributes_are_snake_case_and_the_tag_fills_itself_in():
    result = ToolResultContent(tool_use_id="c1", content=[TextContent(text="ok")], is_error=False, meta={"k": 1})
    assert result.to_dict() == {
        "type": "tool_result",
        "content": [{"type": "text", "text": "ok"}],
        "toolUseId": "c1",
        "isError": False,
        "_meta": {"k": 1},
    }


def test_null_reads_as_absent_except_inside_a_payload():
    data = {"content": [text("a", annotations=None)], "isError": None, "structuredContent": {"next": None}}
    assert CallToolResult.from_dict(data).to_dict() == {"content": [text("a")], "structuredContent": {"next": None}}


def test_open_class_keeps_unknown_keys():
    block = TextContent.from_dict(text("a", vendor=None, extra=1))
    assert block.extra == {"vendor": None, "extra": 1}
    assert block.to_dict() == text("a", vendor=None, extra=1)


def test_whole_float_is_an_integer_and_is_kept():
    assert '"size":3.0' in ResourceLink(uri="a:b", name="b", size=3.0).to_json()


def test_big_integer_stays_exact():
    source = '{"content":[],"structuredContent":123456789012345678901234567890}'
    assert CallToolResult.from_json(source).to_json() == source


@pytest.mark.parametrize(
    ("block", "path", "words"),
    [
        (text(5), "/content/0/text", "expected a string, found the number 5"),
        ({"type": "text"}, "/content/0/text", "expected a string, found nothing"),
        ({"type": "video"}, "/content/0/type", 'found the string "video"'),
        ({"type": ["text"]}, "/content/0/type", "found a list of 1 item"),
        ("hello", "/content/0", 'found the string "hello"'),
        (text("a", annotations={"priority": True}), "/content/0/annotations/priority", "found true"),
        (text("a", annotations={"audience": ["user", "bot"]}), "/content/0/annotations/audience/1", '"bot"'),
        (text("a", _meta={"a/b": {1}}), "/content/0/_meta/a~1b", "found a Python set"),
        (image(data="data:image/png;base64,AAAA"), "/content/0/data", "a data: URI"),
        (image(data="--__"), "/content/0/data", "URL-safe"),
        (image(data=b"raw"), "/content/0/data", "Python bytes"),
        ({"type": "image", "data": "", "mime_type": "a/b"}, "/content/0/mimeType", 'rename "mime_type"'),
    ],
)
def test_error_says_where_and_what(block, path, words):
    error = fault(CallToolResult.from_dict, {"content": [block]})
    assert error.path == path
    assert words in str(error)


@pytest.mark.parametrize(
    ("cls", "fields", "path"),
    [
        (TextContent, {"text": 5}, "/text"),
        (TextContent, {"text": "a", "type": "image"}, "/type"),
        (TextContent, {"text": "a", "extra": {"text": "b"}}, "/text"),
        (TextContent, {"text": "a", "annotations": {"priority": 1}}, "/annotations"),
        (Annotations, {"priority": 2}, "/priority"),
        (ImageContent, {"data": "a b", "mime_type": "image/png"}, "/data"),
        (ToolResultContent, {"tool_use_id": "c", "content": []}, "/content"),
        (CallToolResult, {"content": [text("a dict")]}, "/content/0"),
        (CallToolResult, {"content": [], "structured_content": {"a": b""}}, "/structuredContent/a"),
    ],
)
def test_constructor_checks_too(cls, fields, path):
    assert fault(cls, **fields).path == path


def test_replace_checks_too():
    assert fault(dataclasses.replace, TextContent(text="a"), text=None).path == "/text"


def test_every_truncation_is_a_validation_error():
    source = json.dumps(load(ALL_BLOCKS))
    for length in range(len(source)):
        assert "not valid JSON" in fault(ToolResultContent.from_json, source[:length]).message


@pytest.mark.parametrize(
    "source",
    [
        '{"content": [], "structuredContent": NaN}',
        r'{"content": [{"type": "text", "text": "\ud83d"}]}',
        '{"content": [{"type": "text", "text": "\ud83d"}]}',
        b'{"content": [{"type": "text", "text": "\xe9"}]}',
        '{"content": [], "structuredContent": ' + "[" * 100_000 + "]" * 100_000 + "}",
        '{"content": [], "structuredContent": ' + "9" * 100_000 + "}",
        '{"content": []} trailing',
        "[]",
        None,
        {"content": []},
    ],
    ids=lambda source: ascii(source)[-40:],
)
def test_bad_json_gives_one_short_error(source):
    assert len(str(fault(CallToolResult.from_json, source))) < 200


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_reads_as_editors_save_it(encoding):
    assert TextContent.from_json('{"type": "text", "text": "é"}'.encode(encoding)).text == "é"


def test_deep_and_cyclic_data_are_refused():
    cycle = {}
    cycle["self"] = cycle
    for payload in (nested(100_000), cycle):
        assert "nesting" in fault(CallToolResult.from_dict, {"content": [], "structuredContent": payload}).message


@pytest.mark.parametrize(("depth", "is_accepted"), [(199, True), (200, False), (201, False)])
def test_both_readers_have_the_same_depth_bound(depth, is_accepted):
    data = {"content": [], "structuredContent": nested(depth)}
    if is_accepted:
        assert CallToolResult.from_json(CallToolResult.from_dict(data).to_json()).to_dict() == data
    else:
        assert "nesting" in fault(CallToolResult.from_dict, data).message
        assert "nesting" in fault(CallToolResult.from_json, json.dumps(data)).message


def test_half_a_pair_passes_from_dict_but_cannot_be_written():
    result = CallToolResult.from_dict({"content": [text("\ud83d")]})
    assert fault(result.to_json).path == "/content/0/text"


def test_nan_is_written_as_null():
    result = CallToolResult(content=[], structured_content=[float("nan"), float("inf")])
    assert result.to_json() == '{"content":[],"structuredContent":[null,null]}'


def test_json_is_compact_and_keeps_every_digit():
    data = [2**70, 0.1, 1e-7, -0.0, "\u00e9/\n\x00", True]
    written = '[1180591620717411303424,0.1,1e-7,-0.0,"\u00e9/\\n\\u0000",true]'
    assert CallToolResult(content=[], structured_content=data).to_json().endswith(f":{written}}}")


def test_subclasses_of_scalars_are_written_as_those():
    name, count, share = (type("Own", (base,), {})(value) for base, value in [(str, "a"), (int, 2), (float, 0.5)])
    result = CallToolResult(content=[], structured_content={name: [name, count, share, False]})
    assert result.to_json() == '{"content":[],"structuredContent":{"a":["a",2,0.5,false]}}'


def test_instances_and_errors_pickle():
    result = ToolResultContent.from_dict(load(ALL_BLOCKS))
    assert pickle.loads(pickle.dumps(result)) == copy.deepcopy(result) == result
    assert pickle.loads(pickle.dumps(fault(TextContent, text=5))).path == "/text"


def test_repr_and_errors_never_hold_a_whole_image():
    data = b64(bytes(100_000))
    assert len(repr(CallToolResult.from_dict({"content": [image(data=data)], "structuredContent": [data]}))) < 400
    assert len(str(fault(ImageContent, data=data + "\x1b", mime_type="image/png"))) < 200


def test_json_schema_stands_alone():
    schema = ToolResultContent.json_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    assert schema["type"] == "object"
    assert "SamplingMessage" not in schema["$defs"]
    jsonschema.validate(load(ALL_BLOCKS), schema)
