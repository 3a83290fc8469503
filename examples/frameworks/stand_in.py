"""Stands in for OpenAI's Responses API on this machine, so that the example needs no key.

Its model calls every tool once, and then reports what it was sent.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from uuid import uuid4

from toolresult import from_messages


def describe(name, result):
    return f"  {name}: {result}{' and a picture' if result.is_multimodal else ''}"


def reply_to(request):
    if results := from_messages("openai_responses", request["input"]):
        report = "\n".join(describe(name, result) for _, name, result in results)
        content = [{"type": "output_text", "text": report, "annotations": []}]
        return [{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}]
    names = [tool["name"] for tool in request["tools"]]
    return [{"type": "function_call", "id": name, "call_id": name, "name": name, "arguments": "{}"} for name in names]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        output = reply_to(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps({"id": uuid4().hex, "created_at": 1, "model": "m", "output": output}).encode())

    def log_message(self, *arguments):
        pass


def start():
    """The `base_url` of a new server."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{server.server_port}"
