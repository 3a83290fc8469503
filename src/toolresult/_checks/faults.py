"""Every independent fault of a record, as findings."""

from typing import TYPE_CHECKING, Any

from toolresult_types import ValidationError
from toolresult_types._support import check_json

from .finding import Finding, Place

if TYPE_CHECKING:
    from toolresult_types._collecting import Target


def faults_as(target: "Target", data: Any, place: Place) -> list[Finding]:
    if place.source is None:
        # It was not parsed from text, so it may hold what JSON cannot.
        try:
            check_json(data)
        except ValidationError as error:
            return [place.at(error.path).error("schema", error.message)]
    return [place.at(fault.path).error("schema", fault.message, is_key=fault.is_key) for fault in target.faults(data)]
