"""The proxy between real clients in Python and real servers."""

import asyncio
import json
import re

import mcp
import pytest

from proxied import SHOP, reader_of, through_proxy
from toolresult import estimate_tokens


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_python_client_reads_back_a_row_that_was_cut(mode):
    async def talk():
        command, *arguments = through_proxy(SHOP)
        async with mcp.Client(mcp.StdioServerParameters(command=command, args=arguments), mode=mode) as client:
            assert (client.protocol_version >= "2026") == (mode == "auto")
            assert (await client.list_tools()).tools[-1].name == reader_of(SHOP)
            orders = await client.call_tool("orders")
            (cut,) = orders.content
            assert len(orders.structured_content["rows"]) == 9000 and estimate_tokens(cut.text) <= 15_000
            arguments = {"id": re.search(r"r_\w{12}", cut.text)[0], "find": '"C-31500"'}
            (found,) = (await client.call_tool(reader_of(SHOP), arguments)).content
            assert json.loads(found.text.partition(": ")[2]) == {"id": 4500, "customer": "C-31500"}
            assert (await client.call_tool("refund")).is_error

    asyncio.run(talk())
