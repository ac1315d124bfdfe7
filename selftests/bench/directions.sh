#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The textbook directions, where even one column of particle8 is twice the last-level cache.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

count=$(($(cache_bytes -1) / 2))

# slower LOOP ORDER A B: the time of layout A over that of B.
slower() {
	local file=$SCRATCH/$1-$2.json

	[[ -e $file ]] || "$LAYOUTLAB" run particle8 --loop "$1" --order "$2" -n $count --time 1 \
		--layout soa --layout pointers-shuffled -o "$file"
	jq --arg a "$3" --arg b "$4" 'def t(l): .results[] | select(.layout == l) | .ns_per_record.median;
		t($a) / t($b)' "$file"
}

figure 'scan of one field: aos over soa' "$(slower sum_one sequential aos soa)" '>=' 1.03
figure 'whole records at random: soa over aos' "$(slower read_all random soa aos)" '>=' 1.03
for layout in aos soa; do
	figure "scan of whole records: scattered pointers over $layout" \
		"$(slower read_all sequential pointers-shuffled $layout)" '>=' 1.03
done
figure 'scans after which converting to soa has paid' \
	"$("$LAYOUTLAB" ops particle8 --loop sum_one --layout soa -n $count --format json |
		jq '[.break_even[] | select(.layout == "soa") | .passes // 1e9] | min')" '>=' 1.01 ''
