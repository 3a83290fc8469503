"""Find the call that each result answers."""

from collections import Counter, defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .._apis.api import Layout, Speaker
from .._apis.reading import MessageResult, Path, ToolCall, fields, items_in, message_index, node_at
from .._content.items import Text
from .history import Conversation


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
    repeats: dict[MessageResult, list[MessageResult]] = field(default_factory=dict)
    """For the last answer to a call, the results that came for that call after it."""
    copies: set[MessageResult] = field(default_factory=set)
    """Results without an id that only repeat another one."""
    orphans: list[MessageResult] = field(default_factory=list)


class _Name(NamedTuple):
    """Where either side lacks an id, the tool's name decides. A result without a name has "", and goes by the order."""

    tool: str
    result_has_id: bool


class _Calls:
    """The calls of one exchange that have one id, or one name."""

    def __init__(self, exchange: Exchange, calls: list[ToolCall]) -> None:
        self.exchange = exchange
        self._waiting = deque(calls)
        self._last = calls[-1]

    def first_waiting(self) -> ToolCall | None:
        while self._waiting:
            answers = self.exchange.answers.get(self._waiting[0].path)
            if not answers or answers[-1].is_running:
                return self._waiting[0]
            self._waiting.popleft()
        return None

    def take(self, result: MessageResult) -> None:
        exchange = self.exchange
        if call := self.first_waiting():
            exchange.answers.setdefault(call.path, []).append(result)
        else:
            exchange.repeats.setdefault(exchange.answers[self._last.path][-1], []).append(result)


def exchanges_of(conversation: Conversation) -> list[Exchange]:
    """An id may be used again, so a result belongs to the latest turn before it that has the id."""
    exchanges = _split(conversation)
    goes_by_name = not conversation.api.capabilities.needs_call_id
    ids_by_exchange = [_by_id(exchange) for exchange in exchanges]
    by_id: dict[str, _Calls] = {}
    if conversation.api.layout is Layout.ANYWHERE:  # A result may even stand before its call.
        for ids in ids_by_exchange:
            by_id |= ids
    by_name: dict[_Name, list[_Calls]] = defaultdict(list)
    for exchange, ids in zip(exchanges, ids_by_exchange, strict=True):
        by_id |= ids
        if goes_by_name:
            exchange.copies.update(_surplus_copies(conversation, exchange))
            for name, named in _by_name(exchange).items():
                by_name[name].append(named)
        for result in exchange.results:
            if result in exchange.copies:
                continue
            calls = by_id.get(result.id) or _latest(by_name[_Name(result.name, bool(result.id))], exchange)
            if calls is None:
                exchange.orphans.append(result)
            else:
                calls.take(result)
    return exchanges


def _split(conversation: Conversation) -> list[Exchange]:
    """Neighbouring messages of the assistant are one turn, except on Chat."""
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
    history = conversation.history
    answered_by_server = {(message_index(result.path), result.id) for result in history.results if result.is_servers}
    for call in history.calls:
        if (message_index(call.path), call.id) not in answered_by_server:
            exchange_at[message_index(call.path)].calls.append(call)
    for result in history.results:
        if not result.is_servers:
            exchange_at[message_index(result.path)].results.append(result)
    return exchanges


def _by_id(exchange: Exchange) -> dict[str, _Calls]:
    calls_by_id: dict[str, list[ToolCall]] = defaultdict(list)
    for call in exchange.calls:
        if call.id:
            calls_by_id[call.id].append(call)
    return {call_id: _Calls(exchange, calls) for call_id, calls in calls_by_id.items()}


def _by_name(exchange: Exchange) -> dict[_Name, _Calls]:
    calls_by_name: dict[_Name, list[ToolCall]] = defaultdict(list)
    for call in exchange.calls:
        for tool in {call.name, ""}:
            calls_by_name[_Name(tool, result_has_id=False)].append(call)
            if not call.id:
                calls_by_name[_Name(tool, result_has_id=True)].append(call)
    return {name: _Calls(exchange, calls) for name, calls in calls_by_name.items()}


def _latest(oldest_first: list[_Calls], exchange: Exchange) -> _Calls | None:
    """The calls of this exchange, or else the earlier ones that a result may have come late for."""
    while oldest_first:
        if oldest_first[-1].exchange is exchange or oldest_first[-1].first_waiting():
            return oldest_first[-1]
        oldest_first.pop()
    return None


def _surplus_copies(conversation: Conversation, exchange: Exchange) -> Iterator[MessageResult]:
    """Without ids, a result that stands twice would take the call of the next one."""
    if len(exchange.results) <= len(exchange.calls):
        return
    surplus = Counter(result.name for result in exchange.results)
    surplus.subtract(call.name for call in exchange.calls)
    seen = set()
    for result in exchange.results:
        said = result.name, what_it_says(conversation, result)
        if not result.id and surplus[result.name] > 0 and said in seen:
            surplus[result.name] -= 1
            yield result
        seen.add(said)


def what_it_says(conversation: Conversation, result: MessageResult) -> Hashable:
    """It is equal for two results only if one can go without a loss."""
    blocks = []
    for block in result.inside:
        if isinstance(block.item, Text):
            blocks.append(block.item.text)
        else:
            blocks.append(repr(node_at(conversation.messages, block.path)))
    return result.failed, tuple(blocks)


def in_place(conversation: Conversation, exchange: Exchange) -> set[MessageResult]:
    """The results of the exchange that stand where the API wants results."""
    layout = conversation.api.layout
    if layout in (Layout.ANYWHERE, Layout.IN_NEXT_TURN):
        return set(exchange.results)
    if layout is Layout.IN_NEXT_MESSAGE:
        return {result for result in exchange.results if [message_index(result.path)] == exchange.replies[:1]}
    by_path = {result.path: result for result in exchange.results}
    leading = set()
    for path in places_in(conversation, exchange.replies):
        if path not in by_path:
            break
        leading.add(by_path[path])
    return leading


def places_in(conversation: Conversation, indexes: list[int]) -> Iterator[Path]:
    """The path of each block of these messages, or of each message where results are messages."""
    key = conversation.api.content_key
    for index in indexes:
        message = fields(conversation.messages[index])
        if key is None or isinstance(message.get(key), str):
            yield (index,)
        else:
            yield from ((index, key, number) for number in range(len(items_in(message, key))))
