#!/bin/bash
# Installs the package in a bare Debian under real systemd, and proves that the service gives verdicts
# and survives a reload, a kill and a hang. Needs root, and takes some minutes.
# Usage: tools/systemd-test.sh [RELEASE PACKAGE]   Without them, it builds the package for this machine's release.
set -euo pipefail
cd "$(dirname "$0")/.."

release=${1:-$(grep -oP '^VERSION_CODENAME=\K\w+' /etc/os-release)}
# shellcheck source=tools/bare-debian.sh
source tools/bare-debian.sh

if (($# == 0)); then
    tools/setup.sh package
    cmake -B build --log-level=WARNING
    cmake --build build --target oresight --parallel "$(nproc)"
    rm -f build/oresight_*.deb
    (cd build && cpack)
    set -- "$release" build/oresight_*.deb
fi

cp -a "$bare/." "$root"
cp "${2:?name the package}" "$root/root/oresight.deb"
cp tests/system/under_systemd.sh "$root/root/"
# The test itself has no network, so what the package depends on is fetched now.
install_inside /root/oresight.deb dbus pocl-opencl-icd systemd-sysv
inside dpkg --purge oresight >/dev/null

cat >"$root/etc/systemd/system/proof.service" <<UNIT
[Unit]
After=multi-user.target
SuccessAction=poweroff
FailureAction=poweroff
[Service]
Type=oneshot
ExecStart=/bin/bash /root/under_systemd.sh
StandardOutput=truncate:/root/outcome
UNIT
ln -sf ../proof.service "$root/etc/systemd/system/multi-user.target.wants/"
timeout 600 "${container[@]}" --boot --private-network --console=passive &>"$root/root/console"
cat "$root/root/outcome"
grep -qx PASSED "$root/root/outcome"
