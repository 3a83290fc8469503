type: resource
resource:
  uri: file:///srv/shop/notes.md
  mimeType: text/markdown
  text: '# Notes


    Returns fell in August.

    '
annotations:
  audience:
  - user
  - assistant
  priority: 0.7
  lastModified: '2026-10-02T08:15:00Z'
