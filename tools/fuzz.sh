#!/bin/bash
# Fuzzes each parser with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.
# Usage: tools/fuzz.sh [SECONDS]   For each parser. Without it, a short run from a fixed seed.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test fuzz
cmake --preset fuzz --log-level=WARNING
cmake --build --preset fuzz --parallel "$(nproc)"

length=(-seed=1 -runs=5000)
(($# == 0)) || length=(-max_total_time="$1")
for seeds in tests/fuzz/seeds/*; do
    target=${seeds##*/}
    corpus=build-fuzz/corpus/$target
    (($#)) || rm -rf "$corpus"
    mkdir -p "$corpus"
    FUZZ_TARGET=$target build-fuzz/tests/fuzz/fuzzer "${length[@]}" -max_len=4096 -timeout=20 -close_fd_mask=2 \
        -artifact_prefix="build-fuzz/$target-" "$corpus" "$seeds" &>"$corpus.log" || { tail -n 60 "$corpus.log"; exit 1; }
    echo "$target: $(grep DONE "$corpus.log")"
done
