"""Run one tool through each framework's own loop and real client, and keep what reaches the model."""

import asyncio
import itertools
import re
from typing import Any, NamedTuple

import agents
import agents.mcp
import fastmcp.client.transports
import openai
import pydantic_ai
import pydantic_ai.mcp
from langchain.agents import create_agent
from langchain.mcp import MCPAdapter
from langchain_anthropic import ChatAnthropic
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
from pydantic_ai.providers.anthropic import AnthropicProvider
from pydantic_ai.providers.openai import OpenAIProvider

from loopback import model_that_calls
from toolresult.adapters import (
    for_langchain,
    for_openai_agents,
    for_pydantic_ai,
    langchain_middleware,
    openai_agents_filter,
    pydantic_ai_capability,
)


def langchain_model(api, address, model="m"):
    if api == "anthropic":
        return ChatAnthropic(model=model, base_url=address, api_key="none", max_tokens=9)
    return ChatOpenAI(model=model, base_url=address, api_key="none", use_responses_api=api == "openai_responses")


def pydantic_ai_model(api, address, model="m"):
    if api == "anthropic":
        provider = AnthropicProvider(base_url=address, api_key="none")
        return AnthropicModel(model, provider=provider, settings={"max_tokens": 9})
    cls = OpenAIChatModel if api == "openai_chat" else OpenAIResponsesModel
    return cls(model, provider=OpenAIProvider(base_url=address, api_key="none"))


def openai_agents_model(api, address, model="m"):
    cls = agents.OpenAIChatCompletionsModel if api == "openai_chat" else agents.OpenAIResponsesModel
    return cls(model, openai.AsyncOpenAI(base_url=address, api_key="none"))


async def run_langgraph(tool, api, address):
    model = langchain_model(api, address)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.bind_tools([tool]).invoke(state["messages"])})
    graph.add_node("tools", ToolNode([tool]))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    agent, config = graph.compile(InMemorySaver()), {"configurable": {"thread_id": "1"}}
    await agent.ainvoke({"messages": "Go."}, config)
    return agent.get_state(config).values["messages"]


async def run_pydantic_ai(tool, api, address):
    return (await pydantic_ai.Agent(pydantic_ai_model(api, address), tools=[tool]).run("Go.")).all_messages()


async def run_openai_agents(tool, api, address):
    agent = agents.Agent("a", model=openai_agents_model(api, address), tools=[agents.function_tool(tool)])
    return (await agents.Runner.run(agent, "Go.", run_config=agents.RunConfig(tracing_disabled=True))).new_items


FRAMEWORKS = {
    "langgraph": (for_langchain, run_langgraph),
    "pydantic_ai": (for_pydantic_ai, run_pydantic_ai),
    "openai_agents": (for_openai_agents, run_openai_agents),
}
WITH_MEDIA = [
    ("langgraph", "anthropic"),
    ("langgraph", "openai_responses"),
    ("pydantic_ai", "anthropic"),
    ("pydantic_ai", "openai_responses"),
    ("pydantic_ai", "openai_chat"),
    ("openai_agents", "openai_responses"),
]


class Run(NamedTuple):
    """`answer` is the messages behind the model's call, and `history` what the framework kept."""

    tool: dict
    answer: list
    history: Any


def run(framework, api, function, arguments=None, **options):
    adapter, loop = FRAMEWORKS[framework]
    with model_that_calls((function.__name__, arguments or {})) as (address, requests):
        history = asyncio.run(loop(adapter(**options)(function), api, address))
    _, last = requests
    return Run(last["tools"][0], last.get("messages", last.get("input"))[2:], history)


def returning(value):
    def tool():
        """Gives a value."""
        return value

    return tool


def transport(server):
    command, *arguments = map(str, server)
    return fastmcp.client.transports.StdioTransport(command, arguments, keep_alive=False)


def in_langchain(api, address, tools, server=None, model="m", **options):
    def agent_with(tools):
        return create_agent(langchain_model(api, address, model), tools, middleware=[langchain_middleware(**options)])

    async def with_server():
        async with MCPAdapter(transport(server)) as adapter:
            return await agent_with(await adapter.list_tools()).ainvoke({"messages": "Go."})

    return (asyncio.run(with_server()) if server else agent_with(tools).invoke({"messages": "Go."}))["messages"]


def in_pydantic_ai(api, address, tools, server=None, model="m", **options):
    toolsets = [pydantic_ai.mcp.MCPToolset(transport(server))] if server else []
    hook = pydantic_ai_capability(**options)
    agent = pydantic_ai.Agent(
        pydantic_ai_model(api, address, model), tools=tools, toolsets=toolsets, capabilities=[hook]
    )
    return (asyncio.run(agent.run("Go.")) if server else agent.run_sync("Go.")).all_messages()


def in_openai_agents(api, address, tools, server=None, model="m", **options):
    tools = [tool if isinstance(tool, agents.FunctionTool) else agents.function_tool(tool) for tool in tools]
    agent = agents.Agent("a", model=openai_agents_model(api, address, model), tools=tools)
    settings = {"run_config": run_config(agent, **options), "max_turns": 50}

    async def with_server():
        command, *arguments = map(str, server)
        async with agents.mcp.MCPServerStdio({"command": command, "args": arguments}, False, None, 60) as connected:
            agent.mcp_servers = [connected]
            return await agents.Runner.run(agent, "Go.", **settings)

    return asyncio.run(with_server()) if server else agents.Runner.run_sync(agent, "Go.", **settings)


def run_config(*named_agents, **options):
    hook = openai_agents_filter(*named_agents, **options)
    return agents.RunConfig(tracing_disabled=True, call_model_input_filter=hook)


def messages_of(request):
    return request.get("messages", request.get("input"))


def find(words):
    """A call of read_result, for the newest id in the request."""
    return "read_result", lambda request: {"id": re.findall(r"r_[0-9a-f]{12}", request)[-1], "find": words, "offset": 0}


def answers(loop, api, calls, tools=(), **options):
    """What the model got for each call, and what the framework kept."""
    with model_that_calls(*calls) as (address, requests):
        history = loop(api, address, list(tools), **options)
    sent = [*map(messages_of, requests)]
    return [later[len(earlier) + 1 :] for earlier, later in itertools.pairwise(sent)], history
