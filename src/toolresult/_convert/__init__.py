"""Whatever a tool returns, as content."""
