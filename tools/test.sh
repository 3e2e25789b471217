#!/bin/bash
# Installs what is missing, builds, and runs all tests. No GPU is needed.
# Usage: tools/test.sh [release|asan|tsan]
set -euo pipefail
cd "$(dirname "$0")/.."
preset=${1:-release}

tools/setup.sh test
cmake --preset "$preset" --log-level=WARNING
cmake --build --preset "$preset" --parallel "$(nproc)"
# Many tests mostly wait.
ctest --preset "$preset" --parallel "$((2 * $(nproc)))"
