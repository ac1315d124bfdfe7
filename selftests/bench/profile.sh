#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a profile costs: the instrumented run against the plain one and against valgrind's DHAT,
# layoutlab's own time against a build, and memory against the length of the run.

# shellcheck source=selftests/bench/programs.sh
. "$(dirname "$0")/programs.sh"

# slowdown NAME: the median of three profiles. Each runs the plain and the instrumented program.
slowdown() {
	local ratio dhat

	ratio=$(for _ in 1 2 3; do
		layoutlab_in "$1" profile --format json -- "./$1" |
			jq -e '.counted_run.cpu_seconds / .timed_run.cpu_seconds'
	done | median)
	echo "$ratio" >>ratios
	figure "profile, $1: instrumented over plain" "$ratio" '<=' 3
	dhat=$(seconds valgrind -q --tool=dhat --dhat-out-file=dhat.out "$1.plain/$1")
	figure "profile, $1: instrumented over DHAT" \
		"$(calc "$ratio * $(seconds "$1.plain/$1") / $dhat")" '<=' 1
}

each_port slowdown
figure "profile: instrumented over plain, median" "$(median <ratios)" '<=' 2

slow_sim slow
cp -r slow slow.plain
build=$(seconds make -s -C slow.plain)
total=$(seconds layoutlab_in slow profile --format json -o ../slow.json -- ./sim)
runs=$(jq -e '.timed_run.wall_seconds + .counted_run.wall_seconds' slow.json)
figure "profile: all but its two builds and runs, to a build" \
	"$(calc "($total - 2 * $build - $runs) / $build")" '<=' 2

# peaks TRANSFERS: the peak memory of the instrumented ledger, and of all that layoutlab runs.
peaks() {
	env -C ledger time -f %M -o ../peak "$LAYOUTLAB" profile --format json -- \
		./ledger 100000 "$1" 2>log | jq -e .counted_run.peak_bytes
	cat peak
}

mapfile -t peak < <(peaks 3000000 && peaks 60000000)
figure "profile: program's memory, 20 times the run" "$(calc "${peak[2]} / ${peak[0]}")" '<=' 1.1
figure "profile: layoutlab's memory, 20 times the run" "$(calc "${peak[3]} / ${peak[1]}")" '<=' 1.1
