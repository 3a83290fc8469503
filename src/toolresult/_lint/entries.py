"""Find the records to check among a file's values."""

from collections.abc import Iterable, Iterator
from typing import Any

from toolresult_files.findings import Finding, Place, Tally
from toolresult_files.records import Value, records_in
from toolresult_types._support import describe, quoted

from .._apis import api_of
from .._content.blocks import TOOL_RESULT, TOOL_USE, TOOL_USE_ID
from .._mcp.json_rpc import CALL_TOOL, SAMPLING, is_unfinished
from .._mcp.nodes import is_valid
from . import classes
from .classes import MESSAGE, RESULTS, Entry
from .search import search
from .traffic import Traffic
from .transcripts import is_chat_message

_Found = Entry | Finding | Tally

_Problem = tuple[str, str, str]


def find_entries(
    values: Iterable[Value | Finding], file: str | None, target: str | None, *, to_repair: bool = False
) -> Iterator[_Found]:
    """Entries, findings on what could not be read, and a tally of the rest. There is always an entry or an error.

    With `to_repair`, only tool results are entries, and JSON-RPC errors that stand for one.
    """
    finder = _Finder(target, Traffic(errors_count=to_repair))
    has_verdict = has_other_entry = False
    for item in records_in(values, file):
        for found in [item] if isinstance(item, Finding) else finder.in_value(*item):
            if isinstance(found, Entry) and (found.class_name in RESULTS or (found.is_nested and not to_repair)):
                has_verdict = True
            elif isinstance(found, Entry) and to_repair:
                found = Tally.PASSED_OVER
            elif isinstance(found, Entry):
                has_other_entry = True
            elif isinstance(found, Finding) and found.severity == "error":
                has_verdict = True
            yield found
    # The plain turns of a transcript are valid sampling messages too, but checking only those says nothing.
    if not has_verdict and (finder.api or not has_other_entry):
        advice = f"; this looks like a model's transcript, so try toolresult validate --api {finder.api or 'API'}"
        yield Place(file).error("nothing-to-check", f"found no MCP tool result{advice if finder.chat_messages else ''}")


def entries_inside(entry: Entry) -> list[Entry | Finding]:
    """What a search finds in one record that was taken as it is."""
    found = _Finder(None, Traffic()).in_value([(entry.data, entry.place)], is_list=False)
    return [item for item in found if isinstance(item, Finding) or (isinstance(item, Entry) and item.is_nested)]


class _Finder:
    def __init__(self, target: str | None, traffic: Traffic) -> None:
        self._target = target
        self._traffic = traffic
        self.api: str | None = None
        self.chat_messages = 0

    def in_value(self, records: list[tuple[Any, Place]], is_list: bool) -> Iterator[_Found]:
        if self._are_sampling_messages(records, is_list):
            entries = [Entry(data, place, MESSAGE) for data, place in records]
            yield from _as_conversation(entries) if is_list else entries
            return
        for data, place in records:
            if name := self._own_class(data):
                yield Entry(data, place, name)
                continue
            chat_messages = self.chat_messages
            found = search(data, place, self._look)
            if first := next(found, None):
                yield first
                yield from found
            elif isinstance(data, dict) and "jsonrpc" not in data and chat_messages == self.chat_messages:
                name = classes.resembled_class(data)
                yield Entry(data, place, name) if name else Tally.PASSED_OVER
            else:
                yield Tally.PASSED_OVER

    def _are_sampling_messages(self, records: list[tuple[Any, Place]], is_list: bool) -> bool:
        """Messages that are faulty as MCP's may be sound as a model API's, so their neighbours decide."""
        if not records or not all(isinstance(data, dict) and "role" in data for data, _ in records):
            return False
        if any(classes.class_of(data, self._target) != MESSAGE for data, _ in records):
            return False
        if self._target or all(is_valid(data, MESSAGE) for data, _ in records):
            return True
        self.api = self.api or api_of([data for data, _ in records])
        is_whole_file = not is_list and not records[0][1].is_line
        return not self.api and (is_whole_file or any(classes.is_sampling_message(data) for data, _ in records))

    def _own_class(self, data: Any) -> str | None:
        if isinstance(data, dict) and "jsonrpc" in data:
            return None
        if self._target:
            return classes.class_of(data, self._target)
        if not isinstance(data, dict):
            return None
        is_plain = classes.is_tagged_block(data) or (classes.is_sampling_message(data) and not self._notes_api(data))
        return classes.result_class(data) or (classes.class_of(data, None) if is_plain else None)

    def _notes_api(self, node: dict[str, Any]) -> bool:
        self.api = self.api or api_of([node])
        return self.api is not None

    def _look(self, node: Any, place: Place) -> Iterable[Entry | Finding] | None:
        if not isinstance(node, dict):
            return None
        if "jsonrpc" in node and not node.keys().isdisjoint(("method", "result", "error")):
            return self._in_traffic(node, place)
        if node.get("method") == SAMPLING and isinstance(node.get("params"), dict):
            return _in_sampling_request(node, place)
        if name := classes.result_class(node):
            return [Entry(node, place, name, is_nested=True)]
        if is_chat_message(node):
            self.chat_messages += 1
            self._notes_api(node)
        return None

    def _in_traffic(self, message: dict[str, Any], place: Place) -> Iterator[Entry | Finding]:
        if "method" in message and message.keys().isdisjoint(("result", "error")):
            self._traffic.note_request(message)
            if message["method"] == SAMPLING:
                yield from _in_sampling_request(message, place)
            elif message["method"] != CALL_TOOL:
                yield from search(message.get("params"), place.at("/params"), self._look)
        elif entry := self._traffic.entry_for_answer(message, place):
            yield entry
        elif isinstance(result := message.get("result"), dict) and is_unfinished(result):
            for key in ("inputRequests", "result"):
                yield from search(result.get(key), place.at(f"/result/{key}"), self._look)


def _in_sampling_request(request: dict[str, Any], place: Place) -> Iterator[Entry | Finding]:
    params, place = request.get("params"), place.at("/params/messages")
    messages = params.get("messages") if isinstance(params, dict) else None
    if isinstance(messages, list):
        entries = [Entry(data, place.at(f"/{index}"), MESSAGE, is_nested=True) for index, data in enumerate(messages)]
        yield from _as_conversation(entries)
    else:
        yield place.error("schema", f"expected a list, found {'nothing' if messages is None else describe(messages)}")


def _as_conversation(messages: list[Entry]) -> Iterator[Entry]:
    problems = check_conversation([entry.data for entry in messages])
    for entry, found in zip(messages, problems, strict=True):
        yield entry._replace(findings=tuple(entry.place.at(path).warning(rule, text) for rule, path, text in found))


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
    return _ids(blocks, TOOL_RESULT, TOOL_USE_ID)
