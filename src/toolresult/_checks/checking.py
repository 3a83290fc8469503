"""What the command and the Python functions do with one file's values."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from toolresult_files.findings import Finding, Tally
from toolresult_files.records import Keys, Value

from .classes import REQUIRED_KEYS
from .entries import find_entries
from .entry import Entry
from .judge import judge
from .search import LOG_KEYS
from .transcripts import check_transcripts

RESULT_KEYS = Keys(known=REQUIRED_KEYS, in_logs=LOG_KEYS)
"""No one class is expected, so no table is read."""


class ToolResults(NamedTuple):
    """Checks the tool results that it finds. `OwnClass` is its counterpart for the user's own schema."""

    class_name: str | None = None
    protocol: str | None = None
    api: str | None = None
    model: str | None = None

    @property
    def keys(self) -> Keys:
        return RESULT_KEYS

    def conflict(self) -> bool:
        return self.api is not None and (self.class_name, self.protocol) != (None, None)

    def check(self, values: Iterable[Value | Finding], file: str | None) -> Iterator[Finding | Tally]:
        if self.api:
            yield from check_transcripts(values, file, self.api, self.model)
            return
        for item in find_entries(values, file, self.class_name):
            if isinstance(item, Entry):
                yield Tally.CHECKED
                yield from judge(item, self.protocol)
            else:
                yield item
