# Every target sets up what it needs in $(VENV). It takes Python 3.11 or later and a C compiler.
#
# On Linux, pip's default PyTorch comes with several gigabytes of CUDA libraries. To get the CPU
# build, set TORCH_INDEX to the address that PyTorch's installation page gives for "CPU".
PYTHON ?= python3
VENV ?= .venv
TORCH_INDEX ?=
# The English paragraphs that `make benchmark` times.
TEXT ?= ../shared/data/raw/en.txt.gz

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BUILD_INPUTS := pyproject.toml setup.py constraints.txt \
	$(shell find spacy_distparse -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: demo test lint benchmark clean

demo: $(VENV)/.package
	@$(BIN)/distparse parse assets/sample/text.txt --confidence

test: lint
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.tools
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: $(VENV)/.tools
	$(BIN)/python -m pip show --quiet en_core_web_sm || $(BIN)/python -m spacy download en_core_web_sm
	$(BIN)/python benchmarks/speed.py --text "$(TEXT)"

clean:
	rm -rf build dist *.egg-info $(VENV)/.package $(VENV)/.tools
	find spacy_distparse \( -name '*.so' -o -name '*.c' -o -name '*.cpp' \) -delete

$(VENV)/.torch: constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(INSTALL) $(if $(TORCH_INDEX),--index-url $(TORCH_INDEX)) torch
	touch $@

$(VENV)/.package: $(VENV)/.torch $(BUILD_INPUTS)
	$(INSTALL) --editable .
	touch $@

$(VENV)/.tools: $(VENV)/.torch $(BUILD_INPUTS)
	$(INSTALL) --editable '.[transformers,ray,dev]'
	touch $(VENV)/.package $@
