"""Tell the caller what a model did not get."""

import sys
import warnings
from collections.abc import Iterable
from types import FunctionType

from toolresult_types._support import printable


class DeliveryWarning(UserWarning):
    """Something in a result did not reach the model as it was."""

    __module__ = "toolresult"


def warn(messages: Iterable[str], tool: object = None) -> None:
    """Warn in the name of the tool if it is a function, or else of whoever called our caller."""
    frame = sys._getframe(2)
    place = frame.f_code.co_filename, frame.f_lineno, frame.f_globals.get("__name__", "<unknown>")
    if isinstance(tool, FunctionType):
        place = tool.__code__.co_filename, tool.__code__.co_firstlineno, tool.__module__
    for message in messages:
        # `warnings.warn` would remember every text for good, and each has its own call id.
        warnings.warn_explicit(printable(message, 500), DeliveryWarning, *place, registry=None)
