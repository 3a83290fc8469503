"""What the proxy knows of the protocol: which answers it changes, and which calls it answers itself."""

import re
import threading
from collections.abc import Mapping
from math import inf
from typing import NamedTuple

from .._content.blocks import RESULT_TYPE
from .._content.items import Content, Note, Text
from .._fit.store import RenamedStore, answer_to, can_answer
from .._mcp.json_rpc import (
    CALL_TOOL,
    CANCELLED,
    GET_TASK,
    INITIALIZE,
    LIST_TOOLS,
    TASK_CHANGED,
    TASK_RESULT,
    fields,
    is_unfinished,
    key_of,
    remember,
)
from .._mcp.revisions import FINISHED_TYPE, REVISIONS
from .._mcp.write import call_tool_result
from . import log
from .clients import ANY_CLIENT, CLIENTS, KnownClient
from .exact_json import Json, encoded
from .options import DEFAULT_LIMITS, MESSAGE_BYTES, Options, options_with
from .tool_list import ListedTool, ToolList
from .wire import Message

_REVISION_KEY = "io.modelcontextprotocol/protocolVersion"
_CLIENT_KEY = "io.modelcontextprotocol/clientInfo"
_NUMBER = re.compile(r"[0-9]{1,18}")
_ESCAPED_BYTE = re.compile(rb"\\\\x[89a-f][0-9a-f]")
_BAD_BYTES = Note("bytes that are not UTF-8 are shown as \\x and two hex digits")
_INTERNAL_ERROR = -32603


class Request(NamedTuple):
    """One of the client's. `revision` is None unless it is one that we know.

    `title` is the tool's name, also in a request for a task's result. `own_calls` are the calls of our tool that came
    in the same batch. All requests of a batch share that list.
    """

    method: object
    title: str
    revision: str | None
    own_calls: list[Message]

    @property
    def may_give_tool_result(self) -> bool:
        return self.method in (CALL_TOOL, TASK_RESULT, GET_TASK, TASK_CHANGED)


class Arrival(NamedTuple):
    """What the line of a message showed. `line_bytes` is 0 for a batch."""

    line_bytes: int
    has_bad_bytes: bool


class Session:
    """`limits` are those that the user gave."""

    def __init__(self, limits: Mapping[str, int | None], reader: RenamedStore, *, keeps_structured: bool) -> None:
        self._limits = limits
        self._reader = reader
        self._keeps_structured = keeps_structured
        self._options = self._options_for(ANY_CLIENT)
        self._client_name: object = None
        self._tools = ToolList(reader.tool)
        self._negotiated: object = None
        self._lock = threading.Lock()
        self._pending: dict[object, Request] = {}
        # Nothing may ever come for these three, so only the newest are remembered.
        self._cancelled: dict[object, Request] = {}
        self._calls_of_tasks: dict[object, Request] = {}
        self._answered_in_noise: dict[object, bool] = {}

    def _options_for(self, client: KnownClient) -> Options:
        limits = {**DEFAULT_LIMITS, MESSAGE_BYTES: client.message_bytes, **self._limits}
        options = options_with(limits, keeps_structured=self._keeps_structured)
        return options._replace(shortens_lists=client.shows_structured, files=self._reader.store)

    def awaits_answers(self) -> bool:
        return bool(self._pending)

    def route(self, messages: list[Message]) -> tuple[list[Message], list[Message]]:
        """Of a line from the client, the messages for the server, and the calls that we answer at once.

        A batch gets one array, so our calls wait if the server has to answer others in it.
        """
        own_calls = list(filter(self._is_own_call, messages))
        for_server = [message for message in messages if not self._is_own_call(message)]
        for message in for_server:
            self._note(message, own_calls)
        if any(map(_is_request, for_server)):
            return for_server, []
        return for_server, own_calls

    def _is_own_call(self, message: Message) -> bool:
        is_call = message.get("method") == CALL_TOOL and "id" in message
        return is_call and fields(message.get("params")).get("name") == self._reader.tool

    def own_answer(self, message: Message) -> Message:
        arguments = fields(message["params"].get("arguments"))
        store = self._reader.store
        is_unknown = not can_answer(store, arguments)
        content = Content([Text(answer_to(store, arguments))], failed=is_unknown)
        return _answer(message["id"], content, self._revision_of(message))

    def _note(self, message: Message, own_calls: list[Message]) -> None:
        params = fields(message.get("params"))
        with self._lock:
            if message.get("method") == CANCELLED:
                cancelled = key_of(params.get("requestId"))
                if cancelled in self._pending:  # The server may answer all the same.
                    remember(self._cancelled, cancelled, self._pending.pop(cancelled))
            elif _is_request(message):
                self._note_client(params)
                self._pending[message["id"]] = self._request(message, own_calls)

    def _note_client(self, params: Json) -> None:
        """It names itself in the handshake, or since 2026-07-28 in each request."""
        client = params.get("clientInfo") or fields(params.get("_meta")).get(_CLIENT_KEY)
        name = fields(client).get("name")
        if isinstance(name, str) and name != self._client_name:
            self._client_name = name
            self._options = self._options_for(CLIENTS.get(name, ANY_CLIENT))

    def _request(self, message: Message, own_calls: list[Message]) -> Request:
        method = message["method"]
        params = fields(message.get("params"))
        if call := self._calls_of_tasks.get(key_of(params.get("taskId"))):
            return Request(method, call.title, call.revision, own_calls)
        return Request(method, str(params.get("name", method)), self._revision_of(message), own_calls)

    def _revision_of(self, message: Message) -> str | None:
        """Since 2026-07-28 there is no handshake, and each request names its revision."""
        revision = fields(fields(message.get("params")).get("_meta")).get(_REVISION_KEY, self._negotiated)
        return str(revision) if revision in REVISIONS else None

    def _key_of_answer(self, message: Message) -> object:
        """None for the server's own requests, which have ids of their own."""
        if "method" in message:
            return None
        key = key_of(message.get("id"))
        if isinstance(key, str) and _NUMBER.fullmatch(key) and key not in self._pending and key not in self._cancelled:
            return int(key)  # Clients take the answer of a server that quotes their ids.
        return key

    def are_awaited(self, messages: list[Message]) -> bool:
        """Whether each is the answer to an open request."""
        return all(
            ("result" in each or "error" in each) and self._key_of_answer(each) in self._pending for each in messages
        )

    def expect_repeat(self, answers: list[Message]) -> None:
        """An answer amid noise may be a line of the server's log, and then comes again."""
        for answer in answers:
            remember(self._answered_in_noise, self._key_of_answer(answer), True)

    def is_repeated_answer(self, messages: list[Message]) -> bool:
        if not self._answered_in_noise or not messages:
            return False
        keys = map(self._key_of_answer, messages)
        return all(key not in self._pending and self._answered_in_noise.pop(key, False) for key in keys)

    def take_request(self, message: Message) -> Request | None:
        """The request that a message of the server answers. News of a task count as an answer."""
        with self._lock:
            if message.get("method") == TASK_CHANGED:
                return self._request(message, [])
            key = self._key_of_answer(message)
            request = self._pending.pop(key, None) or self._cancelled.pop(key, None)
            if request and request.method == CALL_TOOL and (task := _task_in(fields(message.get("result")))):
                remember(self._calls_of_tasks, task, request)
            return request

    def for_client(self, message: Message, request: Request | None, arrival: Arrival) -> Message:
        """The same object if the message needs no change, or if changing it fails."""
        if request is None:
            return message
        key = "params" if request.method == TASK_CHANGED else "result"
        body = message.get(key)
        if not isinstance(body, dict):
            return message
        try:
            changed = self._changed(body, request, arrival, envelope=message | {key: None})
        except Exception as error:
            log.report(f"{request.title}: its result was passed on as it came: {type(error).__name__}: {error}")
            return message
        return message if changed is body else message | {key: changed}

    def _changed(self, body: Json, request: Request, arrival: Arrival, envelope: object) -> Json:
        if request.method == INITIALIZE:
            self._negotiated = body.get("protocolVersion")
        elif request.method == LIST_TOOLS:
            return self._tools.changed_page(body)
        elif request.method in (CALL_TOOL, TASK_RESULT):
            return self._fitted(body, request, arrival, envelope)
        elif request.method in (GET_TASK, TASK_CHANGED) and isinstance(result := body.get("result"), dict):
            fitted = self._fitted(result, request, arrival, [envelope, body | {"result": None}])
            return body if fitted is result else body | {"result": fitted}
        return body

    def _fitted(self, result: Json, request: Request, arrival: Arrival, envelope: object) -> Json:
        """The `envelope` is what stands around the result on its line."""
        from .fitting import fit_result  # The server's start need not wait for the rules of repair.

        tool = self._tool_named(request.title)
        if not tool.is_for_model or not _is_finished(result):
            return result
        options = self._options
        message_bytes = options.message_bytes
        if message_bytes < inf:
            options = options._replace(message_bytes=message_bytes - len(encoded(envelope)))
        notes = [_BAD_BYTES] if arrival.has_bad_bytes and _ESCAPED_BYTE.search(encoded(result)) else []
        fitted, changes = fit_result(result, options, request.revision, self._reader, tool, notes)
        if not changes and arrival.line_bytes > message_bytes:
            changes = ["its JSON was written without spaces and escapes"]
        for change in changes:
            log.report(f"{request.title}: {change}")
        return fitted if changes else result

    def _tool_named(self, name: str) -> ListedTool:
        """A limit on text that the user gave outranks the size that a tool declares."""
        tool = self._tools.named(name)
        if "tokens" in self._limits or "text_characters" in self._limits:
            return tool._replace(declared_characters=0)
        return tool


def _is_request(message: Message) -> bool:
    return "method" in message and key_of(message.get("id")) is not None


def _task_in(result: Json) -> object:
    """The id of the task that a call was made into. Before 2026-07-28 it stands one level deeper."""
    return key_of(fields(result.get("task", result)).get("taskId"))


def _is_finished(result: Json) -> bool:
    """A `resultType` that we do not know belongs to an extension, and may mean anything."""
    return result.get(RESULT_TYPE) in (None, FINISHED_TYPE) and not is_unfinished(result)


def take_own_calls(requests: list[Request | None]) -> list[Message]:
    """The calls of our tool that waited for the answers to these requests."""
    calls = []
    for request in filter(None, requests):
        calls += request.own_calls
        request.own_calls.clear()
    return calls


def failure(message_id: object, request: Request | None, words: str) -> Message:
    """A tool's failure where that fits, since a model gets to read one, and else an error of JSON-RPC."""
    if request is not None and request.method == CALL_TOOL:
        return _answer(message_id, Content([Text(words)], failed=True), request.revision)
    return {"jsonrpc": "2.0", "id": message_id, "error": {"code": _INTERNAL_ERROR, "message": words}}


def _answer(message_id: object, content: Content, revision: str | None) -> Message:
    return {"jsonrpc": "2.0", "id": message_id, "result": call_tool_result(content, revision).to_dict()}
