#!/usr/bin/env bash
# Usage: fuzz.sh SECONDS [TARGET...]. Each target's corpus, and any input that fails, is in target/fuzz.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=$1
shift
[ $# -gt 0 ] || set -- mqsc selector rules client channel pcf headers records
RUSTC_WORKSPACE_WRAPPER=$PWD/scripts/instrument.sh \
    cargo build --locked --profile soak --package weir-fuzz --features libfuzzer-sys
for name; do
    mkdir -p "target/fuzz/$name"
    WEIR_FUZZ_TARGET=$name target/soak/weir-fuzz "target/fuzz/$name" -max_total_time="$seconds" \
        -max_len=8192 -timeout=10 -artifact_prefix="target/fuzz/$name-"
done
