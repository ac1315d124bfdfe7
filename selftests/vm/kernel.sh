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
	local headers version needs image lists=$arch${release:+@$release}

	headers=$(depends "$lists" "linux-headers-$flavour" | grep headers) ||
		die "apt does not know linux-headers-$flavour" "The guests need Debian 12's archive."
	version=${headers#linux-headers-}
	needs=$(depends "$lists" "$headers")
	echo "Downloading Linux $version" >&2
	# shellcheck disable=SC2046 # A list of packages.
	unpack "$lists" "$headers" $(grep -e common -e "base-$version" <<<"$needs")
	# Kbuild's own programs run on the host, whatever the guest.
	unpack "$(dpkg --print-architecture)${release:+@$release}" "$(grep kbuild <<<"$needs")"
	# In older releases the image is in a package that is nearly all modules, so tar stops early.
	image=$(private_apt "$lists" cache pkgnames linux- |
		grep -Fx -e "linux-binary-unsigned-$version" -e "linux-image-$version-unsigned")
	quietly private_apt "$lists" get download "$image"
	dpkg-deb --fsys-tarfile "$image"*.deb 2>/dev/null |
		tar -xO --occurrence --wildcards '*/vmlinuz*' >vmlinuz || [[ -s vmlinuz ]]
	rm "$image"*.deb
	sed -Ei "s|([ =])/usr/|\1$PWD/usr/|" "usr/src/$headers/Makefile"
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
	dir=$CACHE/kernels/$flavour${release:+@$release}
	cached "$dir" fetch_stock
fi
echo "$dir"
