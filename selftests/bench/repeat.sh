#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Whether a verdict repeats: none where there is no gap, and the same one where there is.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

copies=$(program copies_bench)

# Where pages lie matters most when the data just fills a cache.
for bytes in $(cache_bytes 0) $(cache_bytes 1) $(($(cache_bytes -1) / 2)) $(($(cache_bytes -1) * 2)); do
	for _ in $(seq 25); do
		"$copies" particle8 --loop move --layout aos -n $((bytes / 32))
	done
done >"$SCRATCH/copies"
figure "ten copies: winners in 100 ($(grep -c none "$SCRATCH/copies" || true) without verdict)" \
	"$(grep -c winner "$SCRATCH/copies" || true)" '<=' 5 ''

# verdict TARGET LOOP LAYOUT COUNT: the winner, then the gap between the two layouts.
verdict() {
	"$LAYOUTLAB" run "$1" --loop "$2" --layout "$3" -n "$4" --cpu 0 --format json "${@:5}" |
		jq -r '"\(.verdict.layout) \(.results[1].speedup.median | [., 1 / .] | max)"'
}

# The case whose gap is the smallest of those from 10% up, by the least of three looks.
closest_call() {
	local call count

	for call in 'particle8 move split' 'particle8 read_all soa' 'particle8 read_all aosoa8' \
		'particle6 update_xy split' 'particle6 read_all soa' 'point read_all soa' \
		'point sum_one split' 'counters read_all soa' 'order read_all sorted'; do
		for count in 50000 1000000; do
			# shellcheck disable=SC2086 # three words
			for _ in 1 2 3; do verdict $call $count --time 0.1; done |
				sort -gk2 | awk -v call="$call $count" 'NR == 1 && $2 >= 1.1 { print $2, call }'
		done
	done | sort -g | awk 'NR == 1 { print $2, $3, $4, $5 }'
}

# agree WHAT: how often the commonest verdict comes.
agree() {
	for _ in $(seq 20); do
		verdict "${closest[@]}"
	done >"$SCRATCH/verdicts"
	figure "same verdict in 20, $1 (gap $(cut -d' ' -f2 "$SCRATCH/verdicts" | median | cut -c-4)x)" \
		"$(awk '$1 != "null" && ++n[$1] > most { most = n[$1] } END { print most + 0 }' \
			"$SCRATCH/verdicts")" '>=' 19 ''
}

read -ra closest < <(closest_call)
echo "the closest call: ${closest[*]}"
agree quiet
timeout 120 taskset -c $(($(nproc) - 1)) dd if=/dev/zero of=/dev/null bs=64M status=none &
agree 'busy neighbour'
kill $!
