#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# packages.sh GROUP...: install the Debian packages that the groups need and this system lacks.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

declare -A groups=(
	[build]="gcc make libc6-dev pkgconf xz-utils zstd patch libglib2.0-dev libjansson-dev libsmartcols-dev
		libhwloc-dev libdw-dev libelf-dev libbpf-dev libpfm4-dev libclang-dev"
	[vm]="qemu-system-x86 gcc-12 cpio rsync debootstrap debian-archive-keyring"
	[arm64]="qemu-system-arm gcc-aarch64-linux-gnu libc6-dev-arm64-cross"
	[debug]="flex bison bc perl"
	[test]="qemu-user g++-aarch64-linux-gnu g++ clang clang-19 llvm libclang-rt-dev python3
		python3-jsonschema pahole valgrind chromium bsdutils kmod locales lsb-release dwz gfortran
		jq patch
		git patch autoconf automake libtool cmake meson ninja-build"
	[deb]="git build-essential debhelper dh-dkms"
	[lint]="clang clang-format clang-tidy sparse shellcheck perl gcc-12 git"
	[bench]="likwid libbenchmark-dev g++ clang pahole valgrind jq time hyperfine patch"
	[corpus]="dpkg-dev debian-archive-keyring python3 jq ccache patch bsdextrautils wamerican
		libicu-dev"
	[corpus-all]="hyperfine autoconf automake libtool cmake meson bison flex libfl-dev gettext
		netpbm libgd-dev libdb-dev libgmp-dev libpcap0.8-dev zlib1g-dev"
)

installed() {
	[[ $(dpkg-query -W -f '${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

wanted=$(for group; do echo "${groups[$group]}"; done | xargs -n1 | sort -u)

if ! command -v apt-get >/dev/null; then
	echo "This system has no apt. Install its equivalents of these Debian packages, and libperf:"
	xargs <<<"$wanted" | fold -sw 76 | sed 's/^/  /'
	exit
fi >&2

missing=()
for package in $wanted; do
	installed "$package" || missing+=("$package")
done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if (($(id -u))); then
	command -v sudo >/dev/null ||
		die "packages are missing, and there is no sudo to install them with" \
			"As root, run: apt-get install ${missing[*]}"
	apt=(sudo "${apt[@]}")
	echo "Installing with sudo apt-get: ${missing[*]}"
else
	echo "Installing with apt-get: ${missing[*]}"
fi
# An unrelated source that is down fails the update; the install says whether that matters.
"${apt[@]}" update || true
quietly "${apt[@]}" install -y --no-install-recommends "${missing[@]}"
