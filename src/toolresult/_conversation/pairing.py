"""Problems of pairing: every call needs one result, in the place where the API wants it."""

import functools
from collections.abc import Iterator
from typing import Any

from .._apis.api import Answer, Layout, Speaker, id_fault
from .._apis.labels import UNNAMED
from .._apis.reading import MessageBlock, MessageResult, ToolCall, fields, message_index, node_at
from .._content.items import Content, Item, Text, left_out
from .._fit.cutting import NO_RESULT, flagged, text_to_keep
from .._fit.store import Place, where_kept
from .edits import Edits
from .exchanges import Exchange, exchanges_of, in_place, what_it_says
from .history import Conversation
from .merging import add_earlier
from .problems import Problem, Severity

UNKNOWN_OUTCOME = f"[{NO_RESULT}, so its outcome is unknown: it may or may not have run]"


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


def _id_problems(conversation: Conversation, turns: list[list[MessageResult]]) -> Iterator[Problem]:
    capabilities = conversation.api.capabilities
    earlier: set[str] = set()
    for turn in turns:
        if capabilities.takes_reused_ids:
            earlier = set()
        for result in turn:
            if reason := id_fault(capabilities, result.id, earlier):
                yield Problem(result.path, reason, warning=f"{result.title}: {reason}")


def _name_problems(result: MessageResult, name: str) -> Iterator[Problem]:
    path = result.name_path
    if path is None:
        return

    def give_name(edits: Edits) -> list[str]:
        edits.set(path, name)
        return [f"tool call {result.id} ({name}): its result had no name, and was given one"]

    yield Problem(path, "a result must have the name of its tool", give_name)


def echo_problems(conversation: Conversation) -> Iterator[Problem]:
    for result in conversation.history.results:
        if result.call is None:
            continue
        for key, value in result.call.echoed.items():
            found = fields(node_at(conversation.messages, result.path)).get(key)
            if (fields(found) or found) != value:
                fix = functools.partial(_echo, result, key, value)
                yield Problem(result.path, f"this result must repeat the {key} of its call", fix)


def _echo(result: MessageResult, key: str, value: Any, edits: Edits) -> list[str]:
    """No warning, since `to_messages` is not given the call and so leaves this to us."""
    edits.set((*result.path, key), value)
    return []


def note_for_orphan(conversation: Conversation, call_id: str, text: str) -> Any:
    """The block that stands for a result whose call is gone. Spills its text."""
    what = f"the result of tool call {call_id[:100]}" if call_id else "the result of a tool call"
    place = where_kept(conversation.spill, text, call_id) if text else Place()
    return conversation.api.block(left_out(what, f"its call is no longer in the conversation{place.words}"), "")


def _can_hold_more(result: MessageResult) -> bool:
    """A screenshot is one picture, and a program could not parse two results."""
    return result.write_picture is None and not result.is_for_program


class _Pairing:
    """The problems of one exchange. They share one fix, since it matters what is put behind what."""

    def __init__(self, conversation: Conversation, exchange: Exchange, *, is_last: bool) -> None:
        self._conversation = conversation
        self._api = conversation.api
        self._exchange = exchange
        self._may_be_running = is_last and not exchange.replies
        self._orphans = [] if conversation.starts_on_server else exchange.orphans
        self._unanswered = [call for call in exchange.calls if call.needs_result and call.path not in exchange.answers]
        placed = in_place(conversation, exchange)
        self._misplaced: list[tuple[ToolCall, MessageResult]] = []
        self._placed: list[MessageResult] = []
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
            reason = "this result does not stand where the API wants it, straight after its call"
            yield Problem(result.path, reason, self._fix, stale_thinking=self._thinking_up_to(result))
        reason = "its call has an earlier result already"
        for result in self._exchange.results:
            if result in self._exchange.copies:
                yield Problem(result.path, reason, self._fix)
        for answer, repeats in self._exchange.repeats.items():
            is_changed = len(self._different(answer)) > 1
            for result in repeats:
                stale = self._thinking_up_to(result) if is_changed else range(0)
                yield Problem(result.path, reason, self._fix, stale_thinking=stale)
        for result in self._orphans:
            reason = "the call of this result is not in the conversation"
            yield Problem(result.path, reason, self._fix, stale_thinking=self._thinking_before_pairing)
        for call in self._exchange.calls:
            for result in self._exchange.answers.get(call.path, ()):
                yield from _name_problems(result, call.name or UNNAMED)

    def _unanswered_problem(self, call: ToolCall) -> Problem:
        if not self._may_be_running:
            return Problem(call.path, "this call has no result", self._fix)
        reason = "this call has no result yet, and the API refuses a request without one"
        warning = f"tool call {call.id} ({call.name}): {reason}"
        return Problem(call.path, reason, warning=warning, severity=Severity.UNFINISHED)

    def _thinking_up_to(self, late: MessageResult) -> range:
        """It was written before the late result came."""
        return self._conversation.history.thinking_between((self._exchange.last_of_assistant + 1,), late.path[:1])

    @functools.cached_property
    def _thinking_before_pairing(self) -> range:
        """The assistant's first message was written from a list that had none, and so was not paired."""
        if self._exchange.last_of_assistant >= 0:
            return range(0)
        first = self._conversation.speakers.index(Speaker.ASSISTANT)
        return self._conversation.history.thinking_between((first,), (first + 1,))

    def _different(self, answer: MessageResult) -> list[MessageResult]:
        """The answer and its repeats, the latest first, without those that say the same."""
        if answer not in self._exchange.repeats:
            return [answer]
        different: dict[object, MessageResult] = {}
        for result in reversed([answer, *self._exchange.repeats[answer]]):
            different.setdefault(what_it_says(self._conversation, result), result)
        return list(different.values())

    def _fix(self, edits: Edits) -> list[str]:
        warnings = []
        added = []
        for result in self._exchange.results:
            if result in self._exchange.copies:
                edits.replace(result.path, [])
                warnings.append(f"{result.title}: a copy of its result was dropped")
        for call in self._exchange.calls:
            for answer in self._exchange.answers.get(call.path, ()):
                if answer in self._exchange.repeats:
                    warnings.append(self._merge(call, answer, edits))
        for call, result in self._misplaced:
            added.append(self._one_result(call, result))
            edits.replace(result.path, [])
            warnings.append(f"{result.title}: its result was moved to its call")
        for call in self._unanswered:
            added.append(self._unknown_outcome(call))
            warnings.append(f"tool call {call.id} ({call.name}): it had no result, and was given a failed one")
        notes = []
        for result in self._orphans:
            notes.append(self._note_for(result, edits))
            warnings.append(f"{result.title}: its call is not in the conversation, so its result became a note")
        if added or self._placed:
            self._add_results(added, notes, edits)
        else:
            self._put_notes_in_place(notes, edits)
        return warnings

    def _merge(self, call: ToolCall, answer: MessageResult, edits: Edits) -> str:
        for result in self._exchange.repeats[answer]:
            edits.replace(result.path, [])
        latest, *earlier = self._different(answer)
        if not earlier:
            return f"{answer.title}: a copy of its result was dropped"
        edits.replace(answer.path, [self._one_result(call, answer)])
        if _can_hold_more(latest):
            return f"{answer.title}: it had several results, which were joined into one"
        return f"{answer.title}: it had several results, and only the latest was kept, since it can hold no other"

    def _one_result(self, call: ToolCall, answer: MessageResult) -> Any:
        """The latest result of the call, with the words of the earlier ones and with a name that it lacks."""
        latest, *earlier = self._different(answer)
        edits = Edits()
        if not earlier:
            latest = answer
        elif _can_hold_more(latest):
            add_earlier(self._conversation, latest, earlier, edits)
        if latest.name_path is not None:
            edits.set(latest.name_path, call.name or UNNAMED)
        return edits.applied_to(node_at(self._conversation.messages, latest.path), latest.path)

    def _unknown_outcome(self, call: ToolCall) -> Any:
        items: list[Item] = [Text(UNKNOWN_OUTCOME)]
        if not self._api.capabilities.has_error_flag:
            items = flagged(items)
        (message,) = self._api.write([Answer(call.id, call.name, Content(items, True))])
        result = message if self._api.content_key is None else message[self._api.content_key][0]
        return result | dict(call.result_fields)

    def _note_for(self, result: MessageResult, edits: Edits) -> Any:
        """The note stands in the user's turn, so it has none of the tool's words. Its media goes too."""
        edits.replace(result.path, [])
        for block in result.after:
            self._remove_follow_up(block, edits)
        return note_for_orphan(self._conversation, result.id, text_to_keep(block.item for block in result.inside))

    def _remove_follow_up(self, block: MessageBlock, edits: Edits) -> None:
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
