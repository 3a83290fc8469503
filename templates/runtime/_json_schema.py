"""Cut one class's part out of the package's JSON Schema."""

import json
from collections.abc import Iterator
from importlib import resources
from typing import Any
from urllib.parse import quote, unquote

from ._wording import pointer, steps_of


def self_contained(names: tuple[str, ...]) -> dict[str, Any]:
    """A schema for an object that fits one of the named definitions."""
    file = next(file for file in resources.files(__package__).iterdir() if file.name.endswith(".schema.json"))
    definitions = json.loads(file.read_bytes())["$defs"]
    options = [{"$ref": f"#/$defs{quote(pointer(name))}"} for name in names]
    schema = dict(definitions[names[0]]) if len(names) == 1 else {"type": "object", "anyOf": options}
    needed: dict[str, Any] = {}
    pending = list(_references(schema))
    while pending:
        name = pending.pop()
        if name not in needed:
            needed[name] = definitions[name]
            pending += _references(needed[name])
    return schema | {"$defs": dict(sorted(needed.items()))} if needed else schema


def _references(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if isinstance(target := node.get("$ref"), str):
            yield steps_of(unquote(target))[1]
        node = list(node.values())
    for child in node if isinstance(node, list) else ():
        yield from _references(child)
