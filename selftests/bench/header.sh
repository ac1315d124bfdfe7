#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A program that calls a loop of the emitted header, compiled with plain -O2, against the time that
# `layoutlab run` reported for that loop and layout. The same code can take half as long again on one
# allocation as on the next, so the two start in turns and each is given its best start.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# compare FILE TYPE LOOP LAYOUT COUNT...
compare() {
	local file=$TOP/docs/examples/$1 type=$2 loop=$3 layout=$4 init=leave_zeroed count
	local pass="ps_$loop(&v)"

	shift 4
	! grep -q layoutlab_init "$file" || init=layoutlab_init
	grep -q "^void $loop" "$file" || pass="volatile double kept = $pass"
	"$LAYOUTLAB" emit "$file" --loop "$loop" --layout "$layout" --name ps -o "$SCRATCH/ps.h"
	"${CC:-cc}" -O2 -include "$file" -I"$SCRATCH" -DRECORD="$type" -DINIT="$init" -DPASS="$pass" \
		"$BENCH/data/header.c" -o "$SCRATCH/program"
	for count in "$@"; do
		for _ in 1 2 3 4 5; do
			"$LAYOUTLAB" run "$file" --loop "$loop" --layout "$layout" -n "$count" \
				--cc "${CC:-cc}" --time 0.2 --format json >"$SCRATCH/run.json"
			jq --arg layout "$layout" --argjson ours "$("$SCRATCH/program" "$count")" \
				'[$ours, (.results[] | select(.layout == $layout).ns_per_record.median)]' \
				"$SCRATCH/run.json"
		done >"$SCRATCH/starts"
		figure "$loop, $count records, $layout" \
			"$(jq -s 'transpose | map(min) | .[0] / .[1]' "$SCRATCH/starts")" '<=' 1.05
	done
}

echo "Time of a program that uses the header, over the time that run reported:"
compare particles.c 'struct particle' drift soa 1000 2000000
compare particles.c 'struct particle' drift aosoa16 10000
compare particles.c 'struct particle' total_mass soa 4000 4000000
compare bodies.c 'struct body' integrate split 5000 1000000
compare bodies.c 'struct body' collide soa 200000
compare orders.c order_t refunds soa 1000000
