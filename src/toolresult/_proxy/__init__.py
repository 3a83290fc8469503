"""Stand between an MCP client and a server on standard input and output, and fit the results of its tools."""
