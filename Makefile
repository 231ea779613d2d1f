PYTHON ?= python3
# Where PyTorch's CPU build comes from. If this is empty or cannot be reached, PyTorch comes from
# pip's usual index, whose Linux build needs gigabytes of CUDA libraries even to be imported.
TORCH_INDEX ?= https://download.pytorch.org/whl/cpu
BIN = .venv/bin
INSTALL = $(BIN)/pip install --quiet --constraint constraints.txt

.PHONY: demo test pytest lint docs results benchmark chaos scale

demo: .venv/installed
	$(BIN)/potka demo

test: lint pytest

pytest: .venv/installed-dev
	$(BIN)/pytest --numprocesses 3 --dist loadgroup

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed
	$(BIN)/python -P -m potka.tests.reference

results: .venv/installed-dev
	$(BIN)/pytest -m results --capture no

# Only the row `score` needs TextDescriptives.
benchmark: .venv/installed-dev $(if $(filter score,$(or $(ROWS),score)),.venv/textdescriptives/installed)
	@# The peer of the row `grid`. It needs only spaCy, which is there.
	$(INSTALL) --no-deps TRUNAJOD==0.1.1
	POTKA_BENCH_TEXTDESCRIPTIVES=.venv/textdescriptives/bin/python $(BIN)/python -P -m potka.tests.benchmarks $(ROWS)

# TextDescriptives needs older versions of Python and NumPy, so it has an environment of its own.
.venv/textdescriptives/installed:
	micromamba create --quiet --yes --override-channels --channel conda-forge --prefix "$(abspath $(@D))" \
	  python=3.12 pip spacy-model-en_core_web_sm=3.8
	$(@D)/bin/python -m pip install --quiet textdescriptives==2.8.4
	@touch $@

chaos: .venv/installed-dev
	$(BIN)/python -P -m potka.tests.faults.chaos

scale: .venv/installed-dev
	$(BIN)/python -P -m potka.tests.faults.scale

.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 15) and "Potka needs Python 3.15 or later: make PYTHON=python3.15")'
	$(PYTHON) -m venv .venv
ifneq ($(TORCH_INDEX),)
	$(INSTALL) --index-url $(TORCH_INDEX) --no-deps --retries 1 --timeout 15 torch \
	  || echo "PyTorch's CPU build could not be fetched. Installing its larger default build."
endif
	$(INSTALL) --editable .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --editable '.[dev,encoder,language-model,spacy]'
	@# The root is the package `potka`, and mypy goes by folder names.
	@mkdir -p .venv/mypy && ln -sfn ../.. .venv/mypy/potka
	@touch $@
