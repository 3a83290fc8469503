role: user
content:
  type: text
  text: Plot this quarter's orders.
