"""Turn a slot's `array` into nested lists."""

from .._model import ListOf, Nested, Range, any_of
from .._problems import Problems
from .definitions import Definition

_MAX_DIMENSIONS = 32


def cardinality(expression: Definition, problems: Problems) -> tuple[int, int | None]:
    """The least and the most items."""
    if "exact_cardinality" in expression:
        return expression["exact_cardinality"], expression["exact_cardinality"]
    least, most = expression.get("minimum_cardinality", 0), expression.get("maximum_cardinality")
    if most is not None and least > most:
        message = f"minimum_cardinality {least} is above maximum_cardinality {most}, so no list fits"
        problems.warn(expression.at("minimum_cardinality"), message, kind="a minimum above the maximum")
    return least, most


def array_of(item: Range, array: Definition, problems: Problems) -> Range:
    """The listed dimensions are the outer ones, and any others have no bound on their length."""
    dimensions = array.get("dimensions", [])
    least, most = _dimension_counts(array, len(dimensions))
    if type(most) is int and least > most:
        problems.error(array.place, "the numbers of dimensions must agree")
        return item
    if type(most or 0) is not int or (most or least) > _MAX_DIMENSIONS:
        problems.unenforced(array.place, f"a number of dimensions that is not from 1 to {_MAX_DIMENSIONS}")
        return ListOf(Nested(item))
    counts = range(least - len(dimensions), (least if most is None else most) - len(dimensions) + 1)
    range_ = any_of(_lists(Nested(item) if most is None else item, count) for count in counts)
    for dimension in reversed(dimensions):
        range_ = ListOf(range_, *cardinality(dimension, problems))
    return range_


def _dimension_counts(array: Definition, listed: int) -> tuple[int, int | None]:
    exact = array.get("exact_number_dimensions")
    least = max(1, listed, exact or array.get("minimum_number_dimensions", 0))
    most = exact or array.get("maximum_number_dimensions", least if listed else False)
    return least, None if most is False else most


def _lists(item: Range, count: int) -> Range:
    return ListOf(_lists(item, count - 1)) if count else item
