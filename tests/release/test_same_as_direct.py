"""Every tool of two official servers, called by the clients of both SDKs, with and without the proxy."""

import asyncio
import base64
import json
import os
import re
import shutil
from pathlib import Path

import mcp
import pytest

from cuts import id_in
from proxied import reader_of, through_proxy
from support import PDF, PNG, WAV, ZIP, b64, output_of, png
from toolresult import estimate_tokens

pytestmark = pytest.mark.release
PACKAGES = [
    "@modelcontextprotocol/sdk@1.32.3",
    "@modelcontextprotocol/server-everything@2026.8.31",
    "@modelcontextprotocol/server-filesystem@2026.8.31",
]
LOG = "".join(f"line {number} of the log\n" for number in range(9000))
WIDE = png(4000, 40)
FILES = {
    "a.txt": "caf\u00e9 1.10\r\n\x1b[1m\0".encode(),
    "latin.txt": b"caf\xe9",
    "empty": b"",
    "page.html": f'<img src="data:image/png;base64,{b64(PNG)}">'.encode(),
    "log.txt": LOG.encode(),
    "a.png": PNG,
    "wide.png": WIDE,
    "a.wav": WAV,
    "a.pdf": PDF,
    "a.zip": ZIP,
}

EVERYTHING_CALLS = [
    ("echo", {"message": "Hello, \u8a9e."}),
    ("echo", {}),
    *(("get-annotated-message", {"messageType": kind, "includeImage": True}) for kind in ("error", "success", "debug")),
    ("get-env", {}),
    ("get-resource-links", {"count": 4}),
    ("get-resource-reference", {"resourceType": "Text"}),
    ("get-resource-reference", {"resourceType": "Blob"}),
    ("get-structured-content", {"location": "Chicago"}),
    ("get-sum", {"a": 0.1, "b": 0.2}),
    ("get-tiny-image", {}),
    # Without `data`, it would fetch an address.
    ("gzip-file-as-resource", {"name": "a.gz", "data": "data:text/plain,Hello", "outputType": "resource"}),
    ("gzip-file-as-resource", {"name": "b.gz", "data": "data:text/plain,Hello", "outputType": "resourceLink"}),
    ("simulate-research-query", {"topic": "tides"}),
    ("trigger-long-running-operation", {"duration": 0.1, "steps": 2}),
    *[("toggle-simulated-logging", {})] * 2,
    *[("toggle-subscriber-updates", {})] * 2,
]
FILESYSTEM_CALLS = [
    ("list_allowed_directories", {}),
    ("read_file", {"path": "a.txt"}),
    *(("read_text_file", {"path": name}) for name in ("a.txt", "latin.txt", "empty", "page.html", "missing")),
    *(("read_media_file", {"path": name}) for name in ("a.png", "a.wav", "a.pdf", "a.zip", "a.txt", "empty")),
    ("read_multiple_files", {"paths": ["a.txt", "missing"]}),
    ("get_file_info", {"path": "a.txt"}),
    ("create_directory", {"path": "new"}),
    ("write_file", {"path": "new/b.txt", "content": "one\ntwo\n"}),
    ("edit_file", {"path": "new/b.txt", "edits": [{"oldText": "two", "newText": "three"}]}),
    ("move_file", {"source": "new/b.txt", "destination": "new/c.txt"}),
    ("list_directory", {"path": "."}),
    ("list_directory_with_sizes", {"path": "."}),
    ("directory_tree", {"path": "."}),
    ("search_files", {"path": ".", "pattern": "**/*.txt"}),
]

TYPESCRIPT_CLIENT = """
import { createInterface } from "node:readline";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [command, ...args] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
console.log(JSON.stringify((await client.listTools()).tools));
for await (const line of createInterface({ input: process.stdin })) {
  const [name, given] = JSON.parse(line);
  let outcome;
  // Unlike callTool, this also runs a tool that must be a task.
  for await (const step of client.experimental.tasks.callToolStream({ name, arguments: given })) {
    outcome = step.result ?? { refused: String(step.error) };
  }
  console.log(JSON.stringify(outcome));
}
await client.close();
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    output_of("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *PACKAGES)
    (folder / "client.mjs").write_text(TYPESCRIPT_CLIENT)
    return folder


def from_typescript(project, command, calls):
    lines = "".join(f"{json.dumps(call)}\n" for call in calls)
    printed = output_of("node", "client.mjs", *command, input=lines, cwd=project, timeout=60)
    tools, *results = map(json.loads, printed.rstrip("\n").split("\n"))
    return tools, results


def from_python(project, command, calls):
    def plain(model):
        return model.model_dump(mode="json", by_alias=True, exclude_unset=True)

    async def outcome(client, name, arguments):
        try:
            return plain(await client.call_tool(name, arguments))
        except mcp.MCPError as error:
            return {"refused": str(error)}

    async def talk():
        program, *arguments = map(str, command)
        async with mcp.Client(mcp.StdioServerParameters(command=program, args=arguments)) as client:
            tools = list(map(plain, (await client.list_tools()).tools))
            return tools, [await outcome(client, *call) for call in calls]

    return asyncio.run(talk())


@pytest.fixture(params=[from_python, from_typescript])
def talk(request, project):
    return lambda command, calls: request.param(project, command, calls)


def server_of(project, name, *arguments):
    """With an environment of its own, since one tool prints that."""
    script = project / "node_modules" / "@modelcontextprotocol" / name / "dist" / "index.js"
    return ["env", "-i", "A=1", shutil.which("node"), script, *arguments]


def fill(folder):
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, raw in FILES.items():
        (folder / name).write_bytes(raw)


def without_times(result):
    """The servers put the time of day into some texts, and into a blob."""
    for block in result.get("content", ()):
        body = block.get("resource", {})
        if body.get("mimeType") == "text/plain" and body.get("uri", "").startswith("demo:") and "blob" in body:
            body["blob"] = base64.b64decode(body["blob"]).decode()
    result.get("_meta", {}).get("io.modelcontextprotocol/related-task", {}).pop("taskId", None)
    return json.loads(re.sub(r"\d{1,2}:\d\d:\d\d", "", json.dumps(result)))


def check_same(server, calls, direct, proxied):
    (tools, results), ((*proxied_tools, reader), proxied_results) = direct, proxied
    assert {tool["name"] for tool in tools} == {name for name, _ in calls}
    for tool in tools:
        for key in ("inputSchema", "outputSchema"):
            tool.get(key, {}).pop("$schema", None)
    assert (proxied_tools, reader["name"]) == (tools, reader_of(server))
    for call, result, proxied_result in zip(calls, results, proxied_results, strict=True):
        assert without_times(proxied_result) == without_times(result), call
    succeeded = {name for (name, _), result in zip(calls, results, strict=True) if is_success(result)}
    assert {name for name, _ in calls} - succeeded <= {"simulate-research-query"}  # Python's client runs no tasks.


def is_success(result):
    return "content" in result and not result.get("isError")


def test_everything_server_gives_the_same(project, talk):
    server = server_of(project, "server-everything")
    direct = talk(server, EVERYTHING_CALLS)
    check_same(server, EVERYTHING_CALLS, direct, talk(through_proxy(server), EVERYTHING_CALLS))


def test_filesystem_server_gives_the_same(project, talk, tmp_path):
    server = server_of(project, "server-filesystem", tmp_path / "files")
    fill(tmp_path / "files")
    direct = talk(server, FILESYSTEM_CALLS)
    fill(tmp_path / "files")
    check_same(server, FILESYSTEM_CALLS, direct, talk(through_proxy(server), FILESYSTEM_CALLS))


def test_all_of_a_result_over_a_limit_can_be_read_again(project, talk, tmp_path):
    server = server_of(project, "server-filesystem", tmp_path / "files")
    fill(tmp_path / "files")
    calls = [("read_text_file", {"path": "log.txt"}), ("read_media_file", {"path": "wide.png"})]
    _, (log, picture) = talk(through_proxy(server), calls)
    text, data = log["content"][0]["text"], log["structuredContent"]["content"]
    assert max(estimate_tokens(text), estimate_tokens(json.dumps(data))) <= 15_000 and id_in(text) == id_in(data)
    path = re.search(r"reduced to 2000x20 px .*; the original is at (.*)\]", picture["content"][0]["text"])[1]
    assert Path(path).read_bytes() == WIDE and path.startswith(os.environ["XDG_CACHE_HOME"])

    # A later proxy answers, and each of its pages has over 5,000 characters.
    offsets = range(0, len(LOG), 5000)
    reads = [(reader_of(server), {"id": id_in(text), "offset": offset}) for offset in offsets]
    _, pages = talk(through_proxy(server), reads)
    assert "".join(page["content"][0]["text"][:5000] for page in pages) == LOG
