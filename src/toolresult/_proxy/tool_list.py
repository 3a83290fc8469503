"""The server's tools as the client sees them: without output schemas, and with `read_result`."""

import inspect
import itertools
import re
from typing import Any

from .._fit.store import READ_RESULT, Store, is_id
from .._mcp.json_rpc import fields
from . import log

_JSON_TYPES = {str: "string", int: "integer"}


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
    """From the method's signature and docstring, as a framework would describe it."""
    description, _, on_arguments = (inspect.getdoc(Store.read_result) or "").partition("\n\n")
    meanings = dict(re.findall(r"(?m)^ +(\w+): (.*)", on_arguments))
    _, *parameters = inspect.signature(Store.read_result).parameters.values()
    properties = {}
    for parameter in parameters:
        json_type = _JSON_TYPES[parameter.annotation]
        properties[parameter.name] = {"type": json_type, "description": meanings.get(parameter.name, "")}
    required = [parameter.name for parameter in parameters if parameter.default is parameter.empty]
    return {
        "name": name,
        "description": description,
        "inputSchema": {"type": "object", "properties": properties, "required": required},
        "annotations": {"readOnlyHint": True},
    }
