PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(PATH)

.PHONY: run test lint install

# make run DATA=tatoeba chooses the corpus in params.yaml, where `dvc repro` finds it from then on.
run: install
	@test -z "$(DATA)" || "$(BIN)/python" -m metaphrase.pipeline.choose data "$(DATA)"
	@git rev-parse --git-dir >/dev/null 2>&1 || "$(BIN)/dvc" config --local core.no_scm true
	"$(BIN)/dvc" repro
	@"$(BIN)/python" -m json.tool outputs/evaluate/metrics.json | grep -E '"(bleu|chrf|accuracy)"'
	@echo
	@echo "Next, after  . .venv/bin/activate"
	@echo "  echo 'We need money.' | metaphrase translate outputs/evaluate/model"
	@echo "  python stages/train.py -m model=attn,bilstm    # compare two models"
	@echo "  metaphrase ui                                  # browse the runs"
	@echo "  make run DATA=tatoeba                          # real data"

test: install
	OMP_NUM_THREADS=1 "$(BIN)/pytest" --numprocesses 2 --dist loadfile

lint: install
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	"$(BIN)/pip" install --constraint constraints.txt --editable ".[dev]"
	touch $@
