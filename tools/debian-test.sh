#!/bin/bash
# Follows the README in a bare Debian, as an ordinary user with sudo: the demo, all tests, and the package.
# That package then goes through tools/systemd-test.sh and tools/container-test.sh. Needs root.
# Usage: tools/debian-test.sh bookworm|trixie
set -euo pipefail
cd "$(dirname "$0")/.."

release=${1:?Usage: $0 bookworm|trixie}
# shellcheck source=tools/bare-debian.sh
source tools/bare-debian.sh
checkout=/home/miner/oresight

as_user() {
    printf '\n==== %s\n' "$*"
    inside --user miner --chdir $checkout bash -c "$*"
}
installed() { inside dpkg-query --show; }

cp -a "$bare/." "$root"
install_inside sudo
inside useradd --create-home miner
echo 'miner ALL=(ALL) NOPASSWD: ALL' >"$root/etc/sudoers.d/miner"
mkdir -p "$root$checkout/build"
git ls-files -z | xargs -0 cp --parents --target-directory "$root$checkout"
# With the tests' strictness from the start, all three share one build.
echo 'CMAKE_COMPILE_WARNING_AS_ERROR:BOOL=ON' >"$root$checkout/build/CMakeCache.txt"
inside chown -R miner: $checkout

as_user tools/demo.sh
as_user tools/test.sh
as_user 'tools/setup.sh package && cd build && cpack'
cp "$root$checkout"/build/oresight_*.deb "$kept/oresight.deb"

# Boost's versions exclude each other, and the one that a user has must stay.
for boost in $(inside apt-cache search --names-only '^libboost[0-9.]+-dev$' | cut -d ' ' -f 1); do
    install_inside "$boost"
    before=$(installed)
    as_user "tools/setup.sh test # with $boost"
    [[ $(installed) == "$before" ]]
done

tools/systemd-test.sh "$release" "$kept/oresight.deb"
tools/container-test.sh "$release" "$kept/oresight.deb"
echo "PASSED on $release"
