#!/bin/bash
# Installs what is missing, builds, and runs the daemon on a simulated line. No GPU is needed.
set -euo pipefail
cd "$(dirname "$0")/.."

step() { printf '\n== %s\n' "$*"; }

step "Building"
tools/setup.sh
cmake -B build --log-level=WARNING
cmake --build build --target oresight --parallel "$(nproc)"
oresight=$PWD/build/oresight
recipe=$PWD/models/demo/recipe.yaml
pairs=12

line=$(mktemp -d)
trap 'jobs -p | xargs -r kill; wait; rm -rf "$line"' EXIT
cp "${recipe%/*}"/{recipe.yaml,cube.csv} "$line"
cat >"$line/oresight.yaml" <<YAML
results: {listen: "127.0.0.1:0"}  # any free port
lanes: [{name: main, recipe: recipe.yaml, watch: incoming}]
YAML

step "Starting the daemon"
touch "$line/log"
"$oresight" serve --config "$line/oresight.yaml" 2>>"$line/log" &
daemon=$!
until address=$(grep -oP 'results on \K\S+' "$line/log"); do
    kill -0 $daemon 2>/dev/null || { cat "$line/log"; exit 1; }
    sleep 0.05
done
cat "$line/log"

step "Verdicts on $pairs synthetic pairs, as a TCP client receives them"
"$oresight" simulate "$line/incoming" --pairs $pairs --rate 4 &
"$oresight" query --connect "$address" --count $pairs SUBSCRIBE 0
wait $!

step "Stopping the daemon"
kill -TERM $daemon
wait $daemon
tail -n 2 "$line/log"

step "Replaying the same frames on OpenCL and on the CPU"
for backend in opencl cpu; do
    "$oresight" replay "$line/incoming" --recipe "$recipe" --backend $backend --format jsonl |
        sed 's/,"backend":"[a-z]*"//' >"$line/$backend.jsonl"
done
diff "$line/opencl.jsonl" "$line/cpu.jsonl"
echo "They agree on every number."

step "How fast each is, from frames in memory"
"$oresight" bench "$line/incoming" --recipe "$recipe" --backend opencl --case memory --format table
"$oresight" bench "$line/incoming" --recipe "$recipe" --backend cpu --case memory,opencv --format table
