#!/bin/bash
# Runs lanes through reloads, kills, stalled clients and a full and a slow disk, and accounts for every stone
# and every piece.
# Usage: tools/soak.sh [SMALL_PAIRS [MINUTES]]   1000000 and 20 by default. Two of its three runs take those minutes.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test
cmake --preset release --log-level=WARNING
cmake --build --preset release --target soak --parallel "$(nproc)"

export SOAK_SMALL_PAIRS=${1:-1000000} SOAK_MINUTES=${2:-20}
exec timeout $((2 * SOAK_MINUTES + 15 + SOAK_SMALL_PAIRS / 100000))m build/tests/soak
