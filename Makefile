PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo install test lint cluster-up cluster-down

demo: .venv/installed
	$(BIN)/crosslex demo

install: .venv/installed

test: .venv/installed-dev
	$(BIN)/python -m pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

cluster-up:
	$(PYTHON) indexes/local_cluster.py up

cluster-down:
	$(PYTHON) indexes/local_cluster.py down

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
