PYTHON ?= python3
# `make test VENV=$CONDA_PREFIX` uses an environment that exists already.
VENV ?= .venv
export PATH := $(abspath $(VENV))/bin:$(PATH)
READY := $(if $(filter .venv,$(VENV)),.venv/.ready)

.PHONY: quick replicate test lab bench lock

quick: $(READY)  ## the whole pipeline at small scale, into build/quick
	python -m compendium --profile quick

replicate: $(READY)  ## every experiment from scratch, at published scale
	rm -f build/trials.sqlite*
	dvc repro -f

test: $(READY)
	ruff check .
	ruff format --check .
	mypy
	lint-imports
	OMP_NUM_THREADS=1 pytest -q -n 2 --dist loadfile
	pytest -q -n 2 --dist loadfile --nbval-lax notebooks

lab: $(READY)
	jupyter lab notebooks

bench: $(READY)
	for script in benchmarks/bench_*.py; do python $$script || exit 1; done

lock:  ## needs uv
	uv pip compile -q --universal --generate-hashes --all-extras --python-version 3.11 \
		--custom-compile-command "make lock" pyproject.toml -o requirements.lock

.venv/.ready: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install -q --no-compile --no-deps -r requirements.lock
	.venv/bin/python -m pip install -q --no-deps --no-build-isolation -e .
	touch $@
