#!/bin/bash
# Installs the Debian packages that are missing: those for building, and those of the groups named.
# It never removes one. On a system without apt, it only lists them.
# Usage: tools/setup.sh [test] [fuzz] [lint] [package] [chroot] [image] [peers]
set -euo pipefail

is_installed() { [[ $(dpkg-query --show --showformat='<${db:Status-Status}>' "$@" 2>/dev/null) == *'<installed>'* ]]; }

give_up() {
    printf '%s\nInstall these packages, or their equivalents, and try again:\n  %s\n' "$1" "${missing[*]}" >&2
    exit 1
}

release=$(grep -soP '^VERSION_CODENAME=\K\w+' /etc/os-release || true)
missing=()
while read -r group package other; do
    [[ " build $* " == *" ${group%"/$release"} "* && $package ]] || continue
    is_installed "$package" ${other:+"$other"} || missing+=("$package")
done <"$(dirname "$0")/packages.txt"
((${#missing[@]} > 0)) || exit 0

if ! command -v apt-get >/dev/null; then
    printf 'This system has no apt, so nothing is installed. It needs its equivalents of these Debian packages:\n  %s\n' "${missing[*]}" >&2
    exit 0
fi

as_root=()
if ((EUID != 0)); then
    command -v sudo >/dev/null || give_up "There is no sudo to install packages with."
    as_root=(sudo)
fi

echo "Installing: ${missing[*]}"
# One source that is out of order fails the update, and may not be needed.
"${as_root[@]}" apt-get update -qq || true
install=(apt-get install --no-install-recommends "${missing[@]}")
if ! plan=$(LC_ALL=C "${install[@]}" --simulate 2>&1); then
    give_up "$plan"
elif removed=$(grep -oP '^Remv \K\S+' <<<"$plan"); then
    give_up "Nothing was installed, since apt would have removed: ${removed//$'\n'/ }"
fi
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive "${install[@]}" --no-remove -y -qq >/dev/null || give_up "apt failed."
