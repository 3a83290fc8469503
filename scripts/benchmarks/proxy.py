"""What `toolresult proxy` adds to a small call and to a server's start, beside FastMCP's proxy."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from typing import Any, NamedTuple

from .measure import duration, path_of, table, times

_CALLS = 500
_ROUNDS = 5

# With no SDK, so that its own time hides none of a proxy's.
_SERVER = """
import json, sys
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": {"name": "s", "version": "1"}
    },
    "tools/list": {"tools": [{"name": "greet", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "Hello."}]},
}
for line in sys.stdin:
    message = json.loads(line)
    if "id" in message:
        result = RESULTS.get(message["method"])
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "No such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": message["id"]} | answer), flush=True)
"""
# One open connection to the server is the quickest way to run it.
_FASTMCP_PROXY = """
import asyncio, sys
from fastmcp import Client
from fastmcp.client.transports import StdioTransport
from fastmcp.server import create_proxy
from fastmcp.server.middleware.response_limiting import ResponseLimitingMiddleware

async def main():
    async with Client(StdioTransport(sys.argv[1], sys.argv[2:])) as client:
        proxy = create_proxy(client, middleware=[ResponseLimitingMiddleware()])
        await proxy.run_async(show_banner=False)

asyncio.run(main())
"""


class _Seconds(NamedTuple):
    start: float
    call: float


class _Client:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self._input, self._output = process.stdin, process.stdout
        self._last_id = 0

    def tell(self, **message: object) -> None:
        print(json.dumps({"jsonrpc": "2.0"} | message), file=self._input, flush=True)

    def ask(self, method: str, **params: object) -> Any:
        self._last_id += 1
        self.tell(id=self._last_id, method=method, params=params)
        return json.loads(self._output.readline())["result"]


def _measure(command: list[str], cache_folder: str) -> _Seconds:
    env = os.environ | {"XDG_CACHE_HOME": cache_folder}
    started = time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True, env=env) as process:
        client = _Client(process)
        client.ask(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "c", "version": "1"}
        )
        client.tell(method="notifications/initialized")
        client.ask("tools/list")
        start = time.perf_counter() - started
        calls = []
        for _ in range(_CALLS):
            started = time.perf_counter()
            result = client.ask("tools/call", name="greet", arguments={})
            calls.append(time.perf_counter() - started)
            if result["content"][0]["text"] != "Hello.":
                raise RuntimeError(f"the call gave {result}")
        process.communicate()
    return _Seconds(start, statistics.median(calls))


def _row(job: str, direct: float, ours: float, theirs: float) -> list[str]:
    added, added_by_theirs = ours - direct, theirs - direct
    return [job, duration(direct), duration(added), duration(added_by_theirs), times(added_by_theirs / added)]


def report() -> str:
    server = [sys.executable, "-c", _SERVER]
    ours = [path_of("toolresult"), "proxy", "--", *server]
    theirs = [sys.executable, "-c", _FASTMCP_PROXY, *server]
    with tempfile.TemporaryDirectory() as cache_folder:
        rounds = [[_measure(command, cache_folder) for command in (server, ours, theirs)] for _ in range(_ROUNDS)]
    by_command = list(zip(*rounds, strict=True))
    calls = [min(each.call for each in runs) for runs in by_command]
    starts = [min(each.start for each in runs) for runs in by_command]
    rows = [_row("A small call", *calls), _row("Starting", *starts)]
    return table(["Job", "The server alone", "`toolresult proxy` adds", "FastMCP's proxy adds", "Ratio"], rows)
