#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The example C files' loops, as layoutlab rewrites them, against the best hand-written loop for the
# same layout under gcc or clang: in cache, and beyond it. BENCH_CC sets layoutlab's compiler.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

bench=$(program handwritten_bench)
for example in particles bodies orders; do
	"$bench" "$TOP/docs/examples/$example.c" "$BENCH/data/handwritten/$example.c" 2003 400009 |
		while read -r loop layout count ours gcc clang; do
			figure "$loop, $layout, $count: time over hand-written" \
				"$(calc "$ours / ($gcc < $clang ? $gcc : $clang)")" '<=' 1.05
		done
done
