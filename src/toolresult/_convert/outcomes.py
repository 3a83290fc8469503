"""Values that say by themselves whether something failed: exceptions, HTTP responses and finished processes."""

import contextlib
from collections.abc import Iterator
from typing import Any

from toolresult_types import ValidationError
from toolresult_types._support import parse

from .._content import mime
from .._content.attributes import Attributes
from .._content.blocks import FILE, typed
from .._content.items import Media
from .._content.payload import HEAD, Payload
from .class_names import is_one_of
from .guard import guarded
from .markers import Spliced, Unsupported

_FIRST_FAILING_STATUS = 400


def from_exception(error: BaseException) -> Spliced:
    """Its type, its message and its causes."""
    name = type(error).__name__
    message = str(error)
    start = [f"{name}: ", guarded(error, message)] if message else [name]
    return Spliced([*start, *_causes(error)])


def message_of(error: BaseException) -> Spliced:
    """The same without the type, for a result's `error`."""
    return Spliced([guarded(error, str(error)) or type(error).__name__, *_causes(error)])


def _causes(error: BaseException) -> Iterator[Any]:
    if isinstance(error, BaseExceptionGroup):
        for cause in error.exceptions:
            yield from ("\n", cause)
    elif is_one_of(error, ["subprocess.SubprocessError"]):
        yield from _streams(error)


def _streams(process: Any) -> Iterator[Any]:
    for name in ("stdout", "stderr"):
        if output := getattr(process, name, None):
            yield from (f"\n{name}:\n", _decoded(output))


def _decoded(output: str | bytes) -> str | bytes:
    """Binary output stays bytes, and so becomes a note."""
    if isinstance(output, str) or b"\0" in output:
        return output
    return output.decode(errors="replace")


def from_process(process: Any) -> Attributes:
    if process.returncode:
        return Attributes(success=False, error=Spliced([f"exit code {process.returncode}", *_streams(process)]))
    for output in (process.stdout, process.stderr):
        if output and not output.isspace():
            return Attributes(output=_decoded(output))
    return Attributes(output=_decoded(process.stdout or ""))


def from_response(response: Any) -> Attributes:
    """Never its headers or its address, which may hold credentials."""
    body = _body(response)
    status = response.status_code
    if status is None or status < _FIRST_FAILING_STATUS:
        return Attributes(output=body)
    reason = getattr(response, "reason_phrase", None) or getattr(response, "reason", None) or ""
    return Attributes(output=body or None, success=False, error=f"HTTP {status} {reason}".strip())


def _body(response: Any) -> Any:
    try:
        raw = response.content
    except RuntimeError:  # What both clients raise for a stream that is unread or used up.
        return Unsupported("the body of a response", "it is a stream, so return what was read from it")
    if not raw:
        return ""
    declared = response.headers.get("content-type", mime.UNKNOWN)
    actual = mime.actual_type(raw[:HEAD], declared)
    if not (mime.is_text(actual) or mime.is_source(raw[:HEAD], actual)):
        return typed(Media(FILE, actual, payload=Payload(raw)), actual)
    # Without a charset, requests reads text as Latin-1.
    text = response.text if "charset=" in declared.lower() else raw.decode("utf-8-sig", "replace")
    if actual.endswith("json"):
        with contextlib.suppress(ValidationError):
            return parse(text)
    return text
