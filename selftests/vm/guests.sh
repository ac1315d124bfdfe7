# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this.
#
# The guests. A flavour is the tail of Debian's linux-headers-FLAVOUR, or "debug". With "@newest"
# it is that of $NEWEST_SUITE. A guest with one CPU runs on QEMU's instruction clock, which makes
# its timers and its PMU exact whatever the host's load. The suites are those of suite.sh.

# How the tests build the module. No test reads its debug information, which is slow to write.
strict=(KCFLAGS='-Werror -g0' CONFIG_DEBUG_INFO_BTF_MODULES=)

guest_table() {
	# name		arch	flavour		CPUs	suites
	cat <<-END
		6.1		amd64	amd64		2	collection
		6.12		amd64	6.12-amd64	2	collection faults
		rt		amd64	6.12-rt-amd64	2	collection
		debug		amd64	debug		2	slow_collection faults leaks
		inject		amd64	debug		2	inject leaks
		preempt		amd64	debug		1	preempt
		arm64-6.1	arm64	arm64		1	collection pmu
		arm64-6.12	arm64	6.12-arm64	1	collection pmu
		newest		amd64	amd64@newest	2	collection
		arm64-16k	arm64	arm64-16k@newest 1	collection
	END
}

guest_names() {
	guest_table | cut -f1
}

# select_guest NAME: set guest, arch, flavour, cpus and suites. It sets release to the suite of Debian's
# that has the kernel, and in_root to the command that has its compiler; both empty for the host's.
select_guest() {
	while read -r guest arch flavour cpus suites; do
		[[ $guest == "$1" ]] || continue
		release='' in_root=()
		if [[ $flavour == *@newest ]]; then
			flavour=${flavour%@*} release=$NEWEST_SUITE
			in_root=("$TOP/selftests/setup/root.sh" "${NEWEST_SUITE%-*}")
		fi
		return 0
	done < <(guest_table)
	die "no guest is called '$1'" "The guests are: $(guest_names | xargs)"
}

# select_arch ARCH: set what building for it takes. The host is amd64.
select_arch() {
	arch=$1
	if [[ $arch == arm64 ]]; then
		triplet=aarch64-linux-gnu
		cross=(ARCH=arm64 "CROSS_COMPILE=$triplet-")
		programs=$O/arm64
	else
		triplet=x86_64-linux-gnu
		cross=()
		programs=$O
	fi
}

# pack DIR: an initramfs of it, on standard output. The kernel unpacks several laid end to end.
pack() {
	(cd "$1" && chmod -R a+rX . && find . | cpio --quiet -o -H newc -R 0:0)
}
