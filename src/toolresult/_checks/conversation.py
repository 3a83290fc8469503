"""Warnings that need a whole list of sampling messages. They tolerate messages that are invalid."""

from collections.abc import Iterator
from typing import Any

from toolresult_types._support import quoted

from .rules.results import TOOL_RESULT, TOOL_USE

_Problem = tuple[str, str, str]


def check_conversation(messages: list[Any]) -> Iterator[list[_Problem]]:
    """For each message, its problems as (rule, path, message)."""
    turns = [{}, *map(_blocks, messages), {}]
    for before, turn, after in zip(turns, turns[1:], turns[2:], strict=False):
        asked, answered = set(_uses(before).values()), set(_results(after).values())
        problems = [
            ("tool-use-unanswered", path, f"the next message has no tool result for {quoted(use_id)}; add one")
            for path, use_id in _uses(turn).items()
            if use_id not in answered
        ]
        problems += [
            ("tool-result-unasked", path, f"the message before has no tool use with the id {quoted(use_id)}")
            for path, use_id in _results(turn).items()
            if use_id not in asked
        ]
        if {block.get("type") == TOOL_RESULT for block in turn.values()} == {True, False}:
            advice = "tool results are mixed with other blocks; move those into a message of their own"
            problems.append(("tool-results-mixed", "/content", advice))
        yield problems


def _blocks(message: Any) -> dict[str, dict[str, Any]]:
    content = message.get("content") if isinstance(message, dict) else None
    if isinstance(content, list):
        return {f"/content/{index}": block for index, block in enumerate(content) if isinstance(block, dict)}
    return {"/content": content} if isinstance(content, dict) else {}


def _ids(blocks: dict[str, dict[str, Any]], tag: str, key: str) -> dict[str, str]:
    tagged = ((path, block.get(key)) for path, block in blocks.items() if block.get("type") == tag)
    return {f"{path}/{key}": value for path, value in tagged if isinstance(value, str)}


def _uses(blocks: dict[str, dict[str, Any]]) -> dict[str, str]:
    return _ids(blocks, TOOL_USE, "id")


def _results(blocks: dict[str, dict[str, Any]]) -> dict[str, str]:
    return _ids(blocks, TOOL_RESULT, "toolUseId")
