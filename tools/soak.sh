#!/bin/bash
# Runs 12 lanes through reloads, kills, stalled clients and a full disk, and accounts for every frame.
# Usage: tools/soak.sh [SMALL_PAIRS [MINUTES_OF_FULL_SIZE_PAIRS]]   1000000 and 20 by default.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh test
cmake --preset release --log-level=WARNING
cmake --build --preset release --target soak --parallel "$(nproc)"

export SOAK_SMALL_PAIRS=${1:-1000000} SOAK_MINUTES=${2:-20}
# The test mounts small disks of its own, which only a private namespace allows and hides.
exec timeout $((SOAK_MINUTES + 10 + SOAK_SMALL_PAIRS / 100000))m unshare --map-root-user --mount build/tests/soak
