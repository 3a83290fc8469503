import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from results import mcp_results, wrappers
from support import APIS, PNG
from toolresult import CallToolResult, ToolResult, image_part, to_messages
from vendors import CHECKS, leaves


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
@pytest.mark.parametrize("api", APIS)
@settings(max_examples=100)
@given(
    results=st.lists(wrappers | mcp_results.map(CallToolResult.from_dict), min_size=1, max_size=2),
    media=st.sampled_from(["auto", "auto", "follow_up", "none"]),
)
def test_any_result_gives_messages_that_fit_the_vendors_types(api, results, media):
    messages = to_messages(api, [(f"c{n}", "f", result) for n, result in enumerate(results)], media)
    for message in messages:
        CHECKS[api](message)
    assert all(value.strip() for key, value in leaves(messages) if key == "text")


@pytest.mark.parametrize(
    ("api", "right", "wrong"),
    [
        ("anthropic", "'image/png'", "'image/bmp'"),
        ("anthropic", "'tool_use_id'", "'tool_call_id'"),
        ("anthropic", "'data': ", "'data': b"),
        ("anthropic", "'type': 'text'", "'type': 'text', 'name': 'a'"),
        ("openai_chat", "'role': 'user'", "'role': 'tool', 'tool_call_id': 'c1'"),
        ("openai_chat", "'tool_call_id': 'c1', ", ""),
        ("openai_responses", "'input_image'", "'image'"),
        ("openai_responses", "'input_text'", "'output_text'"),
        ("gemini", "'name': 'f', ", ""),
        ("gemini", "'user'", "'tool'"),
        ("gemini", "'inlineData'", "'inline'"),
        ("bedrock", "'png'", "'jpg'"),
        ("bedrock", "'bytes': b", "'bytes': "),
        ("bedrock", "'c1'", "'c 1'"),
    ],
)
def test_wrong_message_fails_the_check(api, right, wrong):
    source = repr(to_messages(api, [("c1", "f", ToolResult("ok", content=[image_part(PNG)]))]))
    assert right in source
    with pytest.raises((AssertionError, ValueError)):
        for message in eval(source.replace(right, wrong)):
            CHECKS[api](message)
