"""Problems of pairing: every call needs one result, in the place where the API wants it."""

from collections.abc import Iterator
from typing import Any

from .._apis.api import Call, Layout, Speaker
from .._apis.edits import Edits
from .._apis.history import Block, Path, Result, ToolCall, message_index
from .._apis.labels import UNNAMED
from .._apis.reading import fields, node_at
from .._content.items import Content, Item, Text, left_out
from .exchanges import Exchange, exchanges_of, in_place
from .ids import id_fault
from .problem import Conversation, Gravity, Problem
from .text import flagged

UNKNOWN_OUTCOME = "[no result was recorded for this call, so its outcome is unknown: it may or may not have run]"


def pairing_problems(conversation: Conversation) -> Iterator[Problem]:
    if Speaker.ASSISTANT not in conversation.speakers:
        results = conversation.history.results
        yield from _id_problems(conversation, [results])
        for result in results:
            yield from _name_problems(result, UNNAMED)
        return
    exchanges = exchanges_of(conversation)
    turns = [[answers[0] for answers in exchange.answers.values()] for exchange in exchanges]
    yield from _id_problems(conversation, turns)
    for exchange in exchanges:
        yield from _Pairing(conversation, exchange, is_last=exchange is exchanges[-1]).problems()


def _id_problems(conversation: Conversation, turns: list[list[Result]]) -> Iterator[Problem]:
    terms = conversation.api.terms
    earlier: set[str] = set()
    for turn in turns:
        if terms.takes_reused_ids:
            earlier = set()
        for result in turn:
            if reason := id_fault(terms, result.id, earlier):
                yield Problem(result.path, reason, warning=f"{result.title}: {reason}")


def _name_problems(result: Result, name: str) -> Iterator[Problem]:
    path = result.name_path
    if path is None:
        return

    def give_name(edits: Edits) -> list[str]:
        edits.set(path, name)
        return [f"tool call {result.id} ({name}): its result had no name, and was given one"]

    yield Problem(path, "a result must have the name of its tool", give_name)


class _Pairing:
    """The problems of one exchange. They share one cure, since it matters what is put behind what."""

    def __init__(self, conversation: Conversation, exchange: Exchange, *, is_last: bool) -> None:
        self._conversation = conversation
        self._api = conversation.api
        self._exchange = exchange
        self._may_be_running = is_last and not exchange.replies
        self._orphans = [] if conversation.starts_on_server else exchange.orphans
        self._unanswered = [call for call in exchange.calls if call.needs_result and call.path not in exchange.answers]
        placed = in_place(conversation, exchange)
        self._misplaced: list[tuple[ToolCall, Result]] = []
        self._placed: list[Result] = []
        for call in exchange.calls:
            # After a running result, the later ones may stand anywhere.
            for result in exchange.answers.get(call.path, [])[:1]:
                if result in placed:
                    self._placed.append(result)
                elif self._api.layout is not Layout.ANYWHERE:
                    self._misplaced.append((call, result))

    def problems(self) -> Iterator[Problem]:
        for call in self._unanswered:
            yield self._unanswered_problem(call)
        for _, result in self._misplaced:
            stale = self._thinking_between(self._exchange.last_of_assistant, message_index(result.path))
            reason = "this result does not stand where the API wants it, straight after its call"
            yield Problem(result.path, reason, self._cure, stale_thinking=stale)
        for result in self._exchange.repeated:
            yield Problem(result.path, "its call has an earlier result already", self._cure)
        for result in self._orphans:
            reason = "the call of this result is not in the conversation"
            yield Problem(result.path, reason, self._cure, stale_thinking=self._thinking_before_pairing())
        for call in self._exchange.calls:
            for result in self._exchange.answers.get(call.path, ()):
                yield from _name_problems(result, call.name or UNNAMED)

    def _unanswered_problem(self, call: ToolCall) -> Problem:
        if not self._may_be_running:
            return Problem(call.path, "this call has no result", self._cure)
        reason = "this call has no result yet, and the API refuses a request without one"
        warning = f"tool call {call.id} ({call.name}): {reason}"
        return Problem(call.path, reason, warning=warning, gravity=Gravity.UNFINISHED)

    def _thinking_between(self, after: int, before: int) -> list[Path]:
        return [path for path in self._conversation.history.thinking if after < message_index(path) < before]

    def _thinking_before_pairing(self) -> list[Path]:
        """The assistant's first message was written from a list that had none, and so was not paired."""
        if self._exchange.last_of_assistant >= 0:
            return []
        first = self._conversation.speakers.index(Speaker.ASSISTANT)
        return self._thinking_between(first - 1, first + 1)

    def _cure(self, edits: Edits) -> list[str]:
        warnings = []
        added = []
        for call, result in self._misplaced:
            added.append(self._moved(call, result))
            edits.replace(result.path, [])
            warnings.append(f"{result.title}: its result was moved to its call")
        for call in self._unanswered:
            added.append(self._unknown_outcome(call))
            warnings.append(f"tool call {call.id} ({call.name}): it had no result, and was given a failed one")
        for result in self._exchange.repeated:
            edits.replace(result.path, [])
            warnings.append(f"{result.title}: a second result for this call was dropped")
        notes = []
        for result in self._orphans:
            notes.append(self._note_for(result, edits))
            warnings.append(f"{result.title}: its call is not in the conversation, so its result became a note")
        if added or self._placed:
            self._add_results(added, notes, edits)
        else:
            self._put_notes_in_place(notes, edits)
        return warnings

    def _moved(self, call: ToolCall, result: Result) -> Any:
        """The result as it is, but for a name that it lacks."""
        node = node_at(self._conversation.messages, result.path)
        if result.name_path is None:
            return node
        edits = Edits()
        edits.set((0, *result.name_path[len(result.path) :]), call.name or UNNAMED)
        return edits.applied([node])[0]

    def _unknown_outcome(self, call: ToolCall) -> Any:
        items: list[Item] = [Text(UNKNOWN_OUTCOME)]
        if not self._api.terms.has_error_flag:
            items = flagged(items)
        (message,) = self._api.write([Call(call.id, call.name, Content(items, True))])
        result = message if self._api.content_key is None else message[self._api.content_key][0]
        return result | dict(call.result_fields)

    def _note_for(self, result: Result, edits: Edits) -> Any:
        """The note stands in the user's turn, so it has none of the tool's words. Its media goes too."""
        edits.replace(result.path, [])
        for block in result.after:
            self._remove_follow_up(block, edits)
        what = f"the result of tool call {result.id[:100]}" if result.id else "the result of a tool call"
        return self._api.block(left_out(what, "its call is no longer in the conversation"), "")

    def _remove_follow_up(self, block: Block, edits: Edits) -> None:
        line = block.label or block
        if line.wrap:  # The line is all the text of its message.
            edits.replace(line.path[:1], [])
        else:
            edits.replace(line.path, [])
            edits.replace(block.path, [])

    def _put_notes_in_place(self, notes: list[Any], edits: Edits) -> None:
        for result, note in zip(self._orphans, notes, strict=True):
            edits.replace(result.path, [note] if self._api.content_key else self._api.follow_up([note]))

    def _add_results(self, results: list[Any], notes: list[Any], edits: Edits) -> None:
        """Behind the results that are in place, or else straight after the assistant's turn."""
        key = self._api.content_key
        follow_up = self._api.follow_up(notes)
        is_follow_up_a_message = self._api.layout is Layout.IN_NEXT_MESSAGE
        blocks = results if is_follow_up_a_message else results + follow_up
        if self._placed:
            last = max(result.path for result in self._placed)
            edits.add_after(last, blocks)
            message = message_index(last)
        elif key is not None and self._can_join_first_reply(key):
            message = self._exchange.replies[0]
            edits.add_first((message, key), blocks)
        else:
            message = self._exchange.last_of_assistant
            edits.add_after((message,), blocks if key is None else [{"role": "user", key: blocks}])
        if is_follow_up_a_message:
            edits.add_after((message,), follow_up)

    def _can_join_first_reply(self, key: str) -> bool:
        """Gemini may refuse other parts beside results, so there only a message that has none will do."""
        if not self._exchange.replies:
            return False
        first = self._exchange.replies[0]
        content = fields(self._conversation.messages[first]).get(key)
        if not isinstance(content, list | tuple):
            return False
        result_count = sum(message_index(result.path) == first for result in self._exchange.results)
        return self._api.layout is not Layout.IN_NEXT_MESSAGE or len(content) == result_count
