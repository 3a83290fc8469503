type: text
text: 3 tests failed.
annotations:
  priority: 5
