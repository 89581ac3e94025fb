# `make test VENV=$CONDA_PREFIX` uses an environment that exists already.
VENV ?= .venv
PEERS := benchmarks/.venv
VERSION := $(shell cat .python-version)
READY := $(if $(filter .venv,$(VENV)),.venv/.ready)

# macOS's make ignores an exported PATH, so programs are called by path. Each command sets PATH too,
# for the `python` in DVC's stages, and has Jupyter take its kernel from the same environment.
# Libraries are installed without bytecode, so Python must be free to write what it compiles.
from = PATH="$$(cd "$(1)" && pwd)/bin:$$PATH" JUPYTER_PREFER_ENV_PATH=1 PYTHONDONTWRITEBYTECODE= \
	"$(1)"/bin
BIN := $(call from,$(VENV))
PEERS_BIN := $(call from,$(PEERS))

.PHONY: quick replicate test book lab bench stages lock

quick: $(READY)  ## the whole pipeline at small scale, into build/quick
	$(BIN)/python -m compendium --profile quick

replicate: $(READY)  ## every experiment from scratch, at published scale
	rm -f build/trials.sqlite*
	$(BIN)/dvc repro -f

test: book
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	OMP_NUM_THREADS=1 $(BIN)/pytest -q -n 2 --dist loadfile
	$(BIN)/pytest -q -n 2 --dist loadfile --nbval-lax notebooks

book: $(READY)  ## the reports and docs as a static site: open build/book/index.html
	rm -rf build/book build/doctrees
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs --doctree-dir build/doctrees . build/book

lab: $(READY)
	$(BIN)/jupyter lab notebooks

bench: $(PEERS)/.ready  ## the races that are stale, then the speed scripts; needs a C++17 compiler
	$(PEERS_BIN)/dvc repro benchmarks/dvc.yaml
	for script in benchmarks/bench_*.py; do \
		$(PEERS_BIN)/python -m benchmarks.$$(basename $$script .py) || exit 1; \
	done

stages: $(READY)  ## both dvc.yaml files, from the code
	$(BIN)/python -m compendium.pipelines

COMPILE := uv pip compile -q --universal --generate-hashes --python-version $(VERSION) \
	--custom-compile-command "make lock"

lock:  ## needs uv; UV_FLAGS=--upgrade takes the latest releases
	$(COMPILE) $(UV_FLAGS) --all-extras pyproject.toml -o requirements.lock
	$(COMPILE) $(UV_FLAGS) --constraints requirements.lock pyproject.toml benchmarks/requirements.in \
		-o benchmarks/requirements.lock

# A name on PATH proves nothing, since a pyenv shim may refuse to run: ask each for its version.
PYTHONS = $(if $(PYTHON),"$(PYTHON)",python$(VERSION) python3 python \
	"$$(PYENV_VERSION=$(VERSION) pyenv which python 2>/dev/null)" \
	"$$(uv python find --system $(VERSION) 2>/dev/null)")
IS_RIGHT := import sys; sys.exit("%d.%d" % sys.version_info[:2] != "$(VERSION)")

.venv/pyvenv.cfg $(PEERS)/pyvenv.cfg: .python-version
	@for python in $(PYTHONS); do \
		"$$python" -c '$(IS_RIGHT)' 2>/dev/null && exec "$$python" -m venv --clear $(@D); \
	done; \
	echo "Python $(VERSION) was not found. Install it from python.org, or with" \
		"'uv python install $(VERSION)' or 'pyenv install $(VERSION)'." \
		"If you have it, name it: make PYTHON=/path/to/python$(VERSION)" >&2; \
	exit 1

.venv/.ready: .venv/pyvenv.cfg requirements.lock
$(PEERS)/.ready: $(PEERS)/pyvenv.cfg benchmarks/requirements.lock
.venv/.ready $(PEERS)/.ready: pyproject.toml
	$(@D)/bin/python -m pip install -q --no-compile --no-deps -r $(filter %.lock,$^)
	$(@D)/bin/python -m pip install -q --no-deps --no-build-isolation -e .
	test -e .git || $(@D)/bin/dvc config --local core.no_scm true
	touch $@
