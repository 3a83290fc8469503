"""What the proxy writes to standard error."""

import contextlib
import os

from toolresult_types._support import printable

_STANDARD_ERROR = 2
_LONGEST_REPORT = 500
_LONGEST_LINE = 10_000


def report(words: str) -> None:
    _write(f"toolresult proxy: {printable(words, _LONGEST_REPORT)}")


def pass_on(line: bytes) -> None:
    """For a line of the server's that the client would choke on."""
    if line.strip():
        _write(printable(line.decode(errors="replace").rstrip(), _LONGEST_LINE))


def _write(text: str) -> None:
    """In one piece, since the server writes there too."""
    with contextlib.suppress(OSError):
        os.write(_STANDARD_ERROR, f"{text}\n".encode())
