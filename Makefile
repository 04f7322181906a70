# make          build target/release/tv with its Z3, and check an example
# make test     run the tests
# make lint     check formatting, and run clippy
# make archive  pack tv with its own Z3 into target/dist
# make wheel    build a Python wheel that depends on Z3 into target/dist

CARGO ?= cargo
PYTHON ?= python3

# tv looks for Z3 in ../z3/lib, seen from its own folder; a link serves the test programs in target/debug/deps.
export CARGO_TARGET_DIR := $(CURDIR)/target
Z3 := target/z3/lib/libz3.so

.PHONY: all build z3 test lint archive wheel clean

all: build
	target/release/tv --version
	target/release/tv examples/cases/basic/mul_to_shl.ll

build: z3
	$(CARGO) build --release --locked -p tv

z3: $(Z3)

$(Z3): packaging/z3.txt
	rm -rf target/z3 target/z3-wheel
	$(PYTHON) -m pip download --quiet --no-deps --only-binary :all: --require-hashes -r $< -d target/z3-wheel
	$(PYTHON) -m zipfile -e target/z3-wheel/*.whl target/z3-wheel
	mkdir -p target/z3/lib target/debug
	ln -sfn ../z3 target/debug/z3
	mv target/z3-wheel/z3/lib/libz3.so $@
	rm -rf target/z3-wheel

test: z3
	$(CARGO) test --workspace --locked

lint:
	$(CARGO) fmt --all --check
	$(CARGO) clippy --workspace --all-targets --locked -- -D warnings

archive: build
	packaging/archive.sh

wheel:
	$(PYTHON) -m pip wheel --no-deps --wheel-dir target/dist .

clean:
	rm -rf target
