"""The values of an enum, with those that it takes from others."""

from .._problems import suggestion
from .definitions import Definition, listed
from .metamodel import DYNAMIC_ENUM
from .schema import Schema


def enum_values(schema: Schema, name: str) -> dict[str, Definition] | None:
    """Each with its definition. None if the schema does not list them all, so that any string must be taken."""
    definition = schema.enums[name]
    values = _values(schema, definition, (name,))
    if values == {}:
        schema.problems.warn(definition.place, "an enum with no values takes any string")
    return values or None


def _values(schema: Schema, expression: Definition, visiting: tuple[str, ...]) -> dict[str, Definition] | None:
    own = expression.get("permissible_values", {})
    # Values beside a query are its answer, written out, and LinkML's validator holds data to them.
    if not own and expression.keys() & DYNAMIC_ENUM:
        return None
    # An enum that lists values of its own is held to those, whatever its is_a and mixins have.
    keys = ("inherits",) if own else ("inherits", "is_a", "mixins")
    parts = [_values(schema, part, visiting) for part in expression.get("include", ())]
    for key, parent in ((k, name) for k in keys for name in listed(expression, k)):
        if parent not in schema.enums:
            message = f"undefined enum {parent}, so any string is taken{suggestion(parent, schema.enums)}"
            schema.problems.warn(expression.at(key), message, kind="undefined enum")
            return None
        if parent not in visiting:
            parts.append(_values(schema, schema.enums[parent], (*visiting, parent)))
    if None in parts:
        return None
    removed = {value for part in expression.get("minus", ()) for value in _values(schema, part, visiting) or ()}
    values: dict[str, Definition] = {}
    for part in (own, *parts):
        for value, definition in (part or {}).items():
            if value not in removed:
                values.setdefault(value, definition)
    return values
