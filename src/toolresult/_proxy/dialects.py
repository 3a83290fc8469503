"""Tell whether a JSON Schema of draft-07 means the same in 2020-12, which MCP assumes if `$schema` is missing."""

import re
from collections.abc import Iterator
from typing import Any

from .._mcp.json_rpc import fields
from .exact_json import Json

_DRAFT_07 = re.compile(r"https?://json-schema\.org/draft-07/schema#?")

_IN_ONE_DIALECT_ONLY = {
    "dependencies",
    "$anchor",
    "$dynamicAnchor",
    "$dynamicRef",
    "dependentRequired",
    "dependentSchemas",
    "maxContains",
    "minContains",
    "prefixItems",
    "unevaluatedItems",
    "unevaluatedProperties",
}
_WITH_NAMED_SCHEMAS = {"$defs", "definitions", "patternProperties", "properties"}
_WITH_DATA = {"const", "default", "enum", "examples"}
# Draft-07 ignores what stands beside a `$ref`, and 2020-12 does not. These demand nothing in either.
_HARMLESS_BESIDE_REF = {
    "$comment",
    "$defs",
    "$ref",
    "$schema",
    "default",
    "definitions",
    "deprecated",
    "description",
    "examples",
    "readOnly",
    "title",
    "writeOnly",
}


def names_draft_07_needlessly(schema: Json) -> bool:
    if not _DRAFT_07.fullmatch(str(schema.get("$schema"))):
        return False
    return not any(map(_depends_on_dialect, _schemas_in(schema)))


def _depends_on_dialect(schema: Json) -> bool:
    is_tuple = isinstance(schema.get("items"), list)
    has_anchor = "#" in str(schema.get("$id", "")).removesuffix("#")
    has_ignored_keywords = "$ref" in schema and not schema.keys() <= _HARMLESS_BESIDE_REF
    return is_tuple or has_anchor or has_ignored_keywords or not _IN_ONE_DIALECT_ONLY.isdisjoint(schema)


def _schemas_in(node: Any) -> Iterator[Json]:
    if isinstance(node, list):
        for item in node:
            yield from _schemas_in(item)
    elif isinstance(node, dict):
        yield node
        for keyword, value in node.items():
            if keyword in _WITH_NAMED_SCHEMAS:
                yield from _schemas_in(list(fields(value).values()))
            elif keyword not in _WITH_DATA:
                yield from _schemas_in(value)
