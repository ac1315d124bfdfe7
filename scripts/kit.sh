#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Fill $CACHE/kit with what layoutlab borrows from the kernel's source, under the kernel's own
# paths: libperf, the kselftest harness, checkpatch and the KTAP parser.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"

paths=(
	scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch,subarch.include}
	tools/{arch,build,include,scripts}
	tools/lib/{api,perf,str_error_r.c,zalloc.c}
	tools/testing/kunit
	tools/testing/selftests/{Makefile,kselftest{,.h,_harness.h},lib.mk,run_kselftest.sh}
)

fill_kit() {
	extract_kernel "${paths[@]/#/*/}"
	"$TOP/scripts/libperf.sh" "$KIT/libperf"
}

cached "$KIT" fill_kit
