#!/bin/bash
# Times verdicts from sender to PLC at 200 pairs a second: on a healthy disk, with slow syncs, and with slow writes too.
# Usage: [ORESIGHT_PROGRAM=FILE] tools/verdict-latency.sh [PAIRS]   This build's program and 5000 pairs a case by default.
set -euo pipefail
if [[ -n ${ORESIGHT_PROGRAM:-} ]]; then
    ORESIGHT_PROGRAM=$(realpath "$ORESIGHT_PROGRAM")
fi
cd "$(dirname "$0")/.."

tools/setup.sh test
cmake --preset release --log-level=WARNING
cmake --build --preset release --target verdict_latency --parallel "$(nproc)"

LATENCY_PAIRS=${1:-5000} exec build/tests/verdict_latency --gtest_brief=1
