#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# module.sh KDIR [MAKE_ARG...]: build layoutlab.ko against those headers and print its path.
#
# Kbuild writes beside the sources, and its "clean" deletes every object below them, so each
# kernel and set of arguments gets a staging directory of its own.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

kdir=$(realpath -m "${1:?usage: module.sh KDIR [MAKE_ARG...]}")
shift
[[ -f $kdir/Makefile && -d $kdir/include/generated ]] ||
	die "$kdir holds no configured kernel headers" \
		"Install them (on Debian: linux-headers-$(uname -r)), or name others with KDIR=DIR."

stage=$O/module/${kdir##*/}-$(digest <<<"$kdir $*")

build() {
	mirror "$TOP/Kbuild" "$stage"
	mirror "$TOP/kmod" "$stage"
	kernel_make -s -C "$kdir" M="$stage" "$@" >&2
}

locked "$stage.lock" build "$@"
echo "$stage/layoutlab.ko"
