type: tool_result
toolUseId: call_7
content: []
