# `make docs` copies the pages into build/pages in the layout of the repository, so that links work in both.
site_name: toolresult
docs_dir: build/pages
site_dir: build/site

theme:
  name: material
  font: false
  features: [content.code.copy]

nav:
  - Home: README.md
  - docs/wrapper.md
  - docs/models.md
  - docs/mcp.md
  - docs/validating.md
  - docs/classes.md
  - docs/changing-the-schema.md
  - docs/own-schema.md
  - docs/performance.md
  - Schema reference: generated/docs/index.md
  - CONTRIBUTING.md
not_in_nav: /generated/

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences:
      custom_fences:
        - name: mermaid
          class: mermaid
          format: !!python/name:pymdownx.superfences.fence_code_format
