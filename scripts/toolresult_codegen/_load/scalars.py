"""Ranges whose values are strings, numbers or booleans."""

import dataclasses
import functools
import warnings

import regex
from linkml_runtime.utils.formatutils import underscore

from .._logic import moment
from .._model import Kind, Scalar, re_can_read
from .definitions import Definition
from .enums import enum_values
from .metamodel import NUMBER_KEYS
from .periods import PERIOD_KEYS, format_of, in_format
from .schema import Schema

# A type's `base` decides its JSON kind and format, as it does in LinkML's validator. Any other base is a string.
_BASES: dict[str, tuple[Kind, str | None]] = {
    **dict.fromkeys(("int", "integer"), ("integer", None)),
    **dict.fromkeys(("bool", "boolean"), ("boolean", None)),
    **dict.fromkeys(("float", "double", "decimal"), ("number", None)),
    "xsddate": ("string", "date"),
    "xsddatetime": ("string", "date-time"),
    "xsdtime": ("string", "time"),
    "uri": ("string", "uri"),
}
_NCNAME = r"^[a-zA-Z_][\w.-]*$"
CHOICE_KEYS = ("equals_string", "equals_string_in", "subproperty_of")
STRING_KEYS = ("pattern", "structured_pattern", *CHOICE_KEYS)
STRING, NUMBER = Scalar("string", "string"), Scalar("float", "number")


class Scalars:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._problems = schema.problems
        self.of_enum = functools.cache(self._of_enum)

    def _of_enum(self, name: str) -> Scalar:
        values = enum_values(self._schema, name)
        return Scalar(name, "string", choices=None if values is None else tuple(values))

    def plain(self, name: str) -> Scalar:
        """An enum, or a type without its pattern and bounds."""
        if name in self._schema.enums:
            return self.of_enum(name)
        base = self._schema.induced_type(name).get("base", "") if name in self._schema.types else ""
        kind, format_ = _BASES.get(base.lower(), ("string", None))
        return Scalar(name, kind, format=format_)

    def named(self, name: str, expression: Definition) -> Scalar:
        """A type or an enum, under the constraints of a slot. These replace the type's own."""
        scalar = self.plain(name)
        if name in self._schema.enums or name not in self._schema.types:
            return self.constrained(scalar, expression)
        type_ = self._schema.induced_type(name)
        constraints = type_.copy()
        constraints.pop("equals_string_in", None)
        if type_.get("base", "").lower() == "ncname":
            constraints.setdefault("pattern", _NCNAME)
        for key in expression.keys() & {*STRING_KEYS, *NUMBER_KEYS}:
            constraints.take(key, expression)
        scalar = dataclasses.replace(scalar, is_base64=type_.get("uri") == "xsd:base64Binary")
        return self.constrained(scalar, constraints)

    def constrained(self, scalar: Scalar, expression: Definition) -> Scalar:
        self.warn_misfits(expression, scalar)
        if scalar.kind == "string":
            choices = self.choices(expression, scalar)
            if choices == ():
                self._warn_of_no_choice(scalar, expression)
            scalar = self.in_period(scalar, expression)
            return dataclasses.replace(scalar, choices=choices or scalar.choices, pattern=self.pattern(expression))
        return scalar if scalar.kind == "boolean" else self.bounded(scalar, expression)

    def _warn_of_no_choice(self, scalar: Scalar, expression: Definition) -> None:
        keys = [key for key in CHOICE_KEYS if key in expression]
        message = f"{' with '.join(keys)} leaves no value of {scalar.name}, so only the range holds"
        self._problems.drop(expression.at(keys[0]), message, kind=f"{keys[0]} that leaves no value")

    def warn_misfits(self, expression: Definition, scalar: Scalar | None) -> None:
        """`scalar` is None if the range is a class."""
        kind = scalar.kind if scalar else None
        for key in STRING_KEYS:
            if key in expression and kind != "string":
                self._problems.unenforced(expression.at(key), f"{key} on a range that is not a string")
        for key in NUMBER_KEYS:
            if _number(expression.get(key)) is not None and kind not in ("integer", "number"):
                self._problems.unenforced(expression.at(key), f"{key} on a range that is not a number")
        self.warn_of_stray_period(expression, scalar.format if scalar else None)

    def warn_of_stray_period(self, expression: Definition, format_: str | None) -> None:
        for key in PERIOD_KEYS:
            written_as = format_of(expression.get(key))
            if written_as and in_format(expression[key], format_) is None:
                self._problems.unenforced(expression.at(key), f"{key} on a range that is not a {written_as}")

    def bounded(self, scalar: Scalar, expression: Definition) -> Scalar:
        minimum, maximum = (_number(expression.get("equals_number", expression.get(key))) for key in NUMBER_KEYS[:2])
        if minimum is not None and maximum is not None and minimum > maximum:
            self._warn_of_crossed_bounds(expression)
        return dataclasses.replace(scalar, minimum=minimum, maximum=maximum)

    def in_period(self, scalar: Scalar, expression: Definition) -> Scalar:
        """The scalar with those bounds that are dates or times of its format."""
        earliest = in_format(expression.get("minimum_value"), scalar.format)
        latest = in_format(expression.get("maximum_value"), scalar.format, is_maximum=True)
        if earliest and latest and moment(earliest) > moment(latest):
            self._warn_of_crossed_bounds(expression)
        return dataclasses.replace(scalar, earliest=earliest, latest=latest)

    def _warn_of_crossed_bounds(self, expression: Definition) -> None:
        minimum, maximum = expression["minimum_value"], expression["maximum_value"]
        message = f"minimum_value {minimum} is above maximum_value {maximum}, so no value fits"
        self._problems.warn(expression.at("minimum_value"), message, kind="a minimum above the maximum")

    def choices(self, expression: Definition, scalar: Scalar = STRING) -> tuple[str, ...] | None:
        constant = [expression["equals_string"]] if "equals_string" in expression else None
        listed = self._subproperties(expression, scalar.name) or expression.get("equals_string_in")
        first, *others = [values for values in (constant, listed, scalar.choices) if values is not None] or [None]
        if first is None or not others:
            return None if first is None else tuple(first)
        return tuple(value for value in first if all(value in values for values in others))

    def pattern(self, expression: Definition) -> str | None:
        pattern = self._schema.pattern(expression)
        if pattern is None or re_can_read(pattern):
            return pattern
        try:
            with warnings.catch_warnings(action="ignore"):
                regex.compile(pattern)
        except (regex.error, ValueError, KeyError, OverflowError, RecursionError) as error:
            message = f"pattern is not enforced, since Python cannot read it as a regular expression: {error}"
            self._problems.drop(expression.at("pattern"), message)
            return None
        return pattern

    def _subproperties(self, expression: Definition, range_name: str) -> list[str] | None:
        """How a value names the slot in `subproperty_of`, or one of that slot's descendants."""
        schema, parent = self._schema, expression.get("subproperty_of")
        if parent is None or not schema.can_enforce(parent, expression.at("subproperty_of"), "slot", "slots"):
            return None
        if range_name in schema.classes:
            self._problems.unenforced(expression.at("subproperty_of"), "subproperty_of on a range that is not a string")
            return None
        types = schema.ancestors("types", range_name) if range_name in schema.types else []
        names = schema.descendants("slots", parent)
        if "uriorcurie" in types or "curie" in types:
            return sorted({schema.uri("slots", name) for name in names})
        return sorted({schema.expanded(schema.uri("slots", n)) if "uri" in types else underscore(n) for n in names})


def _number(bound: float | str | None) -> float | None:
    """None for a date or a time."""
    return None if isinstance(bound, str) else bound
