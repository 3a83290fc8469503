"""What a range looks like in Python: its annotation, its test, and the words for it in an error."""

import json
import re
import string

from ..._model import AnyOf, Instance, JsonObject, JsonValue, ListOf, Model, Range, Scalar
from ..._names import snake_case, type_name

_BASE64_ALPHABET = string.ascii_letters + string.digits + "+/="
_TYPE_TEST = re.compile(r"isinstance\([\w.]+, ([\w |]+)\)")
_KINDS = {
    "string": ("str", "isinstance({}, str)", "a string"),
    "integer": ("int", "_rt.is_integer({})", "an integer"),
    "number": ("float", "_rt.is_number({})", "a number"),
    "boolean": ("bool", "isinstance({}, bool)", "true or false"),
}
_FORMATS = {
    "date": ("is_date", "a date such as 2026-01-31"),
    "date-time": ("is_datetime", "a date and time such as 2026-01-31T09:30:00Z"),
    "time": ("is_time", "a time such as 09:30:00Z"),
    "uri": ("is_uri", "a URI with a scheme"),
}


def literal(value: object) -> str:
    """Python source for a value. Text from a schema reaches code only through here or `docstring`."""
    if isinstance(value, str):
        source = repr(str(value))
        return f'"{source[1:-1]}"' if source[0] == "'" and '"' not in value else source
    if isinstance(value, tuple | list):
        return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    return repr(value)


def negated(test: str) -> str:
    if comparison := re.fullmatch(r'([\w.]+) (==|in) ("[^"\\]*"|\w+)', test):
        return f"{comparison[1]} {'!=' if comparison[2] == '==' else 'not in'} {comparison[3]}"
    return f"not {test}" if re.fullmatch(r"[\w.]+\([^()]*\)", test) else f"not ({test})"


class Expressions:
    """Also collects the module-level constants that its expressions refer to."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self.constants: dict[str, str] = {}

    def annotation(self, range_: Range) -> str:
        match range_:
            case Scalar(choices=None):
                return _KINDS[range_.kind][0]
            case Scalar() if not self._is_whole_enum(range_):
                return self.definition(range_)
            case JsonValue():
                return "Any"
            case ListOf(item):
                return f"list[{self.annotation(item)}]"
            case AnyOf(options):
                return " | ".join(dict.fromkeys(map(self.annotation, options)))
            case Instance(name, members) if name in self._model.classes:
                return self._families((name, *members))
        return type_name(range_.name)

    def definition(self, range_: Range) -> str:
        """The right-hand side of a type alias."""
        match range_:
            case Scalar(choices=choices):
                return f"Literal[{', '.join(map(literal, choices or ()))}]"
            case Instance(members=members):
                return self._families(members)
        return "dict[str, Any]"

    def test(self, range_: Range, value: str) -> str:
        """An expression that is true when `value` is a valid attribute."""
        match range_:
            case Scalar():
                return " and ".join(self._scalar_tests(range_, value))
            case JsonObject():
                return f"isinstance({value}, dict)"
            case JsonValue(takes_lists):
                return "True" if takes_lists else f"_rt.is_not_list({value})"
            case Instance():
                return f"isinstance({value}, {self.annotation(range_)})"
            case ListOf(item):
                each = "item" if value != "item" else "inner"
                return f"{self.list_test(range_, value)} and all({self.test(item, each)} for {each} in {value})"
            case AnyOf(options):
                tests = list(dict.fromkeys(self.test(option, value) for option in options))
                types = {test: found[1] for test in tests if (found := _TYPE_TEST.fullmatch(test))}
                joined = [f"isinstance({value}, {' | '.join(types.values())})"] if types else []
                return " or ".join(joined + [f"({t})" if " and " in t else t for t in tests if t not in types])

    def list_test(self, range_: ListOf, value: str) -> str:
        """Like `test`, without the items."""
        return " and ".join(
            [f"isinstance({value}, list)", *_within(f"len({value})", range_.minimum or None, range_.maximum)]
        )

    def expected(self, range_: Range, *, attribute: bool = False) -> str:
        """The words after "expected". An `attribute` holds an instance where JSON has an object."""
        match range_:
            case Scalar():
                return _scalar_words(range_)
            case Instance() if attribute:
                return f"an instance of {self.annotation(range_)}"
            case JsonObject() | Instance():
                return "an object"
            case JsonValue(takes_lists):
                return "a JSON value" if takes_lists else "a JSON value other than a list"
            case ListOf(minimum=minimum, maximum=maximum):
                count = _bound_words(minimum or None, maximum)
                return f"a list of {count} item{'' if (maximum or minimum) == 1 else 's'}" if count else "a list"
            case AnyOf(options):
                words = (
                    f"{self.expected(option)}, each {self.expected(option.item, attribute=attribute)}"
                    if isinstance(option, ListOf)
                    else self.expected(option, attribute=attribute)
                    for option in options
                )
                return " or ".join(dict.fromkeys(words))

    def _families(self, classes: tuple[str, ...]) -> str:
        """The classes as a union, without those that inherit from another of them."""
        tops = (name for name in classes if not set(self._model.ancestors(name)) & set(classes))
        return " | ".join(map(type_name, dict.fromkeys(tops)))

    def _is_whole_enum(self, scalar: Scalar) -> bool:
        alias = self._model.aliases.get(scalar.name)
        return alias is not None and isinstance(alias.range, Scalar) and alias.range.choices == scalar.choices

    def _scalar_tests(self, scalar: Scalar, value: str) -> list[str]:
        if scalar.choices is None:
            tests = [_KINDS[scalar.kind][1].format(value)]
        elif len(scalar.choices) == 1:
            tests = [f"{value} == {literal(scalar.choices[0])}"]
        else:
            source = f"get_args({type_name(scalar.name)})" if self._is_whole_enum(scalar) else literal(scalar.choices)
            tests = [f"{value} in {self._constant(scalar, 'values', source)}"]
        if scalar.format:
            tests.append(f"_formats.{_FORMATS[scalar.format][0]}({value})")
        if scalar.pattern is not None:
            pattern = self._constant(scalar, "pattern", f"re.compile({literal(scalar.pattern)})")
            quick = _takes_all_base64(scalar)
            tests.append(f"_rt.matches_base64({pattern}, {value})" if quick else f"{pattern}.search({value})")
        return tests + _within(value, scalar.minimum, scalar.maximum)

    def _constant(self, scalar: Scalar, suffix: str, source: str) -> str:
        name = stem = f"_{snake_case(type_name(scalar.name))}_{suffix}".upper()
        count = 1
        while self.constants.setdefault(name, source) != source:
            count += 1
            name = f"{stem}_{count}"
        return name


def _takes_all_base64(scalar: Scalar) -> bool:
    """Whether the pattern allows everything that a base64 decoder accepts, which is far quicker to ask."""
    pattern = scalar.pattern or ""
    is_alphabet = re.fullmatch(r"\^\[[^\]]+\]\*\$", pattern)
    return bool(scalar.is_base64 and is_alphabet and re.search(pattern, _BASE64_ALPHABET))


def _within(value: str, minimum: float | None, maximum: float | None) -> list[str]:
    if minimum is None:
        return [] if maximum is None else [f"{value} <= {maximum}"]
    return [f"{value} >= {minimum}" if maximum is None else f"{minimum} <= {value} <= {maximum}"]


def _bound_words(minimum: float | None, maximum: float | None) -> str:
    if minimum is None:
        return "" if maximum is None else f"at most {maximum}"
    if maximum is None:
        return f"at least {minimum}"
    return f"exactly {minimum}" if minimum == maximum else f"{minimum} to {maximum}"


def one_of(choices: tuple[str, ...]) -> str:
    *others, last = (json.dumps(choice, ensure_ascii=False) for choice in choices)
    return f"{', '.join(others)} or {last}" if others else last


def _scalar_words(scalar: Scalar) -> str:
    if _takes_all_base64(scalar):
        return "base64"
    words = _FORMATS[scalar.format][1] if scalar.format else _KINDS[scalar.kind][2]
    if scalar.choices:
        words = one_of(scalar.choices)
    if scalar.pattern is not None:
        words += f" that matches {scalar.pattern}"
    if bounds := _bound_words(scalar.minimum, scalar.maximum):
        words += f" {'from' if ' to ' in bounds else 'of'} {bounds}"
    return words
