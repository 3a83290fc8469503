"""What a real client gets from the mcp SDK's server and from FastMCP."""

from __future__ import annotations

import asyncio
import dataclasses
import datetime
import json

import fastmcp.tools
import jsonschema
import mcp
import pydantic
import pytest
from mcp.server.mcpserver import Context, MCPServer

import toolresult_types
from support import ALL_BLOCKS, PNG, WAV, b64, load, text
from toolresult import CallToolResult, DeliveryWarning, Store, ToolResult, audio_part, image_part
from toolresult.adapters import for_mcp


@pytest.fixture(params=["mcp", "fastmcp"])
def kind(request):
    return request.param


@pytest.fixture
def serve(kind):
    def listing_and_result(tool, arguments=None):
        server = MCPServer("s") if kind == "mcp" else fastmcp.FastMCP("s")
        server.tool()(tool)

        async def talk():
            async with mcp.Client(server) if kind == "mcp" else fastmcp.Client(server) as client:
                listed = await client.list_tools()
                call = client.call_tool if kind == "mcp" else client.call_tool_mcp
                return getattr(listed, "tools", listed)[0], await call(tool.__name__, arguments or {})

        return asyncio.run(talk())

    return listing_and_result


def returning(value, **options):
    @for_mcp(**options)
    def tool() -> ToolResult:
        return value

    return tool


class Point(pydantic.BaseModel):
    x: int


class Stats(pydantic.BaseModel):
    page_count: int = pydantic.Field(serialization_alias="pageCount")
    corner: Point | None = None
    inner: list[Stats] = []


@dataclasses.dataclass
class Timing:
    took: datetime.timedelta
    at: Point


def test_result_arrives_whole(serve):
    result = ToolResult({"n": 1}, metadata={"k": "v"}, content=[image_part(PNG, name="a.png")])
    listed, answer = serve(returning(result))
    opened = ToolResult.from_mcp(answer)
    assert (listed.output_schema, opened.output, opened.metadata["k"]) == (None, '{"n":1}', "v")
    assert opened.to_dict()["content"] == result.to_dict()["content"]


def test_failure_keeps_its_flag_and_its_picture_and_has_no_structured_content(serve):
    _, answer = serve(returning(ToolResult({"n": 1}, False, "boom", content=[image_part(PNG)]), output=Stats))
    assert (answer.is_error, answer.structured_content) == (True, None)
    assert (answer.content[0].text, answer.content[-1].data) == ("boom", b64(PNG))


NESTED = {"inner": CallToolResult.from_dict({"content": [text("secret", annotations={"audience": ["user"]})]})}


@pytest.mark.parametrize("value", [ToolResult({"k": "secret"}, model_output="Saved."), NESTED])
def test_hidden_output_is_not_sent_without_a_declared_output(serve, value):
    assert "secret" not in serve(returning(value))[1].model_dump_json()


@pytest.mark.parametrize(
    ("output", "good", "data", "bad", "field"),
    [
        (Stats, Stats(page_count=2), {"pageCount": 2, "corner": None, "inner": []}, {"pageCount": "3"}, "/pageCount"),
        (Stats, {"pageCount": 1}, {"pageCount": 1}, {"pageCount": 1, "inner": [{}]}, '/inner/0: "pageCount"'),
        (
            Timing,
            Timing(datetime.timedelta(hours=1, seconds=2), Point(x=1)),
            {"took": "PT1H2S", "at": {"x": 1}},
            {},
            "took",
        ),
        (Timing, Timing(datetime.timedelta(seconds=90), Point(x=1)), {"took": "PT1M30S", "at": {"x": 1}}, {}, "took"),
        (
            toolresult_types.ToolResultContent,
            load(ALL_BLOCKS),
            load(ALL_BLOCKS),
            load(ALL_BLOCKS) | {"content": [{"type": "text", "text": 1}]},
            "/content/0/text",
        ),
    ],
    ids=["model", "recursive model", "duration that skips a unit", "dataclass", "generated class"],
)
def test_output_is_published_and_checked(serve, output, good, data, bad, field):
    listed, answer = serve(returning(good, output=output))
    published = jsonschema.Draft202012Validator(listed.output_schema)
    assert (answer.is_error, answer.structured_content) == (False, data)
    assert published.is_valid(data) and not published.is_valid(bad)
    _, answer = serve(returning(bad, output=output))
    assert (answer.is_error, answer.structured_content) == (True, None) and field in answer.content[0].text


@dataclasses.dataclass
class Shelf:
    """As the generator writes a dictionary of short entries: with a reference into a definition."""

    @classmethod
    def json_schema(cls):
        entries = {"additionalProperties": {"$ref": "#/$defs/Book/properties/pages"}}
        return {"type": "object", "$defs": {"Book": {"properties": {"pages": {"type": "integer"}}}}} | entries


def test_reference_into_a_definition_is_published(serve):
    published = jsonschema.Draft202012Validator(serve(returning({"a": 1}, output=Shelf))[0].output_schema)
    assert published.is_valid({"a": 1}) and not published.is_valid({"a": "1"})


def test_output_that_does_not_fit_is_not_quoted(serve):
    _, answer = serve(returning(ToolResult({"x": "secret"}, model_output="Saved."), output=Point))
    assert answer.is_error and "secret" not in answer.model_dump_json()


def test_declared_output_goes_beside_its_summary(serve):
    _, answer = serve(returning(ToolResult(Point(x=1), model_output="Saved."), output=Point))
    assert (answer.structured_content, answer.content[0].text) == ({"x": 1}, "Saved.")


@pytest.mark.parametrize("protocol", [None, "2026-07-28"])
def test_list_goes_as_text(serve, protocol):
    assert json.loads(serve(returning([1, 2], protocol=protocol))[1].content[0].text) == [1, 2]


def test_result_is_fitted_to_an_old_revision(serve):
    _, answer = serve(returning(ToolResult(None, content=[audio_part(WAV)]), protocol="2024-11-05"))
    assert [block.type for block in answer.content] == ["resource"]


async def with_sdk_context(point: Point, context: Context) -> list[int]:
    """Reads its context."""
    return [point.x, isinstance(context, Context)]


async def with_fastmcp_context(point: Point, context: fastmcp.Context) -> list[int]:
    """Reads its context."""
    return [point.x, isinstance(context, fastmcp.Context)]


def test_async_tool_keeps_its_docstring_parameters_and_context(kind, serve):
    listed, answer = serve(for_mcp(with_sdk_context if kind == "mcp" else with_fastmcp_context), {"point": {"x": 3}})
    assert (listed.description, list(listed.input_schema["properties"])) == ("Reads its context.", ["point"])
    assert answer.content[0].text == "[3,true]"


@pytest.mark.parametrize(
    "value",
    [
        mcp.types.CallToolResult(content=[]),
        mcp.types.InputRequiredResult(request_state="s"),
        fastmcp.tools.ToolResult("a"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_servers_own_results_pass_through(value):
    assert returning(value, output=Point)() is value


def test_loss_draws_a_warning():
    with pytest.warns(DeliveryWarning, match="binary data") as caught:
        returning([PNG])()
    assert caught[0].filename == __file__


def test_class_may_come_first():
    assert for_mcp(Point)(lambda: {"x": None})().is_error


@pytest.mark.parametrize("output", [int, {"type": "object"}, pydantic.RootModel[list[int]]])
def test_output_that_is_no_class_of_objects_is_refused(output):
    with pytest.raises(TypeError, match=r"must (be|describe)"):
        returning(None, output=output)


FOR_USER = {"annotations": {"audience": ["user"]}}


@pytest.mark.parametrize(
    ("result", "structured"),
    [
        ({"n": 1}, {"n": 1}),
        (ToolResult({"n": 1}, content=[text("Mind the gap.")]), None),
        (ToolResult({"n": 1}, content=[image_part(PNG)]), None),
        (ToolResult({"n": 1}, error="One page was skipped."), None),
    ],
)
def test_structured_content_is_sent_only_if_it_says_all(serve, result, structured):
    assert serve(returning(result))[1].structured_content == structured


def test_part_for_the_user_is_a_block_only_for_a_trusted_client(serve):
    result = ToolResult("Done.", content=[text("secret", **FOR_USER)])
    with pytest.warns(DeliveryWarning, match="trust_audience=True"):
        _, answer = serve(returning(result))
    assert [block.text for block in answer.content] == ["Done."]
    assert ToolResult.from_mcp(answer).content == result.content
    _, answer = serve(returning(result, trust_audience=True))
    assert answer.content[1].annotations.audience == ["user"]


def test_result_from_another_server_is_hidden_too(serve):
    theirs = ToolResult.from_mcp({"content": [text("Saved.")], "structuredContent": {"k": "secret"}})
    assert "secret" not in serve(returning(theirs))[1].model_dump_json()


@pytest.mark.parametrize(("count", "has_copy"), [(3, True), (5000, False)])
def test_copy_of_a_dict_does_not_carry_it_past_the_limits(serve, count, has_copy):
    @for_mcp(limits={"tokens": 500}, spill=Store())
    def orders():
        return {"ids": list(range(count))}

    _, result = serve(orders)
    assert (result.structured_content is not None, "left out" in result.content[0].text) == (has_copy, not has_copy)
