"""What the proxy knows of the protocol: which answers it changes, and which calls it answers itself."""

import itertools
import re
import threading
from typing import Any, NamedTuple

from .._content.items import Content, Text
from .._fit.store import READ_RESULT, RenamedStore, Store, answer_to, is_id, reader_definition
from .._mcp.json_rpc import (
    CALL_TOOL,
    CANCELLED,
    GET_TASK,
    INITIALIZE,
    LIST_TOOLS,
    TASK_RESULT,
    fields,
    is_unfinished,
    key_of,
    remember,
)
from .._mcp.revisions import REVISIONS
from .._mcp.write import call_tool_result
from . import log
from .options import Options
from .wire import Message, encoded

_REVISION_KEY = "io.modelcontextprotocol/protocolVersion"
_NUMBER = re.compile(r"[0-9]{1,18}")
_INTERNAL_ERROR = -32603


class Request(NamedTuple):
    """One of the client's. `revision` is None unless it is one that we know."""

    method: object
    title: str
    revision: str | None
    is_cancelled: bool = False

    @property
    def may_give_tool_result(self) -> bool:
        return self.method in (CALL_TOOL, TASK_RESULT, GET_TASK)


class Session:
    def __init__(self, options: Options, store: Store) -> None:
        self._options = options
        self._store = store
        self._tools = ToolList(keeps_schemas=options.keeps_structured)
        self._negotiated: object = None
        self._pending: dict[object, Request] = {}
        self._lock = threading.Lock()

    def awaits_answers(self) -> bool:
        with self._lock:
            return not all(request.is_cancelled for request in self._pending.values())

    def is_for_proxy(self, message: Message) -> bool:
        params = fields(message.get("params"))
        is_call = message.get("method") == CALL_TOOL and "id" in message
        return is_call and self._tools.is_reader(params.get("name"), fields(params.get("arguments")))

    def own_answer(self, message: Message) -> Message:
        arguments = fields(message["params"].get("arguments"))
        page = answer_to(self._store, arguments)
        return _answer(message["id"], Content([Text(page)]), self._request(message).revision)

    def note_request(self, message: Message) -> None:
        """For anything that the client sends to the server."""
        with self._lock:
            if message.get("method") == CANCELLED:
                cancelled = key_of(fields(message.get("params")).get("requestId"))
                if cancelled in self._pending:  # The server may answer all the same.
                    self._pending[cancelled] = self._pending[cancelled]._replace(is_cancelled=True)
            elif "method" in message and (key := key_of(message.get("id"))) is not None:
                remember(self._pending, key, self._request(message))

    def take_request(self, message: Message) -> Request | None:
        """The request that a message of the server answers. The server's own requests have ids of their own."""
        if "method" in message:
            return None
        with self._lock:
            key = key_of(message.get("id"))
            if key not in self._pending and isinstance(key, str) and _NUMBER.fullmatch(key):
                key = int(key)  # Clients take the answer of a server that quotes their ids.
            return self._pending.pop(key, None)

    def for_client(self, message: Message, request: Request | None, line_bytes: int) -> Message:
        """The same object if the message needs no change, or if changing it fails."""
        result = message.get("result")
        if request is None or not isinstance(result, dict):
            return message
        try:
            changed = self._changed_result(message, result, request, line_bytes)
        except Exception as error:
            log.report(f"{request.title}: its result was passed on as it came: {type(error).__name__}: {error}")
            return message
        return message if changed is result else message | {"result": changed}

    def _changed_result(self, message: Message, result: dict[str, Any], request: Request, line_bytes: int) -> Any:
        if request.method == INITIALIZE:
            self._negotiated = result.get("protocolVersion")
        elif request.method == LIST_TOOLS:
            return self._tools.changed_page(result)
        elif request.method in (CALL_TOOL, TASK_RESULT) and not is_unfinished(result):
            return self._fitted(result, request, line_bytes, envelope=message | {"result": None})
        elif request.method == GET_TASK and isinstance(finished := result.get("result"), dict):
            fitted = self._fitted(
                finished, request, line_bytes, envelope=message | {"result": result | {"result": None}}
            )
            return result if fitted is finished else result | {"result": fitted}
        return result

    def _fitted(self, result: dict[str, Any], request: Request, line_bytes: int, envelope: Message) -> dict[str, Any]:
        from .fitting import fit_result  # The server's start need not wait for the rules of repair.

        message_bytes = self._options.message_bytes
        options = self._options._replace(message_bytes=message_bytes - len(encoded(envelope)))
        spill = RenamedStore(self._store, self._tools.reader_name)
        fitted, changes = fit_result(result, options, request.revision, spill)
        if not changes and line_bytes > message_bytes:
            changes = ["its JSON was written without spaces and escapes"]
        for change in changes:
            log.report(f"{request.title}: {change}")
        return fitted if changes else result

    def _request(self, message: Message) -> Request:
        params = fields(message.get("params"))
        # Since 2026-07-28 there is no handshake, and each request names its revision.
        revision = fields(params.get("_meta")).get(_REVISION_KEY, self._negotiated)
        title = str(params.get("name", message["method"]))
        return Request(message["method"], title, revision if revision in REVISIONS else None)


def failure(message_id: object, request: Request | None, words: str) -> Message:
    """A tool's failure where that fits, since a model gets to read one, and else an error of JSON-RPC."""
    if request is not None and request.method == CALL_TOOL:
        return _answer(message_id, Content([Text(words)], failed=True), request.revision)
    return {"jsonrpc": "2.0", "id": message_id, "error": {"code": _INTERNAL_ERROR, "message": words}}


def _answer(message_id: object, content: Content, revision: str | None) -> Message:
    return {"jsonrpc": "2.0", "id": message_id, "result": call_tool_result(content, revision).to_dict()}


class ToolList:
    def __init__(self, *, keeps_schemas: bool) -> None:
        self._keeps_schemas = keeps_schemas
        self._servers_names: set[str] = set()
        self._was_listed = False
        self.reader_name = READ_RESULT

    def is_reader(self, name: object, arguments: dict[str, Any]) -> bool:
        """Whether a call is for our tool. A client that remembers the list may call it before it asks for one."""
        if self._was_listed:
            return name == self.reader_name
        return str(name).startswith(READ_RESULT) and is_id(str(arguments.get("id")))

    def changed_page(self, page: dict[str, Any]) -> dict[str, Any]:
        """Our tool goes on the last page, since only then is it known which names are taken."""
        tools = page.get("tools")
        if not isinstance(tools, list):
            return page
        self._servers_names.update(str(fields(tool).get("name")) for tool in tools)
        listed = [self._without_schema(tool) for tool in tools]
        if not page.get("nextCursor"):
            self.reader_name = self._free_name()
            self._was_listed = True
            listed.append(_reader(self.reader_name))
            log.report(f"{self.reader_name} was added to the list of tools")
        return page if listed == tools else page | {"tools": listed}

    def _without_schema(self, tool: Any) -> Any:
        """A client refuses a result that breaks the schema, as one without its structuredContent does."""
        if self._keeps_schemas or "outputSchema" not in fields(tool):
            return tool
        log.report(f"{tool.get('name')}: it was listed without its outputSchema")
        return {key: value for key, value in tool.items() if key != "outputSchema"}

    def _free_name(self) -> str:
        numbered = (f"{READ_RESULT}_{number}" for number in itertools.count(2))
        return next(name for name in itertools.chain([READ_RESULT], numbered) if name not in self._servers_names)


def _reader(name: str) -> dict[str, Any]:
    _, description, parameters = reader_definition()
    return {"name": name, "description": description, "inputSchema": parameters, "annotations": {"readOnlyHint": True}}
