#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Each command on ten times the records, and on ten times the fields: how time and memory grow.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# cost ARGUMENT...: seconds and KiB.
cost() {
	echo "$(seconds /usr/bin/time -f %M -o "$SCRATCH/kib" "$LAYOUTLAB" "$@") $(<"$SCRATCH/kib")"
}

# grows WHAT SMALL LARGE ARGUMENT...: SIZE in an argument stands for each of the two sizes.
grows() {
	local what=$1 small=$2 large=$3 before after

	shift 3
	read -ra before <<<"$(cost "${@//SIZE/$small}")"
	read -ra after <<<"$(cost "${@//SIZE/$large}")"
	figure "10x $what: time ($(printf %.2f "${after[0]}") s)" \
		"$(calc "${after[0]} / ${before[0]}")" '<=' 10
	figure "10x $what: memory" "$(calc "${after[1]} / ${before[1]}")" '<=' 10
}

count=$(($(cache_bytes -1) / 16 + 1))
grows 'records, run' $count $((count * 10)) run particle8 --loop move -n SIZE
grows 'records, model' $count $((count * 10)) model particle8 --order random -n SIZE
grows 'records, explain' $count $((count * 10)) explain particle8 --loop move --layout soa -n SIZE
grows 'records, ops' $count $((count * 10)) ops particle8 --loop move --layout soa -n SIZE

for fields in 20 200; do
	echo "struct wide { $(seq -f 'int f%g;' $fields) };" >"$SCRATCH/$fields.h"
done
wide=("$SCRATCH/SIZE.h:wide" --loop 'scan,read=f1+f7+f19,write=f12')
grows 'fields, show' 20 200 show "${wide[0]}"
grows 'fields, emit' 20 200 emit "${wide[0]}" --layout soa
grows 'fields, model' 20 200 model "${wide[@]}" -o "$SCRATCH/SIZE.json"
grows 'fields, report' 20 200 report "$SCRATCH/SIZE.json" --format html
grows 'fields, compare' 20 200 compare "$SCRATCH/SIZE.json" "$SCRATCH/SIZE.json"
grows 'fields, run' 20 200 run "${wide[@]}"
grows 'fields, sweep' 20 200 sweep "${wide[@]}" --layout soa
