"""Make a valid CallToolResult of a sloppy one. The repairs themselves stand with their rules, in `rules`."""

import copy
import math
from collections.abc import Iterable
from typing import Any

import toolresult_types
from toolresult_files.findings import Finding, Place
from toolresult_types import CallToolResult, ValidationError
from toolresult_types._support import CLASSES, MAX_DEPTH, TOO_DEEP, describe, pointer, printable

from .._content.blocks import ORIGINAL_KEY, user_only
from .._content.items import left_out, to_text
from .._content.payload import BYTES, read_payload, well_formed
from .._convert.outputs import stored_value
from .._mcp import audience
from .._mcp.faults import (
    address,
    base64_form,
    block_list,
    block_tag,
    error_flag,
    link_name,
    mime_missing,
    nesting,
    scalar,
    structured_without_blocks,
    text_block,
)
from .._mcp.nodes import BLOCK_CLASSES, DROP, Fault, Node, Unmendable, is_valid, meant_key
from .._mcp.read import refuse_unfinished
from .._result import ToolResult
from .classes import RESULT, STORED, is_stored_form
from .rules import LINTS, Check, applies

_SCHEMA = "schema"
_MOST_ROUNDS = 10


def _lint(rule: str) -> tuple[str, Check | None, str | None]:
    return rule, LINTS[rule].check, LINTS[rule].needs


# Each counts on those before it.
_STEPS = [
    _lint("near-miss-key"),
    (_SCHEMA, audience.unreadable_audience, "annotations"),
    _lint("null-field"),
    _lint("audience-misplaced"),
    (_SCHEMA, error_flag, "isError"),
    (_SCHEMA, block_list, "content"),
    (_SCHEMA, nesting, "type"),
    (_SCHEMA, address, "uri"),
    (_SCHEMA, link_name, "name"),
    (_SCHEMA, scalar, None),
    (_SCHEMA, base64_form, "Base64"),
    (_SCHEMA, mime_missing, "Base64"),
    _lint("mime-malformed"),
    _lint("mime-mismatch"),
]


def repaired(value: Any, place: Place) -> tuple[CallToolResult, list[Finding]]:
    """`value` is a result or a JSON-RPC answer, as plain data. Raises ValidationError if it is neither."""
    repair = _Repair(place)
    data, path = repair.unwrapped(repair.plain(value, "", 0), "")
    # One repair can clear the way for another, as when a wrong value goes and a misspelt key takes its place.
    for _ in range(_MOST_ROUNDS):
        said = len(repair.findings)
        repair.mend_result(data, path)
        if len(repair.findings) == said:
            break
    return CallToolResult.from_dict(data), repair.findings


class _Repair:
    def __init__(self, place: Place) -> None:
        self._place = place
        self.findings: list[Finding] = []

    def _say(self, path: str, words: str, rule: str = _SCHEMA) -> None:
        is_key = rule in LINTS and LINTS[rule].is_about_key
        self.findings.append(self._place.at(path).warning(rule, words, is_key=is_key))

    def plain(self, value: Any, path: str, depth: int) -> Any:
        """A copy that is JSON data."""
        if depth > MAX_DEPTH:
            raise ValidationError(TOO_DEEP)
        if isinstance(value, dict) and all(type(key) is str and well_formed(key) == key for key in value):
            return {key: self.plain(item, path + pointer(key), depth + 1) for key, item in value.items()}
        if isinstance(value, list):
            return [self.plain(item, f"{path}/{index}", depth + 1) for index, item in enumerate(value)]
        is_json = isinstance(value, int | None) or (isinstance(value, float) and math.isfinite(value))
        if is_json or (isinstance(value, str) and well_formed(value) == value):
            return value
        self._say(path, "wrote it as JSON can hold it")
        if isinstance(value, tuple):
            return self.plain(list(value), path, depth)
        if isinstance(value, BYTES):
            return read_payload(value)[0].base64()
        return stored_value(value, "result")

    def unwrapped(self, data: Any, path: str) -> tuple[dict[str, Any], str]:
        """The result that the data is or stands for, and its path."""
        fields = data if isinstance(data, dict) else {}
        is_answer = "jsonrpc" in fields or (len(fields) > 1 and fields.keys() <= {"id", "result", "error"})
        if is_answer and (error := fields.get("error")) is not None:
            self._say(f"{path}/error", "made a failure of this JSON-RPC error")
            block = text_block((error.get("message") if isinstance(error, dict) else None) or error)
            return {"content": [block], "isError": True, "_meta": {ORIGINAL_KEY: error}}, path
        if is_answer and "result" in fields:
            return self.unwrapped(fields["result"], f"{path}/result")
        if is_stored_form(fields) or ("content" not in fields and is_valid(fields, STORED)):
            self._say(path, "wrote this stored ToolResult as an MCP result")
            return ToolResult.from_dict(fields).to_call_tool_result().to_dict(), path
        if not any(_is_results_key(*field) for field in fields.items()):
            found = "an object without content" if isinstance(data, dict) else describe(data)
            raise ValidationError(f"expected a tool result, found {found}")
        return fields, path

    def mend_result(self, data: dict[str, Any], path: str) -> None:
        node = Node(RESULT, data, "")
        self._run_steps(node, path)
        refuse_unfinished(data.get("resultType"))
        blocks = (self._block(item, f"/content/{index}", path) for index, item in enumerate(data.get("content", ())))
        data["content"] = [block for block in blocks if block is not None]
        self._apply(node, path, structured_without_blocks(node), "structured-without-blocks")
        self._drop_refused(node, path)

    def _block(self, item: Any, path: str, base: str) -> Any:
        if item is None or isinstance(item, str):
            self._say(base + path, "left out the null" if item is None else "made it a text block")
            return None if item is None else text_block(item)
        block, said = copy.deepcopy(item), len(self.findings)
        try:
            if not isinstance(block, dict):
                raise Unmendable("it is not an object")
            self._apply(Node(RESULT, block, path), base, block_tag(block))
            self._mend(Node(BLOCK_CLASSES[block["type"]], block, path), base)
        except Unmendable as why:
            del self.findings[said:]
            self._say(base + path, f"made it a note, because {why}")
            return _note(item, str(why))
        return block

    def _mend(self, node: Node, base: str) -> None:
        self._run_steps(node, base)
        if node.name in BLOCK_CLASSES.values():  # Its bytes may have changed its type.
            node = node._replace(name=BLOCK_CLASSES[node.data["type"]])
        for key, slot in node.info.slots.items():
            names = [name for name in slot.ranges if name in CLASSES]
            for path, inner in node.objects(key) if names else ():
                try:
                    self._mend(Node(_fittest(inner, names), inner, node.path + path), base)
                except Unmendable:
                    if slot.required:
                        raise
        self._drop_refused(node, base)

    def _run_steps(self, node: Node, base: str) -> None:
        for rule, check, needs in _STEPS:
            if check and applies(needs, node.name):
                self._apply(node, base, check(node), rule)

    def _apply(self, node: Node, base: str, problems: Iterable[Fault], rule: str = _SCHEMA) -> None:
        for problem in list(problems):
            if problem.mend:
                self._say(base + node.path + problem.path, problem.mend.words, rule)
                node.data.update(problem.mend.changes)
                for key in (key for key, value in problem.mend.changes.items() if value is DROP):
                    del node.data[key]

    def _drop_refused(self, node: Node, base: str) -> None:
        """An optional field that is still wrong goes. A required one is the end of the object."""
        while True:
            try:
                getattr(toolresult_types, node.name).from_dict(node.data)
                return
            except ValidationError as error:
                key = error.path[1:].partition("/")[0]
                slot = node.info.slots.get(key)
                if node.name == RESULT and (slot is None or slot.required):
                    raise
                if slot is None or slot.required:
                    raise Unmendable(f"its {key or 'shape'} is missing or wrong") from None
                self._say(base + node.path + pointer(key), f"left out: {error.message}")
                del node.data[key]


def _is_results_key(key: str, value: Any) -> bool:
    meant = meant_key(key, RESULT, 0.8 if isinstance(value, list) else 1)
    return meant is not None and meant != "_meta"


def _fittest(data: dict[str, Any], names: list[str]) -> str:
    def missing(name: str) -> int:
        present = {meant_key(key, name, 0.8) for key, value in data.items() if value is not None}
        return sum(slot.required and key not in present for key, slot in CLASSES[name].slots.items())

    return min(names, key=lambda name: (not is_valid(data, name), missing(name)))


def _note(original: Any, why: str) -> dict[str, Any]:
    kind = original.get("type") if isinstance(original, dict) else None
    what = "a block" if kind is None else f"a block of type {printable(to_text(kind), 40)}"
    note = text_block(left_out(what, why).text) | {"_meta": {ORIGINAL_KEY: original}}
    roles = audience.audience_of(original)
    return note if roles is None else note | {"annotations": {"audience": roles} if roles else user_only().to_dict()}
