#!/usr/bin/env bash
# Builds the page into target/web. `make web` runs this, after it has fetched the npm packages.
set -euo pipefail
cd "$(dirname "$0")"
target=wasm32-unknown-unknown
site=../../target/web

if [[ ! -d $(rustc --print target-libdir --target $target) ]]; then
    echo "error: Rust has no target $target; add it with: rustup target add $target" >&2
    exit 1
fi
if [[ $(wasm-opt --help 2>&1) != *--reorder-functions-by-name* ]]; then
    echo "error: the page needs wasm-opt of Binaryen 121 or later on PATH" >&2
    exit 1
fi
# The engine recurses on the depth of the code that it checks.
"${CARGO:-cargo}" rustc --locked -p tv-web --crate-type cdylib --target $target --profile wasm --target-dir ../../target \
    -- -C link-arg=-zstack-size=$((64 << 20))
wasm=../../target/$target/wasm/tv_web.wasm

# The linker keeps these messages of the standard library only if something can reach them.
if grep -aoE -m 1 'time not implemented on this platform|failed to spawn thread' $wasm >&2; then
    echo "error: a crate would panic in the browser; give it the dependency \`std\`, as checker/engine/Cargo.toml does" >&2
    exit 1
fi

rm -rf $site
npm run --silent build
# The instances of a generic function then lie together, which takes a tenth off the download.
wasm-opt --reorder-functions-by-name --strip-debug --strip-producers $wasm -o $site/tv.wasm
npm ls --omit=dev --all --parseable | tail -n +2 | while read -r package; do
    printf '\n== %s\n\n' "${package##*/node_modules/}"
    cat "$package/LICENSE"
done | cat ../../LICENSE - >$site/LICENSE.txt
