"""Read a value that may be any of several things, by trying them."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeVar

from ._error import ValidationError
from ._record import PARSED, Depth, Keys

_T = TypeVar("_T")
# With Any in it, a type checker takes the result's type from the caller and not from the candidates' common base.
_Read = Callable[[Any, Depth], _T | Any]
_attempts: ContextVar[dict[object, tuple[Any, Any]] | None] = ContextVar("attempts", default=None)


def read_best_fit(data: Any, depth: Depth, *candidates: tuple[_Read[_T], Keys]) -> _T:
    """Read the first class that fits, trying those that know most of the keys first. Else raise the likeliest error."""
    attempts = _attempts.get()
    if attempts is None:
        # Without a memory of attempts, classes that contain one another would take exponential time.
        token = _attempts.set({})
        try:
            return read_best_fit(data, depth, *candidates)
        finally:
            _attempts.reset(token)
    errors = []
    keys = data if isinstance(data, dict) else ()
    for read, _ in sorted(candidates, key=lambda candidate: -len(candidate[1].intersection(keys))):
        attempt = (id(data), read)
        if attempt not in attempts:
            # The data is kept too, so that no other object can get its id.
            try:
                attempts[attempt] = read(data, depth), data
            except ValidationError as error:
                attempts[attempt] = error, data
        outcome: _T | ValidationError = attempts[attempt][0]
        if not isinstance(outcome, ValidationError):
            return outcome
        errors.append(outcome)
    raise errors[0]


def read_first(value: Any, depth: Depth, *reads: _Read[Any]) -> Any:
    return read_best_fit(value, depth, *((read, frozenset()) for read in reads))


def fits(read: _Read[Any], value: Any) -> bool:
    try:
        read_best_fit(value, PARSED, (read, frozenset()))
    except ValidationError:
        return False
    return True


def remembered(purpose: object, value: Any, make: Callable[[Any], _T]) -> _T:
    """`make(value)`. During a choice it is the same object each time, so that attempts on it are remembered too."""
    attempts = _attempts.get()
    if attempts is None:
        return make(value)
    if (key := (id(value), purpose)) not in attempts:
        attempts[key] = make(value), value
    made: _T = attempts[key][0]
    return made
