"""What the four decorators have in common."""

import asyncio
import json
import re
import sys
import threading
from typing import get_args

import agents
import fastmcp
import langchain_core
import langchain_core.tools
import pydantic_ai
import pytest

from conversations import with_warnings
from support import PNG, ROOT, b64, output_of, png
from toolresult import Store, ToolResult, image_part
from toolresult._apis import APIS, ApiName
from toolresult.adapters import for_langchain, for_mcp, for_openai_agents, for_pydantic_ai

CALL = {"type": "tool_call", "id": "c1", "name": "tool", "args": {}}
each_decorator = pytest.mark.parametrize("decorate", [for_mcp, for_langchain, for_pydantic_ai, for_openai_agents])


def returning(value):
    async def tool():
        """Gives a value."""
        return value

    return tool


def called(tool):
    return asyncio.run(tool.ainvoke(CALL) if isinstance(tool, langchain_core.tools.BaseTool) else tool())


@each_decorator
def test_what_is_cut_is_stored_and_draws_no_warning(decorate):
    store = Store()
    tool = decorate(limits={"tokens": 200}, spill=store)(returning({"rows": list(range(5000))}))
    result = called(tool)
    (text_id,) = set(re.findall(r"r_[0-9a-f]{12}", repr(result) + str(getattr(result, "return_value", ""))))
    assert "2345" in store.read_result(text_id, find=",2345,")


@each_decorator
def test_cut_without_a_store_draws_one_warning(decorate):
    _, (warning,) = with_warnings(called, decorate(limits={"tokens": 200})(returning({"rows": list(range(5000))})))
    assert "of the 5,000 items of /rows" in warning


def test_mcp_tool_has_only_the_limits_that_it_names():
    result = ToolResult({"text": "word " * 50_000}, content=[image_part(png(3000, 30))])
    answer, _ = with_warnings(called, for_mcp(returning(result), limits={"image_pixels": 1000}))
    assert json.loads(answer.content[0].text) == result.output and "reduced to 1000x10 px" in answer.content[1].text


@each_decorator
def test_async_tools_figure_is_drawn_once_and_off_the_event_loop(decorate):
    threads = []

    class Figure:
        def savefig(self, file, format):
            threads.append(threading.current_thread())
            file.write(PNG)

    called(decorate(returning(Figure())))
    assert len(threads) == 1 and threads[0] is not threading.current_thread()


def test_langchains_own_blocks_stay_blocks():
    blocks = ["A.", {"type": "text", "text": "B."}, {"type": "image", "base64": b64(PNG), "mime_type": "image/png"}]
    assert called(for_langchain(returning(blocks))).content == blocks


@pytest.mark.parametrize("row", [{"type": "file", "url": "https://a.invalid", "size": 3}, {"type": "text", "n": 1}])
def test_rows_that_resemble_langchains_blocks_stay_json(row):
    assert called(for_langchain(returning([row]))).content.startswith('[{"type":')


def test_langchain_tool_is_pointed_to_the_hook():
    with pytest.raises(TypeError, match="langchain_middleware"):
        for_langchain(langchain_core.tools.tool(returning(1)))


@pytest.mark.parametrize(
    ("adapter", "package", "old", "least"),
    [
        (for_mcp(), fastmcp, "3.4.17", "4.0.0"),
        (for_langchain, langchain_core, "0.3.86", "1.0.0"),
        (for_pydantic_ai, pydantic_ai, "2.10.0", "2.16.0"),
        (for_openai_agents, agents, "0.3.3", "0.4.0"),
    ],
)
def test_old_framework_is_refused_with_the_least_version(adapter, package, old, least, monkeypatch):
    monkeypatch.setattr(package, "__version__", old)
    with pytest.raises(ImportError, match=f"version {least} or later, and found {old}"):
        adapter(returning(1))


def test_old_fastmcp_that_is_imported_after_the_tool_gets_no_result(monkeypatch):
    monkeypatch.delitem(sys.modules, "fastmcp")
    tool = for_mcp(returning(1))
    monkeypatch.setitem(sys.modules, "fastmcp", fastmcp)
    monkeypatch.setattr(fastmcp, "__version__", "2.14.7")
    with pytest.raises(ImportError, match=r"version 4\.0\.0 or later"):
        called(tool)


def test_editors_are_offered_every_api():
    assert list(get_args(ApiName)) == list(APIS)


TYPED_PROGRAM = """
from dataclasses import dataclass

import agents
import pydantic_ai
from langchain.agents import create_agent
from langchain_core.tools import BaseTool
from mcp.server.mcpserver import MCPServer

from toolresult import ToolResult, adapters

server = MCPServer("s")


@dataclass
class Stats:
    words: int


@server.tool()
@adapters.for_mcp(output=Stats)
def measure(text: str) -> ToolResult:
    return ToolResult(Stats(len(text)))


@adapters.for_langchain(limits={"tokens": 9})
def export(month: str) -> str:
    return month


async def count(word: str) -> int:
    return len(word)


tools: list[BaseTool] = [export, adapters.for_langchain(count)]
create_agent("m", tools, middleware=[adapters.langchain_middleware()])
pydantic_ai.Agent(capabilities=[adapters.pydantic_ai_capability()]).tool_plain(adapters.for_pydantic_ai(count))
agents.function_tool(adapters.for_openai_agents(media="none")(count))
agents.RunConfig(call_model_input_filter=adapters.openai_agents_filter())

# Strict mypy reports an ignore that is not needed.
measure(1)  # type: ignore[arg-type]
adapters.for_mcp(Stats)(count)(1)  # type: ignore[arg-type]
adapters.for_pydantic_ai(count)(1)  # type: ignore[arg-type]
adapters.for_openai_agents(media="none")(count)(1)  # type: ignore[arg-type]
"""


@pytest.mark.release
def test_strict_mypy_sees_a_tools_parameters(tmp_path):
    (tmp_path / "user.py").write_text(TYPED_PROGRAM)
    assert "Success" in output_of("mypy", "--strict", tmp_path / "user.py", "--cache-dir", ROOT / ".mypy_cache")
