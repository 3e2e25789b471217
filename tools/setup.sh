#!/bin/bash
# Installs the Debian packages that are missing: those for building, and those of the groups named.
# Usage: tools/setup.sh [test] [fuzz] [lint] [package] [peers]
set -euo pipefail

missing=()
while read -r group package; do
    [[ " build $* " == *" $group "* ]] || continue
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done <"$(dirname "$0")/packages.txt"
((${#missing[@]} > 0)) || exit 0

echo "Installing: ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
