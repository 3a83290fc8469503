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
  - Schemas and their files:
      - docs/changing-the-schema.md
      - docs/migrating.md
      - docs/validating.md
      - docs/classes.md
      - docs/typescript.md
      - docs/own-schema.md
      - docs/own-files.md
      - docs/tables.md
      - docs/keys.md
  - Building an agent:
      - docs/agent-loop.md
      - docs/wrapper.md
      - docs/models.md
      - docs/tokens.md
      - docs/frameworks.md
  - MCP servers:
      - docs/proxy.md
      - docs/mcp.md
  - Reference:
      - docs/reference.md
      - Schema reference: generated/docs/index.md
      - docs/performance.md
      - CHANGELOG.md
      - CONTRIBUTING.md
not_in_nav: /generated/

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src, generated/python]
          options:
            preload_modules: [toolresult_types, toolresult_files]
            heading_level: 2
            show_root_heading: true
            show_source: false
            show_bases: false
            merge_init_into_class: true
            show_signature_annotations: true
            separate_signature: true
            line_length: 100
            filters: ["!^_"]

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
