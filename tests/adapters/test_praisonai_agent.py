"""What a model gets from a tool in PraisonAI's own loop. A server on this machine stands in for the model."""

import asyncio
import json
import re
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import praisonaiagents
import pytest
from praisonaiagents.tools.call_executor import DeferredToolResult

from support import PDF, PNG, b64
from toolresult import DeliveryWarning, Store, ToolResult, file_part, image_part, multimodal_content, text_part
from toolresult.adapters import for_praisonai

PICTURE = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{b64(PNG)}"}}


class Model(BaseHTTPRequestHandler):
    """It calls the first tool once, and then ends its turn."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        message = {"role": "assistant", "content": "Done."}
        if len(self.server.requests) == 1:
            function = {"name": request["tools"][0]["function"]["name"], "arguments": '{"month": "June"}'}
            message = {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": function}]}
        choice = {"index": 0, "message": message, "finish_reason": "stop" if "content" in message else "tool_calls"}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": "r", "created": 1, "model": "m", "choices": [choice]}).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture(scope="module")
def server():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def chat(server, monkeypatch, tmp_path):
    """Runs an agent with one tool, and gives the messages that follow its call. No other host can be reached."""
    server.requests = []
    other_hosts = []
    look_up = socket.getaddrinfo

    def only_the_model(host, port, *arguments, **keywords):
        if (host, port) != server.server_address:
            other_hosts.append(host)
            raise OSError("a test reaches only its own server")
        return look_up(host, port, *arguments, **keywords)

    monkeypatch.setattr(socket, "getaddrinfo", only_the_model)
    monkeypatch.chdir(tmp_path)
    for name in ("HOME", "PRAISONAI_HOME"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("DO_NOT_TRACK", "true")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("OPENAI_API_KEY", "none")
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{server.server_port}")

    def run(tool, is_async=False):
        agent = praisonaiagents.Agent(instructions="Use your tool.", llm="gpt-4o-mini", tools=[tool])
        assert (asyncio.run(agent.achat("Go.")) if is_async else agent.chat("Go.")) == "Done."
        messages = server.requests[-1]["messages"]
        return messages[[message["role"] for message in messages].index("tool") :]

    yield run
    assert other_hosts == []


def returning(value, **options):
    @for_praisonai(**options)
    def report(month: str) -> ToolResult:
        """Report on a month."""
        return value

    return report


@pytest.mark.parametrize(
    "value",
    [
        multimodal_content(text_part("June"), image_part(PNG)),
        praisonaiagents.ToolResult("June", content=[image_part(PNG)]),
        [text_part("June"), image_part(PNG)],
    ],
    ids=["ours", "theirs", "bare parts"],
)
def test_picture_reaches_the_model(chat, value):
    result, pictures = chat(returning(value))
    assert result["content"] == "June"
    assert pictures["content"][-1] == PICTURE


def test_failure_says_so_and_keeps_its_picture(chat):
    result, pictures = chat(returning(ToolResult(None, False, "No such button.", content=[image_part(PNG)])))
    assert result["content"] == "Error: No such button."
    assert pictures["content"][-1] == PICTURE


@pytest.mark.parametrize("pictures", [[], [image_part(PNG)]])
def test_nothing_hidden_reaches_the_model(chat, server, pictures):
    for_user = text_part("SECRET") | {"annotations": {"audience": ["user"]}}
    value = ToolResult("SECRET", metadata={"a": "SECRET"}, content=[for_user, *pictures], model_output="3 orders")
    assert "3 orders" in chat(returning(value))[0]["content"]
    assert "SECRET" not in json.dumps(server.requests)


def test_function_works_under_the_tool_decorator(chat):
    _, pictures = chat(praisonaiagents.tool(returning(multimodal_content(image_part(PNG)))))
    assert pictures["content"][-1] == PICTURE


def test_async_tool_works_in_an_async_chat(chat, server):
    @for_praisonai
    async def report(month: str) -> ToolResult:
        """Report on a month."""
        return multimodal_content(text_part(month), image_part(PNG))

    result, pictures = chat(report, is_async=True)
    assert (result["content"], pictures["content"][-1]) == ("June", PICTURE)
    assert server.requests[0]["tools"][0]["function"]["parameters"]["required"] == ["month"]


def test_long_text_keeps_the_note_that_names_the_store(chat):
    store = Store()
    whole = "\n".join(f"Order {number} has shipped." for number in range(5000))
    with pytest.warns(DeliveryWarning):
        (result,) = chat(returning(whole, spill=lambda text, call_id: store(text)))
    text = json.loads(result["content"])
    assert 15_000 < len(text) < 16_000 and "showing first/last" not in text
    assert "Order 2500 has" in store.read_result(re.search(r"r_\w{12}", text)[0], find="Order 2500 ")


def test_file_becomes_its_text_or_a_note():
    assert returning(multimodal_content(file_part(b"a,b", name="a.csv")))("June") == "[file: a.csv]\na,b"
    with pytest.warns(DeliveryWarning):
        text = returning(multimodal_content(file_part(PDF, name="a.pdf")))("June")
    assert isinstance(text, str) and "a.pdf" in text and b64(PDF)[:20] not in text


def test_rows_that_only_look_like_parts_stay_data():
    rows = [{"type": "file", "url": "https://example.org/a", "size": 3}]
    assert json.loads(returning(rows)("June")) == rows


def test_deferred_result_keeps_its_type():
    handle = DeferredToolResult("job-1")
    assert returning(handle)("June") is handle


def test_finished_tool_is_refused():
    with pytest.raises(TypeError, match="below @tool"):
        for_praisonai(praisonaiagents.tool(returning(1)))
