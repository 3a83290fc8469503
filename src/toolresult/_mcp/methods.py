"""The methods of MCP that have to do with tool results."""

from typing import Any

from .revisions import UNFINISHED_TYPES

INITIALIZE = "initialize"
LIST_TOOLS = "tools/list"
CALL_TOOL = "tools/call"
GET_TASK = "tasks/get"
TASK_RESULT = "tasks/result"
SAMPLING = "sampling/createMessage"
ELICITATION = "elicitation/create"
CANCELLED = "notifications/cancelled"


def is_unfinished(result: dict[str, Any]) -> bool:
    """Whether this asks for more input or hands out a task, in place of the tool's result."""
    kind = result.get("resultType")
    return kind in UNFINISHED_TYPES or ("content" not in result and not result.keys().isdisjoint({"task", "taskId"}))
