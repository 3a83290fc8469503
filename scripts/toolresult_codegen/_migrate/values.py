"""What becomes of a text or an integer."""

from typing import Any

from .._model import JsonValue, Model, Range, Scalar, leaves
from .moves import Moves
from .schemas import Schemas, single_options


def enum_moves(schemas: Schemas, value: Any, old: Range | None) -> Moves | None:
    """The renames of the old enum that has this value, if one does."""
    for option in single_options(old):
        if isinstance(option, Scalar) and value in (option.choices or ()) and option.name in schemas.values:
            return schemas.values[option.name]
    return None


def converted(schemas: Schemas, value: Any, old: Range | None, new: Range | None) -> Any:
    """The value that says the same in the new range. It is the value itself if there is no need, or no such value."""
    if moves := enum_moves(schemas, value, old):
        value = moves.names.get(value, value)
    options = list(leaves(new)) if new else []
    if any(isinstance(option, JsonValue) for option in options):
        return value
    scalars = [option for option in options if isinstance(option, Scalar)]
    kinds = {scalar.kind for scalar in scalars}
    was_integer = any(isinstance(option, Scalar) and option.kind == "integer" for option in single_options(old))
    if type(value) is int and was_integer and "string" in kinds and kinds.isdisjoint({"integer", "number"}):
        value = str(value)
    if isinstance(value, str):
        return _by_alias(schemas, value, [scalar for scalar in scalars if scalar.kind == "string"])
    return value


def _by_alias(schemas: Schemas, text: str, scalars: list[Scalar]) -> str:
    """If the text is not allowed, the one enum value that lists it as an alias."""
    claims = set()
    for scalar in scalars:
        if scalar.choices is None or text in scalar.choices:
            return text
        if value := values_by_alias(scalar, schemas.new).get(text):
            claims.add(value)
    return claims.pop() if len(claims) == 1 else text


def values_by_alias(scalar: Scalar, new: Model) -> dict[str, str]:
    """An alias leads to a value only if no other value has it, as an alias or as its name."""
    enum = new.aliases.get(scalar.name)
    if enum is None:
        return {}
    claims: dict[str, list[str]] = {}
    for value, definition in enum.values.items():
        for alias in definition.get("aliases", ()):
            claims.setdefault(str(alias), []).append(value)
    return {alias: values[0] for alias, values in claims.items() if len(values) == 1 and alias not in enum.values}
