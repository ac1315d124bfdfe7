#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The soa loops against likwid-bench's best kernel with the same streams, in turns, on CPU 0.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=5

# against TARGET LOOP PREFIX LEVEL BYTES GOAL
against() {
	local kernel ratio

	kernel=$(likwid_best "$3" "$5" 1)
	ratio=$(for _ in $(seq $ROUNDS); do
		calc "$(soa_speed "$1" "$2" "$5" --cpu 0) / $(likwid_speed "$kernel" "$5" 1)"
	done | median)
	figure "$1 $2, $4, over likwid's $kernel" "$ratio" '>=' "$6"
}

for loop in 'particle8 sum_one sum_sp' 'counters bump update_sp'; do
	read -r target name prefix <<<"$loop"
	against "$target" "$name" "$prefix" L1 $(($(cache_bytes 0) / 2)) 0.95
	against "$target" "$name" "$prefix" L2 $(($(cache_bytes 1) / 2)) 0.95
	against "$target" "$name" "$prefix" DRAM $(($(cache_bytes -1) * 8)) 1
done
