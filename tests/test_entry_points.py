"""One corpus of results goes through every entry point and every API, and the model is shown the same."""

import json
import math
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

import agents
import mcp.types
import pydantic_ai
import pytest
from langchain_core.messages import ToolMessage

import frameworks
from conversations import asked, checked, pictures_in
from frameworks import returning
from proxied import answer, exchanged, request
from support import APIS, PNG, b64, noise, png, saved, text
from toolresult import CallToolResult, ToolResult, fit_messages, image_part, to_messages
from toolresult.adapters import for_mcp
from vendors import leaves, text_in

pytestmark = pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")

SECRET = "s3cret"
LOG = "first line\n" + "one more line\n" * 2000 + "last line"
# The APIs differ in these, and the hooks have defaults of their own.
COMMON_LIMITS = {"images": 100, "image_pixels": 8000, "many_images": 20, "many_image_pixels": 2000}
NO_LIMITS = dict.fromkeys(COMMON_LIMITS)


class Case(NamedTuple):
    """The model must read each of `says`, and see pictures of these `widths`, with so many `notes`.

    `blocks` are the texts and the pictures of a result that a framework's own types can hold too.
    """

    value: Any
    says: tuple[str, ...] = ()
    widths: tuple[int, ...] = ()
    notes: int = 0
    failed: bool = False
    limits: Mapping[str, int] = MappingProxyType({})
    blocks: tuple[str | bytes, ...] = ()


def of_blocks(*blocks, **expected):
    parts = [text(block) if isinstance(block, str) else image_part(block) for block in blocks]
    return Case(ToolResult(None, content=parts), blocks=blocks, **expected)


SLOPPY = mcp.types.CallToolResult(
    content=[
        mcp.types.TextContent(type="text", text="Drawn."),
        mcp.types.ImageContent(type="image", data=f"data:image/png;base64,{b64(png(7, 1))}", mimeType="image/png"),
    ]
)
FOR_USER = {"annotations": {"audience": ["user"]}}
HIDING = ToolResult(
    {"key": SECRET},
    metadata={"key": SECRET},
    content=[
        text(SECRET, annotations={"audience": ["user"]}),
        image_part(PNG) | {"annotations": {"audience": ["user"]}},
    ],
    model_output="Saved.",
)
CORPUS = {
    "text": of_blocks("Three orders.", says=("Three orders.",)),
    "data": Case({"orders": [417, math.nan]}, says=("417",)),
    "none": Case(None, says=("[no output]",)),
    "exception": Case(KeyError("July"), says=("KeyError: 'July'",), failed=True),
    "hidden": Case(HIDING, says=("Saved.",)),
    "picture in data": Case({"chart": noise(9, 4)}, says=("[image 1]",), widths=(9,)),
    "sloppy MCP object": Case(SLOPPY, says=("Drawn.",), widths=(7,)),
    "long text": of_blocks(LOG, says=("first line", "last line"), notes=1, limits={"text_characters": 500}),
    "bitmap": of_blocks("Scanned.", saved(noise(6, 3), "BMP"), says=("Scanned.",), widths=(6,)),
    "damaged picture": of_blocks("Drawn.", png(3, 1)[:-20], says=("Drawn.", "cut short"), notes=1),
    "wide picture": of_blocks(png(400, 4), says=("400x4 px",), widths=(100,), notes=1, limits={"image_pixels": 100}),
    "25 wide pictures": of_blocks(*[png(2400, 12)] * 25, widths=(2000,) * 25, notes=25),
    "too many pictures": of_blocks(*map(png, range(1, 6)), widths=(4, 5), notes=3, limits={"images": 2}),
}


def check(case, messages):
    seen = text_in(messages)
    values = "\n".join(str(value) for _, value in leaves(messages))  # Data may go as an object.
    assert [words for words in case.says if words not in values] == []
    assert tuple(picture.width for picture in pictures_in(messages)) == case.widths
    assert seen.count(" left out") + seen.count("was reduced") == case.notes
    assert is_failure(messages) == case.failed
    assert SECRET not in repr(messages)
    assert len(seen) <= case.limits.get("text_characters", math.inf)


def is_failure(messages):
    flags = {("is_error", True), ("status", "error")}
    return any(leaf in flags or leaf[0] == "error" for leaf in leaves(messages)) or "Error: " in text_in(messages)[:20]


def sent(api, value, limits):
    return to_messages(api, [("c1", "f", value)], limits=limits)


def directly(api, case):
    return sent(api, case.value, COMMON_LIMITS | case.limits)


def as_tool_result(api, case):
    return directly(api, case._replace(value=ToolResult.of(case.value)))


def as_stored_form(api, case):
    return directly(api, case._replace(value=ToolResult.from_json(ToolResult.of(case.value).to_json())))


def over_mcp(api, case):
    return directly(api, case._replace(value=ToolResult.from_mcp(ToolResult.of(case.value).to_call_tool_result())))


def in_a_conversation(api, case):
    call = asked(api, "c1")
    return fit_messages(api, call + sent(api, case.value, NO_LIMITS), COMMON_LIMITS | case.limits)[len(call) :]


def from_a_server(api, case):
    return sent(api, for_mcp(returning(case.value), limits=case.limits)(), COMMON_LIMITS)


def from_a_server_as_its_own_type(api, case):
    return from_a_server(api, case._replace(value=ToolResult.of(case.value).to_mcp_sdk()))


def through_the_proxy(api, case):
    said = ToolResult.of(case.value).to_call_tool_result().to_dict()
    options = [f"--limit={name}={limit}" for name, limit in ({"image_pixels": 8000} | case.limits).items()]
    done = exchanged([request(1, "tools/call", answer(1, said), name="f")], *options)
    return sent(api, CallToolResult.from_dict(json.loads(done.stdout)["result"]), COMMON_LIMITS)


WAYS = [directly, as_tool_result, as_stored_form, over_mcp, in_a_conversation]
WAYS += [from_a_server, from_a_server_as_its_own_type]


@pytest.mark.parametrize("name", CORPUS)
@pytest.mark.parametrize("way", WAYS)
def test_every_api_shows_the_same(way, name):
    for api in APIS:
        check(CORPUS[name], checked(api, way(api, CORPUS[name])))


@pytest.mark.parametrize("name", CORPUS)
def test_proxy_shows_the_same(name):
    check(CORPUS[name], through_the_proxy("anthropic", CORPUS[name]))


def langchain_blocks(blocks):
    picture = {"type": "image", "mime_type": "image/png"}
    return [text(block) if isinstance(block, str) else picture | {"base64": b64(block)} for block in blocks]


def langchain_message(blocks):
    return ToolMessage(langchain_blocks(blocks), tool_call_id="c1")


def pydantic_ai_return(blocks):
    return pydantic_ai.ToolReturn(
        [
            block if isinstance(block, str) else pydantic_ai.BinaryContent(block, media_type="image/png")
            for block in blocks
        ]
    )


def openai_agents_outputs(blocks):
    return [
        agents.ToolOutputText(text=block)
        if isinstance(block, str)
        else agents.ToolOutputImage(image_url=f"data:image/png;base64,{b64(block)}")
        for block in blocks
    ]


OWN_TYPES = [
    ("langgraph", frameworks.in_langchain, langchain_blocks),
    ("langgraph", frameworks.in_langchain, langchain_message),
    ("pydantic_ai", frameworks.in_pydantic_ai, pydantic_ai_return),
    ("openai_agents", frameworks.in_openai_agents, openai_agents_outputs),
]
each_own_type = pytest.mark.parametrize(
    ("framework", "loop", "build"), OWN_TYPES, ids=[row[2].__name__ for row in OWN_TYPES]
)
WITH_BLOCKS = [name for name, case in CORPUS.items() if case.blocks]


def api_of(framework):
    return "openai_responses" if framework == "openai_agents" else "anthropic"


def decorated(framework, value, limits):
    return frameworks.run(framework, api_of(framework), returning(value), limits=limits).answer


@pytest.mark.parametrize("name", CORPUS)
@pytest.mark.parametrize("framework", frameworks.FRAMEWORKS)
def test_decorator_shows_the_same(framework, name):
    case = CORPUS[name]
    check(case, decorated(framework, case.value, case.limits))


@pytest.mark.parametrize("name", WITH_BLOCKS)
@each_own_type
def test_decorator_shows_the_same_of_a_frameworks_own_type(framework, loop, build, name):
    case = CORPUS[name]
    check(case, decorated(framework, build(case.blocks), case.limits))


@pytest.mark.parametrize("name", WITH_BLOCKS)
@each_own_type
def test_hook_shows_the_same(framework, loop, build, name):
    case = CORPUS[name]
    tools = [returning(build(case.blocks))]
    (messages,), _ = frameworks.answers(
        loop, api_of(framework), [("tool", {})], tools, limits=COMMON_LIMITS | case.limits
    )
    check(case, messages)
