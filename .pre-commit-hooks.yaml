- id: toolresult-validate
  name: Validate tool results
  description: Check MCP tool results in JSON, JSON Lines and YAML files.
  entry: toolresult validate
  language: python
  files: (?i)\.(json|jsonl|ndjson|ya?ml)$
