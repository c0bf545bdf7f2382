PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock --editable
LEANING := tests/io tests/rules tests/cli

.PHONY: demo app test lowest lint bench lock

demo: .venv/.product
	mkdir -p build/demo
	$(BIN)/unwritten learn examples/care-home/rota.xlsx --layout grid --off AL,S -o build/demo/home.rules
	$(BIN)/unwritten solve build/demo/home.rules examples/care-home/rota.xlsx -o build/demo/july.xlsx
	$(BIN)/unwritten report build/demo/home.rules examples/care-home/rota.xlsx -o build/demo/report.html

# FOLDER holds the work: make app FOLDER=~/rota
app: .venv/.product
	$(BIN)/unwritten app $(FOLDER)

test: lint
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal

# The tests that lean most on libraries, against the oldest release of each that pyproject.toml allows.
lowest: .venv/.uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python build/lowest
	$(BIN)/uv pip install --quiet --python build/lowest --resolution lowest-direct --editable .
	$(BIN)/uv pip install --quiet --python build/lowest pytest hypothesis cpmpy python-sat
	build/lowest/bin/pytest --quiet $(LEANING)

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The source is compiled first, as an installed package is.
# ARGS names suites or cases, and passes options: make bench ARGS="paper --peer"
bench: .venv/.bench
	$(BIN)/python -m compileall -q src
	$(BIN)/python -m bench $(ARGS)

lock: .venv/.uv
	$(BIN)/uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet --output-file requirements.lock

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.uv: | $(BIN)/python
	$(BIN)/python -m pip install --quiet uv
	touch $@

.venv/.product: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) .
	$(BIN)/python -m compileall -q src
	touch $@

.venv/.test: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[test]'
	touch $@

.venv/.bench: pyproject.toml requirements.lock | $(BIN)/python
	$(INSTALL) '.[test,bench]'
	touch $@
