"""How `to_messages` and the MCP bridge grow with the size and number of parts."""

import functools
from collections.abc import Callable
from typing import Any

from pybase64 import b64encode_as_string

from toolresult import ToolResult, image_part, multimodal_content, to_messages
from toolresult._apis import APIS
from toolresult._apis.limits import Limits

from .delivery import noise
from .measure import best_of, duration, peak_bytes, table

_LARGE = 50_000_000
_SHAPES = {
    "1 MB": (1, 1_000_000),
    "10 MB": (1, 10_000_000),
    "50 MB": (1, _LARGE),
    "100 parts": (100, 1000),
    "10,000 parts": (10_000, 1000),
}


def _result(parts: int, size: int) -> ToolResult:
    picture = noise(size)
    return multimodal_content(*(image_part(picture) for _ in range(parts)))


def _send(api: str, result: ToolResult) -> object:
    return to_messages(api, [("call_1", "draw", result)], limits=dict.fromkeys(Limits._fields))


def report() -> str:
    results = {shape: _result(*_SHAPES[shape]) for shape in _SHAPES}
    jobs: dict[str, tuple[Callable[[Any], object], dict[str, Any]]] = {
        **{f"`to_messages`, {api}": (functools.partial(_send, api), results) for api in APIS},
        "`to_call_tool_result`": (ToolResult.to_call_tool_result, results),
        "`from_mcp`": (ToolResult.from_mcp, {shape: r.to_call_tool_result() for shape, r in results.items()}),
    }
    jobs["Base64 encoding alone"] = (lambda result: [b64encode_as_string(p["data"]) for p in result.content], results)
    rows = (
        [
            name,
            *(duration(best_of(job, given)) for given in inputs.values()),
            f"{peak_bytes(functools.partial(job, inputs['50 MB'])) / _LARGE * 100:.0f}%",
        ]
        for name, (job, inputs) in jobs.items()
    )
    return table(["Job", *_SHAPES, "Peak over payload"], rows)
