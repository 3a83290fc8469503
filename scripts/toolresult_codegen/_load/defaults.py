"""Read a slot's `ifabsent`."""

import re

from jsonschema import Draft201909Validator

from .._model import Default, Range, Scalar, SchemaError


def default_value(ifabsent: str | None, range_: Range) -> Default:
    if ifabsent is None:
        return None
    value = _literal(str(ifabsent), range_) if isinstance(range_, Scalar) else None
    if value is None or not isinstance(range_, Scalar):
        raise SchemaError(f"ifabsent: {ifabsent} is not supported; give one fixed value, as string(a) or int(1) do")
    if not _allows(range_, value):
        raise SchemaError(f"ifabsent: {ifabsent} is not a value that the slot allows")
    return value


def _literal(text: str, scalar: Scalar) -> Default:
    call = re.fullmatch(r"[^()]+\((.*)\)", text, re.DOTALL)
    argument = call[1] if call else text
    if scalar.kind == "string":
        return argument if call or argument in (scalar.choices or ()) else None
    if scalar.kind == "boolean":
        return {"true": True, "false": False}.get(argument.lower())
    if re.fullmatch(r"[+-]?\d+", argument):
        return int(argument)
    if scalar.kind == "number" and re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", argument):
        return float(argument)
    return None


def _allows(scalar: Scalar, value: str | float) -> bool:
    if isinstance(value, str):
        has_format = Draft201909Validator.FORMAT_CHECKER.conforms(value, scalar.format)
        return has_format and value in (scalar.choices or (value,)) and bool(re.search(scalar.pattern or "", value))
    return (scalar.minimum is None or value >= scalar.minimum) and (scalar.maximum is None or value <= scalar.maximum)
