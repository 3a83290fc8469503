"""Cut a conversation into exchanges, and find the call that each result answers."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from .._apis.api import Layout, Speaker
from .._apis.history import Path, Result, ToolCall, message_index
from .._apis.reading import fields, items_in, node_at
from .problem import Conversation


@dataclass(eq=False)
class Exchange:
    """An assistant's turn, and the messages up to its next one. The first exchange has no such turn."""

    last_of_assistant: int = -1
    replies: list[int] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)
    """Those that stand in its replies, whatever they answer."""
    answers: dict[Path, list[Result]] = field(default_factory=dict)
    """The results of each of its calls, by the call's path. All but the last are still running."""
    repeated: list[Result] = field(default_factory=list)
    orphans: list[Result] = field(default_factory=list)


class _Candidate(NamedTuple):
    """A call that a result may answer."""

    exchange: Exchange
    call: ToolCall


def exchanges_of(conversation: Conversation) -> list[Exchange]:
    exchanges, exchange_at = _cut(conversation)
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
            if not candidates and not conversation.api.terms.needs_call_id:
                candidates = _by_name(result, exchange) or _waiting_by_name(result, exchanges)
            _pair(result, exchange, candidates)
    return exchanges


def _cut(conversation: Conversation) -> tuple[list[Exchange], list[Exchange]]:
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


def _surplus_copies(conversation: Conversation, exchange: Exchange) -> list[Result]:
    """Without ids, a result that stands twice would take the call of the next one."""
    if conversation.api.terms.needs_call_id or len(exchange.results) <= len(exchange.calls):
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


def _by_id(conversation: Conversation, result: Result, calls_by_id: dict[str, list[_Candidate]]) -> list[_Candidate]:
    candidates = calls_by_id.get(result.id, []) if result.id else []
    earlier = [each for each in candidates if message_index(each.call.path) <= message_index(result.path)]
    if conversation.api.layout is Layout.ANYWHERE:
        return earlier or candidates
    return earlier


def _by_name(result: Result, exchange: Exchange) -> list[_Candidate]:
    """Where either side lacks an id, the tool's name decides, and without that the order."""
    calls = (call for call in exchange.calls if not (call.id and result.id))
    return [_Candidate(exchange, call) for call in calls if result.name in ("", call.name)]


def _waiting_by_name(result: Result, exchanges: list[Exchange]) -> list[_Candidate]:
    """The earlier calls that a result may have come late for."""
    waiting = []
    for exchange in exchanges:
        if exchange.last_of_assistant < message_index(result.path):
            waiting += [each for each in _by_name(result, exchange) if each.call.path not in exchange.answers]
    return waiting


def _pair(result: Result, exchange: Exchange, candidates: list[_Candidate]) -> None:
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


def in_place(conversation: Conversation, exchange: Exchange) -> list[Result]:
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
