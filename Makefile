PYTHON ?= python$(shell cat .python-version)
BIN := .venv/bin
GPU := $(shell nvidia-smi -L >/dev/null 2>&1 && echo ,gpu)
INSTALLED := .venv/installed$(subst $(shell echo ,),-,$(GPU))

.PHONY: setup run lint test test-full bench

setup: $(INSTALLED)

$(INSTALLED): requirements.txt pyproject.toml .python-version
	$(PYTHON) -m venv --clear .venv
	$(BIN)/python -m pip install --editable ".[dev$(GPU)]"
	touch $@

run: setup
	$(BIN)/lesionlab app

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: lint
	command -v chromium >/dev/null || $(BIN)/playwright install chromium
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-full: test
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m full

bench: setup
	rm -rf build/bench
	$(BIN)/python -m benchmarks.commands build/bench
	$(BIN)/python -m benchmarks.pages build/bench
	rm -rf build/bench
