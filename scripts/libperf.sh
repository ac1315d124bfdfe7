#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# libperf.sh DIR [MAKE_ARG...]: build the kit's libperf.a and libapi.a into DIR.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

out=$1
shift
mkdir -p "$out"
for lib in api perf; do
	mkdir -p "$out/$lib"
	quietly kernel_make -C "$KIT/tools/lib/$lib" WERROR=0 EXTRA_CFLAGS='-O2 -Wno-error' \
		OUTPUT="$out/$lib/" "$@" "$out/$lib/lib$lib.a"
	cp "$out/$lib/lib$lib.a" "$out"
done
