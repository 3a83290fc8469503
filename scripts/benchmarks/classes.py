"""Reading and writing a CallToolResult with four libraries."""

import base64
import functools
import json
import logging
import multiprocessing
import random
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import mcp_types
import msgspec
from linkml.generators.pythongen import PythonGenerator
from linkml_runtime.dumpers import json_dumper

import toolresult

from .measure import best_seconds, duration, peak_bytes, table, times

OURS, OFFICIAL, LIMIT, STOCK = "toolresult", "mcp-types", "msgspec", "gen-python"


class Library(NamedTuple):
    read: Callable[[bytes], Any]
    load: Callable[[Any], Any]
    write: Callable[[Any], str]


class Measurement(NamedTuple):
    case: str
    operation: str
    seconds: dict[str, float]
    peaks: dict[str, int]

    def ratio(self, library: str) -> float:
        return self.seconds[OFFICIAL] / self.seconds[library]


def _cases() -> dict[str, dict[str, Any]]:
    text = {"type": "text", "text": "The build finished with 3 warnings."}
    hints = {"audience": ["user", "assistant"], "priority": 0.5}
    links = (
        {"type": "resource_link", "uri": f"file:///logs/{n}.txt", "name": f"{n}.txt", "annotations": hints}
        for n in range(25)
    )
    rows = [{"id": n, "name": f"item {n}", "price": n * 1.25, "inStock": n % 3 == 0} for n in range(1000)]
    picture = base64.b64encode(random.Random(0).randbytes(1_000_000)).decode()
    return {
        "one text block": {"content": [text]},
        "50 blocks": {"content": [block for link in links for block in (text, link)]},
        "1,000 rows": {"content": [text], "structuredContent": {"rows": rows}},
        "1 MB image": {"content": [{"type": "image", "data": picture, "mimeType": "image/png"}]},
    }


class _Annotations(msgspec.Struct, omit_defaults=True):
    audience: list[str] | None = None
    priority: float | None = None


class _Block(msgspec.Struct, tag_field="type", rename="camel", omit_defaults=True, kw_only=True):
    annotations: _Annotations | None = None


class _Text(_Block, tag="text"):
    text: str


class _Image(_Block, tag="image"):
    data: str
    mime_type: str


class _Link(_Block, tag="resource_link"):
    uri: str
    name: str


class _Result(msgspec.Struct, rename="camel", omit_defaults=True):
    content: list[_Text | _Image | _Link]
    structured_content: Any = None
    is_error: bool | None = None
    result_type: str | None = None


def _libraries(schema: Path) -> dict[str, Library]:
    logging.disable(logging.WARNING)
    stock = PythonGenerator(str(schema)).compile_module()
    encode = msgspec.json.Encoder().encode
    return {
        OURS: Library(
            toolresult.CallToolResult.from_json, toolresult.CallToolResult.from_dict, lambda result: result.to_json()
        ),
        OFFICIAL: Library(
            mcp_types.CallToolResult.model_validate_json,
            mcp_types.CallToolResult.model_validate,
            lambda result: result.model_dump_json(by_alias=True, exclude_none=True),
        ),
        LIMIT: Library(
            msgspec.json.Decoder(_Result).decode,
            lambda data: msgspec.convert(data, _Result),
            lambda result: encode(result).decode(),
        ),
        STOCK: Library(
            lambda raw: stock.CallToolResult(**json.loads(raw)),
            lambda data: stock.CallToolResult(**data),
            lambda result: json_dumper.dumps(result, inject_type=False),
        ),
    }


def _keeps_the_data(library: Library, raw: bytes) -> bool:
    try:
        return bool(json.loads(library.write(library.read(raw))) == json.loads(raw))
    except (TypeError, ValueError):
        return False


def measure(schema: Path) -> list[Measurement]:
    libraries, measurements = _libraries(schema), []
    for case, data in _cases().items():
        # mcp-types always writes these two, so with them every library gives back its input.
        raw = json.dumps(data | {"isError": False, "resultType": "complete"}).encode()
        able = {name: library for name, library in libraries.items() if _keeps_the_data(library, raw)}
        if unable := libraries.keys() - able.keys() - {STOCK}:
            raise SystemExit(f"{', '.join(unable)} did not give back the data of {case}")
        reads = {name: functools.partial(library.read, raw) for name, library in able.items()}
        writes = {name: functools.partial(library.write, library.read(raw)) for name, library in able.items()}
        loads = {name: functools.partial(library.load, json.loads(raw)) for name, library in able.items()}
        for operation, jobs in (("from_json", reads), ("from_dict", loads), ("to_json", writes)):
            peaks = {name: peak_bytes(job) for name, job in jobs.items()}
            measurements.append(Measurement(case, operation, best_seconds(jobs), peaks))
    return measurements


def _image_ratio() -> float:
    raw = json.dumps(_cases()["1 MB image"]).encode()
    readers: dict[str, Callable[[bytes], Any]]
    readers = {OURS: toolresult.CallToolResult.from_json, OFFICIAL: mcp_types.CallToolResult.model_validate_json}
    seconds = best_seconds({name: functools.partial(read, raw) for name, read in readers.items()})
    return seconds[OFFICIAL] / seconds[OURS]


def _in_a_new_process(job: Callable[[], float]) -> float:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(job)


def report(measurements: list[Measurement]) -> str:
    names = [OURS, OFFICIAL, LIMIT, STOCK]
    speeds = (
        [m.case, f"`{m.operation}`"]
        + [duration(m.seconds[name]) if name in m.seconds else "cannot load" for name in names]
        + [times(m.ratio(OURS))]
        for m in measurements
    )
    peaks = (
        [m.case, f"`{m.operation}`", *(f"{m.peaks[name] / 1000:,.1f}" for name in names[:3])] for m in measurements
    )
    return "\n\n".join(
        [
            table(["`CallToolResult` with", "Operation", *names, f"Over {OFFICIAL}"], speeds),
            f"In a new process that reads only the image, the ratio for it is {_in_a_new_process(_image_ratio):.1f}x.",
            "Peak memory, in kB:",
            table(["`CallToolResult` with", "Operation", *names[:3]], peaks),
        ]
    )
