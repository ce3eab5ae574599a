PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)

.PHONY: study quick test lint peers lock

study: .venv/ready
	snakemake -j8

quick: .venv/ready
	snakemake -j8 --configfile config/quick.yaml

test: lint
	pytest -q -n 2

lint: .venv/ready
	ruff check .
	ruff format --check .
	snakefmt --check Snakefile workflow
	mypy
	lint-imports

# JuPedSim, for the benchmarks that compare with it.
peers: .venv/ready
	python -m pip install --constraint requirements.lock --editable ".[peers]"

lock:
	uv pip compile --universal --python-version 3.11 --extra dev --no-annotate \
		--custom-compile-command "make lock" pyproject.toml -o requirements.lock

.venv/ready: requirements.lock
	test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	.venv/bin/pip install --quiet --no-deps --requirement requirements.lock --editable .
	touch $@
