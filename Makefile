PYTHON ?= python3
DATA ?= ../shared/data
BIN = .venv/bin
TORCH = 2.13.0

.PHONY: run test lint lint-scripts weights

run: .venv/installed
	$(BIN)/tonguetrace sample out
	$(BIN)/tonguetrace invert out/sample.flac -o out/sample.csv
	$(BIN)/tonguetrace view out/sample.flac -o out/sample.html

test: .venv/dev-installed
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/dev-installed lint-scripts
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-scripts:
	npx --yes @biomejs/biome@2.6.12 ci --error-on-warnings

weights: .venv/dev-installed
	$(BIN)/pip install -q -e ".[weights]"
	$(BIN)/python -m training $(DATA) build/training
	TONGUETRACE_DATA=$(DATA) $(BIN)/python -m benchmarks.alignment_offsets

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/pip install -q -e .
	touch $@

# On Linux, PyPI's torch brings gigabytes of CUDA. Take the CPU build: from wherever pip is already
# pointed, or else from PyTorch's own index.
.venv/dev-installed: pyproject.toml | $(BIN)/python
ifeq ($(shell uname),Linux)
	$(BIN)/pip install -q "torch==$(TORCH)+cpu" 2>/dev/null || \
		$(BIN)/pip install -q "torch==$(TORCH)+cpu" --extra-index-url https://download.pytorch.org/whl/cpu
endif
	$(BIN)/pip install -q -e ".[dev]"
	touch $@ .venv/installed
