#!/bin/bash
# Measures the real daemon in real time; docs/performance.md describes the cases. All of them take 25 minutes.
# Usage: [ORESIGHT_PROGRAM=FILE] tools/live-bench.sh [VerdictLatency|ClosedLoop|FastStream]
# LATENCY_PAIRS, SORTER_SECONDS and STREAM_SECONDS set their lengths. FastStream needs real-time priority.
set -euo pipefail
if [[ -n ${ORESIGHT_PROGRAM:-} ]]; then
    ORESIGHT_PROGRAM=$(realpath "$ORESIGHT_PROGRAM")
fi
cd "$(dirname "$0")/.."

tools/setup.sh test
cmake --preset release --log-level=WARNING
cmake --build --preset release --target live_bench --parallel "$(nproc)"

exec build/tests/live_bench --gtest_brief=1 --gtest_filter="${1:-}*"
