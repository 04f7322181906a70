# make          build target/release/tv with its Z3, and check an example
# make test     run the tests
# make lint     check formatting, and run clippy
# make archive  pack tv with its own Z3 into target/dist
# make wheel    build a Python wheel that depends on Z3 into target/dist
# make web      build the page into target/web; needs npm, wasm-opt, and `rustup target add wasm32-unknown-unknown`
# make web-test lint the page, and test it in Chromium

CARGO ?= cargo
PYTHON ?= python3

# tv looks for Z3 in ../z3/lib, seen from its own folder; a link serves the test programs in target/debug/deps.
export CARGO_TARGET_DIR := $(CURDIR)/target
Z3 := target/z3/lib/libz3.so
NPM_PACKAGES := checker/web/node_modules/.package-lock.json

.PHONY: all build z3 test lint archive wheel web web-test clean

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

web: $(NPM_PACKAGES)
	CARGO="$(CARGO)" checker/web/build.sh

$(NPM_PACKAGES): checker/web/package-lock.json
	npm ci --prefix checker/web --ignore-scripts --no-audit --no-fund

web-test: web z3
	$(CARGO) build --locked -p tv
	npm run --prefix checker/web lint
	npm test --prefix checker/web

clean:
	rm -rf target checker/web/node_modules
