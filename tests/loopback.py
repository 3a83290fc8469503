"""A model API on this machine, for tests that drive a vendor's real client."""

import contextlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextlib.contextmanager
def serving(answer):
    """Yield the address of a server that replies with the (status, JSON) of `answer(path, body_bytes)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, reply = answer(self.path, self.rfile.read(int(self.headers["Content-Length"])))
            body = json.dumps(reply).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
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
    stop = "tool_use" if blocks[0]["type"] == "tool_use" else "end_turn"
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "stop_reason": stop, "usage": usage}
    return message | {"content": list(blocks)}


def _openai_chat_reply(call, call_id):
    function = call and {"name": call[0], "arguments": json.dumps(call[1])}
    said = {"tool_calls": [{"id": call_id, "type": "function", "function": function}]} if call else {"content": "Done."}
    choice = {"index": 0, "finish_reason": "tool_calls" if call else "stop", "message": {"role": "assistant"} | said}
    return {"id": "r", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]}


def _openai_responses_reply(call, call_id):
    if call:
        item = {"type": "function_call", "call_id": call_id, "name": call[0], "arguments": json.dumps(call[1])}
    else:
        text = {"type": "output_text", "text": "Done.", "annotations": []}
        item = {"type": "message", "role": "assistant", "content": [text]}
    output = [item | {"id": f"i-{call_id}", "status": "completed"}]
    return {"id": "r", "object": "response", "created_at": 1, "model": "m", "status": "completed", "output": output}


@contextlib.contextmanager
def model_that_calls(*calls):
    """A model of Anthropic or OpenAI that makes these calls in turn. Yields its address, and the requests.

    A call is a tool's name and its arguments. Those may be a function of the last request's text.
    """
    requests = []

    def answer(path, body):
        requests.append(json.loads(body))
        call, call_id = None, f"c{len(requests)}"
        if len(requests) <= len(calls):
            name, arguments = calls[len(requests) - 1]
            call = name, arguments(body.decode()) if callable(arguments) else arguments
        if "/messages" not in path:
            return 200, (_openai_responses_reply if "/responses" in path else _openai_chat_reply)(call, call_id)
        if call is None:
            return 200, anthropic_reply({"type": "text", "text": "Done."})
        return 200, anthropic_reply({"type": "tool_use", "id": call_id, "name": call[0], "input": call[1]})

    with serving(answer) as address:
        yield address, requests
