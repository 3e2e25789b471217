#!/bin/bash
# Fuzzes each parser with libFuzzer, under AddressSanitizer and UndefinedBehaviorSanitizer.
# Usage: tools/fuzz.sh [SECONDS]   For each parser. Without it, a short run from a fixed seed.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test fuzz
cmake --preset fuzz --log-level=WARNING
cmake --build --preset fuzz --parallel "$(nproc)"

# Takes a parser's name, and libFuzzer's options.
fuzz() {
    local corpus=build-fuzz/corpus/$1
    mkdir -p "$corpus"
    FUZZ_TARGET=$1 build-fuzz/tests/fuzz/fuzzer "${@:2}" -timeout=20 -close_fd_mask=2 -artifact_prefix="build-fuzz/$1-" \
        "$corpus" "tests/fuzz/seeds/$1" &>"$corpus.log" || { tail -n 60 "$corpus.log"; return 1; }
    echo "$1: $(grep DONE "$corpus.log")"
}
export -f fuzz

if (($#)); then
    length=(-max_total_time="$1")
else
    length=(-seed=1 -runs=5000 -max_total_time=15)
    rm -rf build-fuzz/corpus
fi
basename -a tests/fuzz/seeds/* | xargs -P "$(nproc)" -I {} bash -c 'fuzz "$@"' - {} "${length[@]}"
