#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# release_test.sh SUITE: what a newcomer does, in a minimal root of that Debian release.
# release_test.sh --frames: the timed loops' stack frames under clang 21, against a kernel's limit.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

# These two run inside the root.
as_newcomer() {
	local cli=$TOP/build/layoutlab

	check "make quickstart" make quickstart
	check "a C file is measured" says '"loop": *"drift"' \
		"$cli" run docs/examples/particles.c -n 10000 --time 0.1 --format json
	cd docs/examples/sim
	check "a program is profiled" says '"name": *"body"' "$cli" profile --format json -- ./sim 1000 2
	check "a program is patched" says '^\+\+\+ ' "$cli" patch body --layout soa
	finish
}

check_frames() {
	local variant

	sed -n "s/^\(deb .*\) ${NEWEST_SUITE%-*} /\1 $NEWEST_SUITE /p" /etc/apt/sources.list \
		>/etc/apt/sources.list.d/newest.list
	quietly apt-get update
	quietly apt-get install -y --no-install-recommends -t "$NEWEST_SUITE" clang-21 pkgconf
	for variant in scalar sse2 avx2 avx512; do
		check "no $variant loop has a frame above 2 KiB" make CC=clang-21 HOSTCC=clang-21 \
			EXTRA_CFLAGS='-Werror -Wframe-larger-than=2048 -mno-red-zone' \
			"$O/kmod/loops_$variant.o" "$O/kmod/core/described_vector_$variant.o"
	done
	finish
}

root=("$TOP/selftests/setup/root.sh" --fresh)
case $1 in
--inside) "$2" ;;
--frames) "${root[@]}" "${NEWEST_SUITE%-*}" selftests/setup/release_test.sh --inside check_frames ;;
*) "${root[@]}" "$1" selftests/setup/release_test.sh --inside as_newcomer ;;
esac
