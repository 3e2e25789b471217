#!/bin/bash
# Installs what is missing, builds, and runs the daemon on a simulated line. No GPU is needed.
# Usage: tools/demo.sh [--stay]    --stay keeps three lanes running for the operator's page, until Ctrl-C
set -euo pipefail
cd "$(dirname "$0")/.."

step() { printf '\n== %s\n' "$*"; }

[[ $# == 0 || $* == --stay ]] || { echo "Usage: $0 [--stay]" >&2; exit 2; }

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
http: {listen: "127.0.0.1:0"}
lanes:
  - {name: main, recipe: recipe.yaml, watch: incoming, after: $(if (($#)); then echo delete; else echo keep; fi)}
YAML
(($# == 0)) || cat >>"$line/oresight.yaml" <<YAML
  - {name: coarse, recipe: recipe.yaml, listen: "unix:coarse.sock", archive: {keep: fault, every: 51, quota_mb: 200}}
  - {name: dusty, recipe: recipe.yaml, listen: "unix:dusty.sock"}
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

if (($#)); then
    "$oresight" simulate "$line/incoming" --pairs 0 --rate 2 &
    "$oresight" simulate --connect "unix:$line/coarse.sock" --pairs 0 --rate 6 --seed 2 --drop-every 97 >/dev/null &
    "$oresight" simulate --connect "unix:$line/dusty.sock" --pairs 0 --rate 4 --seed 3 --inject blur --after 120 >/dev/null &
    step "Open $(grep -o 'http://.*' "$line/log") in a browser. One window gets dusty after 30 s. Ctrl-C ends it."
    wait $daemon
    exit
fi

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

step "A simulated belt sorter: the daemon works its 64 valves, and it counts what lands in each bin"
sed "s|\.\./models|$PWD/models|; s|127.0.0.1:7451|unix:belt.sock|; s|^http:|results:|; s|:7452|:0|" config/sorter.yaml >"$line/sorter.yaml"
"$oresight" serve --config "$line/sorter.yaml" 2>"$line/sorter.log" &
"$oresight" sorter --connect "unix:$line/belt.sock" --board 127.0.0.1:5020 --format table || [[ $? == 1 ]]

step "Done. To watch a running line on the operator's page: tools/demo.sh --stay"
