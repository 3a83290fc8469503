"""Follow captured JSON-RPC traffic, to know which answers are tool results and what their tools promised."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place
from toolresult_types._support import quoted

from .._content.blocks import IS_ERROR, STRUCTURED_CONTENT
from .._mcp.json_rpc import (
    CALL_TOOL,
    ELICITATION,
    LIST_TOOLS,
    SAMPLING,
    TASK_RESULT,
    fields,
    is_unfinished,
    key_of,
    remember,
)
from .._mcp.output_schema import OutputSchema
from .classes import MESSAGE, RESULT, Entry


class _OpenRequest(NamedTuple):
    method: object = None
    tool: str | None = None


class Traffic:
    """Remembers the requests that still await an answer. Each side counts its own ids, so two can share one.

    With `errors_count`, a JSON-RPC error in place of a tool's result is an entry too.
    """

    def __init__(self, *, errors_count: bool = False) -> None:
        self._errors_count = errors_count
        self._pending: dict[object, list[_OpenRequest]] = {}
        self._tools_of_tasks: dict[object, str | None] = {}
        self._schemas: dict[object, Any] = {}

    def note_request(self, message: dict[str, Any]) -> None:
        method, params = message["method"], fields(message.get("params"))
        tool = params.get("name") if method == CALL_TOOL else self._tools_of_tasks.get(key_of(params.get("taskId")))
        if (message_id := key_of(message.get("id"))) is not None:
            request = _OpenRequest(method, tool if isinstance(tool, str) else None)
            remember(self._pending, message_id, [*self._pending.get(message_id, ())[-9:], request])

    def entry_for_answer(self, message: dict[str, Any], place: Place) -> Entry | None:
        result = fields(message.get("result"))
        shape = _methods_answered_by(result)
        request = self._answered(key_of(message.get("id")), shape)
        is_call = request.method in (CALL_TOOL, TASK_RESULT) or (request.method is None and CALL_TOOL in shape)
        if message.get("error") is not None and self._errors_count and (is_call or request.method is None):
            return Entry(message, place, RESULT, is_nested=True)
        if LIST_TOOLS in shape and not is_call:
            for tool in map(fields, result["tools"]):
                remember(self._schemas, key_of(tool.get("name")), tool.get("outputSchema"))
        if (task := key_of(fields(result.get("task")).get("taskId", result.get("taskId")))) and request.tool:
            remember(self._tools_of_tasks, task, request.tool)
        place = place.at("/result")
        if request.method is None and SAMPLING in shape:
            return Entry(result, place, MESSAGE, is_nested=True)
        is_others = SAMPLING in shape or ELICITATION in shape
        if not is_call or is_others or "result" not in message or is_unfinished(result):
            return None
        findings = tuple(self._broken_promises(request.tool, result, place.at("/structuredContent")))
        return Entry(message["result"], place, RESULT, True, findings)

    def _answered(self, message_id: object, shape: tuple[str, ...]) -> _OpenRequest:
        requests = self._pending.get(message_id, [])
        # The later request was made while the earlier one was being served, so it ends first.
        fitting = [index for index, request in enumerate(requests) if request.method in shape]
        if not requests or (not fitting and (SAMPLING in shape or ELICITATION in shape)):
            return _OpenRequest()
        request = requests.pop(fitting[-1] if fitting else -1)
        if not requests:
            del self._pending[message_id]
        return request

    def _broken_promises(self, tool: str | None, result: dict[str, Any], place: Place) -> Iterator[Finding]:
        schema, data = self._schemas.get(tool) if tool else None, result.get(STRUCTURED_CONTENT)
        if schema is None or (data is None and result.get(IS_ERROR)):
            return
        name = quoted(tool or "")
        try:
            if not isinstance(schema, OutputSchema):
                self._schemas[tool] = None  # So that one that cannot be used is reported once.
                schema = self._schemas[tool] = OutputSchema(schema)
            faults = schema.faults(data)
        except ValueError as error:
            yield place.warning("output-schema", f"the outputSchema of {name} cannot be used: {error}")
            return
        if data is None and (faults or STRUCTURED_CONTENT not in result):
            yield place.warning("structured-missing", f"missing, though {name} lists an outputSchema")
            return
        effect = "hide this failure's message" if result.get(IS_ERROR) else "refuse this result"
        for path, fault in faults:
            message = f"{fault}, by the outputSchema of {name}; strict clients {effect}"
            yield place.at(path).warning("output-schema", message)


def _methods_answered_by(result: dict[str, Any]) -> tuple[str, ...]:
    """What an answer's own keys say of its request."""
    if "action" in result and not isinstance(result.get("content"), list):
        return ELICITATION, TASK_RESULT
    if "content" in result:
        return SAMPLING if "role" in result else CALL_TOOL, TASK_RESULT
    if STRUCTURED_CONTENT in result or is_unfinished(result):
        return (CALL_TOOL,)
    return (LIST_TOOLS,) if isinstance(result.get("tools"), list) else ()
