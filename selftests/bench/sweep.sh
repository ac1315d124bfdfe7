#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How long a default sweep of one loop takes, and how far beyond the last-level cache it gets.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

for loop in move read_all,order=random; do
	took=$(seconds "$LAYOUTLAB" sweep particle8 --loop $loop -o "$SCRATCH/sweep.json")
	figure "sweep particle8, $loop" "$took" '<=' 30 s
	figure "  its largest size, over the last-level cache" \
		"$(jq '.points[-1].count * .record.size / .machine.caches[-1].bytes' "$SCRATCH/sweep.json")" '>=' 4
done
