#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# root.sh SUITE COMMAND...		run the command as yourself, in a root of that Debian release
#					that has its compilers. It sees this checkout and the cache.
# root.sh --fresh SUITE COMMAND...	run it as root, in a copy of this checkout in a minimal
#					root, which is removed afterwards
#
# The mounts are in a namespace of their own, so none outlasts the command.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"

as_root=(env PATH="$PATH:/usr/sbin:/sbin")
((EUID == 0)) || as_root=(sudo "${as_root[@]}")

# enter ROOT USER FOLDER SHARED COMMAND...: SHARED has the folders to show there, one a line.
enter() {
	# shellcheck disable=SC2016 # The inner shell expands these.
	"${as_root[@]}" unshare --mount bash -ec '
		cp -L /etc/resolv.conf /etc/hosts "$1/etc"
		for folder in /dev /proc /sys $4; do
			mkdir -p "$1$folder"
			mount --rbind "$folder" "$1$folder"
		done
		exec chroot --userspec="$2" "$1" env -i -C "$3" HOME=/tmp LANG=C.UTF-8 \
			PATH=/usr/sbin:/usr/bin ${http_proxy:+"http_proxy=$http_proxy"} "${@:5}"' - "$@"
}

bootstrap() {
	local archive

	echo "Making a root of Debian $suite" >&2
	archive=$(debian_archive)
	quietly "${as_root[@]}" debootstrap --variant=minbase --include=make "$suite" root "$archive"
	"${as_root[@]}" tar -cf root.tar --exclude='*.deb' -C root .
	"${as_root[@]}" rm -rf --one-file-system root
}

# unpack_root DIR
unpack_root() {
	cached "$CACHE/roots/$suite" bootstrap
	"${as_root[@]}" tar -xf "$CACHE/roots/$suite/root.tar" -C "$1"
}

add_compilers() {
	mkdir root
	unpack_root root
	quietly enter "$PWD/root" 0:0 / '' sh -c 'apt-get update && apt-get install -y \
		--no-install-recommends gcc gcc-aarch64-linux-gnu libc6-dev libelf1 libdw1 pahole'
}

run_fresh() {
	root=$(mktemp -dp "$CACHE/roots")
	trap '"${as_root[@]}" rm -rf --one-file-system "$root"' EXIT
	unpack_root "$root"
	"${as_root[@]}" mkdir "$root/layoutlab"
	(cd "$TOP" && git ls-files -z --cached --others --exclude-standard |
		tar -c --null --ignore-failed-read -T -) | "${as_root[@]}" tar -xC "$root/layoutlab"
	enter "$root" 0:0 /layoutlab '' "$@"
}

run_shared() {
	cached "$CACHE/roots/$suite-compilers" add_compilers
	mkdir -p "$O"
	enter "$CACHE/roots/$suite-compilers/root" "$(id -u):$(id -g)" "$PWD" \
		"$(printf '%s\n' "$TOP" "$O" "$CACHE")" O="$O" CACHE="$CACHE" "$@"
}

run=run_shared
[[ $1 != --fresh ]] || { run=run_fresh && shift; }
suite=$1
mkdir -p "$CACHE/roots"
"$run" "${@:2}"
