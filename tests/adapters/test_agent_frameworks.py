"""What reaches the model through LangGraph, Pydantic AI and the OpenAI Agents SDK."""

from __future__ import annotations

import asyncio
import functools
import json
import typing
from typing import Annotated

import agents
import pydantic
import pydantic_ai
import pytest
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolCallId
from langgraph.prebuilt import InjectedState
from langgraph.types import Command

from conversations import pictures_in, with_warnings
from frameworks import FRAMEWORKS, WITH_MEDIA, openai_agents_model, returning, run
from loopback import model_that_calls
from support import PDF, PNG, WAV, image, output_of, png, text
from toolresult import (
    Store,
    ToolResult,
    audio_part,
    file_part,
    fit_messages,
    from_messages,
    image_part,
    multimodal_content,
)
from toolresult.adapters import for_langchain, for_openai_agents, for_pydantic_ai
from vendors import CHECKS, leaves, media_in, text_in

if typing.TYPE_CHECKING:
    from pandas import DataFrame

FOR_USER = {"audience": ["user"]}
CALL = {"type": "tool_call", "id": "c1", "name": "tool", "args": {}}
everywhere = pytest.mark.parametrize(("framework", "api"), WITH_MEDIA)
each_framework = pytest.mark.parametrize("framework", FRAMEWORKS)


def answer(framework, api, value, **options):
    messages = run(framework, api, returning(value), **options).answer
    assert fit_messages(api, messages) == messages
    return messages


@everywhere
def test_model_gets_the_text_the_picture_and_the_pdf(framework, api):
    parts = [image_part(PNG), text("And the report:"), file_part(PDF, name="q3.pdf")]
    messages = answer(framework, api, ToolResult("Drawn.", content=parts))
    assert media_in(messages) == [PNG, PDF]
    assert "Drawn." in text_in(messages) and "And the report:" in text_in(messages)
    if api == "openai_responses":
        assert dict(leaves(messages))["filename"].endswith(".pdf")


@everywhere
def test_picture_alone_arrives(framework, api):
    assert media_in(answer(framework, api, multimodal_content(image_part(PNG)))) == [PNG]


@pytest.mark.parametrize(("framework", "api"), [pair for pair in WITH_MEDIA if pair[1] != "openai_chat"])
def test_addresses_arrive_as_media(framework, api):
    picture = {"type": "image_url", "image_url": {"url": "https://example.invalid/a.png", "detail": "low"}}
    messages = answer(framework, api, multimodal_content(picture, file_part(url="https://example.invalid/b.pdf")))
    assert [value[-5:] for key, value in leaves(messages) if key.endswith("url")] == ["a.png", "b.pdf"]
    assert (("detail", "low") in leaves(messages)) == (api != "anthropic")


@everywhere
@pytest.mark.parametrize(
    ("value", "seen"), [({"type": "text", "n": 1}, '{"type":"text","n":1}'), (None, "[no output]")]
)
def test_plain_value_arrives_as_its_json(framework, api, value, seen):
    assert text_in(answer(framework, api, value)) == seen


@everywhere
def test_hidden_things_never_reach_the_model(framework, api):
    parts = [text("secret", annotations=FOR_USER), image(annotations=FOR_USER)]
    messages = answer(framework, api, ToolResult({"k": "secret"}, True, None, {"k": "secret"}, parts, "Saved."))
    assert (text_in(messages), media_in(messages)) == ("Saved.", [])
    assert "secret" not in json.dumps(messages)


@everywhere
def test_failure_is_flagged_and_its_picture_is_sent_or_named(framework, api):
    failure = ToolResult(None, False, "No login.", content=[image_part(PNG, name="page.png")])
    messages, warned = with_warnings(answer, framework, api, failure)
    assert "Error: No login." in text_in(messages)
    assert (("is_error", True) in leaves(messages)) == (api == "anthropic")
    if framework == "openai_agents":
        assert media_in(messages) == [PNG]
    else:
        assert media_in(messages) == [] and "page.png" in text_in(messages)
        assert any("page.png" in warning for warning in warned)


@pytest.mark.parametrize("api", ["anthropic", "openai_responses", "openai_chat"])
def test_pydantic_ai_tool_with_a_context_sends_a_failures_picture_after_it(api):
    def look(context: pydantic_ai.RunContext) -> ToolResult:
        return ToolResult(None, False, "No login.", content=[image_part(PNG)])

    messages = run("pydantic_ai", api, look).answer
    assert media_in(messages) == [PNG] and fit_messages(api, messages) == messages


@everywhere
def test_media_is_fitted_and_other_media_is_a_note(framework, api):
    result = multimodal_content(image_part(png(9000, 90)), audio_part(WAV, name="a.wav"))
    messages, warned = with_warnings(answer, framework, api, result)
    assert [picture.size for picture in pictures_in(messages)] == [(8000, 80)]
    assert "a.wav" in text_in(messages) and len([each for each in warned if each.startswith("tool tool: ")]) == 2


@each_framework
def test_chat_completions_gets_notes_with_media_none(framework):
    result = ToolResult("Drawn.", content=[image_part(PNG, name="a.png")])
    (message,), _ = with_warnings(answer, framework, "openai_chat", result, media="none")
    CHECKS["openai_chat"](message)
    assert message["content"].startswith("Drawn.\n[a.png")


@each_framework
def test_limits_are_the_callers(framework):
    messages, _ = with_warnings(answer, framework, "openai_responses", "x" * 900, limits={"text_characters": 100})
    assert len(text_in(messages)) <= 100


class Box(pydantic.BaseModel):
    width: int


@each_framework
def test_async_tool_keeps_its_name_docstring_and_string_annotations(framework):
    async def measure(box: Box, unit: Annotated[str, pydantic.Field(description="Of length.")] = "cm") -> DataFrame:
        """Measure a box."""
        return f"{box.width} {unit}"

    done = run(framework, "openai_responses", measure, {"box": {"width": 3}, "unit": "m"})
    assert (done.tool["name"], done.tool["description"]) == ("measure", "Measure a box.")
    assert list(done.tool["parameters"]["properties"]) == ["box", "unit"] and "Of length." in str(done.tool)
    assert text_in(done.answer) == "3 m"


def in_langgraph(
    n: int, state: Annotated[dict, InjectedState], call_id: Annotated[str, InjectedToolCallId], config: RunnableConfig
):
    """Reads its context."""
    return [n, len(state["messages"]), call_id, config["configurable"]["thread_id"]]


def in_pydantic_ai(context: pydantic_ai.RunContext, n: int):
    return [n, context.tool_call_id]


def in_openai_agents(context: agents.RunContextWrapper, n: int):
    return [n, context.tool_call_id]


@pytest.mark.parametrize(
    ("function", "seen"),
    [(in_langgraph, '[7,2,"c1","1"]'), (in_pydantic_ai, '[7,"c1"]'), (in_openai_agents, '[7,"c1"]')],
)
def test_context_is_still_injected(function, seen):
    done = run(function.__name__[3:], "openai_responses", function, {"n": 7})
    assert (list(done.tool["parameters"]["properties"]), text_in(done.answer)) == (["n"], seen)


class Counter:
    """Counts."""

    async def __call__(self, box: Box):
        return box.width

    def add(self, box: Box, more: int):
        """Adds."""
        return box.width + more


@pytest.mark.parametrize(
    ("function", "name", "description", "seen"),
    [
        (Counter(), "Counter", "Counts.", "3"),
        (Counter().add, "add", "Adds.", "4"),
        (functools.partial(Counter.add, None), "add", "Adds.", "4"),
    ],
)
def test_any_callable_can_be_a_tool(function, name, description, seen):
    tool = for_langchain(function)
    assert (tool.name, tool.description) == (name, description)
    assert asyncio.run(tool.ainvoke({"box": {"width": 3}, "more": 1})) == seen


def test_langchains_artifact_is_the_stored_form_and_survives_a_checkpointer():
    result = ToolResult({"n": 1}, False, "boom", {"k": "v"}, [image_part(PNG)], "Hidden.")
    done, _ = with_warnings(run, "langgraph", "anthropic", returning(result))
    assert (ToolResult.from_dict(done.history[2].artifact), done.history[2].status) == (result, "error")
    assert from_messages("anthropic", done.answer)[0][2].success is False


def test_checkpointer_keeps_the_digits_of_a_huge_integer():
    done = run("langgraph", "anthropic", returning([2**70, 2**63]))
    assert (text_in(done.answer), done.history[2].artifact["output"]) == (f"[{2**70},{2**63}]", [str(2**70), 2**63])


def test_langchain_tool_inside_another_does_not_take_its_call():
    inner = for_langchain(returning("inner"))

    def outer():
        """Calls another tool."""
        return [inner.invoke({})]

    message = for_langchain(outer).invoke(CALL)
    assert (message.content, message.tool_call_id, message.name) == ('["inner"]', "c1", "outer")


def test_pydantic_ais_metadata_is_the_stored_form():
    result = ToolResult({"n": 1}, metadata={"k": "v"}, model_output="Saved.")
    assert (
        ToolResult.from_dict(run("pydantic_ai", "anthropic", returning(result)).history[2].parts[0].metadata) == result
    )


@pytest.mark.parametrize(
    ("call", "value"),
    [
        (lambda tool: for_langchain(tool).invoke(CALL), Command(update={})),
        (lambda tool: for_langchain(tool).invoke(CALL), ToolMessage("a", tool_call_id="c1")),
        (lambda tool: for_pydantic_ai(tool)(), pydantic_ai.ToolReturn("a")),
        (lambda tool: for_pydantic_ai(tool)(), ["a", pydantic_ai.BinaryContent(PNG, media_type="image/png")]),
        (lambda tool: for_openai_agents(tool)(), [agents.ToolOutputText(text="a")]),
        (lambda tool: for_pydantic_ai(tool)(), [{"n": 1}, pydantic_ai.BinaryContent(PNG, media_type="image/png")]),
        (lambda tool: for_openai_agents(tool)(), {"type": "image", "image_url": "https://example.invalid/a.png"}),
    ],
)
def test_frameworks_own_values_and_exceptions_pass_through(call, value):
    def broken():
        """Raises."""
        raise KeyError("mine")

    assert call(returning(value)) is value
    with pytest.raises(KeyError, match="mine"):
        call(broken)


@pytest.mark.parametrize("options", [{"media": "follow_up"}, {"limits": {"pictures": 1}}])
def test_wrong_option_is_refused_when_the_tool_is_defined(options):
    with pytest.raises(ValueError, match="use one of"):
        for_langchain(**options)


MISSING = """
import sys
import toolresult.adapters as adapters

frameworks = ["mcp", "langchain_core", "pydantic_ai", "agents", "pydantic", "langchain"]
assert not set(frameworks) & set(sys.modules)
sys.modules.update(dict.fromkeys(frameworks))
for name in adapters.__all__:
    try:
        getattr(adapters, name)()
    except ImportError as error:
        print(str(error).split()[3])
"""


def test_no_framework_is_imported_and_a_missing_one_is_named():
    of_decorators = ["langchain-core", "mcp", "openai-agents", "pydantic-ai-slim"]
    assert output_of("python", "-c", MISSING).split() == [*of_decorators, "langchain", *of_decorators[2:]]


class Stock(pydantic.BaseModel):
    items: list[int]


def stock() -> Stock:
    """Lists the stock."""
    return Stock(items=list(range(5000)))


def test_openai_agents_tool_for_programs_keeps_its_output_schema_and_its_whole_value():
    tools = [stock, for_openai_agents(stock, limits={"tokens": 200}, spill=Store())]
    requests_of_each = []
    for function in tools:
        tool = agents.function_tool(function, allowed_callers=["direct", "programmatic"])
        with model_that_calls(("stock", {})) as (address, requests):
            model = openai_agents_model("openai_responses", address)
            agent = agents.Agent("a", model=model, tools=[tool, agents.ProgrammaticToolCallingTool()])
            agents.Runner.run_sync(agent, "Go.", run_config=agents.RunConfig(tracing_disabled=True))
        requests_of_each.append(requests)
    plain, decorated = requests_of_each
    assert decorated == plain and decorated[1]["tools"][0]["output_schema"]["required"] == ["items"]
    assert json.loads(decorated[1]["input"][-1]["output"]) == {"items": list(range(5000))}


def test_openai_agents_record_without_an_output_schema_is_cut_as_json():
    seen = text_in(run("openai_agents", "openai_responses", stock, limits={"tokens": 200}, spill=Store()).answer)
    assert seen.startswith('{"items":[0,1,') and "read_result" in seen
