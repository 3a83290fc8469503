type: tool_result
toolUseId: call_7
content:
- type: text
  text: Orders rose 12%.
structuredContent:
- 590
- 601
