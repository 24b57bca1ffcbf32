PYTHON ?= python3
# Many tests start a Python of their own, which would compile the package each time.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-long lint bench messages

demo: .venv/installed
	.venv/bin/woo-sidecar demo

test: .venv/installed-dev
	.venv/bin/pytest -n auto --dist worksteal -m "not slow"

test-long: .venv/installed-dev
	.venv/bin/pytest -n auto --dist worksteal -m slow

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

bench: .venv/installed-dev
	.venv/bin/python -m bench

# Updates the catalogues. `make messages NEW=fr` also starts one.
messages: .venv/installed-dev
	.venv/bin/python -m tools.messages $(NEW)

.venv/bin/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | .venv/bin/python
	.venv/bin/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | .venv/bin/python
	.venv/bin/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
