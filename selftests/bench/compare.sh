#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often `compare` cries wolf, and how often it catches a slowdown of 30%: in all layouts, in
# one alone, and in all layouts and the yardsticks under another kernel.
#
# Each run is compared with every other of its case, so ROUNDS runs give ROUNDS * (ROUNDS - 1)
# comparisons, which are not independent: one odd run makes up to 1 in ROUNDS of them.
# The slowdown is made by scaling the times of a real run, which keeps that run's noise and makes
# the size of the slowdown exact.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=${ROUNDS:-20}

declare -A cases=(
	[L2]="--loop move -n $(($(cache_bytes 1) / 64))"
	[DRAM]="--loop sum_one -n $(($(cache_bytes -1) / 8))"
	[random]="--loop read_all,order=random -n $(($(cache_bytes -1) / 32))"
)

# share CASE SUFFIX: of 100 comparisons with another run, how many end with status 3.
share() {
	local old new status alarms=0

	for old in $(seq "$ROUNDS"); do
		for new in $(seq "$ROUNDS" | grep -vx "$old"); do
			status=0
			"$LAYOUTLAB" compare "$SCRATCH/$1-$old" "$SCRATCH/$1-$new$2" >/dev/null || status=$?
			((status == 0 || status == 3)) || return
			alarms=$((alarms + (status == 3)))
		done
	done
	calc "100 * $alarms / ($ROUNDS * ($ROUNDS - 1))"
}

for round in $(seq "$ROUNDS"); do
	for name in "${!cases[@]}"; do
		read -ra options <<<"${cases[$name]}"
		"$LAYOUTLAB" run particle8 "${options[@]}" --layout soa --layout aosoa16 --time 1 \
			--format json -o "$SCRATCH/$name-$round"
		jq '.results[].ns_per_record[] *= 1.3' "$SCRATCH/$name-$round" >"$SCRATCH/$name-$round-slow"
		jq --argjson row $((round % 3)) '.results[$row].ns_per_record[] *= 1.3' \
			"$SCRATCH/$name-$round" >"$SCRATCH/$name-$round-one"
		jq '.machine.kernel += "+"' "$SCRATCH/$name-$round" >"$SCRATCH/$name-$round-kernel"
		jq '.machine.kernel += "+" | (.results[].yardstick[] | numbers) *= 1.3' \
			"$SCRATCH/$name-$round-slow" >"$SCRATCH/$name-$round-kernel-slow"
	done
done

for name in L2 DRAM random; do
	alarms=$(share $name '')
	caught=$(share $name -slow)
	figure "compare, $name: false alarms" "$alarms" '<=' 5 %
	figure "compare, $name: a slowdown of 30% caught" "$caught" '>=' 95 %
	caught=$(share $name -one)
	figure "compare, $name: the same in one layout" "$caught" '>=' 95 %
	alarms=$(share $name -kernel)
	caught=$(share $name -kernel-slow)
	figure "compare, $name: false alarms across kernels" "$alarms" '<=' 5 %
	figure "compare, $name: a kernel that is 30% slower caught" "$caught" '>=' 95 %
done
