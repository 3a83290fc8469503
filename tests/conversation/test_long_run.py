"""Thirty turns through the real `anthropic` client, against a server that keeps the documented limits."""

import base64
import functools
import io
import json

import anthropic
import pytest
from PIL import Image

from loopback import anthropic_reply, serving
from support import noise, saved
from toolresult import ToolResult, fit_messages, image_part, to_messages
from vendors import text_in

pytestmark = pytest.mark.release
LOG = "GET /orders 200\n" * 25_000 + "FATAL: out of memory"


@functools.lru_cache(maxsize=64)
def size_of(data, media_type):
    assert len(data) <= 5_000_000, "an image is over 5 MB"
    picture = Image.open(io.BytesIO(base64.b64decode(data, validate=True)))
    picture.load()
    assert picture.get_format_mimetype() == media_type, "an image is not of its declared type"
    return picture.size


def check(body):
    """The limits are written out here, apart from the library's."""
    assert len(body) <= 32_000_000, "the request is over 32 MB"
    messages = json.loads(body)["messages"]
    blocks = [block for message in messages[1:] for block in message["content"]]
    results = [block for block in blocks if block["type"] == "tool_result"]
    assert [r["tool_use_id"] for r in results] == [block["id"] for block in blocks if block["type"] == "tool_use"]
    blocks += [block for result in results for block in result["content"]]
    sizes = [size_of(b["source"]["data"], b["source"]["media_type"]) for b in blocks if b["type"] == "image"]
    assert len(sizes) <= 100, "there are over 100 images"
    assert all(max(size) <= (2000 if len(sizes) > 20 else 8000) for size in sizes), "an image has too many pixels"
    assert all(block["text"].strip() for block in blocks if block["type"] == "text"), "a text is blank"
    return messages


def screenshot(turn, size=(2560, 1440)):
    screen = Image.new("RGB", size, "white")
    screen.paste(noise(700, 600, turn))
    return saved(screen, compress_level=1)


def tool(turn):
    if turn == 9:
        return LOG
    raw = screenshot(turn, (1280, 12_000)) if turn == 4 else screenshot(turn)
    return ToolResult(f"Turn {turn}.", content=[image_part(raw[:500_000] if turn == 7 else raw)])


def run(prepare):
    received = []

    def answer(path, body):
        try:
            received.append(check(body)[-1])
        except (AssertionError, OSError) as error:
            return 400, {"type": "error", "error": {"type": "invalid_request_error", "message": str(error)[:80]}}
        return 200, anthropic_reply({"type": "tool_use", "id": f"toolu_{len(received)}", "name": "look", "input": {}})

    with serving(answer) as address:
        client = anthropic.Anthropic(base_url=address, api_key="none", max_retries=0)
        messages = [{"role": "user", "content": "Find the order."}]
        for turn in range(31):
            reply = client.messages.create(model="m", max_tokens=9, messages=prepare(messages))
            messages.append({"role": "assistant", "content": reply.content})
            messages += to_messages("anthropic", [(reply.content[0].id, "look", tool(turn))])
    return received[1:]


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
def test_no_request_is_refused_and_the_model_sees_every_sound_screenshot():
    newest = run(functools.partial(fit_messages, "anthropic"))
    counts = [json.dumps(message).count('"type": "image"') for message in newest]
    assert counts == [{4: 6, 7: 0, 9: 0}.get(turn, 1) for turn in range(30)]
    assert "cut short" in text_in(newest[7]) and text_in(newest[9]) == LOG


@pytest.mark.filterwarnings("ignore::toolresult.DeliveryWarning")
def test_server_refuses_the_same_run_without_fit_messages():
    with pytest.raises(anthropic.BadRequestError, match="too many pixels"):
        run(list)
