"""With a model's name and a store, a loop stays within the model's window."""

import inspect
import math
import re
import warnings

import botocore.session
import botocore.validate
import pytest
from anthropic.types import ToolParam
from genai_prices.data import providers
from google.genai.types import Tool
from openai.types.chat import ChatCompletionFunctionToolParam
from openai.types.responses import FunctionToolParam

from conversations import asked, conversation, refusals, user, with_warnings
from pages import blocks_of
from support import PDF, PNG, ROOT
from toolresult import Store, ToolResult, estimate_tokens, file_part, fit_messages, image_part, to_messages
from toolresult._apis import api_for
from toolresult.adapters import for_openai_agents
from vendors import fits, text_in

# The tokens of input that each takes.
MODELS = [
    ("anthropic", "claude-sonnet-4-5", 200_000),
    ("openai_chat", "gpt-4o", 128_000),
    ("openai_responses", "gpt-5", 272_000),
    ("gemini", "gemini-2.5-flash", 1_000_000),
    ("bedrock", "qwen.qwen3-32b-v1:0", 32_000),
]


def table(name):
    return "\n".join(f"{name},{number},A-{number * 7919}" for number in range(3000))


@pytest.fixture(autouse=True)
def _no_warning():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield


@pytest.mark.parametrize(("api", "model", "window"), MODELS)
def test_45_turns_stay_within_the_window_and_the_first_can_still_be_read(api, model, window):
    store = Store()
    messages = [user(api, "Go.")]
    for turn in range(45):
        ids = [f"c{turn}", f"d{turn}"] if api == "gemini" else [f"c{turn}"]
        messages += asked(api, *ids) + to_messages(api, [(i, "f", table(i)) for i in ids], model=model, spill=store)
        request = fit_messages(api, messages, model=model, spill=store)
        assert estimate_tokens(text_in(request)) <= window * 2 / 3
    assert estimate_tokens(text_in(messages)) > window and refusals(api, request, model=model) == []
    answer = text_in(request)
    for _ in range(3):  # A text that was cut before names the earlier one.
        if text_id := re.search(r"r_\w{12}", answer):
            answer = store.read_result(text_id[0], find="c0,1500,")
    assert "c0,1500,A-11878500" in answer


def test_loop_of_the_tutorial_stays_within_the_window():
    *setup, loop = (block.body for block in blocks_of(ROOT / "docs" / "agent-loop.md") if block.language == "python")
    sizes = []

    def ask_model(messages, tools):
        assert [tool["name"] for tool in tools] == ["read_result"]
        sizes.append(estimate_tokens(text_in(messages)))
        call = {"type": "tool_use", "id": f"c{len(sizes)}", "name": "table", "input": {"name": len(sizes)}}
        return [call] if len(sizes) <= 45 else [{"type": "text", "text": "Done."}]

    names = {}
    exec("\n".join(setup), names)
    names["TOOLS"]["table"] = table
    exec(loop, names | {"ask_model": ask_model})
    assert len(sizes) == 46 and 100_000 < max(sizes) < 133_334


def test_one_turn_of_many_large_results_fits_and_its_small_ones_stay():
    store, api, model = Store(), "anthropic", "claude-sonnet-4-5"
    ids = [f"c{number}" for number in range(20)]
    results = [(call_id, "f", table(call_id)) for call_id in ids] + [("small", "f", "word " * 2000)]
    messages = asked(api, *ids, "small") + to_messages(api, results, model=model, spill=store)
    request = fit_messages(api, messages, model=model, spill=store)
    assert estimate_tokens(text_in(request)) < 70_000 and "word " * 2000 in text_in(request)
    assert fit_messages(api, request, model=model, spill=store) == request


def test_without_a_store_nothing_is_dropped_and_a_warning_names_the_cure():
    api, model = "openai_chat", "gpt-4o"
    messages = conversation(api, [table(number) for number in range(8)])
    fitted, (warning,) = with_warnings(fit_messages, api, messages, model=model)
    assert (fitted, refusals(api, messages, model=model)) == (messages, [])
    assert "128,000" in warning and "Store" in warning
    assert fit_messages(api, messages[:5], model=model) == messages[:5]
    assert fit_messages(api, messages, {"tokens": None, "total_tokens": None}, model=model, spill=Store()) == messages


def test_only_a_store_brings_a_limit_on_one_result():
    def sizes(spill):
        (message,) = to_messages("openai_chat", [("c0", "f", table("a"))], spill=spill)
        fitted = fit_messages("openai_chat", conversation("openai_chat", [table("a")]), spill=spill)
        decorated = for_openai_agents(lambda: table("a"), spill=spill)()
        return {estimate_tokens(text) for text in (message["content"], fitted[-1]["content"], decorated)}

    assert sizes(None) == sizes(lambda text, call_id: "a.txt") == {estimate_tokens(table("a"))}
    (size,) = sizes(Store())
    assert 14_000 < size <= 15_000


@pytest.mark.parametrize("tokens", [1, 30, 500])
def test_what_was_cut_is_not_cut_again(api, tokens):
    parts = [image_part(PNG), image_part(PNG), file_part(PDF, name="a.pdf")]
    options = {"limits": {"tokens": tokens}, "spill": Store()}
    results = [ToolResult("word " * 900, content=parts), ValueError("bad " * 900), list(range(900))]
    messages, _ = with_warnings(conversation, api, results, **options)
    assert fit_messages(api, messages, **options) == messages


def test_no_window_is_above_that_of_genai_prices():
    apis = {"anthropic": "anthropic", "aws": "bedrock", "google": "gemini"}
    compared = 0
    for provider in providers:
        if provider.id not in ("anthropic", "aws", "google", "openai", "mistral", "x-ai", "moonshotai", "deepseek"):
            continue
        for model in provider.models:
            ours = api_for(apis.get(provider.id, "openai_chat"), model.id).capabilities.input_tokens
            if model.context_window and ours < math.inf and not re.search("embed|ocr", model.id):
                assert ours <= model.context_window, model.id
                compared += 1
    assert compared > 200


def test_definition_of_the_reader_has_each_apis_shape():
    store = Store()
    assert {"name", "input_schema"} <= store.tool("anthropic").keys() <= ToolParam.__annotations__.keys()
    assert fits(store.tool("openai_responses"), FunctionToolParam)
    assert fits(store.tool("openai_chat"), ChatCompletionFunctionToolParam)
    assert store.tool("ollama") == store.tool("openai_chat")
    assert Tool.model_validate(store.tool("gemini")).function_declarations[0].parameters.required == ["id"]
    shape = botocore.session.get_session().get_service_model("bedrock-runtime").shape_for("Tool")
    botocore.validate.validate_parameters(store.tool("bedrock"), shape)
    with pytest.raises(ValueError, match="anthropic"):
        store.tool("claude")


def test_definition_of_the_reader_says_what_the_method_says():
    store = Store()
    name, description, schema = store.tool("anthropic").values()
    method = getattr(store, name)
    assert list(schema["properties"]) == list(inspect.signature(method).parameters)
    lines = [f"    {name}: {meaning['description']}" for name, meaning in schema["properties"].items()]
    assert inspect.getdoc(method) == "\n".join([description, "", "Args:", *lines])
