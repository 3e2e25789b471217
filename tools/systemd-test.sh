#!/bin/bash
# Builds the package, installs it in a fresh Debian 12 under real systemd, and proves that the service
# gives verdicts and survives a reload, a kill and a hang. Needs root, and takes some minutes.
# Usage: tools/systemd-test.sh [FOLDER]   A folder that is named is kept, and makes the next run quick.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh package
cmake -B build --log-level=WARNING
cmake --build build --parallel "$(nproc)"
rm -f build/oresight_*.deb
(cd build && cpack)

root=${1:-$(mktemp -d)}
[[ $# -gt 0 ]] || trap 'rm -rf --one-file-system "$root"' EXIT
if [[ ! -x $root/usr/bin/apt-get ]]; then
    # shellcheck disable=SC2016  # apt-get expands it
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Codename: bookworm' | sed -n 1p)
    debootstrap --variant=minbase --include=systemd,systemd-sysv,dbus bookworm "$root" "$mirror" >/dev/null
fi
cp build/oresight_*.deb "$root/root/oresight.deb"
cp tests/system/under_systemd.sh "$root/root/"
rm -rf "$root"/{etc,var/lib,var/spool,var/cache}/oresight "$root/root/outcome"
container=(systemd-nspawn --directory "$root" --register=no --keep-unit --quiet)
# Only this step has a network, to fetch what the package depends on.
"${container[@]}" --pipe --setenv DEBIAN_FRONTEND=noninteractive sh -c 'apt-get update -qq &&
    apt-get install -y -qq --no-install-recommends /root/oresight.deb pocl-opencl-icd && dpkg --purge oresight' >/dev/null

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
