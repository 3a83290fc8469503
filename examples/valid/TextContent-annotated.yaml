type: text
text: 3 tests failed.
annotations:
  audience:
  - assistant
  priority: 1
