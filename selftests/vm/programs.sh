#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# programs.sh ARCH: build the guests' user space into $O/vm/ARCH.cpio: busybox, the CLI, the
# tests and the libraries that they load.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"
# shellcheck source=selftests/vm/guests.sh
. "$TOP/selftests/vm/guests.sh"

select_arch "$1"
work=$O/vm/$arch
root=$work/root
tools=$CACHE/tools-$arch
sysroot=
toolchain=()

select_cross_toolchain() {
	sysroot=$("$TOP/selftests/vm/sysroot.sh")
	toolchain=(CC="$triplet-gcc --sysroot=$sysroot" AR="$triplet-ar" HOSTCC=gcc
		LIBPERF_DIR="$sysroot/libperf")
	export PKG_CONFIG_SYSROOT_DIR=$sysroot PKG_CONFIG_LIBDIR=$sysroot/usr/lib/$triplet/pkgconfig
}

# Built the way a kernel CI builds it: inside the kernel's selftests, by their Makefile.
add_collection() {
	local selftests=$work/linux/tools/testing/selftests file

	mirror "$KIT/tools" "$work/linux"
	mirror "$KIT/scripts" "$work/linux"
	mkdir -p "$selftests/layoutlab"
	for file in "$TOP"/selftests/*; do
		[[ -d $file ]] || mirror "$file" "$selftests/layoutlab"
	done
	quietly kernel_make -C "$selftests" TARGETS=layoutlab FORCE_TARGETS=1 "${cross[@]}" \
		USERCFLAGS="${EXTRA_CFLAGS:-}" INSTALL_PATH="$root/kselftest" install
}

add_programs() {
	local suite=faults tests test

	[[ $arch == amd64 ]] || suite=pmu
	tests=("$TOP/selftests/$suite"/*_test.c)
	tests=("${tests[@]#"$TOP/"}")
	tests=("${tests[@]%.c}")
	build_in "$programs" "${toolchain[@]}" layoutlab "${tests[@]}"
	install "$programs/layoutlab" "$root/usr/bin"
	for test in "${tests[@]}"; do
		install -D "$programs/$test" "$root/$test"
	done
}

# add_libraries FILE...: the shared libraries that the files load, and those that they load.
add_libraries() {
	local name path

	for name in $(readelf -d "$@" 2>/dev/null | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		[[ ! -e $root/lib/$name ]] || continue
		path=$sysroot/usr/lib/$triplet/$name
		[[ -e $path ]] || path=$sysroot/lib/$triplet/$name
		cp "$path" "$root/lib"
		add_libraries "$path"
	done
}

build() {
	local executables

	"$TOP/scripts/kit.sh"
	cached "$tools" unpack "$arch" busybox-static coreutils
	[[ $arch == amd64 ]] || select_cross_toolchain
	rm -rf "$root"
	mkdir -p "$root"/{dev,etc,lib,proc,run,sbin,sys,tmp,usr/bin,usr/sbin}
	ln -s lib "$root/lib64"
	install -D "$tools/bin/busybox" "$root/bin/busybox"
	# kselftest's runner passes options that the timeout of busybox lacks.
	install "$tools/usr/bin/timeout" "$root/usr/bin"
	install "$TOP"/selftests/vm/{init,suite}.sh "$root"
	add_collection
	add_programs
	mapfile -t executables < <(find "$root" -type f -executable)
	add_libraries "${executables[@]}"
	pack "$root" >"$work.new"
	mv "$work.new" "$work.cpio"
}

locked "$work.lock" build
