"""What tools return every day: rows, responses, processes, exceptions and plain objects."""

import array
import collections
import io
import sqlite3
import subprocess
import sys
import time
from types import SimpleNamespace
from typing import Annotated

import attrs
import httpx
import msgspec
import pandas as pd
import pydantic
import pytest
import requests
import sqlalchemy

from support import PDF, PNG
from toolresult import DeliveryWarning, ToolResult, register_output, to_messages
from vendors import media_in


def output(value):
    return ToolResult.of(value).to_dict()["output"]


def outcome(value):
    stored = ToolResult.of(value).to_dict()
    return stored["success"], stored["error"], stored["output"]


@attrs.define
class Account:
    name: str
    password: str = attrs.field(repr=False)
    card: str = attrs.field(default="4111", repr=lambda card: f"**{card[-2:]}")


class Point(msgspec.Struct):
    x: int
    y: int | msgspec.UnsetType = msgspec.UNSET


@pydantic.dataclasses.dataclass
class Login:
    name: str
    password: str = pydantic.Field(exclude=True)
    token: str = pydantic.Field(default="secret", exclude_if=lambda token: token == "secret")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Account("a", "secret"), {"name": "a", "card": "**11"}),
        (Login("a", "secret", "open"), {"name": "a", "token": "open"}),
        (Login("a", "secret"), {"name": "a"}),
        (Point(1), {"x": 1}),
        (SimpleNamespace(a=SimpleNamespace(b=1)), {"a": {"b": 1}}),
        (collections.UserList([1]), [1]),
        (collections.UserString("ab"), "ab"),
        (collections.namedtuple("Pair", "a b")(1, 2), {"a": 1, "b": 2}),
        (pd.DataFrame({"n": [7, 8]}, index=[2023, 2024]), [{"index": 2023, "n": 7}, {"index": 2024, "n": 8}]),
        (pd.DataFrame({"n": [7, 8]}, index=[0, 1]), [{"n": 7}, {"n": 8}]),
        (pd.DataFrame({"index": ["a"]}, index=[5]), [{"level_0": 5, "index": "a"}]),
        (pd.DataFrame({"n": [7]}, index=pd.Index([None], dtype="Int64")), [{"index": None, "n": 7}]),
        (array.array("i", [1]), [1]),
        (range(3), [0, 1, 2]),
        (range(10**30), str(range(10**30))),
        (pd.Series([404, 404, 500]).value_counts(), {"404": 2, "500": 1}),
        (pd.Series([7, 8]), [7, 8]),
        (pd.Series([7, 8], index=[1, "1"]), [{"index": 1, "value": 7}, {"index": "1", "value": 8}]),
        (
            pd.Series([7, 8], index=pd.Index([None, float("nan")], dtype=object)),
            [{"index": None, "value": 7}, {"index": None, "value": 8}],
        ),
        (pd.Series([7, 8], index=[3, 3]), [{"index": 3, "value": 7}, {"index": 3, "value": 8}]),
    ],
)
def test_object_is_written_field_by_field(value, expected):
    assert output(value) == expected


def test_object_that_refers_to_its_owner_is_written_once():
    order = SimpleNamespace(id=1, lines=[])
    line = SimpleNamespace(order=order)
    order.lines += [line, line]
    assert output(order) == {"id": 1, "lines": [{"order": "[the enclosing SimpleNamespace]"}] * 2}


def test_database_rows_keep_every_column_whole():
    query = f"select 1 as id, 2 as id, '{'x' * 500}' as note"
    expected = [{"id": 1, "id.1": 2, "note": "x" * 500}]
    connection = sqlite3.connect(":memory:")
    connection.row_factory = sqlite3.Row
    assert output(connection.execute(query).fetchall()) == expected
    connection.close()
    engine = sqlalchemy.create_engine("sqlite://")
    with engine.connect() as opened:
        assert output(opened.execute(sqlalchemy.text(query)).all()) == expected
    engine.dispose()


def of_httpx(status, mime, body):
    return httpx.Response(status, headers={"content-type": mime, "set-cookie": "secret"}, content=body)


def of_requests(status, mime, body):
    response = requests.Response()
    response.status_code = status
    response.reason = httpx.codes.get_reason_phrase(status)
    response.headers.update({"Content-Type": mime, "Set-Cookie": "secret"})
    response.encoding = requests.utils.get_encoding_from_headers(response.headers)
    response.raw = io.BytesIO(body)
    return response


@pytest.mark.parametrize("respond", [of_httpx, of_requests])
@pytest.mark.parametrize(
    ("status", "mime", "body", "expected"),
    [
        (200, "application/json", b'{"a": 1}', (True, None, {"a": 1})),
        (200, "application/json", b"{cut", (True, None, "{cut")),
        (200, "text/plain", "caf\u00e9".encode(), (True, None, "caf\u00e9")),
        (200, "text/html; charset=latin-1", b"caf\xe9", (True, None, "caf\u00e9")),
        (200, "text/plain; charset=nonsense", "caf\u00e9".encode(), (True, None, "caf\u00e9")),
        (200, "application/json", b"[1234567890123456789, 0.5]", (True, None, [1234567890123456789, 0.5])),
        (200, "application/json", b"[1234567890.123456789, 1e999]", (True, None, ["1234567890.123456789", "1E+999"])),
        (302, "text/plain", b"", (True, None, "HTTP 302 Found")),
        (301, "text/plain", b"Moved", (True, None, "HTTP 301 Moved Permanently\nMoved")),
        (300, "application/json", b"[1]", (True, None, ["HTTP 300 Multiple Choices", [1]])),
        (204, "text/plain", b"", (True, None, "")),
        (404, "application/problem+json", b'{"a": 1}', (False, "HTTP 404 Not Found", {"a": 1})),
        (500, "text/plain", b"", (False, "HTTP 500 Internal Server Error", None)),
    ],
)
def test_response_gives_its_body_and_its_status(respond, status, mime, body, expected):
    assert outcome(respond(status, mime, body)) == expected


@pytest.mark.parametrize("respond", [of_httpx, of_requests])
@pytest.mark.parametrize("body", [PNG, PDF])
def test_response_with_media_sends_it_and_no_header(respond, body):
    messages = to_messages("anthropic", [("c1", "get", respond(200, "application/octet-stream", body))])
    assert media_in(messages) == [body]
    assert "secret" not in str(messages)


def test_unread_stream_is_not_read():
    assert output(httpx.Response(200, content=iter([b"a"]))) == "[the body of a response left out]"


def run(code, **options):
    script = f"import sys; sys.stdout.write('out'); sys.stderr.write('err'); sys.exit({code})"
    return subprocess.run([sys.executable, "-c", script], capture_output=True, **options)


@pytest.mark.parametrize("text", [True, False])
def test_process_gives_both_streams(text):
    assert outcome(run(0, text=text)) == (True, None, "stdout:\nout\nstderr:\nerr")
    assert outcome(run(3, text=text)) == (False, "exit code 3\nstdout:\nout\nstderr:\nerr", None)


def test_process_with_a_blank_output_gives_its_other_stream():
    assert output(subprocess.CompletedProcess([], 0, "\n", "warning")) == "warning"


def test_exception_gives_each_cause_with_its_type():
    with pytest.raises(subprocess.CalledProcessError) as raised:
        run(3, check=True)
    assert ToolResult.of(raised.value).error.endswith("exit status 3.\nstdout:\nout\nstderr:\nerr")
    group = ExceptionGroup("all", [KeyError("a"), TimeoutError()])
    assert ToolResult.of(group).error == "ExceptionGroup: all (2 sub-exceptions)\nKeyError: 'a'\nTimeoutError"


def test_failures_inside_a_list_show_but_it_stays_a_success():
    values = [1, ValueError("bad"), of_httpx(404, "text/plain", b"gone")]
    assert outcome(values) == (True, None, [1, "ValueError: bad", "Error: HTTP 404 Not Found\ngone"])


@pytest.mark.parametrize(("module", "name"), [("plotly.basedatatypes", "BaseFigure"), ("altair.api", "TopLevelMixin")])
def test_interactive_figure_is_a_note(module, name):
    figure = type(name, (), {"__module__": module})()
    with pytest.warns(DeliveryWarning, match="return a PNG"):
        (message,) = to_messages("openai_chat", [("c1", "plot", figure)])
    assert message["content"] == "[an interactive figure left out]"


def test_converter_of_a_string_subclass_holds_inside_a_model():
    class Secret(str):
        pass

    class Holder(pydantic.BaseModel, arbitrary_types_allowed=True):
        key: Secret
        keys: list
        uses: dict

    register_output(Secret, lambda _: "***")
    holder = Holder(key=Secret("a"), keys=[Secret("b")], uses={Secret("c"): 1})
    assert output(holder) == {"key": "***", "keys": ["***"], "uses": {"***": 1}}


def test_pydantic_dataclass_keeps_its_masks():
    @pydantic.dataclasses.dataclass
    class Payment:
        card: str
        pin: Annotated[int, pydantic.PlainSerializer(lambda pin: "?", when_used="json")]
        amount: int

        @pydantic.field_serializer("card")
        def masked(self, card):
            return f"**{card[-2:]}"

    @pydantic.dataclasses.dataclass
    class Login:
        password: str

        @pydantic.model_serializer
        def masked(self):
            return "a login"

    output = ToolResult([Payment("4111", 1234, 5), Login("secret")]).to_dict()["output"]
    assert output == [{"card": "**11", "pin": "?", "amount": 5}, "a login"]


def test_named_tuple_of_the_standard_library_is_an_object():
    assert output(time.gmtime(0))["tm_year"] == 1970


@pytest.mark.parametrize(
    "returning",
    [
        lambda raw: subprocess.CompletedProcess([], 0, raw, b""),
        lambda raw: of_httpx(200, "text/plain", raw),
        lambda raw: of_requests(200, "application/json", raw),
    ],
)
def test_bytes_are_read_in_their_declared_charset_or_shown_as_escapes(returning):
    note = r"[bytes that do not fit the charset utf-8 are shown as \x and two hex digits]"
    assert output(returning(b"M\xfcller")) == f"M\\xfcller\n{note}"
    for charset in ("utf-8", "utf-8-sig", "utf-16", "utf-32"):
        assert output(returning("M\u00fcller".encode(charset))) == "M\u00fcller"
