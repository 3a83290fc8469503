"""MCP's results: read as content, written from it, and repaired."""
