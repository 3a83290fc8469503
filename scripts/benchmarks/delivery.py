"""From a result to a model's messages, beside the official SDKs and beside Pillow's own decoding."""

import functools
import io
import itertools
import json
import math
import random
from typing import Any

import mcp_types
from anthropic.lib.tools.mcp import mcp_content
from PIL import Image

from toolresult import CallToolResult, fit_messages, image_part, multimodal_content, to_messages

from .measure import Job, best_seconds, duration, table, times


def noise(size: int, seed: int = 0) -> bytes:
    """A PNG of about this many bytes."""
    side = math.isqrt(size // 3)
    image = Image.frombytes("RGB", (side, side), random.Random(seed).randbytes(side * side * 3))
    image.save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()


def _screenshot(seed: int) -> bytes:
    """A flat 1920 x 1080 window with a photograph in it."""
    screen = Image.new("RGB", (1920, 1080), "white")
    screen.paste(Image.open(io.BytesIO(noise(500_000, seed))), (100, 100))
    screen.save(buffer := io.BytesIO(), "PNG")
    return buffer.getvalue()


def _ours(raw: bytes) -> Any:
    return to_messages("anthropic", [("call_1", "run", CallToolResult.from_json(raw))])


def _official(raw: bytes) -> Any:
    content = [mcp_content(block) for block in mcp_types.CallToolResult.model_validate_json(raw).content]
    return [{"role": "user", "content": [{"type": "tool_result", "tool_use_id": "call_1", "content": content}]}]


def _send(picture: bytes, call_id: str = "call_1") -> list[Any]:
    return to_messages("anthropic", [(call_id, "look", multimodal_content(image_part(picture)))])


def _decode(*pictures: bytes) -> None:
    for picture in pictures:
        Image.open(io.BytesIO(picture)).load()


def _jobs() -> dict[str, tuple[Job, Job, str]]:
    text = {"type": "text", "text": "The build finished with 3 warnings."}
    rows = {"rows": [{"id": n, "name": f"item {n}", "price": n * 1.25, "inStock": n % 3 == 0} for n in range(1000)]}
    results = {
        "one text block": {"content": [text]},
        "50 text blocks": {"content": [text] * 50},
        "1,000 rows that the text repeats": {"content": [text | {"text": json.dumps(rows)}], "structuredContent": rows},
    }
    jobs: dict[str, tuple[Job, Job, str]] = {}
    for name, result in results.items():
        raw = json.dumps(result).encode()
        if _ours(raw) != _official(raw):
            raise SystemExit(f"the messages differ for {name}")
        jobs[f"MCP to Anthropic, {name}"] = functools.partial(_ours, raw), functools.partial(_official, raw), "the SDKs"
    picture, serial = noise(1_000_000), itertools.count()

    def unseen() -> bytes:
        return picture + str(next(serial)).encode()  # Bytes behind its end make it new, so that it is decoded.

    jobs["`to_messages`, a new 1 MB PNG"] = lambda: _send(unseen()), lambda: _decode(unseen()), "decoding it"
    shots = [_screenshot(seed) for seed in range(30)]
    history = [message for n, shot in enumerate(shots) for message in _send(shot, f"call_{n}")]
    fit = functools.partial(fit_messages, "anthropic", history)
    jobs["`fit_messages`, 30 screenshots, none new"] = fit, functools.partial(_decode, *shots), "decoding them"
    return jobs


def report() -> str:
    rows = []
    for name, (ours, theirs, what) in _jobs().items():
        mine, other = best_seconds({"ours": ours, "theirs": theirs}).values()
        rows.append([name, duration(mine), f"{duration(other)} ({what})", times(other / mine)])
    return table(["Job", "toolresult", "Compared with", "Speed over that"], rows)
