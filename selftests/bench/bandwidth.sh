#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The soa loops against likwid-bench's best kernel with the same streams, in turns, on CPU 0.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=5

# likwid KERNEL BYTES: bytes of the array a nanosecond, over about 50 ms.
likwid() {
	local iterations=$((2000000000 / $2 + 3))

	likwid-bench -t "$1" -w "N:$2B:1" -i $iterations 2>/dev/null |
		awk -v n=$iterations '/^Time:/ { t = $2 } /^Size \(Byte\):/ { b = $3 }
			END { print (t ? b * n / t / 1e9 : 0) }'
}

# best_kernel PREFIX BYTES
best_kernel() {
	local kernel

	for kernel in $(likwid-bench -a | grep -oE "^$1(_(sse|avx|avx512))? "); do
		[[ $kernel != *avx512 ]] || grep -qw avx512f /proc/cpuinfo || continue
		echo "$(likwid "$kernel" "$2") $kernel"
	done | sort -gr | awk 'NR == 1 { print $2 }'
}

# ours TARGET LOOP BYTES. Both tools take the system's default pages.
ours() {
	local pages=base

	! grep -qF '[always]' /sys/kernel/mm/transparent_hugepage/enabled || pages=huge
	"$LAYOUTLAB" run "$1" --loop "$2" --layout soa -n $(($3 / 4)) --cpu 0 --time 0.3 \
		--pages $pages --format json | jq '4 / .results[1].ns_per_record.median'
}

# against TARGET LOOP PREFIX LEVEL BYTES GOAL
against() {
	local kernel ratio

	kernel=$(best_kernel "$3" "$5")
	ratio=$(for _ in $(seq $ROUNDS); do
		calc "$(ours "$1" "$2" "$5") / $(likwid "$kernel" "$5")"
	done | median)
	figure "$1 $2, $4, over likwid's $kernel" "$ratio" '>=' "$6"
}

for loop in 'particle8 sum_one sum_sp' 'counters bump update_sp'; do
	read -r target name prefix <<<"$loop"
	against "$target" "$name" "$prefix" L1 $(($(cache_bytes 0) / 2)) 0.95
	against "$target" "$name" "$prefix" L2 $(($(cache_bytes 1) / 2)) 0.95
	against "$target" "$name" "$prefix" DRAM $(($(cache_bytes -1) * 8)) 1
done
