#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# kernel.sh GUEST: download or build the guest's kernel, and print the directory that holds
# it as "vmlinuz" and its headers as "build". Nothing is installed on the host.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"
# shellcheck source=selftests/vm/guests.sh
. "$TOP/selftests/vm/guests.sh"

fragment=$TOP/selftests/vm/debug.config

fetch_stock() {
	local headers release needs

	headers=$(depends "$arch" "linux-headers-$flavour") ||
		die "apt does not know linux-headers-$flavour" "The guests need Debian 12's archive."
	release=${headers#linux-headers-}
	needs=$(depends "$arch" "$headers")
	echo "Downloading Linux $release" >&2
	unpack "$arch" "$headers" "$(grep common <<<"$needs")"
	# Kbuild's own programs run on the host, whatever the guest.
	unpack "$(dpkg --print-architecture)" "$(grep kbuild <<<"$needs")"
	# Nearly all of the image package is modules, which the guests do not load, so tar stops early.
	quietly private_apt "$arch" get download "linux-image-$release-unsigned"
	dpkg-deb --fsys-tarfile linux-image-*.deb 2>/dev/null |
		tar -xO --occurrence "./boot/vmlinuz-$release" >vmlinuz || [[ -s vmlinuz ]]
	rm linux-image-*.deb
	sed -i "s| /usr/| $PWD/usr/|" "usr/src/$headers/Makefile"
	ln -s "usr/src/$headers" build
}

build_debug() {
	local kbuild=(kernel_make -C "$PWD/source" O="$PWD/build")

	echo "Building the debug kernel; this takes some minutes, once" >&2
	mkdir source
	(cd source && extract_kernel --exclude='*/Documentation/devicetree' --exclude='*/asic_reg')
	quietly "${kbuild[@]}" tinyconfig
	cat "$fragment" >>build/.config
	quietly "${kbuild[@]}" olddefconfig
	! grep ^CONFIG "$fragment" | grep -vxFf build/.config >&2 ||
		die "this kernel dropped the options above from debug.config"
	quietly "${kbuild[@]}" bzImage modules
	ln -s build/arch/x86/boot/bzImage vmlinuz
}

select_guest "${1:-}"
if [[ $flavour == debug ]]; then
	dir=$CACHE/kernels/debug-$(grep CONFIG_ "$fragment" | digest)
	cached "$dir" build_debug
else
	dir=$CACHE/kernels/$flavour
	cached "$dir" fetch_stock
fi
echo "$dir"
