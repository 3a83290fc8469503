"""A field with repr=False and the URL of a failed request do not reach a model."""

import collections
import dataclasses
import datetime
import json
import threading
import urllib.error
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

import httpx
import openai
import pydantic
import pytest
import requests
from pydantic.alias_generators import to_camel

from toolresult import ToolResult, to_messages
from toolresult.adapters import for_mcp
from toolresult_types import Icon


def shown(value):
    (message,) = to_messages("openai_chat", [("c1", "f", value)])
    return message["content"]


@dataclasses.dataclass(frozen=True)
class Login:
    name: str
    pass_word: str = dataclasses.field(repr=False)


@pydantic.dataclasses.dataclass
class CheckedLogin:
    name: str
    pass_word: str = pydantic.Field(repr=False)


@pydantic.dataclasses.dataclass
class SerializedLogin:
    name: str
    pass_word: str = dataclasses.field(repr=False)

    @pydantic.field_serializer("*")
    def stripped(self, value):
        return value.strip()


class LoginModel(pydantic.BaseModel):
    name: str
    pass_word: str = pydantic.Field(repr=False)


class ComputedLogin(pydantic.BaseModel):
    name: str

    @pydantic.computed_field(repr=False)
    def pass_word(self) -> str:
        return "SECRET"


def model_of(kind, value, **config):
    return pydantic.create_model("Holder", __config__=config, held=(kind, ...))(held=value)


def computing(login):
    class Holder(pydantic.BaseModel):
        @pydantic.computed_field
        def held(self) -> Any:
            return login

    return Holder()


HOLDERS = {
    "alone": lambda login: login,
    "plain data": lambda login: {"a": [login]},
    "named tuple": lambda login: collections.namedtuple("Pair", "a b")(1, login),
    "model": lambda login: model_of(type(login), login),
    "model with aliases": lambda login: model_of(type(login), login, alias_generator=to_camel),
    "untyped field": lambda login: model_of(Any, {1: (login,)}),
    "containers": lambda login: model_of(dict[int, list[type(login) | None]], {3: [None, login]}),
    "deque": lambda login: model_of(collections.deque[type(login)], [login]),
    "root model": lambda login: pydantic.RootModel[list[type(login)]]([login]),
    "nested root model": lambda login: model_of(Any, pydantic.RootModel[type(login)](login)),
    "extra field": lambda login: pydantic.create_model("Open", __config__={"extra": "allow"})(held=login),
    "computed field": computing,
}
LOGINS = [cls(name="ada", pass_word="SECRET") for cls in (Login, CheckedLogin, SerializedLogin, LoginModel)]


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("login", [*LOGINS, ComputedLogin(name="ada")], ids=lambda login: type(login).__name__)
def test_field_without_repr_is_hidden_from_a_model_and_stored(holder, login):
    result = ToolResult(HOLDERS[holder](login))
    stored = json.dumps(result.to_dict()["output"], separators=(",", ":"))
    assert '"ada"' in stored and '"SECRET"' in stored
    assert shown(result) == shown(ToolResult.from_json(result.to_json())) == stored.replace("SECRET", "[hidden]")


@pytest.mark.parametrize("kind", [frozenset[Login], Any])
def test_field_without_repr_is_hidden_in_a_set_in_a_model(kind):
    assert shown(model_of(kind, frozenset(LOGINS[:1]))) == '{"held":[{"name":"ada","pass_word":"[hidden]"}]}'


def test_declared_output_keeps_the_field_as_pydantic_writes_it():
    class Session(pydantic.BaseModel):
        lifetime: datetime.timedelta = pydantic.Field(repr=False)
        login: Login

    result = for_mcp(output=Session)(lambda: Session(lifetime=60, login=LOGINS[0]))()
    assert result.structured_content == {"lifetime": "PT1M", "login": {"name": "ada", "pass_word": "SECRET"}}
    assert result.content[0].text == '{"lifetime":"[hidden]","login":{"name":"ada","pass_word":"[hidden]"}}'


def test_generated_class_shows_its_fields():
    assert shown(Icon(src="https://example.org/a.png")) == '{"src":"https://example.org/a.png"}'


class Refusing(BaseHTTPRequestHandler):
    def do_GET(self):
        if "hang-up" in self.path:
            return
        self.send_response(403)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(b'{"why": "no quota"}')

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def url():
    with ThreadingHTTPServer(("127.0.0.1", 0), Refusing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/botSECRET?key=SECRET"
        server.shutdown()


@pytest.fixture(autouse=True)
def _no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def raised_by(request, url):
    with pytest.raises(Exception) as raised:
        request(url)
    return raised.value


CLIENTS = {
    "httpx": lambda url: httpx.get(url).raise_for_status(),
    "requests": lambda url: requests.get(url).raise_for_status(),
    "urllib": urllib.request.urlopen,
    "openai": lambda url: openai.OpenAI(base_url=url, api_key="none").get(url, cast_to=object),
}


@pytest.mark.parametrize("client", CLIENTS)
def test_exception_with_a_response_gives_its_status_and_body_and_no_url(client, url):
    error = raised_by(CLIENTS[client], url)
    reply = 'HTTP 403 Forbidden\n{"why":"no quota"}'
    named = f"{type(error).__name__}: {reply}"
    assert shown(error) == f"Error: {named}"
    assert shown(ToolResult(None, success=False, error=error)) == f"Error: {reply}"
    assert shown(ExceptionGroup("all", [error])).endswith(f"\n{named}")
    assert json.loads(shown([error, model_of(Any, error)])) == [named, {"held": named}]


def test_body_of_a_urllib_error_can_still_be_read(url):
    error = raised_by(urllib.request.urlopen, url)
    shown(error)
    assert error.read() == b'{"why": "no quota"}'


def test_own_message_beside_a_response_is_kept(url):
    error = requests.HTTPError(f"Try {url} tomorrow.", response=requests.get(url))
    assert shown(error) == 'Error: HTTPError: Try [hidden] tomorrow.\nHTTP 403 Forbidden\n{"why":"no quota"}'


def test_exception_that_quotes_a_failed_request_has_no_url(url):
    error = raised_by(CLIENTS["requests"], url)
    assert shown(RuntimeError(error)) == "Error: RuntimeError: 403 Client Error: Forbidden for url: [hidden]"


def test_request_that_got_no_response_has_no_url(url):
    session = requests.Session()
    session.mount("http://", requests.adapters.HTTPAdapter(max_retries=1))
    text = shown(raised_by(session.get, f"{url}&hang-up"))
    assert "Max retries exceeded with url: [hidden]" in text and "SECRET" not in text


def test_other_exception_keeps_its_url():
    assert shown(ValueError("see https://example.org/help")) == "Error: ValueError: see https://example.org/help"
