"""The server's tools: what each says about its results, and the list that the client gets."""

import json
from math import inf
from typing import Any, NamedTuple

from .._apis.limits import Limits
from .._fit.store import reader_definition
from .._fit.tokens import is_within
from .._mcp.json_rpc import fields
from .._mcp.output_schema import OutputSchema
from . import log
from .dialects import names_draft_07_needlessly
from .exact_json import Json, encoded

_WIDGET_KEYS = ("ui", "ui/resourceUri", "openai/outputTemplate")  # MCP Apps, its older form, and OpenAI's.
_SIZE_KEY = "anthropic/maxResultSizeChars"


class ListedTool(NamedTuple):
    name: str = ""
    is_known: bool = True
    """False if the client calls it before it asks for the list. It may then have any schema."""
    output_schema: Json | None = None
    has_widget: bool = False
    is_for_model: bool = True
    declared_characters: int = 0

    def allows(self, data: Any) -> bool:
        """Whether a client is sure to take this as the tool's structuredContent."""
        if self.output_schema is None:
            return self.is_known
        try:
            return not OutputSchema(_plain(self.output_schema)).faults(_plain(data))
        except ValueError:
            return False

    def limits_for(self, text: str, limits: Limits) -> Limits:
        """The size that the tool declares takes the place of `tokens`, if it lets more of this text through."""
        if is_within(text[: self.declared_characters], limits.tokens):
            return limits
        return limits._replace(text_characters=self.declared_characters, tokens=inf)


def _plain(data: Any) -> Any:
    """The validator takes no subclass of float."""
    return json.loads(encoded(data))


def names_widget(meta: object) -> bool:
    return any(key in fields(meta) for key in _WIDGET_KEYS)


def _read_tool(tool: Json) -> ListedTool:
    meta = fields(tool.get("_meta"))
    visibility = fields(meta.get("ui")).get("visibility")
    is_only_for_app = isinstance(visibility, list) and "model" not in visibility
    schema = tool.get("outputSchema")
    size = meta.get(_SIZE_KEY)
    return ListedTool(
        name=str(tool.get("name")),
        output_schema=schema if isinstance(schema, dict) else None,
        has_widget=names_widget(meta),
        is_for_model=not is_only_for_app and meta.get("openai/visibility") != "private",
        declared_characters=int(size) if isinstance(size, int | float) and 0 < size < inf else 0,
    )


class ToolList:
    def __init__(self, reader_name: str) -> None:
        self._reader_name = reader_name
        self._tools: dict[str, ListedTool] = {}

    def named(self, name: str) -> ListedTool:
        return self._tools.get(name) or ListedTool(name, is_known=False)

    def changed_page(self, page: Json) -> Json:
        """Our tool goes on the last page. An empty cursor is a cursor like any other."""
        tools = page.get("tools")
        if not isinstance(tools, list):
            return page
        for tool in tools:
            listed_tool = _read_tool(fields(tool))
            self._tools[listed_tool.name] = listed_tool
        listed = list(map(_without_draft_07, tools))
        if listed != tools:
            log.report("a $schema of draft-07 was left out of each tool's schema that means the same without it")
        if page.get("nextCursor") is None:
            listed.append(self._reader())
            log.report(f"{self._reader_name} was added to the list of tools")
        return page if listed == tools else page | {"tools": listed}

    def _reader(self) -> Json:
        _, description, parameters = reader_definition()
        return {
            "name": self._reader_name,
            "description": description,
            "inputSchema": parameters,
            "annotations": {"readOnlyHint": True},
        }


def _without_draft_07(tool: Any) -> Any:
    """Claude Code refuses to call a tool that names it: github.com/anthropics/claude-code/issues/88882"""
    for key in ("inputSchema", "outputSchema"):
        schema = fields(fields(tool).get(key))
        if names_draft_07_needlessly(schema):
            tool = tool | {key: {keyword: value for keyword, value in schema.items() if keyword != "$schema"}}
    return tool
