#!/bin/bash
# Builds the Containerfile on a bare Debian, and runs the image as its own settings say: the user, the command, the
# volume, the health check and the stop. It runs under systemd-nspawn, which needs no container engine. Needs root.
# Usage: tools/container-test.sh RELEASE [PACKAGE]   Without a package, the image's first stage compiles one.
set -euo pipefail
cd "$(dirname "$0")/.."

release=${1:?Usage: $0 RELEASE [PACKAGE]}
# shellcheck source=tools/bare-debian.sh
source tools/bare-debian.sh
tools/setup.sh image
trap 'echo "Failed on line $LINENO" >&2' ERR

echo "== build"
storage=(--root "$root/storage" --runroot "$root/run" --storage-driver vfs)
tar -C "$bare" -c . | podman "${storage[@]}" import --quiet - localhost/bare >/dev/null
prebuilt=()
if (($# > 1)); then
    install -D "$2" "$root/package/oresight_built.deb"
    prebuilt=(--build-context "package=$root/package")
fi
podman "${storage[@]}" build --isolation chroot --format docker --layers=false --build-arg BASE=localhost/bare \
    --build-arg DRIVERS=pocl-opencl-icd "${prebuilt[@]}" --tag oresight . >"$root/build.log"
settings=$(buildah "${storage[@]}" inspect --type image oresight | jq .Docker.config)
setting() { jq --exit-status --raw-output "$1" <<<"$settings"; }
image=$(buildah "${storage[@]}" mount "$(buildah "${storage[@]}" from oresight)")

user=$(setting '.User | split(":")[0]')
volume=$(setting '.Volumes | keys[0]')
mapfile -t environment < <(setting '.Env[]')
mapfile -t command < <(setting '.Entrypoint[], .Cmd[]')
cp -a "$image$volume" "$root/volume"
cp -a "$image/var/spool/oresight" "$root/frames"

await() {
    for _ in $(seq 1200); do
        "$@" &>/dev/null && return
        sleep 0.1
    done
    "$@"
}
find_daemon() { daemon=$(pgrep --parent "$runner" --exact oresight); }
in_image() { nsenter --target "$daemon" --all --root --wd --setuid "$user" --setgid "$user" env -i "${environment[@]}" "$@"; }
is_healthy() { in_image sh -c "$(setting '.Healthcheck.Test[1]')"; }
is_unhealthy() { ! is_healthy; }

start() {
    systemd-nspawn --directory "$image" --machine oresight-test --register=no --keep-unit --quiet --pipe --read-only \
        --private-network --kill-signal SIGTERM --no-new-privileges=yes --user "$user" "${environment[@]/#/--setenv=}" \
        --bind "$root/volume:$volume" --bind "$root/frames:/var/spool/oresight" "${command[@]}" &>"$root/log" </dev/null &
    runner=$!
    await find_daemon
    await is_healthy
}
stop() {
    kill -s "$(setting .StopSignal)" "$daemon"
    wait "$runner"
    grep -w stopped "$root/log"
}

echo "== the demo, as process 1 with no privileges and a read-only root"
start
grep -qP '^NSpid:.*\t1$' "/proc/$daemon/status"
grep -qP '^CapEff:\t0+$' "/proc/$daemon/status"
[[ $(stat -c %u "/proc/$daemon") != 0 ]]
in_image oresight simulate /var/spool/oresight/main --pairs 4 --rate 4
results=$(in_image timeout 60 oresight query --count 4 SUBSCRIBE 0 | jq -c '[.seq, .decision, .sum]')
[[ $(jq -r '.[1]' <<<"$results" | sort | xargs) == 'accept accept empty reject' ]]
replay_on() {
    in_image oresight replay /var/spool/oresight/main --recipe /usr/share/oresight/models/demo/recipe.yaml \
        --backend "$1" --format jsonl | jq -c 'del(.backend)'
}
on_opencl=$(replay_on opencl)
[[ $on_opencl == "$(replay_on cpu)" ]]

echo "== the health check fails while the watched folder is unreadable"
chmod 0 "$root/frames"
await is_unhealthy
chmod 2770 "$root/frames"
await is_healthy

echo "== a clean stop, and results that outlast it"
stop
start
[[ $(in_image timeout 60 oresight query --count 4 SUBSCRIBE 0 | jq -c '[.seq, .decision, .sum]') == "$results" ]]
stop
echo PASSED
