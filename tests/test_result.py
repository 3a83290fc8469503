import base64
import dataclasses
import datetime
import decimal
import enum
import json
import pickle
import uuid
from types import SimpleNamespace

import pydantic
import pytest

from support import JPEG, PDF, PNG, SCHEMA, WAV, b64, output_of, text
from toolresult import (
    ToolResult,
    ValidationError,
    audio_part,
    file_part,
    image_part,
    multimodal_content,
    resolve_model_output,
    text_part,
)
from toolresult_types import Annotations

AWKWARD = PNG + b"\xfb\xff\xfe" * 30 + b"\0"


@dataclasses.dataclass
class Point:
    x: int
    raw: bytes = b"abc"


class Order(pydantic.BaseModel):
    order_id: int = pydantic.Field(alias="orderId")
    day: datetime.date
    raw: bytes


class Colour(enum.Enum):
    RED = "red"


def test_is_multimodal_follows_the_parts():
    result = ToolResult("ok")
    assert (result.is_multimodal, result.metadata) == (False, {})
    result.content = [text_part("a")]
    assert result.is_multimodal is True


@pytest.mark.parametrize(
    ("result", "expected"),
    [
        (ToolResult("ok", content=[text_part("a")]), "ok"),
        (ToolResult({"a": 1}), "{'a': 1}"),
        (ToolResult("partial", success=False, error="boom"), "Error: boom"),
        (multimodal_content(text_part("a"), text_part(""), image_part(PNG), text_part("b")), "a\nb"),
        (multimodal_content(image_part(PNG)), "[multimodal tool result]"),
        (ToolResult("secret", model_output="", content=[text_part("a")]), "a"),
        (ToolResult([b"abc"]), '["[3 bytes of binary data left out]"]'),
        (ToolResult("secret", model_output={"n": 1}), "{'n': 1}"),
        (ToolResult("secret", model_output=""), "[no output]"),
        (multimodal_content(text_part("a"), text_part("secret") | {"annotations": {"audience": ["user"]}}), "a"),
    ],
)
def test_str(result, expected):
    assert str(result) == expected


def test_resolve_model_output_takes_any_object():
    assert resolve_model_output(SimpleNamespace(model_output="short")) == "short"
    assert resolve_model_output("a string") is None


@pytest.mark.parametrize(
    ("output", "stored"),
    [
        ((1, float("nan"), float("inf"), -float("inf")), [1, None, "Infinity", "-Infinity"]),
        ({1: True, None: 2}, {"1": True, "null": 2}),
        (Point(1), {"x": 1, "raw": "data:application/octet-stream;base64,YWJj"}),
        (
            Order(orderId=7, day=datetime.date(2026, 1, 2), raw=b"ab"),
            {"orderId": 7, "day": "2026-01-02", "raw": "data:application/octet-stream;base64,YWI="},
        ),
        (Annotations(last_modified="today"), {"lastModified": "today"}),
        (datetime.datetime(2026, 1, 2, 3, 4, tzinfo=datetime.UTC), "2026-01-02T03:04:00+00:00"),
        (decimal.Decimal("1.10"), "1.10"),
        ({10, 9, "a"}, [9, 10, "a"]),
        (Colour.RED, "red"),
        (uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
        ({"cut \ud83d": "cut \ud83d"}, {"cut \ufffd": "cut \ufffd"}),
    ],
)
def test_output_is_written_as_json(output, stored):
    assert json.loads(ToolResult(output).to_json())["output"] == stored


def test_output_that_contains_itself_is_an_error():
    loop = []
    loop.append(loop)
    with pytest.raises(ValidationError, match="contain itself"):
        ToolResult(loop).to_dict()


def test_half_a_pair_is_replaced_in_all_that_is_written():
    cut = "cut \ud83d"
    result = ToolResult(cut, False, cut, {cut: cut}, [text_part(cut), image_part(PNG, name=cut)], cut)
    mcp = result.to_call_tool_result(), result.to_tool_result_content(cut)
    for written in (result.to_json(), str(result), result._repr_html_(), *(each.to_json() for each in mcp)):
        assert "cut \ufffd".encode() in written.encode()


@pytest.mark.parametrize(
    "data",
    [
        AWKWARD,
        bytearray(AWKWARD),
        memoryview(AWKWARD),
        b64(AWKWARD),
        b64(AWKWARD).rstrip("="),
        base64.encodebytes(AWKWARD).decode().replace("\n", "\r\n"),
        base64.urlsafe_b64encode(AWKWARD).decode(),
        f"data:image/png;base64,{b64(AWKWARD)}",
    ],
    ids=range(8),
)
def test_every_form_of_data_is_stored_as_standard_base64(data):
    part = image_part(data)
    result = multimodal_content(part)
    assert result.content[0] is part
    assert result.to_dict()["content"] == [{"type": "image", "mime": "image/png", "data": b64(AWKWARD)}]
    assert part["data"] is data


@pytest.mark.parametrize(
    ("part", "path", "words"),
    [
        ("hello", "/content/1", "found the string"),
        ({"type": "video"}, "/content/1/type", '"video"'),
        ({"type": {}}, "/content/1/type", "an object"),
        (text(None), "/content/1/text", "found null"),
        (image_part(), "/content/1/data", '"data" or "url"'),
        (image_part("a bar chart"), "/content/1/data", "prose"),
        (image_part("chart.png"), "/content/1/data", "pathlib.Path"),
        (image_part("AAAAA"), "/content/1/data", "cut short"),
        (image_part(5), "/content/1/data", "the number 5"),
        (image_part(url="data:image/png;base64"), "/content/1/url", "comma"),
        (file_part(PDF, name=5), "/content/1/name", "the number 5"),
        ({"type": "resource", "resource": {"uri": "a:b", "blob": "A"}}, "/content/1/resource/blob", "cut short"),
    ],
)
def test_malformed_part_is_refused_with_its_index(part, path, words):
    with pytest.raises(ValidationError, match=words) as caught:
        multimodal_content(text_part("fine"), part)
    assert caught.value.path == path


@pytest.mark.parametrize(
    ("helper", "name", "raw", "mime"),
    [
        (image_part, "photo.png", JPEG, "image/jpeg"),
        (audio_part, "beep", WAV, "audio/wav"),
        (file_part, "Report.PDF", PDF, "application/pdf"),
        (file_part, "cars.csv", b"BMW,3\n", "text/csv"),
    ],
)
def test_path_gives_name_and_type(tmp_path, helper, name, raw, mime):
    (tmp_path / name).write_bytes(raw)
    part = helper(tmp_path / name)
    assert (part["data"], part["name"], part["mime"]) == (raw, name, mime)
    assert helper(tmp_path / name, mime="image/png")["mime"] == "image/png"


def test_string_is_never_opened_as_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "AAAA").write_bytes(PNG)
    assert multimodal_content(file_part("AAAA")).to_dict()["content"][0]["data"] == "AAAA"


def test_stored_form_has_its_keys_in_order():
    assert ToolResult(None).to_json() == '{"output":null,"success":true,"error":null,"metadata":{}}'
    full = ToolResult(1, content=[text_part("a")], model_output="")
    assert list(full.to_dict()) == ["output", "success", "error", "metadata", "content", "model_output"]


def test_stored_form_opens_equal_and_passes_linkml(tmp_path):
    result = ToolResult(
        {"n": 1}, False, "boom", {"ms": 3}, [image_part(PNG), file_part(url="https://a.example/b")], "x"
    )
    assert (
        ToolResult.from_json(result.to_json()) == pickle.loads(pickle.dumps(result)) == result != ToolResult({"n": 1})
    )
    (tmp_path / "saved.json").write_text(result.to_json(), encoding="utf-8")
    assert "No issues" in output_of("linkml-validate", "-s", SCHEMA, "-C", "ToolResultRecord", tmp_path / "saved.json")


@pytest.mark.parametrize(("data", "path"), [({"output": 1}, "/success"), ({"success": True, "eror": ""}, "/eror")])
def test_bad_stored_form_is_refused(data, path):
    with pytest.raises(ValidationError) as caught:
        ToolResult.from_dict(data)
    assert caught.value.path == path


def test_notebook_shows_text_and_images_escaped():
    hostile = '"><script>alert(1)</script>'
    parts = [image_part(PNG, name=hostile), image_part(url="javascript:alert(1)"), file_part(PDF, name=hostile)]
    html = ToolResult(hostile, False, hostile, content=parts)._repr_html_()
    assert f'<img src="data:image/png;base64,{b64(PNG)}"' in html
    assert "&lt;script&gt;" in html
    assert "<script" not in html
    assert html.count("<img") == 1


def test_repr_is_short():
    assert len(repr(ToolResult("x" * 10_000, content=[image_part(bytes(10_000))]))) < 300


def test_import_loads_no_heavy_library():
    loaded = output_of("python", "-c", "import sys, toolresult; print(*sys.modules)").split()
    assert not {"linkml", "linkml_runtime", "mcp", "pydantic", "anthropic", "openai", "click", "yaml"} & set(loaded)
