PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint accuracy

run: .venv/.installed
	$(BIN)/python -m commute.run config/hangzhou.yaml

test: .venv/.installed-dev
	$(BIN)/python -m pytest

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

accuracy: .venv/.installed-dev
	$(BIN)/python -m benchmarks.accuracy.evaluate_anchors "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.anchor_sensitivity "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.commute_times "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.evaluate_clusters "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.leeds_census "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.file_cases "$(COMMUTE_EVAL_DATA)/../cases"
	$(BIN)/python -m benchmarks.accuracy.planning "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.road_distances "$(COMMUTE_EVAL_DATA)"
	$(BIN)/python -m benchmarks.accuracy.unchanged_city
	$(BIN)/python -m benchmarks.accuracy.flawed_deliveries "$(COMMUTE_EVAL_DATA)"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/.installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/.installed
