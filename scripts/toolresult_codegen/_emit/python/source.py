"""Pieces of Python source. Text from a schema reaches code only through `literal` or `docstring`."""

import textwrap
from collections.abc import Iterable
from typing import NamedTuple

_WIDTH = 120


def literal(value: object) -> str:
    if isinstance(value, str):
        source = repr(str(value))
        return f'"{source[1:-1]}"' if source[0] == "'" and '"' not in value else source
    if isinstance(value, tuple | list):
        return f"({', '.join(map(literal, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(key)}: {literal(item)}" for key, item in value.items()) + "}"
    return repr(value)


def docstring(text: str, indent: int = 0) -> str:
    """A docstring literal whose lines after the first are indented."""
    escaped = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text.replace("\\", "\\\\"))
    if escaped.endswith('"') or '"""' in escaped:
        escaped = escaped.replace('"', '\\"')
    wrapper = textwrap.TextWrapper(_WIDTH - indent - 6, break_long_words=False, break_on_hyphens=False)
    lines = [line for paragraph in escaped.split("\n") for line in wrapper.wrap(paragraph) or [""]]
    if len(lines) == 1:
        return f'"""{lines[0]}"""'
    return textwrap.indent("\n".join([f'"""{lines[0]}', *lines[1:], '"""']), " " * indent).lstrip()


class Test(NamedTuple):
    """An expression that is true or false, with its opposite. An operator is the `and` or `or` at the top, if any."""

    source: str
    opposite: str
    operator: str = ""
    opposite_operator: str = ""

    def __str__(self) -> str:
        return self.source

    def __invert__(self) -> "Test":
        return Test(self.opposite, self.source, self.opposite_operator, self.operator)


TRUE = Test("True", "False")
_OPPOSITES = {"==": "!=", "in": "not in", "is": "is not"}


def call(source: str) -> Test:
    return Test(source, f"not {source}")


def comparison(left: str, operator: str, right: str) -> Test:
    return Test(f"{left} {operator} {right}", f"{left} {_OPPOSITES[operator]} {right}")


def within(value: str, minimum: float | str | None, maximum: float | str | None) -> Test:
    """A bound is a number, or source."""
    if minimum is None:
        return TRUE if maximum is None else call(f"{value} <= {maximum}")
    return call(f"{value} >= {minimum}" if maximum is None else f"{minimum} <= {value} <= {maximum}")


def both(tests: Iterable[Test]) -> Test:
    return _joined("and", tests, TRUE)


def either(tests: Iterable[Test]) -> Test:
    return _joined("or", tests, ~TRUE)


def _joined(operator: str, tests: Iterable[Test], neutral: Test) -> Test:
    parts = [test for test in dict.fromkeys(tests) if test != neutral]
    if len(parts) < 2:
        return parts[0] if parts else neutral
    source = f" {operator} ".join(p.source if p.operator in ("", operator) else f"({p.source})" for p in parts)
    return Test(source, f"not ({source})", operator)


class Statement(NamedTuple):
    """A line, and the statements indented under it."""

    line: str
    body: tuple["Statement", ...] = ()
