#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a verdict costs in time and memory, alone and against Google Benchmark.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

run=("$LAYOUTLAB" run particle8 --loop sum_one -o "$SCRATCH/run.json")

figure 'run particle8 --loop sum_one' \
	"$(for _ in 1 2 3 4 5; do seconds "${run[@]}"; done | median)" '<=' 5 ' s'

c++ -O3 -march=native -o "$SCRATCH/peer" "$BENCH/google_benchmark.cc" -lbenchmark -lpthread
peer_seconds=$(COUNT=$(jq '.results[0].count' "$SCRATCH/run.json") seconds "$SCRATCH/peer" \
	--benchmark_repetitions=9 --benchmark_enable_random_interleaving \
	--benchmark_out="$SCRATCH/peer.json" 2>/dev/null)

# The interval of the verdict, which is that of soa against aos. Of nine values, the second and the
# eighth bound the median, and the errors of the two times add in quadrature.
peer_percent=$(jq '[.benchmarks[] | select(.run_type == "iteration" and (.name | test("^(aos|soa)$")))]
	| group_by(.name) | map(map(.cpu_time) | sort | [.[7] / .[4] - 1, 1 - .[1] / .[4]] | max)
	| map(. * .) | add | sqrt * 100' "$SCRATCH/peer.json")
for _ in 1 2 3 4 5; do
	seconds "${run[@]}" --precision "$peer_percent" --time 10 >>"$SCRATCH/seconds"
	jq '.verdict.speedup | [.high / .median - 1, 1 - .low / .median] | max * 100' \
		"$SCRATCH/run.json" >>"$SCRATCH/percent"
done
figure "Google Benchmark's time to a verdict ($(printf %.0f "$peer_seconds") s), over ours" \
	"$(calc "$peer_seconds / $(median <"$SCRATCH/seconds")")" '>=' 10
figure "  our interval, over its $(printf %.1f "$peer_percent")%" \
	"$(calc "$(median <"$SCRATCH/percent") / $peer_percent")" '<=' 1

# Every field is read, so every byte of the three layouts is needed; and a 32-bit index a record.
count=4000000
/usr/bin/time -f %M -o "$SCRATCH/kib" "$LAYOUTLAB" run particle8 --loop read_all --layout soa \
	--layout aosoa8 --order random -n $count --time 0.1 >/dev/null
figure 'memory beyond the layouts and the index list' \
	"$(calc "$(<"$SCRATCH/kib") / 1024 - $count * (3 * 32 + 4) / 2^20")" '<=' 64 ' MiB'
