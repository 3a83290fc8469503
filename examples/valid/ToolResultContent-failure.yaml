type: tool_result
toolUseId: call_7
content:
- type: text
  text: The checkout button was not found.
- type: image
  data: iVBORw0KGgoAAAANSUhEUgAAAAIAAAACCAIAAAD91JpzAAAAE0lEQVR4nGNQSDjw//9/BiAFRAAw0wa+aiYPfwAAAABJRU5ErkJggg==
  mimeType: image/png
isError: true
