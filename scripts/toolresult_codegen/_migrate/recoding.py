"""Read a file's text, and collect a new text in the same encoding."""

import codecs
import contextlib
import io
import itertools
import tempfile
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from toolresult_files.limits import lines_of
from toolresult_files.reading import decoded

# UTF-32's mark starts as UTF-16's does, so it comes first.
_MARKED_ENCODINGS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Texts(NamedTuple):
    """Neither has its line ends translated."""

    old: TextIO
    new: TextIO

    def differ(self) -> bool:
        self._rewind()
        return any(old != new for old, new in itertools.zip_longest(lines_of(self.old), lines_of(self.new)))

    def read(self) -> tuple[str, str]:
        self._rewind()
        return self.old.read(), self.new.read().removeprefix("\ufeff")

    def _rewind(self) -> None:
        self.old.seek(0)
        self.new.seek(0)


@contextlib.contextmanager
def texts_of(source: io.BufferedReader, encoding: str | None) -> Iterator[Texts]:
    """The new text is in a file without a name, of which nothing stays however the run ends."""
    start = source.peek(4)
    marked = next((name for mark, name in _MARKED_ENCODINGS.items() if start.startswith(mark)), None)
    old = decoded(source, newline="", encoding=encoding)
    with tempfile.TemporaryFile("w+", encoding=marked or old.encoding, errors=old.errors, newline="") as new:
        if marked:
            new.write("\ufeff")
        yield Texts(old, new)
