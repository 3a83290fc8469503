"""A record that was found, with the class to check it as."""

from typing import Any, NamedTuple

from toolresult_files.findings import Finding, Place


class Entry(NamedTuple):
    """One record to check. `findings` are those that only the records around it could show.

    `is_nested` is true for one that was found inside another.
    """

    data: Any
    place: Place
    class_name: str
    is_nested: bool = False
    findings: tuple[Finding, ...] = ()
