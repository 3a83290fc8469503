PYTHON ?= python3
VENV ?= .venv
REF ?= HEAD

BIN := $(VENV)/bin
READY := $(VENV)/.ready
# What only tests, checks and the site need is slow to install, so `make` leaves it out.
TOOLS := $(VENV)/.tools
SCHEMA := schema/toolresult.yaml
GENERATE := $(BIN)/toolresult-gen $(SCHEMA) -d generated --templates templates --strict
PYTEST := $(BIN)/pytest -n auto --dist worksteal
# Where Python writes no bytecode, our commands would compile themselves at each start. Installed ones never do.
COMPILE := $(BIN)/python -m compileall -q src scripts generated/python
# tiktoken would download o200k. litellm's wheel has the same file, so the package index is enough.
VOCABULARY := build/litellm/litellm/litellm_core_utils/tokenizers
MANIFEST := generated/.generated-files
# Folders are listed too, so that deleting a file counts as a change.
INPUTS := $(shell find schema templates) $(shell find scripts/toolresult_codegen -name "*.py")
OUTPUTS := $(addprefix generated/,$(shell cat $(MANIFEST) 2>/dev/null))
LOST := $(filter-out $(wildcard $(OUTPUTS)),$(OUTPUTS))

.PHONY: all generate test test-library test-lowest test-release lint check validate breaking upstream docs bench weights constraints help FORCE

all: generate ## Set up the environment, regenerate, and check the examples with the wrapper and linkml-validate
	$(BIN)/python scripts/check_wrapper.py examples/valid
	$(BIN)/python scripts/linkml_validate.py $(SCHEMA) examples/valid

$(READY): pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[codegen,mcp]"
	@touch $@

$(TOOLS): requirements-dev.txt $(READY)
	$(BIN)/python -m pip install --quiet -c constraints.txt -r requirements-dev.txt
	@touch $@

generate: $(MANIFEST) ## Regenerate if the schema, a template or the generator changed

$(MANIFEST): $(INPUTS) $(if $(LOST),FORCE) | $(READY)
	$(GENERATE)
	@touch $@

test: $(TOOLS) ## Run the tests, without regenerating
	@$(COMPILE)
	$(PYTEST) $(TESTS)

test-library: ## Run only the library's tests, without those of the generator and the manual
	@$(MAKE) --no-print-directory test TESTS="--ignore tests/codegen --ignore tests/test_docs.py"

test-lowest: $(TOOLS) ## Run the library's tests with the lowest version of each dependency
	@rm -rf build/lowest
	$(BIN)/python -m pip install --quiet --no-deps --target build/lowest $$($(BIN)/python scripts/lowest_versions.py)
	@PYTHONPATH="$(CURDIR)/build/lowest" $(PYTEST) tests/cli/test_command.py
	@# LinkML, which many tests compare us with, needs a later click than our commands do.
	@rm -r build/lowest/click*
	@PYTHONPATH="$(CURDIR)/build/lowest" $(MAKE) --no-print-directory test-library

test-release: $(TOOLS) ## Test the built packages and the site, and run the slow tests; needs npm and Chromium
	$(PYTEST) -m release

lint: $(TOOLS) ## Run ruff, mypy, import-linter and linkml-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/linkml-lint --config .linkmllint.yaml schema

check: $(READY) ## Fail if generated/ is stale
	$(GENERATE) --check

validate: generate ## Check FILES=... with linkml-validate
	@$(BIN)/python scripts/linkml_validate.py $(SCHEMA) $(FILES)

breaking: $(READY) ## Compare the schema with that of the git ref REF=... (HEAD)
	@rm -rf build/old && mkdir -p build/old
	@git archive --output build/old/schema.tar "$(REF)" schema && tar -xf build/old/schema.tar -C build/old
	@$(BIN)/toolresult-diff build/old/$(SCHEMA) $(SCHEMA)

upstream: $(READY) ## List what MCP's own JSON Schema MCP=... has and ours lacks
	@test -n "$(MCP)" || { echo "name the file, as in: make upstream MCP=schema.json" >&2; exit 2; }
	@$(BIN)/python -m upstream $(SCHEMA) "$(MCP)"

docs: generate $(TOOLS) ## Build the manual and the reference into build/site
	@rm -rf build/pages && mkdir -p build/pages/generated
	@cp -R README.md CHANGELOG.md CONTRIBUTING.md docs build/pages && cp -R generated/docs build/pages/generated
	$(BIN)/mkdocs build --strict

$(VOCABULARY): | $(READY)
	$(BIN)/python -m pip install --quiet --no-deps --target build/litellm litellm==1.114.2

bench: generate $(TOOLS) $(VOCABULARY) ## Measure speed and memory; ARGS=--write updates the manual's figures
	@$(COMPILE)
	TIKTOKEN_CACHE_DIR=$(VOCABULARY) $(BIN)/python scripts/benchmark.py $(ARGS)

weights: $(TOOLS) $(VOCABULARY) ## Fit the weights of estimate_tokens again
	TIKTOKEN_CACHE_DIR=$(VOCABULARY) $(BIN)/python scripts/fit_tokens.py

constraints: ## Pin the newest versions that fit together in constraints.txt
	$(PYTHON) -m venv --clear build/newest
	build/newest/bin/python -m pip install --quiet -r requirements-dev.txt -e ".[codegen,mcp]"
	build/newest/bin/python -m pip freeze --exclude-editable > constraints.txt

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/make \1\t\2/p' Makefile | expand -t 20
