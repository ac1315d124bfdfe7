#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Print the path of an arm64 root with the libraries that the CLI links, libperf among them.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"

packages=(
	libc6{,-dev} linux-libc-dev libgcc-s1 libglib2.0-{0,dev} libpcre2-{8-0,dev}
	libjansson{4,-dev} libsmartcols{1,-dev} libhwloc{15,-dev} libudev1 libdw{1,-dev}
	libelf{1,-dev} libbpf{1,-dev} libpfm4{,-dev} zlib1g{,-dev} liblzma{5,-dev} libbz2-1.0
	libzstd1
)

fill_sysroot() {
	local link

	unpack arm64 "${packages[@]}"
	find . -lname '/*' | while read -r link; do
		ln -sfr ".$(readlink "$link")" "$link"
	done
	"$TOP/scripts/kit.sh"
	"$TOP/scripts/libperf.sh" "$PWD/libperf" ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu-
}

dir=$CACHE/sysroot-$(digest <<<"${packages[*]}")
cached "$dir" fill_sysroot
echo "$dir"
