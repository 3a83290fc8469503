"""Every independent fault of a record, as findings."""

from typing import TYPE_CHECKING, Any

from toolresult_types import ValidationError
from toolresult_types._support import check_json

from .findings import Finding, Place

if TYPE_CHECKING:
    from toolresult_types._collecting import Target
    from toolresult_types._deprecations import Table


def faults_as(target: "Target", data: Any, place: Place, deprecations: "Table | None" = None) -> list[Finding]:
    if place.source is None:
        # It was not parsed from text, so it may hold what JSON cannot.
        try:
            check_json(data)
        except ValidationError as error:
            return [place.at(error.path).error("schema", error.message)]
    findings = []
    for fault in target.faults(data, deprecations):
        if fault.is_deprecation:
            findings.append(place.at(fault.path).warning("deprecated", fault.message, is_key=fault.is_key))
        else:
            findings.append(place.at(fault.path).error("schema", fault.message, is_key=fault.is_key))
    return findings
