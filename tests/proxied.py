"""Talk to a server through `toolresult proxy`, line by line."""

import contextlib
import json
import os
import subprocess
import sys

from support import BIN, ROOT
from toolresult._fit.store import reader_name_for

SCRIPTED = [sys.executable, ROOT / "tests" / "proxy" / "scripted_server.py"]
SHOP = [sys.executable, ROOT / "tests" / "proxy" / "shop_server.py"]


def through_proxy(server, *options, program=(BIN / "toolresult",), **variables):
    """MCP's clients pass on few variables, so the command names the tests' cache folder and working tree itself."""
    inherited = {name: os.environ[name] for name in ("XDG_CACHE_HOME", "PYTHONPATH") if name in os.environ}
    settings = [f"{name}={value}" for name, value in (inherited | variables).items()]
    return list(map(str, ["env", *settings, *program, "proxy", *options, "--", *server]))


def reader_of(server):
    return reader_name_for(list(map(str, server)))


def line_of(message):
    return json.dumps(message).encode() + b"\n"


def answer(number, result):
    return line_of({"jsonrpc": "2.0", "id": number, "result": result})


def request(number, method, *said, **params):
    """One that makes the scripted server say these lines."""
    say = [line.decode("latin-1") for line in said]
    return line_of({"jsonrpc": "2.0", "id": number, "method": method, "params": params | {"say": say}})


class Client:
    def __init__(self, process):
        self.process = process

    def send(self, line):
        self.process.stdin.write(line)
        self.process.stdin.flush()

    def line(self):
        return self.process.stdout.readline()

    def ask(self, method, result=None, **params):
        """What the client gets when the server answers with `result`."""
        self.send(request(1, method, answer(1, result), **params))
        return json.loads(self.line())["result"]

    def call(self, result, **params):
        return self.ask("tools/call", result, name="f", **params)

    def start(self, name, revision="2025-11-25", **tool):
        """Shake hands as the client of this name, and list the tool `f`."""
        self.ask("initialize", {"protocolVersion": revision}, clientInfo={"name": name, "version": "1"})
        return self.ask("tools/list", {"tools": [{"name": "f", "inputSchema": {"type": "object"}} | tool]})["tools"]

    def read(self, **arguments):
        return self.ask("tools/call", name=reader_of(SCRIPTED), arguments=arguments)

    def read_result(self, id, offset):
        """As a Store has it."""
        return self.read(id=id, offset=offset)["content"][0]["text"]


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options) as process:
        try:
            yield Client(process)
        finally:
            process.terminate()


def exchanged(lines, *options, server=SCRIPTED):
    """Send all, end the input, and wait for the exit."""
    return subprocess.run(through_proxy(server, *options), input=b"".join(lines), capture_output=True, timeout=60)
