#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Two threads, on CPUs 0 and 1: what false sharing costs, against a benchmark written by hand; how long
# its verdict takes; and a soa scan, against likwid-bench. Each takes turns with its reference.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

ROUNDS=${ROUNDS:-5}
SOURCE=$BENCH/data/counters.c

# ours ARGUMENT...: the time on one line over that on two.
ours() {
	"$LAYOUTLAB" run "$SOURCE" -n 1 --cpus 0,1 --layout 'struct:a|b' --time 0.3 --format json "$@" |
		jq '[.results[] | .ns_per_record.median] | (.[0] + .[2]) / (.[1] + .[3])'
}

# sharing WHAT FLAG STEPS ARGUMENT...
sharing() {
	local ratio

	cc -O2 -D_GNU_SOURCE -DMAIN "$2" -pthread -o "$SCRATCH/by_hand" "$SOURCE"
	ratio=$(for _ in $(seq "$ROUNDS"); do
		calc "$(ours "$2" "${@:4}") / $("$SCRATCH/by_hand" "$3" | cut -d' ' -f1 | median)"
	done | median)
	figure "cost of sharing, $1, over by hand" "$ratio" '>=' 0.85
	figure "cost of sharing, $1, over by hand" "$ratio" '<=' 1.15
}

# verdict WHAT LOOP LOOP
verdict() {
	local took

	took=$(for _ in $(seq "$ROUNDS"); do
		seconds "$LAYOUTLAB" run "$TOP/docs/examples/ring.c" -n 1 --loop "$2" --loop "$3"
	done | median)
	figure "verdict on a ring, $1 loops" "$took" '<=' 2 s
}

# scan LEVEL BYTES
scan() {
	local kernel ratio

	kernel=$(likwid_best sum_sp "$2" 2)
	ratio=$(for _ in $(seq "$ROUNDS"); do
		calc "$(soa_speed particle8 sum_one "$2" --cpus 0,1) / $(likwid_speed "$kernel" "$2" 2)"
	done | median)
	figure "two-thread soa scan, $1, over likwid's $kernel" "$ratio" '>=' 0.95
}

if (($(nproc) < 2)); then
	echo "threads: skipped, for want of a second CPU"
	exit
fi
compiled=(--loop 'bump_a,thread=0' --loop 'bump_b,thread=1')
sharing 'atomic, described' -DATOMIC 500000 --loop a,atomic=a,thread=0 --loop b,atomic=b,thread=1
sharing 'atomic, compiled' -DATOMIC 500000 "${compiled[@]}"
sharing 'plain, compiled' -DPLAIN 5000000 "${compiled[@]}"
verdict described put,atomic=head,thread=0 get,atomic=tail,thread=1
verdict compiled put,thread=0 get,thread=1
scan L2 "$(cache_bytes 1)"
scan DRAM $(($(cache_bytes -1) * 8))
