import json

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from results import mcp_results, wrappers
from support import REVISIONS, text
from toolresult import ToolResult, to_messages

pytestmark = pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
protocols = st.sampled_from([None, *REVISIONS])


def is_text(block):
    return block["type"] == "text"


@given(mcp_results)
@example({"content": [text("boom"), text("boom")], "isError": True})
@example({"content": [text('{ "n": 1 }')], "structuredContent": {"n": 1}, "isError": False, "vendor": [None]})
def test_result_from_mcp_is_written_as_it_came(original):
    result = ToolResult.from_mcp(original)
    for each in (result, ToolResult.from_json(result.to_json())):
        assert each.to_call_tool_result().to_dict() == original | {"resultType": "complete"}


def media_of(result):
    parts = result.to_dict().get("content", [])
    return [[part.get(key) for key in ("type", "data", "url", "mime", "name")] for part in parts if not is_text(part)]


@given(wrappers, protocols)
def test_wrapper_to_mcp_to_wrapper(original, protocol):
    back = ToolResult.from_mcp(json.loads(original.to_call_tool_result(protocol).to_json()))
    assert (back.success, back.metadata) == (original.success, original.metadata)
    if not original.success and (original.error or "").strip():
        assert back.error == original.error
    if isinstance(original.output, dict) or (original.output is not None and original.model_output is not None):
        assert back.output == original.output
    assert media_of(back) == media_of(original)
    # Not Gemini or Bedrock, where the same JSON may go as text on one side and as an object on the other.
    for api in ("anthropic", "openai_chat", "openai_responses"):
        assert to_messages(api, [("c1", "f", back)]) == to_messages(api, [("c1", "f", original)])


@given(wrappers, protocols, st.sampled_from(["hidden", ["hidden"], {"k": "hidden"}]))
def test_hidden_output_stays_hidden(result, protocol, output):
    result.output, result.model_output = output, result.model_output or ""
    sent = result.to_call_tool_result(protocol)
    assert "hidden" not in str(sent.to_dict() | {"_meta": None}) and sent.content
    assert "hidden" not in str(to_messages("openai_chat", [("c1", "f", sent)]))


@given(wrappers | mcp_results.map(ToolResult.from_mcp))
def test_stored_form_changes_nothing(result):
    opened = ToolResult.from_json(result.to_json())
    assert opened == result
    assert opened.to_call_tool_result() == result.to_call_tool_result()
