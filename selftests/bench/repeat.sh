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

# agree WHAT: how often the commonest verdict comes, for the closest call among the built-ins.
agree() {
	for _ in $(seq 20); do
		"$LAYOUTLAB" run particle8 --loop move --layout split --cpu 0 --format json |
			jq -r '.verdict | "\(.layout) \(.speedup.median // 0)"'
	done >"$SCRATCH/verdicts"
	figure "same verdict in 20, $1 (gap $(cut -d' ' -f2 "$SCRATCH/verdicts" | median | cut -c-4)x)" \
		"$(awk '$1 != "null" && ++n[$1] > most { most = n[$1] } END { print most + 0 }' \
			"$SCRATCH/verdicts")" '>=' 19 ''
}

agree quiet
timeout 120 taskset -c $(($(nproc) - 1)) dd if=/dev/zero of=/dev/null bs=64M status=none &
agree 'busy neighbour'
kill $!
