PYTHON ?= python3
BIN := .venv/bin
SANDBOX := $(BIN)/python -m scripts.sandbox

# Python compiles the few modules that it uses, once. Without their bytecode, each import of torch takes half a minute.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install browser demo test lint panel lint-panel benchmark

.venv/installed: pyproject.toml
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[dev]"
	touch $@

install: .venv/installed
	$(BIN)/pearl-ops install-database

demo: install
	$(SANDBOX) .demo $(BIN)/pearl-ops demo $(if $(DATA),--data "$(DATA)") $(if $(MAX_SAMPLES),--max-samples $(MAX_SAMPLES))

browser: .venv/installed
	$(BIN)/python -m scripts.browser

# One thread for each of two processes, which keep the memory that they free: fresh pages slow a model down.
test: export OMP_NUM_THREADS = 1
test: export MALLOC_MMAP_MAX_ = 0
test: export MALLOC_TRIM_THRESHOLD_ = 2000000000
test: install browser
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Only those who change the panel need Node.js. Its bundle is committed.
NPM := $(PYTHON) scripts/npm.py

plugin/panel/node_modules/.package-lock.json: plugin/panel/package-lock.json
	$(NPM) ci

panel: plugin/panel/node_modules/.package-lock.json
	$(NPM) run format
	$(NPM) run build

# Also fails if the committed bundle is not what the source builds.
lint-panel: plugin/panel/node_modules/.package-lock.json
	$(NPM) run check

# NAME is a module of tests/benchmarks.
benchmark: install
	$(SANDBOX) .demo/benchmarks $(BIN)/python -m tests.benchmarks.$(NAME)
