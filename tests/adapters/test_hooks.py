"""What reaches the model from tools that know nothing of toolresult, through each framework's own loop."""

import asyncio
import dataclasses
import datetime
import json
import re

import agents
import agents.mcp
import langchain_core.tools
import pydantic_ai
import pydantic_ai.mcp
import pytest
from langchain_core.messages import ToolMessage
from langgraph.types import Command

from conversations import asked, pictures_in, with_warnings
from frameworks import answers, in_langchain, in_openai_agents, in_pydantic_ai, returning
from proxied import SHOP, through_proxy
from support import PNG, b64, png
from toolresult import Store, ToolResult, estimate_tokens, image_part
from toolresult.adapters import (
    for_langchain,
    for_openai_agents,
    for_pydantic_ai,
    langchain_middleware,
    openai_agents_filter,
    pydantic_ai_capability,
)
from vendors import leaves, media_in, text_in

with_losses = pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
ROWS = [{"id": number, "customer": f"C-{number * 7}"} for number in range(9000)]
LONG = "".join(f"line {number}\n" for number in range(20_000))


def find(words):
    return "read_result", lambda request: {"id": re.findall(r"r_[0-9a-f]{12}", request)[-1], "find": words, "offset": 0}


LOOPS = [(in_langchain, "anthropic"), (in_pydantic_ai, "anthropic"), (in_openai_agents, "openai_responses")]
each_loop = pytest.mark.parametrize(("loop", "api"), LOOPS)
CALL = ("tool", {})


@with_losses
@each_loop
def test_async_agent_with_an_mcp_server(loop, api):
    calls = [("orders", {}), find("C-31500"), ("poster", {}), ("invoice", {}), ("refund", {})]
    (orders, row, poster, invoice, refund), _ = answers(loop, api, calls, server=SHOP)
    assert 14_000 < estimate_tokens(text_in(orders)) <= 15_000 and "C-31500" not in text_in(orders)
    assert json.loads(text_in(row).partition(": ")[2]) == {"id": 4500, "customer": "C-31500"}
    assert [picture.size for picture in pictures_in(poster)] == [(2000, 20)]
    assert [raw[:5] for raw in media_in(invoice)] == [b"%PDF-"]
    assert "Declined." in text_in(refund) and len(text_in(refund)) < 70_000
    if api == "anthropic":
        assert ("is_error", True) in leaves(refund) and media_in(refund) == []


@pytest.mark.parametrize(
    ("loop", "decorate"),
    [(in_langchain, for_langchain), (in_pydantic_ai, for_pydantic_ai), (in_openai_agents, for_openai_agents)],
)
@pytest.mark.parametrize("is_decorated", [False, True])
def test_sync_agent_reads_back_a_row_and_a_whole_page(loop, decorate, is_decorated):
    tool = returning(json.dumps(ROWS))
    calls = [CALL, find("C-31500"), find("")]
    tools = [decorate(tool) if is_decorated else tool]
    (cut, row, page), _ = answers(loop, "openai_chat", calls, tools, limits={"tokens": 300})
    assert estimate_tokens(text_in(cut)) <= 300 and '"id": 4500' in text_in(row)
    assert json.dumps(ROWS).startswith(text_in(page).rpartition("\n")[0]) and len(text_in(page)) > 8000


@pytest.mark.parametrize(("loop", "api"), LOOPS[:2])
def test_hook_answers_for_its_own_texts_beside_a_proxys_read_result(loop, api):
    calls = [("orders", {}), find("C-62993")]
    (_, row), _ = answers(loop, api, calls, server=through_proxy(SHOP), limits={"tokens": 300})
    assert '"id":8999' in text_in(row)


@dataclasses.dataclass
class Order:
    placed: datetime.date


@pytest.mark.parametrize(
    ("loop", "api", "value", "seen"),
    [
        (in_langchain, "anthropic", {"n": [1, 2]}, '{"n": [1, 2]}'),
        (in_pydantic_ai, "anthropic", Order(datetime.date(2026, 1, 2)), '{"placed":"2026-01-02"}'),
        (in_pydantic_ai, "anthropic", {"took": datetime.timedelta(hours=1)}, '{"took":"PT1H"}'),
        (in_pydantic_ai, "openai_chat", None, ""),
        (in_openai_agents, "openai_responses", "", ""),
    ],
)
def test_small_result_is_sent_as_the_framework_writes_it(loop, api, value, seen):
    ((sent,), _), warned = with_warnings(answers, loop, api, [CALL], [returning(value)])
    assert text_in(sent) == seen and not [each for each in warned if each.startswith("tool ")]


def test_filter_without_a_store_promises_nothing_and_warns_once():
    calls, tools = [CALL, ("other", {})], [returning(LONG), other]
    ((cut, _), run), warned = with_warnings(answers, in_openai_agents, "openai_responses", calls, tools, store=None)
    assert "left out" in text_in(cut) and "read_result" not in text_in(cut)
    assert len([each for each in warned if each.startswith("tool tool: ")]) == 1
    assert run.new_items[1].output == LONG


def other():
    """Does nothing."""
    return "ok"


def filtered(items, **options):
    data = agents.run.CallModelData(agents.run.ModelInputData(items, "Be brief."), None, None)
    return asyncio.run(openai_agents_filter(**options)(data)).input


def output(call_id, text):
    return {"type": "function_call_output", "call_id": call_id, "output": text}


def test_filter_keeps_a_result_whose_call_is_on_the_server():
    items = [output("c1", "ok"), *asked("openai_responses", "c2"), output("c2", "ok")]
    assert filtered(items) == items


def test_filter_keeps_a_conversation_within_total_tokens():
    items = [each for n in range(9) for each in (*asked("openai_responses", f"c{n}"), output(f"c{n}", LONG[:9000]))]
    fitted = filtered(items, limits={"total_tokens": 10_000}, store=Store())
    assert estimate_tokens(text_in(fitted)) < 10_000 and fitted[-1] == items[-1]


@pytest.mark.parametrize(
    ("loop", "value"),
    [
        (in_langchain, [{"type": "image", "base64": b64(PNG), "mime_type": "image/png"}]),
        (in_pydantic_ai, pydantic_ai.BinaryContent(PNG, media_type="image/png")),
        (in_openai_agents, agents.ToolOutputImage(image_url=f"data:image/png;base64,{b64(PNG)}")),
    ],
)
@with_losses
def test_media_none_sends_a_note(loop, value):
    (sent,), _ = answers(loop, "openai_chat", [CALL], [returning(value)], media="none")
    assert media_in(sent) == [] and "this model takes text only" in text_in(sent)


WIDE = b64(png(4000, 40))


@pytest.mark.parametrize(
    "block",
    [
        {"type": "image", "base64": WIDE, "mime_type": "image/png"},
        {"type": "image", "source_type": "base64", "data": WIDE, "mime_type": "image/png"},
        {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{WIDE}"}},
        {"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": WIDE}},
    ],
    ids=["standard", "version 0", "openai", "anthropic"],
)
@with_losses
def test_langchain_picture_shrinks_in_any_shape_and_other_blocks_stay(block):
    others = [{"type": "text", "text": "A.", "cache_control": {"type": "ephemeral"}}, {"type": "file", "file_id": "f"}]
    (sent,), history = answers(in_langchain, "anthropic", [CALL], [returning([others[0], block, others[1]])])
    assert [picture.size for picture in pictures_in(sent)] == [(2000, 20)]
    assert [history[2].content[0], history[2].content[-1]] == others


ON_THE_WEB = "https://example.invalid/pdf/2401.00001"


@pytest.mark.parametrize(
    ("loop", "api", "file", "picture"),
    [
        (
            *LOOPS[0],
            {"type": "document", "source": {"type": "url", "url": ON_THE_WEB}},
            {"type": "image", "base64": WIDE, "mime_type": "image/png"},
        ),
        (
            *LOOPS[1],
            pydantic_ai.DocumentUrl(ON_THE_WEB, media_type="application/pdf"),
            pydantic_ai.BinaryContent(png(4000, 40), media_type="image/png"),
        ),
        (
            *LOOPS[2],
            agents.ToolOutputFileContent(file_url=ON_THE_WEB),
            agents.ToolOutputImage(image_url=f"data:image/png;base64,{WIDE}"),
        ),
    ],
)
@with_losses
def test_file_on_the_web_keeps_its_place(loop, api, file, picture):
    (sent,), _ = answers(loop, api, [CALL], [returning([file, picture])])
    assert 0 < json.dumps(sent).index(f'url": "{ON_THE_WEB}"') < json.dumps(sent).index("2000x20")


@pytest.mark.parametrize(
    "value",
    [
        [{"type": "document", "source": {"type": "text", "media_type": "text/plain", "data": LONG}}],
        [{"type": "search_result", "source": "a", "title": "a", "content": [{"type": "text", "text": LONG}]}],
        [{"type": "json", "json": ROWS}],
        Command(update={"messages": [{"role": "tool", "content": LONG, "tool_call_id": "c1"}]}),
    ],
    ids=["document", "search result", "json", "dict in a command"],
)
def test_langchain_text_is_cut_wherever_it_stands(value):
    (sent,), _ = answers(in_langchain, "anthropic", [CALL], [returning(value)], limits={"tokens": 300})
    assert "read_result" in text_in(sent) and len(json.dumps(sent)) < 2000


def test_langchain_message_in_a_command_is_fitted_and_keeps_its_artifact_and_status():
    @langchain_core.tools.tool
    def tool():
        """Updates the state."""
        return Command(update={"messages": [ToolMessage(LONG, tool_call_id="c1", artifact=[1], status="error")]})

    (sent,), history = answers(in_langchain, "anthropic", [CALL], [tool])
    assert text_in(sent).startswith("Error: line 0") and len(text_in(sent)) < len(LONG) / 2
    assert (history[2].artifact, history[2].status) == ([1], "error")


@pytest.mark.parametrize("error", [pydantic_ai.ModelRetry, pydantic_ai.ToolFailed])
def test_pydantic_ai_failure_is_cut_and_stays_one(error):
    def tool():
        raise error(LONG)

    (sent,), _ = answers(in_pydantic_ai, "anthropic", [CALL], [tool])
    assert ("is_error", True) in leaves(sent) and "read_result" in text_in(sent)


def test_pydantic_ai_tool_may_return_a_result_without_a_decorator():
    hidden = ToolResult({"k": "secret"}, content=[image_part(PNG)], model_output="Saved.")
    (sent,), _ = answers(in_pydantic_ai, "anthropic", [CALL], [returning(hidden)])
    assert (text_in(sent), media_in(sent)) == ("Saved.", [PNG])
    (sent,), _ = answers(in_pydantic_ai, "anthropic", [CALL], [returning(ToolResult(None, False, "No."))])
    assert ("is_error", True) in leaves(sent)


def test_pydantic_ai_keeps_a_tools_object_and_its_metadata():
    order = Order(datetime.date(2026, 1, 2))
    _, history = answers(in_pydantic_ai, "anthropic", [CALL], [returning(order)])
    assert history[2].parts[0].content is order
    _, history = answers(in_pydantic_ai, "anthropic", [CALL], [returning(pydantic_ai.ToolReturn(ROWS, metadata=7))])
    assert history[2].parts[0].metadata == 7 and "read_result" in history[2].parts[0].content


@pytest.mark.parametrize("hook", [langchain_middleware, pydantic_ai_capability])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"limits": {"total_tokens": 9}}, "one result at a time"),
        ({"store": "a"}, "a Store"),
        ({"media": "a"}, "one of"),
    ],
)
def test_wrong_option_is_refused_at_once(hook, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        hook(**options)
