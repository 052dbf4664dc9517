#!/usr/bin/env bash
# Checks formatting and lints, with warnings denied, in every way that the package can be built.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh lint
# The benchmarks are a package of their own, and would otherwise build every dependency again.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$PWD/target}

clippy() { cargo clippy --locked "$@" -- --deny warnings; }

set -x
shellcheck tools/*.sh .ci/run
cargo fmt --check
cargo fmt --check --manifest-path tools/bench/Cargo.toml
clippy --all-targets
for feature in "" voxel debugger app; do
    clippy --all-targets --no-default-features --features "$feature"
done
clippy --target wasm32-unknown-unknown --no-default-features --lib
clippy --target wasm32-unknown-unknown --no-default-features --features voxel,debugger --lib --example web_harness
clippy --all-targets --manifest-path tools/bench/Cargo.toml
RUSTDOCFLAGS="--deny warnings" cargo doc --locked --no-deps
