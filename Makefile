PYTHON ?= python3
REPO ?= .
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
PYTEST := $(BIN)/python -m pytest -n auto --dist worksteal
BENCH := .venv-bench/bin/python

.PHONY: audit test test-slow lint docs issue-picture dist bench

audit: .venv/.run
	@$(BIN)/driftgate audit "$(REPO)" $(ARGS)

test: .venv/.dev
	$(PYTEST) -m "not slow" $(ARGS)
	@echo 'The tests marked slow were left out. `make test-slow` runs them.'

test-slow: .venv/.dev
	$(PYTEST) -m slow $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/.run
	$(BIN)/python -m tools.index
	$(BIN)/python -m tools.reference
	$(BIN)/python -m tools.editor_schema > driftgate.schema.json
	$(BIN)/python tools/picture.py > docs/audit.svg
	cp $(patsubst %,examples/workflows/driftgate-%.yml,pull-request schedule ticks) driftgate/commands/init/

issue-picture: .venv/.dev
	$(BIN)/python tools/issue_picture.py tests/reports/__snapshots__/test_issue/test_with_boxes_after_a_change.txt docs/issue.png

# The wheel is built from the sdist, and then run with nothing but what it declares.
dist: .venv/.dev
	$(BIN)/uv build --quiet --clear --no-build-isolation --python $(BIN)/python
	$(BIN)/uv tool run --quiet --isolated --constraints constraints.txt --from dist/*.whl driftgate audit --fail-on never

# setuptools would pack a deleted module that is still in build/lib.
bench: .venv-bench/.peers
	@rm -rf build/lib .venv-bench/wheel
	@$(BENCH) -m pip wheel --quiet --no-deps --wheel-dir .venv-bench/wheel .
	@$(BENCH) -m pip uninstall --quiet --quiet --yes driftgate
	@$(BENCH) -m pip install --quiet --constraint constraints.txt .venv-bench/wheel/*.whl
	@$(BENCH) -u -m benchmarks --clones '$(CLONES)' $(ROWS)

# Without setuptools, whose .pth file would slow every start of Python.
.venv-bench/.peers: benchmarks/peers.txt
	$(PYTHON) -m venv --clear .venv-bench
	$(BENCH) -m pip install --quiet --constraint constraints.txt --requirement benchmarks/peers.txt
	$(BENCH) -m pip uninstall --quiet --quiet --yes setuptools
	@touch $@

# An editable install compiles nothing.
.venv/.run: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[github]"
	$(BIN)/python -m compileall -q driftgate hooks action
	@touch $@

.venv/.dev: .venv/.run
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[github,dev]"
	@touch $@
