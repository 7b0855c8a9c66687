#!/usr/bin/env bash
# Cargo's wrapper of rustc for Weir's own crates, which gives libFuzzer their coverage and comparisons.
exec "$@" -Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
    -Cllvm-args=-sanitizer-coverage-{inline-8bit-counters,pc-table,trace-compares}
