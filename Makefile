PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint chaos soak bench picture

demo: .venv/.run
	@$(BIN)/prbot demo

test: .venv/.test
	$(BIN)/pytest -q -n 4 --dist worksteal

lint: .venv/.test .venv/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

chaos: .venv/.test
	$(BIN)/python -m tests.chaos $(ARGS)

soak: .venv/.test
	$(BIN)/python -m tests.soak $(ARGS)

bench: .venv/.test
	$(BIN)/python -m tests.bench $(ARGS)

picture: .venv/.run
	$(BIN)/prbot demo --svg docs/demo.svg

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.run: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	@touch $@
