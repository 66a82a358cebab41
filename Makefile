# Needs Python 3.14 and Rust 1.100 (https://rustup.rs). Everything else goes into .venv.
PYTHON ?= python3
export VIRTUAL_ENV := $(CURDIR)/.venv
export PATH := $(VIRTUAL_ENV)/bin:$(PATH)
RUST_SOURCES := Cargo.toml Cargo.lock $(shell find rust/*_core rust/bindings -name '*.rs' -o -name Cargo.toml)

.PHONY: demo test test-install lint bench bench-train fuzz install develop

demo: install
	.venv/bin/python examples/demo.py runs/demo

# Runs repeat bit for bit only on a CPU, so a GPU is hidden from all but its own tests.
test: develop
	cargo test --workspace --quiet
	CUDA_VISIBLE_DEVICES= .venv/bin/pytest
	if command -v nvidia-smi >/dev/null; then .venv/bin/pytest tests/trainer/test_shortcuts.py -k "cuda or gpu"; fi

# INSTALLS=wheel leaves out the two that compile again, and the trainer's.
INSTALLS ?= wheel or sdist or git
test-install: develop
	.venv/bin/pytest -m install -k "$(INSTALLS)" tests/test_install.py

lint: develop
	.venv/bin/ruff check
	.venv/bin/ruff format --check
	.venv/bin/mypy
	cargo clippy --workspace --all-targets --quiet -- -D warnings
	cargo fmt --all --check

bench: develop
	.venv/bin/pytest benches

bench-train: install
	.venv/bin/python benches/train_step.py

# Needs `cargo install cargo-fuzz --locked`. No sanitizer, so that stable Rust will do.
FUZZ_SECONDS ?= 600
fuzz: install
	.venv/bin/python rust/fuzz/seed_corpus.py
	for target in levels math; do \
	    cargo fuzz run --fuzz-dir rust/fuzz --sanitizer none $$target -- \
	        -max_total_time=$(FUZZ_SECONDS) -timeout=10 -max_len=1024 || exit 1; \
	done

install: .venv/.built

develop: .venv/.tools install

.venv/bin/uv:
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet uv

# Compiled ahead, since compiling torch and transformers would triple each command's start-up.
.venv/.installed: pyproject.toml python/trainer/pyproject.toml | .venv/bin/uv
	.venv/bin/uv pip install --compile-bytecode maturin -e . -e python/trainer
	touch $@

# The report's tests need a browser. Where apt cannot bring one, they skip and say so.
.venv/.tools: .venv/.installed
	.venv/bin/uv pip install --compile-bytecode --group dev
	-command -v chromium >/dev/null || command -v google-chrome >/dev/null || (apt-get update -qq && apt-get install -y -qq --no-install-recommends chromium)
	touch $@

.venv/.built: .venv/.installed $(RUST_SOURCES)
	.venv/bin/maturin develop --release --uv
	touch $@
