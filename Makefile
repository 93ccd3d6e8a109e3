PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
INSTALLED := .venv/installed
export PATH := $(BIN):$(PATH)
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-agents test-forge test-models test-pythons test-runners lint bench faults reference

demo: $(INSTALLED)
	git verdict demo

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --dist worksteal

test-agents: $(INSTALLED)
	$(BIN)/pytest -q -m agents

test-forge: $(INSTALLED)
	$(BIN)/pytest -q -m forge tests/forge

test-models: $(INSTALLED)
	$(BIN)/pytest -q -m large_models

test-pythons: $(INSTALLED)
	$(BIN)/pytest -q -rs -m pythons

test-runners: $(INSTALLED)
	$(BIN)/pytest -q -rs -m runners

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict gitverdict
	$(BIN)/lint-imports

bench: $(INSTALLED)
	$(BIN)/python -m tools.bench

faults: $(INSTALLED)
	$(BIN)/python -m tools.faults $(FAULTS)

reference: $(INSTALLED)
	$(BIN)/python -m tools.reference

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@
