"""What one of MCP's own JSON Schemas has for our classes, and our schema lacks."""
