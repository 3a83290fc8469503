role: system
content:
  type: text
  text: Be brief.
