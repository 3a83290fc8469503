"""Pick the tool results and sampling messages out of captured JSON-RPC traffic."""

from typing import Any

from toolresult_types import CallToolResult, SamplingMessage

from .._mcp.revisions import UNFINISHED_TYPES

_CALL_TOOL = "tools/call"
SAMPLING = "sampling/createMessage"
_MAX_UNANSWERED = 10_000


def is_traffic(data: Any) -> bool:
    return isinstance(data, dict) and "jsonrpc" in data


class Traffic:
    """Remembers the requests that still await an answer. Each side counts its own ids, so two can share one."""

    def __init__(self) -> None:
        self._pending: dict[object, list[object]] = {}

    def class_of_result(self, message: dict[str, Any]) -> str | None:
        """Take note of a message. If it has a result that is to be checked, give that result's class."""
        message_id = message.get("id") if isinstance(message.get("id"), str | int | float) else None
        if "method" in message:
            if message_id is not None:
                self._remember(message_id, message["method"])
            return None
        result = message.get("result")
        fields = result if isinstance(result, dict) else {}
        method = self._answered(message_id, fields)
        if "result" not in message or _is_unfinished(fields):
            return None
        if method is None and "content" in fields:
            return (SamplingMessage if "role" in fields else CallToolResult).__name__
        return CallToolResult.__name__ if method == _CALL_TOOL else None

    def _remember(self, message_id: object, method: object) -> None:
        self._pending[message_id] = [*self._pending.get(message_id, ())[-9:], method]
        # A capture of one direction has no answers, and must not fill the memory.
        if len(self._pending) > _MAX_UNANSWERED:
            del self._pending[next(iter(self._pending))]

    def _answered(self, message_id: object, result: dict[str, Any]) -> object:
        methods = self._pending.get(message_id)
        if not methods:
            return None
        likely = SAMPLING if "role" in result else _CALL_TOOL if "content" in result else None
        # The later request was made while the earlier one was being served, so it ends first.
        method = methods.pop(methods.index(likely) if likely and likely in methods else -1)
        if not methods:
            del self._pending[message_id]
        return method


def _is_unfinished(result: dict[str, Any]) -> bool:
    """Whether this asks for more input or hands out a task, in place of the tool's result."""
    kind = result.get("resultType")
    return kind in UNFINISHED_TYPES or ("content" not in result and not result.keys().isdisjoint({"task", "taskId"}))
