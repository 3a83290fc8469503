"""Run one tool through each framework's own loop and real client, and keep what reaches the model."""

import asyncio
from typing import Any, NamedTuple

import agents
import openai
import pydantic_ai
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
from toolresult.adapters import for_langchain, for_openai_agents, for_pydantic_ai


def langchain_model(api, address):
    if api == "anthropic":
        return ChatAnthropic(model="m", base_url=address, api_key="none", max_tokens=9)
    return ChatOpenAI(model="m", base_url=address, api_key="none", use_responses_api=api == "openai_responses")


def pydantic_ai_model(api, address):
    if api == "anthropic":
        provider = AnthropicProvider(base_url=address, api_key="none")
        return AnthropicModel("m", provider=provider, settings={"max_tokens": 9})
    cls = OpenAIChatModel if api == "openai_chat" else OpenAIResponsesModel
    return cls("m", provider=OpenAIProvider(base_url=address, api_key="none"))


def openai_agents_model(api, address):
    cls = agents.OpenAIChatCompletionsModel if api == "openai_chat" else agents.OpenAIResponsesModel
    return cls("m", openai.AsyncOpenAI(base_url=address, api_key="none"))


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
