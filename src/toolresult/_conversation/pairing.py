"""Problems of pairing: every call needs one result, in the place where the API wants it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from .._apis.api import Answer, Layout, Speaker, id_fault
from .._apis.labels import UNNAMED
from .._apis.reading import MessageBlock, MessageResult, Path, ToolCall, fields, items_in, message_index, node_at
from .._content.items import Content, Item, Text, left_out
from .._fit.cutting import flagged
from .edits import Edits
from .history import Conversation
from .problems import Problem, Severity

UNKNOWN_OUTCOME = "[no result was recorded for this call, so its outcome is unknown: it may or may not have run]"


@dataclass(eq=False)
class Exchange:
    """An assistant's turn, and the messages up to its next one. The first exchange has no such turn."""

    last_of_assistant: int = -1
    replies: list[int] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    results: list[MessageResult] = field(default_factory=list)
    """Those that stand in its replies, whatever they answer."""
    answers: dict[Path, list[MessageResult]] = field(default_factory=dict)
    """The results of each of its calls, by the call's path. All but the last are still running."""
    repeated: list[MessageResult] = field(default_factory=list)
    orphans: list[MessageResult] = field(default_factory=list)


class _Candidate(NamedTuple):
    """A call that a result may answer."""

    exchange: Exchange
    call: ToolCall


def exchanges_of(conversation: Conversation) -> list[Exchange]:
    exchanges, exchange_at = _split(conversation)
    history = conversation.history
    answered_by_server = {(message_index(result.path), result.id) for result in history.results if result.is_servers}
    calls_by_id: dict[str, list[_Candidate]] = {}
    for call in history.calls:
        index = message_index(call.path)
        if (index, call.id) not in answered_by_server:
            exchange_at[index].calls.append(call)
            calls_by_id.setdefault(call.id, []).append(_Candidate(exchange_at[index], call))
    for result in history.results:
        if not result.is_servers:
            exchange_at[message_index(result.path)].results.append(result)
    for exchange in exchanges:
        exchange.repeated += _surplus_copies(conversation, exchange)
        for result in exchange.results:
            if result in exchange.repeated:
                continue
            candidates = _by_id(conversation, result, calls_by_id)
            if not candidates and not conversation.api.capabilities.needs_call_id:
                candidates = _by_name(result, exchange) or _waiting_by_name(result, exchanges)
            _pair(result, exchange, candidates)
    return exchanges


def _split(conversation: Conversation) -> tuple[list[Exchange], list[Exchange]]:
    """The exchanges, and that of each message. Neighbouring messages of the assistant are one turn, except on Chat."""
    joins_neighbours = conversation.api.layout is not Layout.AS_NEXT_MESSAGES
    exchanges = [Exchange()]
    exchange_at = []
    for index, speaker in enumerate(conversation.speakers):
        current = exchanges[-1]
        if speaker is Speaker.ASSISTANT:
            is_same_turn = joins_neighbours and current.last_of_assistant >= 0 and not current.replies
            if not is_same_turn:
                exchanges.append(Exchange())
            exchanges[-1].last_of_assistant = index
        elif speaker is not Speaker.SYSTEM or not joins_neighbours:
            current.replies.append(index)
        exchange_at.append(exchanges[-1])
    return exchanges, exchange_at


def _surplus_copies(conversation: Conversation, exchange: Exchange) -> list[MessageResult]:
    """Without ids, a result that stands twice would take the call of the next one."""
    if conversation.api.capabilities.needs_call_id or len(exchange.results) <= len(exchange.calls):
        return []
    surplus = Counter(result.name for result in exchange.results)
    surplus.subtract(call.name for call in exchange.calls)
    copies = []
    seen = []
    for result in exchange.results:
        node = node_at(conversation.messages, result.path)
        if not result.id and surplus[result.name] > 0 and node in seen:
            copies.append(result)
            surplus[result.name] -= 1
        seen.append(node)
    return copies


def _by_id(
    conversation: Conversation, result: MessageResult, calls_by_id: dict[str, list[_Candidate]]
) -> list[_Candidate]:
    candidates = calls_by_id.get(result.id, []) if result.id else []
    earlier = [each for each in candidates if message_index(each.call.path) <= message_index(result.path)]
    if conversation.api.layout is Layout.ANYWHERE:
        return earlier or candidates
    return earlier


def _by_name(result: MessageResult, exchange: Exchange) -> list[_Candidate]:
    """Where either side lacks an id, the tool's name decides, and without that the order."""
    calls = (call for call in exchange.calls if not (call.id and result.id))
    return [_Candidate(exchange, call) for call in calls if result.name in ("", call.name)]


def _waiting_by_name(result: MessageResult, exchanges: list[Exchange]) -> list[_Candidate]:
    """The earlier calls that a result may have come late for."""
    waiting = []
    for exchange in exchanges:
        if exchange.last_of_assistant < message_index(result.path):
            waiting += [each for each in _by_name(result, exchange) if each.call.path not in exchange.answers]
    return waiting


def _pair(result: MessageResult, exchange: Exchange, candidates: list[_Candidate]) -> None:
    """An id may be used again, so the result belongs to the latest turn that has it."""
    if not candidates:
        exchange.orphans.append(result)
        return
    latest, _ = candidates[-1]
    for owner, call in candidates:
        answers = owner.answers.get(call.path, [])
        if owner is latest and (not answers or answers[-1].is_running):
            owner.answers[call.path] = [*answers, result]
            return
    exchange.repeated.append(result)


def in_place(conversation: Conversation, exchange: Exchange) -> list[MessageResult]:
    """The results of the exchange that stand where the API wants results."""
    layout = conversation.api.layout
    if layout in (Layout.ANYWHERE, Layout.IN_NEXT_TURN):
        return exchange.results
    if layout is Layout.IN_NEXT_MESSAGE:
        return [result for result in exchange.results if [message_index(result.path)] == exchange.replies[:1]]
    by_path = {result.path: result for result in exchange.results}
    leading = []
    for path in _places(conversation, exchange):
        if path not in by_path:
            break
        leading.append(by_path[path])
    return leading


def _places(conversation: Conversation, exchange: Exchange) -> list[Path]:
    """The path of each block of the replies, or of each message where results are messages."""
    key = conversation.api.content_key
    places: list[Path] = []
    for index in exchange.replies:
        message = fields(conversation.messages[index])
        if key is None or isinstance(message.get(key), str):
            places.append((index,))
        else:
            places += ((index, key, number) for number in range(len(items_in(message, key))))
    return places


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
            stale = self._thinking_between(self._exchange.last_of_assistant, message_index(result.path))
            reason = "this result does not stand where the API wants it, straight after its call"
            yield Problem(result.path, reason, self._fix, stale_thinking=stale)
        for result in self._exchange.repeated:
            yield Problem(result.path, "its call has an earlier result already", self._fix)
        for result in self._orphans:
            reason = "the call of this result is not in the conversation"
            yield Problem(result.path, reason, self._fix, stale_thinking=self._thinking_before_pairing())
        for call in self._exchange.calls:
            for result in self._exchange.answers.get(call.path, ()):
                yield from _name_problems(result, call.name or UNNAMED)

    def _unanswered_problem(self, call: ToolCall) -> Problem:
        if not self._may_be_running:
            return Problem(call.path, "this call has no result", self._fix)
        reason = "this call has no result yet, and the API refuses a request without one"
        warning = f"tool call {call.id} ({call.name}): {reason}"
        return Problem(call.path, reason, warning=warning, severity=Severity.UNFINISHED)

    def _thinking_between(self, after: int, before: int) -> list[Path]:
        return [path for path in self._conversation.history.thinking if after < message_index(path) < before]

    def _thinking_before_pairing(self) -> list[Path]:
        """The assistant's first message was written from a list that had none, and so was not paired."""
        if self._exchange.last_of_assistant >= 0:
            return []
        first = self._conversation.speakers.index(Speaker.ASSISTANT)
        return self._thinking_between(first - 1, first + 1)

    def _fix(self, edits: Edits) -> list[str]:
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

    def _moved(self, call: ToolCall, result: MessageResult) -> Any:
        """The result as it is, but for a name that it lacks."""
        node = node_at(self._conversation.messages, result.path)
        if result.name_path is None:
            return node
        edits = Edits()
        edits.set((0, *result.name_path[len(result.path) :]), call.name or UNNAMED)
        return edits.applied([node])[0]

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
        what = f"the result of tool call {result.id[:100]}" if result.id else "the result of a tool call"
        return self._api.block(left_out(what, "its call is no longer in the conversation"), "")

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
