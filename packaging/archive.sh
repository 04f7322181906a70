#!/usr/bin/env bash
# Packs target/release/tv and its Z3 into an archive that runs wherever it is unpacked. `make archive` builds both first.
set -euo pipefail
shopt -s nullglob
cd "$(dirname "$0")/.."

read -r _ version _ < <(target/release/tv --version)
name="tv-$version-linux-$(uname -m)"
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
root="$stage/$name"

install -D -s target/release/tv "$root/bin/tv"
install -D -m 644 target/z3/lib/libz3.so "$root/lib/tv/libz3.so"
mkdir -p "$root/share/doc/tv" "$root/share/bash-completion/completions" target/dist
cp -r LICENSE ./*.md docs "$root/share/doc/tv"
# Z3 is under the same licence, and its wheel holds no copy.
sed 's/^Copyright .*/Copyright (c) Microsoft Corporation/' LICENSE >"$root/share/doc/tv/LICENSE-Z3"
target/release/tv completions bash >"$root/share/bash-completion/completions/tv"

tar --create --gzip --sort=name --owner=0 --group=0 --file "target/dist/$name.tar.gz" --directory "$stage" "$name"
echo "target/dist/$name.tar.gz"
