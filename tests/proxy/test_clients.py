"""The proxy between the real clients of MCP's SDKs and real servers."""

import asyncio
import json
import re

import mcp
import pytest

from proxied import SHOP, through_proxy
from support import output_of, png
from toolresult import estimate_tokens


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_python_client_reads_back_a_row_that_was_cut(mode):
    async def talk():
        command, *arguments = through_proxy(SHOP)
        async with mcp.Client(mcp.StdioServerParameters(command=command, args=arguments), mode=mode) as client:
            assert (client.protocol_version >= "2026") == (mode == "auto")
            assert (await client.list_tools()).tools[-1].name == "read_result"
            orders = await client.call_tool("orders")
            (cut,) = orders.content
            assert orders.structured_content is None and estimate_tokens(cut.text) <= 15_000
            arguments = {"id": re.search(r"r_\w{12}", cut.text)[0], "find": '"C-31500"'}
            (found,) = (await client.call_tool("read_result", arguments)).content
            assert json.loads(found.text.partition(": ")[2]) == {"id": 4500, "customer": "C-31500"}
            assert (await client.call_tool("refund")).is_error

    asyncio.run(talk())


PACKAGES = ["@modelcontextprotocol/sdk@1.32.3", "@modelcontextprotocol/server-filesystem@2026.8.31"]
TYPESCRIPT_CLIENT = """
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [[command, ...args], calls] = JSON.parse(process.argv[2]);
const client = new Client({ name: "test", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
await client.listTools();
const results = [];
for (const [name, given] of calls) {
  const id = JSON.stringify(results).match(/r_\\w{12}/)?.[0];
  results.push(await client.callTool({ name, arguments: name === "read_result" ? { id, ...given } : given }));
}
await client.close();
console.log(JSON.stringify(results));
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clients")
    output_of("npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", "--no-fund", *PACKAGES)
    (folder / "client.mjs").write_text(TYPESCRIPT_CLIENT)
    return folder


def from_typescript(project, server, *calls):
    return json.loads(output_of("node", "client.mjs", json.dumps([through_proxy(server), calls]), cwd=project))


@pytest.mark.release
def test_typescript_client_before_our_server(project):
    calls = [("orders", {}), ("read_result", {"find": "C-31500"}), ("refund", {})]
    orders, found, refund = from_typescript(project, SHOP, *calls)
    assert "structuredContent" not in orders and "4500" in found["content"][0]["text"] and refund["isError"]


@pytest.mark.release
def test_both_clients_before_the_filesystem_server(project, tmp_path):
    (tmp_path / "log.txt").write_text("".join(f"line {number}\n" for number in range(200_000)))
    (tmp_path / "wide.png").write_bytes(png(4000, 40))
    server = [project / "node_modules" / ".bin" / "mcp-server-filesystem", tmp_path]
    read_log = ("read_text_file", {"path": str(tmp_path / "log.txt")})
    look = ("read_media_file", {"path": str(tmp_path / "wide.png")})
    missing = ("read_text_file", {"path": str(tmp_path / "missing")})
    calls = [read_log, ("read_result", {"find": "line 123456"}), look, missing]
    log, found, picture, failure = from_typescript(project, server, *calls)
    assert estimate_tokens(log["content"][0]["text"]) <= 15_000 and "structuredContent" not in log
    assert found["content"][0]["text"].endswith(": line 123456") and failure["isError"]
    assert "reduced to 2000x20 px" in picture["content"][0]["text"]

    async def from_python():
        command, *arguments = through_proxy(server)
        async with mcp.Client(mcp.StdioServerParameters(command=command, args=arguments)) as client:
            return await client.call_tool(*read_log)

    assert asyncio.run(from_python()).content[0].text == log["content"][0]["text"]
