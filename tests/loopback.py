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
