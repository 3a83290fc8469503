"""MCP's results, read into the centre and written from it."""
