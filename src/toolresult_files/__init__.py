"""JSON, YAML and tables with places; findings; their report. This package is private, and knows no MCP.

Nothing is imported here, so that a caller pays only for the modules that it uses.
"""
