"""What the command and the Python functions do with one file's values."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .entries import find_entries
from .finding import Entry, Finding, Tally
from .judge import judge
from .reading import Value
from .transcripts import check_transcripts


class Options(NamedTuple):
    class_name: str | None = None
    protocol: str | None = None
    api: str | None = None

    def conflict(self) -> bool:
        return self.api is not None and (self.class_name, self.protocol) != (None, None)


def check(values: Iterable[Value | Finding], file: str | None, options: Options) -> Iterator[Finding | Tally]:
    if options.api:
        yield from check_transcripts(values, file, options.api)
        return
    for item in find_entries(values, file, options.class_name):
        if isinstance(item, Entry):
            yield Tally.CHECKED
            yield from judge(item, options.protocol)
        else:
            yield item
