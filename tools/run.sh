#!/usr/bin/env bash
# Installs what running needs, builds Frameloom and runs it with these arguments, in the current folder.
set -euo pipefail
root=$(dirname "$0")/..

"$root/tools/setup.sh" run
exec cargo run --release --locked --manifest-path "$root/Cargo.toml" -- "$@"
