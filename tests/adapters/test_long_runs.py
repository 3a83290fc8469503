"""A hook with no options, in runs that are long, streamed, resumed, handed off or side by side."""

import asyncio
import copy
import itertools
import json
import re

import agents
import pydantic_ai
import pytest
from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from pydantic_ai.capabilities import ProcessHistory
from pydantic_ai.models.fallback import FallbackModel

from conversations import asked
from frameworks import (
    find,
    in_langchain,
    in_openai_agents,
    in_pydantic_ai,
    langchain_model,
    messages_of,
    openai_agents_model,
    pydantic_ai_model,
    run_config,
)
from loopback import model_that_calls
from support import PNG, b64, png
from toolresult import ToolResult, estimate_tokens, image_part
from toolresult.adapters import langchain_middleware, openai_agents_filter, pydantic_ai_capability
from vendors import leaves, media_in, text_in

LOOPS = [(in_langchain, "anthropic"), (in_pydantic_ai, "anthropic"), (in_openai_agents, "openai_responses")]
each_loop = pytest.mark.parametrize(("loop", "api"), LOOPS)
DROPPED = "to keep the conversation short"
ROW = "1,1500,A-11878500"


def table(name: int):
    """Gives a table of some 30,000 tokens."""
    return "\n".join(f"{name},{number},A-{number * 7919}" for number in range(3000))


def tables(count):
    return [("table", {"name": name}) for name in range(1, count + 1)]


def tokens_of(request):
    return estimate_tokens(text_in(messages_of(request)))


def requests_of(loop, api, turns, tools=(table,), thinks=False, **options):
    with model_that_calls(*turns, thinks=thinks) as (address, requests):
        history = loop(api, address, list(tools), **options)
    return requests, history


@each_loop
def test_30_large_results_stay_within_an_unknown_models_window_and_whole_in_the_history(loop, api):
    oldest = "read_result", lambda request: {"id": re.search(r"r_\w{12}", request)[0], "find": "1,1500,"}
    requests, history = requests_of(loop, api, [*tables(30), oldest, find("1,1500,")])
    assert 70_000 < max(map(tokens_of, requests)) <= 128_000 * 2 / 3
    assert ROW in text_in(messages_of(requests[-1])[-1:])
    sent = [messages_of(request) for request in requests]
    assert sum(later[: len(earlier)] != earlier for earlier, later in itertools.pairwise(sent)) <= 8
    if loop is in_openai_agents:
        kept = [item.get("output") for item in history.to_input_list()]
    else:
        kept = [
            message.content if loop is in_langchain else message.parts[0].__dict__.get("content") for message in history
        ]
    assert kept[2:62:2] == [table(name) for name in range(1, 31)]


@each_loop
@pytest.mark.parametrize(
    ("options", "least", "most"),
    [({"model": "claude-haiku-4-5"}, 115_000, 133_333), ({"limits": {"total_tokens": 40_000}}, 25_000, 40_000)],
)
def test_window_is_the_models_or_the_callers(loop, api, options, least, most):
    requests, _ = requests_of(loop, api, tables(10), **options)
    assert least < max(map(tokens_of, requests)) <= most and DROPPED in json.dumps(requests[-1])


@each_loop
def test_results_of_one_crowded_turn_share_the_window(loop, api):
    requests, _ = requests_of(loop, api, [tables(12)])
    assert 35_000 < tokens_of(requests[-1]) <= 128_000 / 3 + 100


@pytest.mark.parametrize("loop", [in_langchain, in_pydantic_ai])
def test_claude_gets_only_thinking_that_it_wrote_behind_the_same_messages(loop):
    requests, history = requests_of(loop, "anthropic", tables(9), thinks=True)
    for request in requests:
        for index, message in enumerate(request["messages"]):
            if signature := dict(leaves(message)).get("signature"):
                assert request["messages"][:index] == requests[int(signature[1:]) - 1]["messages"]
    signatures = [value for key, value in leaves(requests[-1]) if key == "signature"]
    assert signatures[0] == "s1" and 1 < len(signatures) < 9
    assert all(f"Step {number}." in repr(history) for number in range(1, 10))


def filtered(items):
    data = agents.run.CallModelData(agents.run.ModelInputData(items, ""), agents.Agent("a"), None)
    return asyncio.run(openai_agents_filter()(data)).input


@pytest.mark.parametrize(("author", "kept"), [("anthropic/claude-haiku-4-5", [0, 6]), ("gpt-5", list(range(7)))])
def test_filter_removes_only_claudes_stale_reasoning(author, kept):
    items = []
    for number in range(7):
        items.append({"type": "reasoning", "id": number, "summary": [], "provider_data": {"model": author}})
        items += asked("openai_responses", f"c{number}")
        items.append({"type": "function_call_output", "call_id": f"c{number}", "output": table(number)})
    assert [item["id"] for item in filtered(items) if item["type"] == "reasoning"] == kept


def test_filter_leaves_a_screenshot_of_the_computer_its_size():
    picture = {"type": "computer_screenshot", "image_url": f"data:image/png;base64,{b64(png(4000, 40))}"}
    items = [{"type": "computer_call_output", "call_id": "c1", "output": picture}]
    assert filtered(items) == items


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
@pytest.mark.parametrize("loop", [in_langchain, in_openai_agents])
def test_picture_behind_the_results_goes_with_its_result(loop):
    def chart(name: int):
        """Draws a table."""
        return ToolResult(table(name), content=[image_part(PNG)])

    requests, _ = requests_of(loop, "openai_chat", [("chart", {"name": name}) for name in range(6)], [chart])
    assert [len(media_in(request["messages"])) for request in requests] == [0, 1, 2, 3, 4, 5, 2]


def test_langchain_streams_and_a_new_hook_reads_what_the_checkpointer_kept():
    saver, config = InMemorySaver(), {"configurable": {"thread_id": "1"}}
    with model_that_calls(*tables(1), [], find("1,1500,")) as (address, requests):
        for words in ("Go.", "And?"):
            model = langchain_model("openai_chat", address)
            agent = create_agent(model, [table], middleware=[langchain_middleware()], checkpointer=saver)
            list(agent.stream({"messages": words}, config, stream_mode="messages"))
    assert requests[0]["stream"] and ROW not in str(requests[2]) and ROW in requests[3]["messages"][-1]["content"]


def test_pydantic_ai_streams_and_a_new_hook_reads_a_stored_history():
    async def stream(address, stored):
        hooks = [pydantic_ai_capability(), ProcessHistory(lambda messages: messages)]
        agent = pydantic_ai.Agent(pydantic_ai_model("openai_chat", address), tools=[table], capabilities=hooks)
        history = pydantic_ai.ModelMessagesTypeAdapter.validate_json(stored)
        async with agent.run_stream("Go.", message_history=history) as run:
            assert await run.get_output() == "Done."
        return run.all_messages_json()

    with model_that_calls(*tables(1), [], find("1,1500,")) as (address, requests):
        asyncio.run(stream(address, asyncio.run(stream(address, "[]"))))
    assert requests[0]["stream"] and ROW not in str(requests[2]) and ROW in requests[3]["messages"][-1]["content"]


def test_pydantic_ai_keeps_to_the_smallest_window_of_its_fallbacks():
    with model_that_calls(*tables(4)) as (address, requests):
        models = [pydantic_ai_model("openai_chat", address, name) for name in ("gpt-4.1", "deepseek-chat")]
        pydantic_ai.Agent(FallbackModel(*models), tools=[table], capabilities=[pydantic_ai_capability()]).run_sync(
            "Go."
        )
    assert max(map(tokens_of, requests)) <= 64_000 * 2 / 3


def agent_at(address, api="openai_chat", **settings):
    settings = {"name": "a", "tools": [agents.function_tool(table)]} | settings
    return agents.Agent(model=openai_agents_model(api, address), **settings)


def names_of_tools(request):
    return [tool.get("function", tool)["name"] for tool in request["tools"]]


def test_openai_agents_streams_and_a_new_filter_reads_what_the_session_kept():
    async def stream(agent, session):
        run = agents.Runner.run_streamed(agent, "Go.", run_config=run_config(agent), session=session)
        async for _ in run.stream_events():
            pass

    session = agents.SQLiteSession("1")
    with model_that_calls(*tables(1), [], find("1,1500,")) as (address, requests):
        asyncio.run(stream(agent_at(address), session))
        asyncio.run(stream(agent_at(address), session))
    session.close()
    assert requests[0]["stream"] and ROW not in str(requests[2]) and ROW in requests[3]["messages"][-1]["content"]
    assert all(names_of_tools(request) == ["table", "read_result"] for request in requests)


@pytest.mark.parametrize("hand_to", [lambda agent: agent, agents.handoff])
def test_agent_that_takes_over_can_read_at_once_what_was_cut(hand_to):
    with model_that_calls(*tables(1), ("transfer_to_b", {}), find("1,1500,")) as (address, requests):
        first = agent_at(address, handoffs=[hand_to(agent_at(address, name="b", tools=[]))])
        agents.Runner.run_sync(first, "Go.", run_config=run_config())
    assert names_of_tools(requests[2]) == ["read_result"] and ROW in requests[3]["messages"][-1]["content"]


def test_runs_of_one_agent_may_overlap_each_with_its_own_filter():
    async def overlapping(address):
        @agents.function_tool
        async def ask():
            """Runs the agent again while its first run waits."""
            return (await agents.Runner.run(agent, "Go.", run_config=run_config())).final_output

        agent = agent_at(address, tools=[agents.function_tool(table), ask])
        await agents.Runner.run(agent, "Go.", run_config=run_config())
        return agent

    turns = [*tables(1), ("ask", {}), ("table", {"name": 2}), find("2,1500,"), [], find("1,1500,")]
    with model_that_calls(*turns) as (address, requests):
        agent = asyncio.run(overlapping(address))
    assert "2,1500," in requests[4]["messages"][-1]["content"] and ROW in requests[6]["messages"][-1]["content"]
    assert [tool.name for tool in agent.tools] == ["table", "ask"]


def test_clone_of_an_agent_has_read_result_from_its_first_request():
    agent = agents.Agent("a", tools=[agents.function_tool(table)])
    config = run_config(agent)
    with model_that_calls() as (address, requests):
        agents.Runner.run_sync(agent.clone(model=openai_agents_model("openai_chat", address)), "Go.", run_config=config)
    assert names_of_tools(requests[0]) == ["table", "read_result"]
    assert copy.deepcopy(agent).clone().name == "a"


def test_openai_agents_run_that_waits_for_an_approval_goes_on_from_its_stored_state():
    async def approved(address):
        agent = agent_at(address, tools=[agents.function_tool(table, needs_approval=True)])
        waiting = await agents.Runner.run(agent, "Go.", run_config=run_config(agent))
        state = await agents.RunState.from_string(agent, waiting.to_state().to_string())
        state.approve(state.get_interruptions()[0])
        await agents.Runner.run(agent, state, run_config=run_config(agent))

    with model_that_calls(*tables(1), find("1,1500,")) as (address, requests):
        asyncio.run(approved(address))
    assert ROW in requests[2]["messages"][-1]["content"]


def test_result_is_sent_once_where_the_server_keeps_the_history():
    with model_that_calls(*tables(2), find("2,1500,")) as (address, requests):
        agent = agent_at(address, "openai_responses")
        agents.Runner.run_sync(agent, "Go.", run_config=run_config(agent), auto_previous_response_id=True)
    assert [[item["call_id"] for item in request["input"]] for request in requests[1:]] == [["c1"], ["c2"], ["c3"]]
    assert tokens_of(requests[1]) <= 15_000 and "2,1500," in requests[3]["input"][0]["output"]
