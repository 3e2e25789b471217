#!/bin/bash
# Sets `oresight image compress` beside guetzli, as whole processes, with butteraugli as the judge.
# Usage: tools/compress-bench.sh QUALITY PICTURE.png...
set -euo pipefail
(($# >= 2)) || { echo "Usage: $0 QUALITY PICTURE.png..." >&2; exit 2; }
root=$(dirname "$0")/..
"$root/tools/setup.sh" test peers
quality=$1
shift
out=$(mktemp --suffix .jpg)
trap 'rm -f "$out"' EXIT

measure() {
    local start=$EPOCHREALTIME
    "$@" --quality "$quality" "$picture" "$out" >/dev/null
    local milliseconds=$(((${EPOCHREALTIME/[.,]/} - ${start/[.,]/}) / 1000))
    printf '%s\t%s\t%d bytes\tdistance %s\t%d ms\n' "$picture" "${1##*/}" "$(stat -c %s "$out")" "$(butteraugli "$picture" "$out")" "$milliseconds"
}

# The first run compiles the kernels.
"$root/build/oresight" image compress "$1" "$out" >/dev/null
for picture; do
    measure guetzli
    measure "$root/build/oresight" image compress
done
