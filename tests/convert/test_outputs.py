"""What tools really return, as JSON data and parts."""

import asyncio
import collections.abc
import dataclasses
import datetime
import io
import json
import warnings
from types import SimpleNamespace
from typing import Annotated, Any

import fastmcp.utilities.types as fastmcp_types
import mcp
import numpy as np
import pandas as pd
import polars as pl
import pydantic
import pytest
from matplotlib.figure import Figure
from mcp.server import mcpserver
from PIL import Image

from support import APIS, JPEG, PDF, PNG, WAV, b64, image, output_of, text
from toolresult import (
    CallToolResult,
    DeliveryWarning,
    ToolResult,
    ValidationError,
    audio_part,
    file_part,
    image_part,
    multimodal_content,
    register_output,
    to_messages,
)
from toolresult_types import ToolResultRecord
from vendors import CHECKS, leaves, media_in, text_in

FRAME = pd.DataFrame({"city": ["Oslo", "Rome", "Rome"], "n": [1, 2, 3]})


def stored(output):
    return json.loads(ToolResult(output).to_json())["output"]


def send(result):
    return to_messages("anthropic", [("c1", "f", result)])


def chart():
    figure = Figure(figsize=(2, 1), dpi=50)
    figure.subplots().plot([1, 3, 2])
    return figure


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        ([np.int64(3), np.float32(0.1), np.bool_(True), np.float64("nan"), np.longdouble(2)], [3, 0.1, True, None, 2]),
        (np.arange(2000).reshape(2, -1), [list(range(1000)), list(range(1000, 2000))]),
        ({np.int8(1): np.str_("a")}, {"1": "a"}),
        (np.array(["2026-01-02T03:04", "NaT"], "datetime64[ns]"), ["2026-01-02T03:04:00", None]),
        (np.ma.masked_array([1, 2], [False, True]), [1, None]),
        (np.array([(1, 2.5)], [("a", "i4"), ("b", "f4")]), [{"a": 1, "b": 2.5}]),
        (pd.DataFrame({"n": range(100)}), [{"n": n} for n in range(100)]),
        (FRAME[FRAME.n > 2], [{"index": 2, "city": "Rome", "n": 3}]),
        (FRAME.groupby("city").sum(), [{"city": "Oslo", "n": 1}, {"city": "Rome", "n": 5}]),
        (FRAME[:1].set_index("city", drop=False), [{"city": "Oslo", "n": 1}]),
        (FRAME.describe()[:1], [{"index": "count", "n": 3}]),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [{"a": 1, "a.1": 2}]),
        (
            pd.DataFrame({"a": pd.array([None], "Int64"), "b": pd.to_datetime([None]), "c": [np.nan]}),
            [{"a": None, "b": None, "c": None}],
        ),
        (pd.DataFrame({"at": pd.to_datetime(["2026-01-02"], utc=True)}), [{"at": "2026-01-02T00:00:00+00:00"}]),
        (pd.DataFrame(), []),
        (FRAME.n, [1, 2, 3]),
        (FRAME.city.value_counts(), {"Rome": 2, "Oslo": 1}),
        (FRAME.set_index("city").n[1:], [{"city": "Rome", "n": 2}, {"city": "Rome", "n": 3}]),
        (pd.Index(range(200)), list(range(200))),
        (pl.DataFrame({"n": [*range(99), None]}), [{"n": n} for n in [*range(99), None]]),
        (pl.Series([1.5, float("nan")]), [1.5, None]),
    ],
    ids=range(21),
)
def test_numbers_and_tables_keep_every_value(output, expected):
    assert stored(output) == expected
    assert json.loads(text_in(send(output))) == expected


class Job(pydantic.BaseModel, arbitrary_types_allowed=True):
    took: datetime.timedelta = datetime.timedelta(seconds=90)
    job_id: int = pydantic.Field(7, serialization_alias="jobId")
    key: Annotated[bytes, pydantic.PlainSerializer(lambda raw: b64(raw))] = b"\xff"
    day: Annotated[datetime.date, pydantic.PlainSerializer(lambda day: day.year, when_used="json")] = datetime.date.max
    raw: list[bytes] = [b"\xff\xfe", b"text"]
    other: Any = None
    private: Any = pydantic.Field(None, exclude=True)


def test_pydantic_model_is_its_own_json_but_for_bytes():
    notes = ["[2 bytes of binary data left out]", "[4 bytes of binary data left out]"]
    expected = {"took": "PT1M30S", "jobId": 7, "key": "/w==", "day": 9999, "raw": notes, "other": [0, 1]}
    assert ToolResult(Job(other=np.arange(2))).to_dict()["model_output"] == expected

    class ByName(Job, serialize_by_alias=False): ...

    assert stored(ByName())["job_id"] == 7


def test_picture_in_a_pydantic_model_is_sent_unless_its_field_is_excluded():
    assert len(media_in(send(Job(raw=[], other=chart(), private=chart())))) == 1


@pytest.mark.parametrize(
    ("picture", "size"),
    [
        (Image.new("RGB", (3, 2)), (3, 2)),
        (Image.new("CMYK", (3, 2)), (3, 2)),
        (Image.new("F", (3, 2)), (3, 2)),
        (chart(), (100, 50)),
        (chart().axes[0], (100, 50)),
        (SimpleNamespace(_repr_png_=lambda: PNG), (1, 1)),
        (SimpleNamespace(_repr_png_=lambda: (b64(PNG), {"width": 9})), (1, 1)),
        (mcpserver.Image(data=PNG), (1, 1)),
        (fastmcp_types.Image(data=PNG), (1, 1)),
    ],
    ids=range(9),
)
def test_picture_becomes_a_part_with_a_placeholder(picture, size):
    result = ToolResult({"chart": picture})
    assert result.is_multimodal
    assert result.to_dict()["output"] == {"chart": "[image 1]"}
    assert result.to_dict()["content"] == multimodal_content(image_part(picture)).to_dict()["content"]
    (raw,) = media_in(send(result))
    assert Image.open(io.BytesIO(raw)).size == size
    assert send(ToolResult.from_json(result.to_json())) == send(result)


@pytest.mark.parametrize(
    ("attachment", "tag", "mime", "raw"),
    [
        (mcpserver.Image(data=JPEG), "image", "image/jpeg", JPEG),
        (mcpserver.Audio(data=WAV), "audio", "audio/wav", WAV),
        (fastmcp_types.Audio(data=WAV), "audio", "audio/wav", WAV),
        (fastmcp_types.File(data=PDF, format="pdf", name="a"), "file", "application/pdf", PDF),
        (fastmcp_types.File(data=b"notes", format="txt"), "file", "text/plain", b"notes"),
    ],
    ids=range(5),
)
def test_server_attachment_becomes_a_part(attachment, tag, mime, raw):
    (part,) = ToolResult([attachment]).to_dict()["content"]
    assert (part["type"], part["mime"], part["data"]) == (tag, mime, b64(raw))


def test_picture_in_a_hidden_output_is_for_the_user():
    result = ToolResult([chart()], model_output="Drawn.")
    assert result.is_multimodal
    assert result.to_dict()["content"][0]["annotations"] == {"audience": ["user"]}
    assert result.to_call_tool_result(trust_audience=True).content[1].annotations.audience == ["user"]
    assert (text_in(send(result)), media_in(send(result))) == ("Drawn.", [])


def test_picture_in_metadata_stays_there():
    result = ToolResult("ok", metadata={"thumb": SimpleNamespace(_repr_png_=lambda: PNG)})
    assert not result.is_multimodal
    assert result.to_dict()["metadata"] == {"thumb": image_part(b64(PNG))}


@pytest.mark.parametrize(
    ("nested", "seen", "pictures"),
    [
        (ToolResult({"n": 1}), {"n": 1}, 0),
        (ToolResult("long", model_output="short"), "short", 0),
        (ToolResult(None, False, "boom"), "Error: boom", 0),
        (ToolResult("ok", content=[image_part(PNG)]), "ok\n[image 1]", 1),
        (ToolResult([1], content=[image_part(PNG)]), [[1], "[image 1]"], 1),
        (ToolResult({"n": 1}).to_call_tool_result(), {"n": 1}, 0),
        (ToolResult("ok", False, content=[image_part(PNG)]).to_mcp_sdk(), "Error: ok\n[image 1]", 1),
        (mcp.types.BlobResourceContents(uri="db://a", blob=b64(PNG)), "[file 1]", 1),
        (ToolResultRecord.from_dict(ToolResult("ok", content=[image_part(PNG)]).to_dict()), "ok\n[image 1]", 1),
    ],
    ids=range(9),
)
def test_model_sees_a_nested_result_with_its_media(nested, seen, pictures):
    messages = send({"step": nested})
    assert (json.loads(text_in(messages)), media_in(messages)) == ({"step": seen}, [PNG] * pictures)


def test_nested_mcp_result_is_stored_whole():
    wire = {"content": [text("a", annotations={"audience": ["user"]}), image()], "_meta": {"k": 1}}
    result = ToolResult({"step": CallToolResult.from_dict(wire)})
    assert result.to_dict()["output"] == ToolResult.from_mcp(result.to_call_tool_result()).output == {"step": wire}


def test_generator_and_coroutine_are_not_used_up():
    async def answer():
        return 3

    numbers, waiting = (n for n in range(3)), answer()
    with pytest.warns(DeliveryWarning) as caught:
        seen = text_in(send([numbers, waiting, Job(raw=[], other=numbers), lambda: 1]))
    assert (len(caught), seen.count("left out"), "0x" in seen) == (4, 4, False)
    assert (list(numbers), asyncio.run(waiting)) == ([0, 1, 2], 3)


def test_registered_type_is_converted_wherever_it_stands():
    @dataclasses.dataclass
    class Money:
        cents: int

    class Euros(Money): ...

    assert stored(Euros(150)) == {"cents": 150}
    register_output(Money, lambda money: {"amount": np.float64(money.cents / 100)})
    assert stored([Euros(150), Job(other=Money(5))])[0] == {"amount": 1.5}
    assert stored(Job(other=Money(5)))["other"] == {"amount": 0.05}
    register_output(Euros, lambda euros: euros)
    with pytest.raises(ValidationError, match="contain itself"):
        stored(Euros(1))


def test_abstract_class_can_be_registered():
    class Shape(collections.abc.Hashable): ...

    class Dot: ...

    Shape.register(Dot)
    register_output(Shape, lambda _: "a shape")
    assert stored(Dot()) == "a shape"


@pytest.mark.parametrize("arguments", [("Money", str), (object, None), (dict, str)])
def test_wrong_registration_is_refused(arguments):
    with pytest.raises((TypeError, ValueError), match="class"):
        register_output(*arguments)


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (None, ToolResult(None)),
        ({"content": [], "isError": True}, ToolResult({"content": [], "isError": True})),
        (KeyError("city"), ToolResult(None, False, "KeyError: 'city'")),
        (TimeoutError(), ToolResult(None, False, "TimeoutError")),
        (SimpleNamespace(**vars(ToolResult(1, model_output="one"))), ToolResult(1, model_output="one")),
        (ToolResultRecord(success=False, error="boom"), ToolResult(None, False, "boom")),
        (ToolResult(None, False, "boom").to_mcp_sdk(), ToolResult(None, False, "boom")),
        ([mcp.types.ImageContent.model_validate(image())], multimodal_content(image_part(PNG))),
        ([], ToolResult([])),
    ],
    ids=range(9),
)
def test_of_reads_whatever_a_tool_returned(value, expected):
    assert ToolResult.of(value) == expected
    assert ToolResult.of(expected) is expected


def test_helpers_take_streams(tmp_path):
    written = io.BytesIO()
    written.write(JPEG)
    assert image_part(written) == {"type": "image", "mime": "image/jpeg", "data": JPEG}
    (tmp_path / "a.pdf").write_bytes(PDF)
    with open(tmp_path / "a.pdf", "rb") as file:
        assert file_part(file) == {"type": "file", "mime": "application/pdf", "data": PDF, "name": "a.pdf"}


@pytest.mark.parametrize("data", [JPEG, b64(JPEG)], ids=["bytes", "base64"])
def test_default_type_gives_way_to_the_bytes(data):
    assert multimodal_content(image_part(data)).to_call_tool_result().content[0].mime_type == "image/jpeg"
    assert (image_part(data, mime="image/png")["mime"], audio_part(b"\1")["mime"]) == ("image/png", "audio/wav")


def test_type_does_not_depend_on_the_machines_table():
    program = """
import mimetypes, toolresult
mimetypes.add_type("application/x-local", ".csv")
print(*(toolresult.file_part(b"a,b", name=name)["mime"] for name in ("a.csv", "a.md")))
"""
    assert output_of("python", "-c", program) == "text/csv text/markdown\n"


def test_exception_without_a_message_gives_its_name():
    assert ToolResult(None, False, TimeoutError()).to_dict()["error"] == "TimeoutError"
    assert ToolResult(None, False, ValueError("No such city.")).to_dict()["error"] == "No such city."


LONG = b64(bytes(range(250)) * 12)


@pytest.mark.parametrize(
    ("result", "words"),
    [
        (LONG, "base64"),
        ({"shot": f"data:image/png;base64,{LONG}"}, "base64"),
        ({"shot": "\n".join(LONG[n : n + 76] for n in range(0, 4000, 76))}, "base64"),
    ],
    ids=range(3),
)
def test_likely_slip_draws_a_warning(result, words):
    with pytest.warns(DeliveryWarning, match=words):
        send(result)


@pytest.mark.parametrize("words", [LONG[:-1], "ACGT" * 2000, "CamelCase\n" * 1000], ids=range(3))
def test_other_long_text_draws_none(words):
    assert text_in(send(words)) == words


def test_warnings_name_the_caller_and_do_not_pile_up():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        for number in range(50):
            to_messages("anthropic", [(f"c{number}", "f", [b"raw"])])
    assert (len(caught), caught[0].filename) == (50, __file__)
    assert len(globals().get("__warningregistry__", ())) <= 1


def test_rows_and_a_chart_reach_five_apis_and_a_real_client():
    def report():
        return {"rows": pd.DataFrame({"n": np.arange(100)}), "chart": chart()}

    expected = {"rows": [{"n": n} for n in range(100)], "chart": "[image 1]"}
    picture = image_part(chart())["data"]
    for api in APIS:
        messages = to_messages(api, [("c1", "report", report())])
        for message in messages:
            CHECKS[api](message)
        rows = [value for key, value in leaves(messages) if key == "n"]
        assert rows == list(range(100)) or json.loads(text_in(messages).splitlines()[0]) == expected
        assert media_in(messages) == [picture]
    server = mcpserver.MCPServer("reports")

    @server.tool()
    def run() -> mcp.types.CallToolResult:
        return ToolResult.of(report()).to_mcp_sdk()

    async def call():
        async with mcp.Client(server) as client:
            return await client.call_tool("run")

    answer = asyncio.run(call())
    assert (answer.structured_content, answer.content[1].data) == (expected, b64(picture))
