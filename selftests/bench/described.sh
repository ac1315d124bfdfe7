#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A described loop's time over that of the compiled loop with the same accesses, beyond L2.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

"$(program described_bench)" >"$SCRATCH/cases"
for layout in aos soa aosoa16; do
	for order in sequential random; do
		grep " $layout $order " "$SCRATCH/cases" | sort -gk5 >"$SCRATCH/sorted"
		read -r record _ _ size worst _ < <(tail -n 1 "$SCRATCH/sorted")
		figure "described $layout $order, median" \
			"$(cut -d' ' -f5 "$SCRATCH/sorted" | median)" '<=' 1.15
		read -r least_record _ _ least_size least _ <"$SCRATCH/sorted"
		printf '  least: %s fields, %s: %.2fx\n' "$least_record" "$least_size" "$least"
		figure "  worst: $record fields, $size" "$worst" '<=' 1.15
	done
done
