"""Read a slot's `ifabsent`."""

import math
import re

from jsonschema import Draft201909Validator
from yaml.constructor import SafeConstructor

from .._logic import is_in_period, matches
from .._model import Default, Range, Scalar, options_of
from .definitions import NUMERAL, WHOLE_NUMBER, Definition
from .periods import format_of
from .schema import Schema

_COMPUTED = re.compile(r"bnode|default_ns|(date|datetime|time)\((today|now)?\)|.*\{\w+\}.*(?<!\))", re.DOTALL)


def default_value(schema: Schema, owner: str, name: str, slot: Definition, range_: Range) -> Default:
    if "ifabsent" not in slot:
        return None
    text, place = slot["ifabsent"], slot.at("ifabsent")
    scalars = [option for option in options_of(range_) if isinstance(option, Scalar)]
    if _COMPUTED.fullmatch(text) and not any(text in (scalar.choices or ()) for scalar in scalars):
        schema.problems.warn(place, f"ifabsent: {text} is computed, and is not filled in", kind="computed default")
        return None
    curies = {"class": schema.uri("classes", owner), "slot": schema.uri("slots", name, slot)}
    named = {"default_range": schema.default_range} | {f"{kind}_curie": curie for kind, curie in curies.items()}
    named |= {f"{kind}_uri": schema.expanded(curie) for kind, curie in curies.items()}
    call = re.fullmatch(r"[^()]+\((.*)\)", text, re.DOTALL)
    for scalar in scalars:
        argument = call[1] if call else text if text in (scalar.choices or ()) else named.get(text, text)
        if (value := _literal(argument, scalar)) is not None and _allows(scalar, value):
            return value
    message = f"ifabsent: {text} is not filled in, since it is not a value that the slot allows"
    schema.problems.warn(place, message, kind="default that does not fit")
    return None


def _literal(text: str, scalar: Scalar) -> Default:
    if scalar.kind == "string":
        return text
    if scalar.kind == "boolean":
        return SafeConstructor.bool_values.get(text.lower())
    if WHOLE_NUMBER.fullmatch(text):
        return int(text)
    if scalar.kind == "number" and NUMERAL.fullmatch(text):
        return float(text) if math.isfinite(float(text)) else None
    return None


def _allows(scalar: Scalar, value: str | float) -> bool:
    if isinstance(value, str):
        has_format = Draft201909Validator.FORMAT_CHECKER.conforms(value, scalar.format)
        if not has_format or (format_of(value) and not is_in_period(scalar, value)):
            return False
        return value in (scalar.choices or (value,)) and matches(scalar.pattern, value)
    return (scalar.minimum is None or value >= scalar.minimum) and (scalar.maximum is None or value <= scalar.maximum)
