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
	# A bare environment: the caller's CC or sanitizer flags must not reach a shared cache.
	quietly env -i PATH="$PATH" make -C "$KIT/tools/lib/$lib" -j"$(nproc)" WERROR=0 \
		EXTRA_CFLAGS=-Wno-error OUTPUT="$out/$lib/" "$@" "$out/$lib/lib$lib.a"
	cp "$out/$lib/lib$lib.a" "$out"
done
