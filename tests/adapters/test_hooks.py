"""What reaches the model from tools that know nothing of toolresult, through each framework's own loop."""

import asyncio
import dataclasses
import datetime
import json

import agents
import agents.mcp
import langchain_core.tools
import pandas
import pydantic_ai
import pydantic_ai.mcp
import pytest
from langchain.agents import create_agent
from langchain_core.messages import ToolMessage
from langchain_core.runnables import RunnableConfig
from langgraph.types import Command

from conversations import asked, pictures_in, refusals, with_warnings
from frameworks import (
    answers,
    find,
    in_langchain,
    in_openai_agents,
    in_pydantic_ai,
    langchain_model,
    messages_of,
    openai_agents_model,
    pydantic_ai_model,
    returning,
    run,
    run_config,
)
from loopback import model_that_calls
from proxied import SHOP, through_proxy
from support import PNG, b64, png
from toolresult import DeliveryWarning, Store, ToolResult, estimate_tokens, file_part, image_part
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
        failure = refund[0]["content"][0]
        assert failure["is_error"] and media_in([failure]) == []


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


@each_loop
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


def filtered(items, **options):
    data = agents.run.CallModelData(agents.run.ModelInputData(items, "Be brief."), agents.Agent("a"), None)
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
    (sent,), history = answers(
        in_pydantic_ai, "anthropic", [CALL], [returning(pydantic_ai.ToolReturn(ROWS, metadata=7))]
    )
    assert (history[2].parts[0].metadata, history[2].parts[0].content) == (7, ROWS) and "read_result" in text_in(sent)


@pytest.mark.parametrize("hook", [langchain_middleware, pydantic_ai_capability, openai_agents_filter])
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"limits": {"pictures": 9}}, "one of"),
        ({"store": "a"}, "a Store"),
        ({"media": "a"}, "one of"),
    ],
)
def test_wrong_option_is_refused_at_once(hook, options, words):
    with pytest.raises((ValueError, TypeError), match=words):
        hook(**options)


FRAME = pandas.DataFrame({"n": range(100), "customer": [f"C-{number * 7}" for number in range(100)]})
DECORATORS = {in_langchain: "langgraph", in_pydantic_ai: "pydantic_ai", in_openai_agents: "openai_agents"}


@each_loop
@pytest.mark.parametrize(
    "value",
    [
        FRAME,
        {"table": FRAME},
        ToolResult({"k": "secret"}, metadata={"k": "secret"}, content=[image_part(PNG)], model_output="Saved."),
        ToolResult(None, False, "No."),
        ToolResult("Saved.", metadata={"k": "secret"}).to_dict(),
    ],
    ids=["table", "table in a dict", "picture", "failure", "stored form"],
)
@with_losses
def test_plain_tool_is_sent_as_its_decorator_sends_it(loop, api, value):
    (sent,), _ = answers(loop, api, [CALL], [returning(value)])
    assert sent == run(DECORATORS[loop], api, returning(value)).answer and "secret" not in json.dumps(sent)


def test_langchain_takes_no_rows_of_data_for_blocks():
    (sent,), _ = answers(in_langchain, "anthropic", [CALL], [returning([{"type": "file", "name": "a.txt"}])])
    assert text_in(sent) == '[{"type":"file","name":"a.txt"}]'


@each_loop
def test_async_tools_table_keeps_its_100_rows(loop, api):
    async def tool():
        """Gives a table."""
        return FRAME

    with model_that_calls(CALL) as (address, requests):
        if loop is in_langchain:
            agent = create_agent(langchain_model(api, address), [tool], middleware=[langchain_middleware()])
            asyncio.run(agent.ainvoke({"messages": "Go."}))
        else:
            loop(api, address, [tool])
    assert json.loads(text_in(messages_of(requests[-1])[2:])) == FRAME.to_dict("records")


@pytest.mark.parametrize("is_async", [False, True])
def test_langchain_tool_of_its_own_class_keeps_its_state_its_config_and_its_artifact(is_async):
    class Table(langchain_core.tools.BaseTool):
        name: str = "tool"
        description: str = "Gives a table."
        response_format: str = "content_and_artifact"
        threads: tuple = ()

        def _run(self, rows: int, config: RunnableConfig):
            self.threads += (config["configurable"]["thread_id"],)
            return FRAME.head(rows), "mine"

    tool, arguments = Table(), ({"messages": "Go."}, {"configurable": {"thread_id": "t"}})
    with model_that_calls(("tool", {"rows": 70})) as (address, _):
        agent = create_agent(langchain_model("anthropic", address), [tool], middleware=[langchain_middleware()])
        message = (asyncio.run(agent.ainvoke(*arguments)) if is_async else agent.invoke(*arguments))["messages"][2]
    assert (len(json.loads(message.content)), message.artifact, tool.threads) == (70, "mine", ("t",))


@each_loop
def test_hook_answers_for_its_own_texts_beside_a_read_result_of_the_agents(loop, api):
    calls = [CALL, find("line 7777"), ("read_result", {"id": "r_0", "find": "", "offset": 0})]
    (_, line, unknown), _ = answers(loop, api, calls, [returning(LONG), Store().read_result])
    assert "line 7777" in text_in(line) and "no result is stored" in text_in(unknown)


DRAWN = ToolResult("Drawn.", content=[image_part(PNG)])


@pytest.mark.parametrize("loop", DECORATORS)
def test_on_chat_completions_pictures_follow_all_results_of_their_turn(loop):
    (sent,), history = answers(loop, "openai_chat", [[CALL, CALL]], [returning(DRAWN)])
    assert [message["role"] for message in sent[:2]] == ["tool", "tool"] and sent[-1]["role"] == "user"
    assert media_in(sent[2:]) == [PNG, PNG] and refusals("openai_chat", asked("openai_chat", "c1", "c1-1") + sent) == []
    assert "follows the tool results" not in repr(history)


@pytest.mark.parametrize("loop", [in_langchain, in_openai_agents])
def test_mistral_gets_an_assistants_message_before_the_picture(loop):
    (sent,), _ = answers(loop, "openai_chat", [CALL], [returning(DRAWN)], model="pixtral-large-latest")
    assert [message["role"] for message in sent] == ["tool", "assistant", "user"] and media_in(sent) == [PNG]


@pytest.mark.parametrize("loop", [in_langchain, in_openai_agents])
def test_on_chat_completions_a_file_at_a_url_becomes_a_note(loop):
    value = ToolResult("Found.", content=[file_part(url="https://example.invalid/b.pdf")])
    with pytest.warns(DeliveryWarning, match="no file at a URL"):
        (sent,), _ = answers(loop, "openai_chat", [CALL], [returning(value)])
    assert "b.pdf" in text_in(sent) and [message["role"] for message in sent] == ["tool"]


def test_langchain_sends_a_failures_picture_after_it():
    failure = ToolResult(None, False, "No login.", content=[image_part(PNG)])
    (sent,), _ = answers(in_langchain, "anthropic", [CALL], [returning(failure)])
    assert sent[0]["content"][0]["is_error"] and media_in(sent[0]["content"][1:]) == [PNG]


@pytest.mark.parametrize("api", ["openai_chat", "openai_responses"])
def test_filter_that_sees_no_model_sends_a_picture_after_the_result(api):
    agent = agents.Agent("a", tools=[agents.function_tool(returning(DRAWN))])
    with model_that_calls(CALL) as (address, requests):
        config = dataclasses.replace(run_config(agent), model=openai_agents_model(api, address))
        agents.Runner.run_sync(agent, "Go.", run_config=config)
    last = messages_of(requests[-1])[-1]
    assert (last["role"], media_in([last])) == ("user", [PNG])


def test_langchains_result_for_the_caller_is_whole_and_is_cut_if_the_model_gets_it_later():
    tool = langchain_core.tools.tool(returning(LONG), return_direct=True)
    with model_that_calls(CALL) as (address, requests):
        agent = create_agent(langchain_model("anthropic", address), [tool], middleware=[langchain_middleware()])
        messages = agent.invoke({"messages": "Go."})["messages"]
        agent.invoke({"messages": [*messages, "And?"]})
    assert messages[-1].content == LONG and estimate_tokens(text_in(requests[1]["messages"])) < 15_100


@pytest.mark.parametrize("behavior", ["stop_on_first_tool", {"stop_at_tool_names": ["tool"]}])
def test_openai_agents_result_for_the_caller_is_the_tools_own_object(behavior):
    with model_that_calls(CALL) as (address, _):
        model, tools = openai_agents_model("openai_responses", address), [agents.function_tool(returning(FRAME))]
        agent = agents.Agent("a", model=model, tools=tools, tool_use_behavior=behavior, output_type=Order)
        assert agents.Runner.run_sync(agent, "Go.", run_config=run_config(agent)).final_output is FRAME


@pytest.mark.parametrize(("value", "seen"), [({"ok": True}, '{"ok":true}'), ([None], "[null]")])
def test_openai_agents_model_gets_json_and_the_run_keeps_the_data(value, seen):
    (sent,), done = answers(in_openai_agents, "openai_responses", [CALL], [returning(value)])
    assert (text_in(sent), done.new_items[1].output) == (seen, value)


def test_langchains_result_for_a_program_is_whole():
    by_program = {"caller": {"type": "code_execution_20250825", "tool_id": "srvtoolu_1"}}
    (sent,), _ = answers(in_langchain, "anthropic", [("tool", {}, by_program)], [returning(ROWS)])
    assert json.loads(text_in(sent)) == ROWS


def test_filter_leaves_a_result_for_a_program_whole():
    items = [output("c1", LONG) | {"caller": {"type": "program", "caller_id": "p1"}}]
    assert filtered(items) == items


def test_pydantic_ai_tool_that_calls_another_gets_its_value():
    async def count(context: pydantic_ai.RunContext):
        return len(await context.tool_manager.handle_call(pydantic_ai.ToolCallPart("tool", {})))

    (sent,), _ = answers(in_pydantic_ai, "anthropic", [("count", {})], [count, returning(FRAME)])
    assert text_in(sent) == "100"


def sent_for_deferred(result):
    def tool():
        raise pydantic_ai.CallDeferred

    with model_that_calls(CALL) as (address, requests):
        agent = pydantic_ai.Agent(
            pydantic_ai_model("anthropic", address),
            tools=[tool],
            output_type=[str, pydantic_ai.DeferredToolRequests],
            capabilities=[pydantic_ai_capability()],
        )
        history = agent.run_sync("Go.").all_messages()
        results = pydantic_ai.DeferredToolResults(calls={"c1": result})
        agent.run_sync(message_history=history, deferred_tool_results=results)
    return requests[-1]["messages"][2:]


@pytest.mark.parametrize(
    "result",
    [LONG, ROWS, pandas.DataFrame(ROWS), pydantic_ai.ModelRetry(LONG), pydantic_ai.ToolReturn("See.", content=LONG)],
    ids=["text", "rows", "table", "retry", "content"],
)
def test_pydantic_ais_deferred_result_is_cut(result):
    seen = text_in(sent_for_deferred(result))
    assert 14_000 < estimate_tokens(seen) < 15_100 and "read_result" in seen


def test_pydantic_ais_deferred_failure_is_flagged_and_hides_its_metadata():
    (message,) = sent_for_deferred(ToolResult(None, False, "No.", {"k": "secret"}, [image_part(PNG)]))
    failure, *after = message["content"]
    assert failure["is_error"] and media_in(after) == [PNG] and "secret" not in json.dumps(message)


def test_pydantic_ai_sends_data_that_was_changed_in_the_history_as_it_is_now():
    data = {"key": "secret", "rows": ROWS}

    def redact():
        data["key"] = "gone"

    with model_that_calls(CALL, ("redact", {})) as (address, requests):
        in_pydantic_ai("anthropic", address, [returning(data), redact])
    assert ["secret" in text_in(request["messages"]) for request in requests] == [False, True, False]
