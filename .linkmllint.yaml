extends: recommended
rules:
  # Slots are named as they travel, and MCP's keys are camelCase. Revisions are named by their dates.
  standard_naming:
    level: disabled
