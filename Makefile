PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint chaos soak bench accuracy picture requirements

demo: .venv/.run
	@$(BIN)/prbot demo $(ARGS)

test: .venv/.test
	$(BIN)/pytest -q -n 4 --dist worksteal $(ARGS)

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

accuracy: .venv/.test
	$(BIN)/python -m tests.accuracy $(ARGS)

picture: .venv/.run
	$(BIN)/prbot demo --svg docs/demo.svg

# Pins every dependency, for any platform and any Python that we support. ARGS=--upgrade moves the existing pins too.
requirements: | $(BIN)/pip
	$(INSTALL) uv
	$(BIN)/uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command 'make requirements' --output-file requirements.txt $(ARGS)

# pip is the last thing that venv makes, so an environment that was left half made is made again.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("prbot needs Python 3.11 or later. Name one: make PYTHON=python3.11")'
	$(PYTHON) -m venv --clear .venv

.venv/.run: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) --constraint requirements.txt --editable .
	@touch $@

.venv/.test .venv/.lint: .venv/.%: pyproject.toml requirements.txt | $(BIN)/pip
	$(INSTALL) --constraint requirements.txt --editable '.[$*]'
	@touch $@
