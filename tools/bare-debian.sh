# shellcheck shell=bash
# Sourced by the scripts that test in a bare Debian, with `release` set. They need root.
# $DEBIAN_FOLDERS keeps each release's bare system and downloads for the next run, and the folder of a run that failed.
# $DEBIAN_MIRROR replaces the mirror that this machine's apt uses.

((EUID == 0)) || { echo "$0 needs root" >&2; exit 1; }
kept=${DEBIAN_FOLDERS:-/var/tmp/oresight-debian}/${release:?}
bare=$kept/bare
downloads=$kept/downloads

tools/setup.sh chroot
mkdir -p "$downloads"
if [[ ! -d $bare ]]; then
    # shellcheck disable=SC2016  # apt-get expands it
    mirror=${DEBIAN_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)}
    rm -rf --one-file-system "$bare.part"
    debootstrap --variant=minbase --cache-dir="$downloads" "$release" "$bare.part" ${mirror:+"$mirror"} >/dev/null
    mv "$bare.part" "$bare"
fi

# An installer would have written it.
echo '127.0.0.1 localhost' >"$bare/etc/hosts"

# This run's own system, which starts empty.
root=$(mktemp -d -p "$kept" run.XXXX)
leave() {
    local status=$?
    jobs -p | xargs -r kill
    if ((status == 0)); then rm -rf --one-file-system "$root"; else echo "FAILED; its folder is $root" >&2; fi
}
trap leave EXIT

container=(systemd-nspawn --directory "$root" --register=no --keep-unit --quiet --hostname localhost)
# Runs a command in it, with the machine's network and the kept downloads.
inside() { "${container[@]}" --pipe --as-pid2 --bind "$downloads:/var/cache/apt/archives" "$@"; }
install_inside() {
    inside apt-get update -qq
    inside --setenv DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@" >/dev/null
}
