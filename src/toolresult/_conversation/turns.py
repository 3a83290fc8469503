"""What vendors ask of the turns around a result: closed server tools, signed calls, and an assistant in between."""

import bisect
import functools
import itertools
from collections.abc import Iterator
from typing import Any

from .._apis.api import Speaker
from .._apis.reading import REMOVE, Path, ServerStep, as_text, fields, message_index, node_at
from .._content.items import Text
from .edits import Edits
from .exchanges import exchanges_of, places_in
from .history import Conversation
from .pairing import note_for_orphan
from .problems import Problem, Severity

BETWEEN = "[the tool results were received]"
# The bytes skip_thought_signature_validator, as base64. The SDK decodes a string, so it suits JSON and the SDK alike.
_STAND_IN_SIGNATURE = "c2tpcF90aG91Z2h0X3NpZ25hdHVyZV92YWxpZGF0b3I="


def _where_the_user_speaks(conversation: Conversation) -> list[int]:
    """The index of each message of the user's that has more than results."""
    results = {result.path for result in conversation.history.results}
    indexes = []
    for index, speaker in enumerate(conversation.speakers):
        if speaker is Speaker.USER and not results.issuperset(places_in(conversation, [index])):
            indexes.append(index)
    return indexes


def server_tool_problems(conversation: Conversation) -> Iterator[Problem]:
    """A call may stay open while only results follow it, since the vendor then goes on with it."""
    history = conversation.history
    open_calls: dict[str, ServerStep] = {}
    for step in history.server_steps:
        if step.is_call:
            open_calls[step.id] = step
        elif open_calls.pop(step.id, None) is None:
            reason = "the call of this server tool's result is not in the conversation"
            stale = history.thinking_behind(step.path)
            fix = functools.partial(_replace_server_result, conversation, step)
            yield Problem(step.path, reason, fix, stale_thinking=stale)
    if not open_calls:
        return
    spoken = _where_the_user_speaks(conversation)
    calls_by_program: dict[str | None, list[Path]] = {}
    for call in history.calls:
        calls_by_program.setdefault(call.program, []).append(call.path)
    for step in open_calls.values():
        position = bisect.bisect(spoken, message_index(step.path))
        if position < len(spoken):
            reason = "this server tool's call has no result, and more than tool results follow it"
            stale = history.thinking_between(step.path, (spoken[position],))
            fix = functools.partial(_replace_server_call, conversation, step, calls_by_program.get(step.id, []))
            yield Problem(step.path, reason, fix, stale_thinking=stale)


def _replace_server_result(conversation: Conversation, step: ServerStep, edits: Edits) -> list[str]:
    content = fields(node_at(conversation.messages, step.path)).get("content")
    edits.replace(step.path, [note_for_orphan(conversation, step.id, as_text(content) if content else "")])
    return [f"server tool call {step.id}: its call is not in the conversation, so its result became a note"]


def _replace_server_call(
    conversation: Conversation, step: ServerStep, its_calls: list[Path], edits: Edits
) -> list[str]:
    """Only the vendor can write a result. `its_calls` are those that it made as a program."""
    call = fields(node_at(conversation.messages, step.path))
    words = f"[no result was recorded for a call of {call.get('name')} with {as_text(call.get('input'))}]"
    edits.replace(step.path, [conversation.api.block(Text(words), "")])
    for path in its_calls:
        edits.set((*path, "caller"), REMOVE)
    return [f"server tool call {step.id} ({call.get('name')}): it had no result, so it became a note"]


def signature_problems(conversation: Conversation) -> Iterator[Problem]:
    """Since the user last spoke, the first call of each step needs one."""
    if not conversation.api.capabilities.needs_signed_calls:
        return
    last_spoken = max(_where_the_user_speaks(conversation), default=-1)
    for exchange in exchanges_of(conversation):
        if exchange.calls and exchange.last_of_assistant > last_spoken:
            call = exchange.calls[0]
            if call.signature_path is not None:
                reason = "this model wants a thoughtSignature on the first call of each step"
                yield Problem(call.path, reason, functools.partial(_sign, call.signature_path))


def _sign(path: Path, edits: Edits) -> list[str]:
    edits.set(path, _STAND_IN_SIGNATURE)
    return [f"the call in message {message_index(path)} had no signature, and was given the stand-in"]


def order_problems(conversation: Conversation) -> Iterator[Problem]:
    """Some models take little or nothing else in the turn of the results."""
    kinds = conversation.api.capabilities.kinds_beside_results
    if kinds is None:
        return
    if conversation.api.content_key is None:
        yield from _user_messages_after_results(conversation)
    else:
        yield from _blocks_beside_results(conversation, kinds)


def _user_messages_after_results(conversation: Conversation) -> Iterator[Problem]:
    for index, pair in enumerate(itertools.pairwise(conversation.speakers)):
        if pair == (Speaker.TOOL, Speaker.USER):
            reason = "this model takes no user's message straight after a tool's"
            fix = functools.partial(_put_between, conversation, index, [])
            # Some of its hosts do take it, and the fix does no harm there.
            yield Problem((index + 1,), reason, fix, severity=Severity.TOLERATED)


def _blocks_beside_results(conversation: Conversation, kinds: tuple[str, ...]) -> Iterator[Problem]:
    """Bedrock joins neighbouring messages of the user. A block's kind is its one key."""
    for exchange in exchanges_of(conversation):
        if not exchange.results:
            continue
        results = {result.path for result in exchange.results}
        kinds_at = {}
        for path in places_in(conversation, exchange.replies):
            kind = next(iter(fields(node_at(conversation.messages, path))), None)
            if path not in results and kind != "cachePoint":
                kinds_at[path] = kind
        refused = [path for path, kind in kinds_at.items() if kind not in kinds]
        if refused:
            last = message_index(exchange.results[-1].path)
            to_move = [path for path in kinds_at if message_index(path) <= last]
            reason = "this model does not take this block in the same turn as a result"
            yield Problem(refused[0], reason, functools.partial(_put_between, conversation, last, to_move))


def _put_between(conversation: Conversation, index: int, to_move: list[Path], edits: Edits) -> list[str]:
    """Behind the message `index`. The blocks `to_move` follow in a message of their own."""
    api = conversation.api
    words = BETWEEN if api.content_key is None else [api.block(Text(BETWEEN), "")]
    messages: list[dict[str, Any]] = [{"role": "assistant", "content": words}]
    if to_move:
        messages.append({"role": "user", "content": [node_at(conversation.messages, path) for path in to_move]})
    for path in to_move:
        edits.replace(path, [])
    edits.add_after((index,), messages)
    return [f"an assistant's message was put behind message {index}, since this model wants one before the user's"]
