# Every path is relative, so the project may live in a folder with spaces.
BIN := .venv/bin
PYTEST := $(BIN)/python -m pytest -n 2
BUILD_LESSONS := $(BIN)/python -m ascend_sim.teaching.lessons

# The plug-in sanitises outputs by the build's own rules and checks quoted numbers; loadscope keeps a notebook whole.
NBVAL := --nbval --nbval-current-env --dist loadscope -p ascend_sim.teaching.lessons.nbval_plugin

# The learner's own copy of the course, options for JupyterLab, and the lessons to build (default: all).
COURSE ?= my-course
LAB_ARGS ?=
LESSONS ?=

.PHONY: lab test lint test-lessons test-code test-hub lessons bench calibrate mutation fuzz venv venv-dev
.NOTPARALLEL:

lab: venv
	@$(BIN)/ascend-sim doctor
	@$(BIN)/ascend-sim lab "$(COURSE)" $(if $(LAB_ARGS),-- $(LAB_ARGS))

test: lint test-code test-lessons

lint: venv-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

test-code: venv-dev
	$(PYTEST) --dist loadgroup

test-lessons: venv-dev
	$(BUILD_LESSONS) --check
	$(PYTEST) $(NBVAL) notebooks $(wildcard grading)

# As root, with npm. The Hub gets the package from a wheel, and its accounts exist only in a private mount namespace.
test-hub: venv-dev
	$(BIN)/python -m venv build/hub
	build/hub/bin/pip install --quiet . jupyterhub
	npm install --silent --global --prefix build/hub configurable-http-proxy
	ASCEND_SIM_CACHE=build/hub/cache build/hub/bin/ascend-sim doctor
	$(BIN)/python -m pytest tests/hub/class_on_a_hub.py

lessons: venv-dev
	$(BUILD_LESSONS) $(LESSONS)

# The peers get an environment of their own: they are large, and nothing else needs them.
build/peers/installed:
	$(BIN)/python -m venv build/peers
	build/peers/bin/pip install --quiet torch==2.13.0 numpy jax==0.10.2
	build/peers/bin/pip install --quiet --no-deps triton==3.9.0
	touch $@

bench: venv-dev build/peers/installed
	@set -e; for script in benchmarks/[!_]*.py; do echo "== $$script"; $(BIN)/python "$$script"; done

calibrate: venv-dev
	$(BIN)/python benchmarks/calibration/calibrate.py

mutation: venv-dev
	$(BIN)/python tests/findings/mutation.py

fuzz: venv-dev
	$(BIN)/python tests/fuzzing/fuzz_sources.py
	$(BIN)/python tests/fuzzing/fuzz_arguments.py

venv:
	@sh scripts/setup-venv.sh

venv-dev:
	@sh scripts/setup-venv.sh dev
