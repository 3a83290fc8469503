"""Make a valid CallToolResult of a sloppy one. The repairs themselves stand with their faults."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

import toolresult_types
from toolresult_types import CallToolResult, ValidationError
from toolresult_types._support import CLASSES, pointer, printable

from .._content.blocks import IS_ERROR, ORIGINAL_KEY, RESULT_TYPE, user_only
from .._content.items import left_out, to_text
from .faults import (
    REPAIRED_LINTS,
    Check,
    address,
    applies,
    audience_of,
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
    unreadable_audience,
)
from .nodes import BLOCK_CLASSES, DROP, Fault, Node, Unmendable, is_valid, meant_key
from .read import refuse_unfinished

_SCHEMA = "schema"
_RESULT = CallToolResult.__name__
_MOST_ROUNDS = 10


def _lint(rule: str) -> tuple[str, Check | None, str | None]:
    return rule, REPAIRED_LINTS[rule].check, REPAIRED_LINTS[rule].needs


# Each counts on those before it.
_STEPS = [
    _lint("near-miss-key"),
    (_SCHEMA, unreadable_audience, "annotations"),
    _lint("null-field"),
    _lint("audience-misplaced"),
    (_SCHEMA, error_flag, IS_ERROR),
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


class Repair(NamedTuple):
    """One change: where it was made, what was done, and the id of the rule."""

    path: str
    words: str
    rule: str = _SCHEMA

    @property
    def summary(self) -> str:
        return f"its {self.path or 'result'} was repaired: {self.words}"


def repair_in_place(data: dict[str, Any], path: str = "") -> tuple[CallToolResult, list[Repair]]:
    """`data` is JSON, and lies at `path`. Raises ValidationError if no result can be made of it."""
    repairer = _Repairer()
    # One repair can clear the way for another, as when a wrong value goes and a misspelt key takes its place.
    for _ in range(_MOST_ROUNDS):
        count = len(repairer.repairs)
        repairer.mend_result(data, path)
        if len(repairer.repairs) == count:
            break
    return CallToolResult.from_dict(data), repairer.repairs


class _Repairer:
    def __init__(self) -> None:
        self.repairs: list[Repair] = []

    def _say(self, path: str, words: str, rule: str = _SCHEMA) -> None:
        self.repairs.append(Repair(path, words, rule))

    def mend_result(self, data: dict[str, Any], path: str) -> None:
        node = Node(_RESULT, data, "")
        self._run_steps(node, path)
        refuse_unfinished(data.get(RESULT_TYPE))
        blocks = (self._block(item, f"/content/{index}", path) for index, item in enumerate(data.get("content", ())))
        data["content"] = [block for block in blocks if block is not None]
        self._apply(node, path, structured_without_blocks(node), "structured-without-blocks")
        self._drop_refused(node, path)

    def _block(self, item: Any, path: str, base: str) -> Any:
        if item is None or isinstance(item, str):
            self._say(base + path, "left out the null" if item is None else "made it a text block")
            return None if item is None else text_block(item)
        block, said = copy.deepcopy(item), len(self.repairs)
        try:
            if not isinstance(block, dict):
                raise Unmendable("it is not an object")
            self._apply(Node(_RESULT, block, path), base, block_tag(block))
            self._mend(Node(BLOCK_CLASSES[block["type"]], block, path), base)
        except Unmendable as why:
            del self.repairs[said:]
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
                if node.name == _RESULT and (slot is None or slot.required):
                    raise
                if slot is None or slot.required:
                    raise Unmendable(f"its {key or 'shape'} is missing or wrong") from None
                self._say(base + node.path + pointer(key), f"left out: {error.message}")
                del node.data[key]


def _fittest(data: dict[str, Any], names: list[str]) -> str:
    def missing(name: str) -> int:
        present = {meant_key(key, name, 0.8) for key, value in data.items() if value is not None}
        return sum(slot.required and key not in present for key, slot in CLASSES[name].slots.items())

    return min(names, key=lambda name: (not is_valid(data, name), missing(name)))


def _note(original: Any, why: str) -> dict[str, Any]:
    kind = original.get("type") if isinstance(original, dict) else None
    what = "a block" if kind is None else f"a block of type {printable(to_text(kind), 40)}"
    note = text_block(left_out(what, why).text) | {"_meta": {ORIGINAL_KEY: original}}
    roles = audience_of(original)
    return note if roles is None else note | {"annotations": {"audience": roles} if roles else user_only().to_dict()}
