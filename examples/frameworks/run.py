"""Run the tools of tools.py in five frameworks, and print what each one's client or model gets."""

import asyncio

import agents
import fastmcp
import mcp
import openai
import pydantic_ai
import stand_in
from langchain_openai import ChatOpenAI
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from mcp.server.mcpserver import MCPServer
from pydantic_ai.models.openai import OpenAIResponsesModel
from pydantic_ai.providers.openai import OpenAIProvider
from tools import TOOLS

from toolresult import ToolResult
from toolresult.adapters import for_langchain, for_mcp, for_openai_agents, for_pydantic_ai

API = {"base_url": stand_in.start(), "api_key": "none"}
PROMPT = "Use your tools."


async def call_each(call_tool):
    results = {tool.__name__: ToolResult.from_mcp(await call_tool(tool.__name__, {})) for tool in TOOLS}
    return "\n".join(stand_in.describe(name, result) for name, result in results.items())


async def mcp_sdk():
    server = MCPServer("orders", log_level="WARNING")
    for tool in TOOLS:
        server.tool()(for_mcp(tool))
    async with mcp.Client(server) as client:
        return await call_each(client.call_tool)


async def fast_mcp():
    server = fastmcp.FastMCP("orders", tools=[for_mcp(tool) for tool in TOOLS])
    async with fastmcp.Client(server) as client:
        return await call_each(client.call_tool_mcp)


async def langgraph():
    tools = [for_langchain(tool) for tool in TOOLS]
    model = ChatOpenAI(model="stand-in", use_responses_api=True, **API).bind_tools(tools)
    graph = StateGraph(MessagesState)
    graph.add_node("model", lambda state: {"messages": model.invoke(state["messages"])})
    graph.add_node("tools", ToolNode(tools))
    graph.add_edge(START, "model").add_conditional_edges("model", tools_condition).add_edge("tools", "model")
    return (await graph.compile().ainvoke({"messages": PROMPT}))["messages"][-1].text


async def pydantic_agent():
    model = OpenAIResponsesModel("stand-in", provider=OpenAIProvider(**API))
    return (await pydantic_ai.Agent(model, tools=[for_pydantic_ai(tool) for tool in TOOLS]).run(PROMPT)).output


async def openai_agent():
    model = agents.OpenAIResponsesModel("stand-in", openai.AsyncOpenAI(**API))
    agent = agents.Agent("orders", model=model, tools=[agents.function_tool(for_openai_agents(tool)) for tool in TOOLS])
    return (await agents.Runner.run(agent, PROMPT, run_config=agents.RunConfig(tracing_disabled=True))).final_output


if __name__ == "__main__":
    for run in (mcp_sdk, fast_mcp, langgraph, pydantic_agent, openai_agent):
        print(run.__name__, asyncio.run(run()), sep="\n")
