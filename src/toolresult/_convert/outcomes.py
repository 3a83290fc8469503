"""Values that say by themselves whether something failed: exceptions, HTTP responses and finished processes."""

import contextlib
import io
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from toolresult_types import ValidationError
from toolresult_types._support import parse

from .._content import mime
from .._content.attributes import Attributes
from .._content.blocks import FILE, typed
from .._content.items import Media, Note
from .._content.payload import HEAD, DecodedText, Payload, decode_text
from .class_names import is_one_of
from .guard import guarded
from .markers import Spliced, Unsupported
from .objects import HIDDEN

_FIRST_REDIRECT_STATUS = 300
_FIRST_FAILING_STATUS = 400
_MOST_BYTES_READ = 10_000_000
_BODY = "the body of a response"

# These may name the URL although no response came.
_REQUEST_ERRORS = [
    "aiohttp.ClientError",
    "httpx.HTTPError",
    "httpx2.HTTPError",
    "requests.RequestException",
    "urllib3.HTTPError",
]
_URL = re.compile(r"""\bhttps?://[^\s'"<>]+|(?<=url: )/\S+""")


def from_exception(error: BaseException) -> Spliced:
    """Its type, its message and its causes."""
    name = type(error).__name__
    message = _message(error)
    start = [f"{name}: ", *message] if message else [name]
    return Spliced([*start, *_causes(error)])


def message_of(error: BaseException) -> Spliced:
    """The same without the type, for a result's `error`."""
    message = _message(error) or [type(error).__name__]
    return Spliced([*message, *_causes(error)])


def _message(error: BaseException) -> list[Any]:
    """Its pieces. The URL of a request is not among them, since it often holds a key."""
    text = str(error)
    if may_name_a_url(error):
        text = _URL.sub(HIDDEN, text)
    reply = _reply_in(error)
    if reply is None:
        return [guarded(error, text)] if text else []
    pieces: list[Any] = [reply.status_line]
    if isinstance(reply.body, Media):
        pieces += ["\n", Unsupported(_BODY, "it is not text")]
    elif reply.body != "":
        pieces += ["\n", reply.body]
    restates_the_reply = str(reply.status) in text and not isinstance(reply.body, Unsupported)
    if text and not restates_the_reply:
        return [guarded(error, text), "\n", *pieces]
    return pieces


def may_name_a_url(error: BaseException) -> bool:
    return any(map(_is_from_a_request, _chain(error)))


def _chain(error: BaseException) -> Iterator[BaseException]:
    """The exception and those that it wraps, whose messages it may quote."""
    waiting: list[object] = [error]
    seen = set()
    while waiting:
        link = waiting.pop()
        if isinstance(link, BaseException) and id(link) not in seen:
            seen.add(id(link))
            yield link
            waiting += [link.__cause__, link.__context__, *link.args]


def _is_from_a_request(error: BaseException) -> bool:
    has_own_reply = is_one_of(error, ["urllib.HTTPError", "googleapiclient.HttpError"])
    return has_own_reply or is_one_of(error, _REQUEST_ERRORS) or _response_in(error) is not None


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
    """Binary output stays bytes."""
    if isinstance(output, str):
        return output
    decoded = decode_text(output)
    return output if "\0" in decoded.text else _with_its_note(decoded)


def _with_its_note(decoded: DecodedText) -> str:
    if decoded.fault is None:
        return decoded.text
    return f"{decoded.text}\n{Note(decoded.fault).text}"


def from_process(process: Any) -> Attributes:
    if process.returncode:
        return Attributes(success=False, error=Spliced([f"exit code {process.returncode}", *_streams(process)]))
    outputs = [_decoded(output) for output in (process.stdout, process.stderr) if output and not output.isspace()]
    match outputs:
        case [str(stdout), str(stderr)]:
            return Attributes(output=f"stdout:\n{stdout}\nstderr:\n{stderr}")
        case [stdout, stderr]:
            return Attributes(output={"stdout": stdout, "stderr": stderr})
        case [only]:
            return Attributes(output=only)
    return Attributes(output=_decoded(process.stdout or ""))


class _Reply(NamedTuple):
    """What is told of a response. Never its headers or its address, which may hold credentials."""

    status: int
    reason: str
    body: Any

    @property
    def status_line(self) -> str:
        return f"HTTP {self.status} {self.reason}".strip()


def from_response(response: Any) -> Attributes:
    reply = _reply_of(response)
    if reply.status < _FIRST_REDIRECT_STATUS:
        return Attributes(output=reply.body)
    if reply.status >= _FIRST_FAILING_STATUS:
        return Attributes(output=reply.body or None, success=False, error=reply.status_line)
    if isinstance(reply.body, str):
        return Attributes(output=f"{reply.status_line}\n{reply.body}".removesuffix("\n"))
    return Attributes(output=[reply.status_line, reply.body])


def _reply_of(response: Any) -> _Reply:
    reason = getattr(response, "reason_phrase", None) or getattr(response, "reason", None) or ""
    try:
        body = _body(response.content, response.headers)
    except (RuntimeError, OSError, AttributeError):  # A stream is unread, used up or broken off.
        body = Unsupported(_BODY, "it is a stream, so return what was read from it")
    return _Reply(response.status_code or 0, reason, body)


def _response_in(error: BaseException) -> Any:
    """httpx and requests keep it under this name, and so do the SDKs that are built on them."""
    response = getattr(error, "response", None)
    return response if isinstance(getattr(response, "status_code", None), int) else None


def _reply_in(error: Any) -> _Reply | None:
    if is_one_of(error, ["urllib.HTTPError"]):
        from http.client import responses

        # Its own reason may quote the address of a redirect.
        return _Reply(error.code, responses.get(error.code, ""), _urllib_body(error))
    if is_one_of(error, ["aiohttp.ClientResponseError"]):
        return _Reply(error.status, _URL.sub(HIDDEN, error.message), "")
    if is_one_of(error, ["googleapiclient.HttpError"]):
        return _Reply(error.resp.status, error.resp.reason, _body(error.content, error.resp))
    response = _response_in(error)
    return None if response is None else _reply_of(response)


def _urllib_body(error: Any) -> Any:
    """The stream can be read only once, so a copy takes its place."""
    from http.client import HTTPException

    if error.fp is None:
        return ""
    if not isinstance(error.fp, io.BytesIO):
        try:
            error.fp = error.file = io.BytesIO(error.fp.read(_MOST_BYTES_READ + 1))
        except (OSError, ValueError, TypeError, HTTPException):
            return Unsupported(_BODY, "it could not be read")
    raw = error.fp.getvalue()
    if len(raw) > _MOST_BYTES_READ:
        return Unsupported(_BODY, f"it has more than {_MOST_BYTES_READ:,} bytes")
    return _body(raw, error.headers or {})


def _body(raw: bytes, headers: Any) -> Any:
    if not raw:
        return ""
    declared = headers.get("content-type", mime.UNKNOWN)
    actual = mime.actual_type(raw[:HEAD], declared)
    if not (mime.is_text(actual) or mime.is_source(raw[:HEAD], actual)):
        return typed(Media(FILE, actual, payload=Payload(raw)), actual)
    decoded = decode_text(raw, declared)
    if actual.endswith("json") and decoded.fault is None:
        with contextlib.suppress(ValidationError, ValueError, ArithmeticError):
            return _json_with_all_digits(decoded.text)
    return _with_its_note(decoded)


def _json_with_all_digits(text: str) -> Any:
    """A number that a float would round is a Decimal."""
    import json
    from decimal import Decimal

    def number(digits: str) -> float | Decimal:
        nearest = float(digits)
        exact = Decimal(digits)
        return nearest if Decimal(repr(nearest)) == exact else exact

    parse(text)  # Unlike json, it refuses NaN and what is nested too deeply.
    return json.loads(text, parse_float=number)
