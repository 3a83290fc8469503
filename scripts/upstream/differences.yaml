# Where we chose to differ from MCP 2026-07-28. docs/classes.md shows this table, and a test keeps it equal.
# `lacks` has the lines that `make upstream` leaves out for that reason.

- subject: "`data` and `blob`"
  here: Must be in base64's standard alphabet
  in_mcp: Any string

- subject: Null in an optional field
  here: Reads as absent and is never written, since stock `linkml-validate` cannot refuse it
  in_mcp: Refused

- subject: "`ToolResultContent`"
  here: Closed, has at least one block, and takes only an object as `structuredContent`
  in_mcp: Open, may be empty, takes any JSON
  lacks:
    - "ToolResultContent.structuredContent: any JSON value"

- subject: "`resultType`"
  here: Optional, so that `CallToolResult` reads every revision
  in_mcp: Required
  lacks:
    - "CallToolResult.resultType: the requirement that it is there"

- subject: A result's `_meta`
  here: Any object
  in_mcp: Also has a shape for the key `io.modelcontextprotocol/serverInfo`
  lacks:
    - "CallToolResult._meta.io.modelcontextprotocol/serverInfo: the field"
