"""A condition as Python statements that give an error, with the path of the fault."""

from collections.abc import Iterator
from typing import NamedTuple

from ..._model import (
    ALWAYS,
    NEVER,
    All,
    At,
    Condition,
    Each,
    Either,
    ExactlyOne,
    If,
    Is,
    Not,
    Others,
    Rule,
    Some,
    has,
    holds_instances,
)
from ..words import demand
from .expressions import Expressions, loop_name
from .readers import Readers
from .source import TRUE, Statement, Test, both, call, comparison, either, literal


class _Location(NamedTuple):
    """The source of a value, and of each step to it. `level` counts the loops around it."""

    value: str
    steps: tuple[str, ...] = ()
    level: int = 0
    rule: str = ""

    def at(self, key: str) -> "_Location":
        return self._replace(value=f"{self.value}[{literal(key)}]", steps=(*self.steps, literal(key)))

    def item(self, step: str = "") -> "_Location":
        """An item of a loop whose other variable is `step`."""
        return self._replace(value=loop_name("item", self.level), steps=(*self.steps, step), level=self.level + 1)

    def is_absent(self, key: str) -> Test:
        return comparison(f"{self.value}.get({literal(key)})", "is", "None")


class Checks:
    """The statements raise the first error. With `goes_on`, they yield every one."""

    def __init__(self, expressions: Expressions, readers: Readers, label: str, *, goes_on: bool = False) -> None:
        self._goes_on = goes_on
        self._expressions = expressions
        self._readers = readers
        self._label = label

    def statements(self, condition: Condition, location: _Location = _Location("data")) -> Iterator[Statement]:  # noqa: B008
        match condition:
            case All(parts):
                for count, part in enumerate(parts, 1):
                    if isinstance(part, Is):
                        # The parts behind it count on the value's kind.
                        (check,) = self.statements(part, location)
                        yield from self._if_passed(check, All(parts[count:]), location)
                        return
                    yield from self.statements(part, location)
            case Rule(inner, name):
                yield from self.statements(inner, location._replace(rule=name))
            case If(test, then, otherwise) if then == ALWAYS:
                yield self._block(f"if {~self._test(test, location)}:", otherwise, location)
            case If(test, then, otherwise):
                yield self._block(f"if {self._test(test, location)}:", then, location)
                if otherwise != ALWAYS:
                    yield self._block("else:", otherwise, location)
            case At(key, inner, True):
                check = self._error_if(location.is_absent(key), "lacking", [literal((key,))], location)
                yield from self._if_passed(check, inner, location.at(key))
            case At(key, inner):
                yield self._block(f"if {~location.is_absent(key)}:", inner, location.at(key))
            case Not(At(key, inner, True)):
                arguments = [literal("nothing" if inner == ALWAYS else demand(Not(inner))), location.at(key).value]
                yield self._error_if(self._test(condition.condition, location), "unmet", arguments, location.at(key))
            case Either(parts) if parts and len(keys := _plain_keys(parts)) == len(parts):
                yield self._error_if(both(map(location.is_absent, keys)), "lacking", [literal(keys)], location)
            case Each(inner):
                item = location.item(index := loop_name("index", location.level))
                yield self._block(f"for {index}, {item.value} in enumerate({location.value}):", inner, item)
            case Others(known, inner):
                item = location.item(key := loop_name("key", location.level))
                yield self._block(f"for {key}, {item.value} in {_others(known, location)}.items():", inner, item)
            case _:
                yield self._error_if(
                    ~self._test(condition, location), "unmet", [literal(demand(condition)), location.value], location
                )

    def _if_passed(self, check: Statement, rest: Condition, location: _Location) -> Iterator[Statement]:
        yield check
        if not self._goes_on:
            yield from self.statements(rest, location)
        elif check.body and rest != ALWAYS:
            yield self._block("else:", rest, location)

    def _error_if(self, failed: Test, error: str, arguments: list[str], location: _Location) -> Statement:
        rule = [f"rule={literal(location.rule)}"] if location.rule else []
        verb = "yield" if self._goes_on else "raise"
        statement = Statement(f"{verb} _rt.{error}({', '.join([*arguments, *location.steps, *rule])})")
        return statement if failed == TRUE else Statement(f"if {failed}:", (statement,))

    def _block(self, line: str, condition: Condition, location: _Location) -> Statement:
        return Statement(line, tuple(self.statements(condition, location)))

    def _test(self, condition: Condition, location: _Location) -> Test:
        item = location.item()
        match condition:
            case Is(range_) if holds_instances(range_):
                return call(f"_rt.fits({self._readers.reader(range_, self._label)}, {location.value})")
            case Is(range_):
                return self._expressions.test(range_, location.value, location.level)
            case At(key, inner, required):
                test = self._test(inner, location.at(key))
                return both([~location.is_absent(key), test]) if required else either([location.is_absent(key), test])
            case Others(known, inner):
                return call(f"all({self._test(inner, item)} for {item.value} in {_others(known, location)}.values())")
            case Each(inner) | Some(inner):
                quantifier = "all" if isinstance(condition, Each) else "any"
                return call(f"{quantifier}({self._test(inner, item)} for {item.value} in {location.value})")
            case Not(inner):
                return ~self._test(inner, location)
            case All(parts):
                return both(self._test(part, location) for part in parts)
            case Either(parts):
                return either(self._test(part, location) for part in parts)
            case ExactlyOne(parts):
                return call(f"_rt.exactly_one({', '.join(self._test(part, location).source for part in parts)})")
            case If(test, then, otherwise):
                holds = self._test(test, location)
                rest = TRUE if otherwise == ALWAYS else either([holds, self._test(otherwise, location)])
                return both([~holds if then == NEVER else either([~holds, self._test(then, location)]), rest])
            case Rule(inner):
                return self._test(inner, location)


def _plain_keys(parts: tuple[Condition, ...]) -> tuple[str, ...]:
    return tuple(part.key for part in parts if isinstance(part, At) and part == has(part.key))


def _others(known: tuple[str, ...], location: _Location) -> str:
    return f"_rt.others({location.value}, {literal(known)})"
