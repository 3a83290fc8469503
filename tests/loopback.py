"""A model API on this machine, for tests that drive a vendor's real client."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, NamedTuple


@contextlib.contextmanager
def serving(answer):
    """Yield the address of a server that replies with the (status, JSON) of `answer(path, body_bytes)`.

    A string in place of the JSON is a stream of events.
    """

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, reply = answer(self.path, self.rfile.read(int(self.headers["Content-Length"])))
            is_stream = isinstance(reply, str)
            body = (reply if is_stream else json.dumps(reply)).encode()
            self.send_response(status)
            self.send_header("Content-Type", "text/event-stream" if is_stream else "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def anthropic_reply(*blocks):
    usage = {"input_tokens": 1, "output_tokens": 1}
    stop = "tool_use" if blocks[-1]["type"] == "tool_use" else "end_turn"
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": stop, "usage": usage}
    return message | {"content": list(blocks)}


class Call(NamedTuple):
    """`arguments` may be a function of the last request's text. `more` are further fields of the call."""

    name: str
    arguments: Any
    more: Any = ()


def _anthropic_reply(calls, number, thinks):
    thinking = [{"type": "thinking", "thinking": f"Step {number}.", "signature": f"s{number}"}] if thinks else []
    blocks = [
        {"type": "tool_use", "id": call_id, "name": call.name, "input": call.arguments, **dict(call.more)}
        for call_id, call in calls.items()
    ]
    return anthropic_reply(*thinking, *blocks or [{"type": "text", "text": "Done."}])


def _openai_chat_reply(calls, is_stream):
    message = {"role": "assistant", "content": None if calls else "Done."}
    for index, (call_id, call) in enumerate(calls.items()):
        function = {"name": call.name, "arguments": json.dumps(call.arguments)}
        written = {"index": index, "id": call_id, "type": "function", "function": function}
        message.setdefault("tool_calls", []).append(written)
    choice = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    reply = {"id": "r", "object": "chat.completion", "created": 1, "model": "m"}
    if not is_stream:
        return reply | {"choices": [choice | {"message": message}]}
    chunk = reply | {"object": "chat.completion.chunk", "choices": [choice | {"delta": message}]}
    return f"data: {json.dumps(chunk)}\n\ndata: [DONE]\n\n"


def _openai_responses_reply(calls, number):
    output = []
    for call_id, call in calls.items():
        item = {"type": "function_call", "call_id": call_id, "name": call.name, "arguments": json.dumps(call.arguments)}
        output.append(item | {"id": f"i-{call_id}", "status": "completed", **dict(call.more)})
    if not calls:
        text = {"type": "output_text", "text": "Done.", "annotations": []}
        output = [
            {"type": "message", "role": "assistant", "content": [text], "id": f"i{number}", "status": "completed"}
        ]
    reply = {"id": f"resp_{number}", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return reply | {"output": output}


@contextlib.contextmanager
def model_that_calls(*turns, thinks=False):
    """A model of Anthropic or OpenAI that makes these calls in turn. Yields its address, and the requests.

    A turn is a tuple that makes a `Call`, or a list of those. With an empty list, the model answers in words.
    """
    requests = []

    def answer(path, body):
        requests.append(json.loads(body))
        number = len(requests)
        turn = turns[number - 1] if number <= len(turns) else []
        calls = {}
        for index, each in enumerate(turn if isinstance(turn, list) else [turn]):
            call = Call(*each)
            if callable(call.arguments):
                call = call._replace(arguments=call.arguments(body.decode()))
            calls[f"c{number}-{index}" if index else f"c{number}"] = call
        if "/messages" in path:
            return 200, _anthropic_reply(calls, number, thinks)
        if "/responses" in path:
            return 200, _openai_responses_reply(calls, number)
        return 200, _openai_chat_reply(calls, requests[-1].get("stream"))

    with serving(answer) as address:
        yield address, requests
