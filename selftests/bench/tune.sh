#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What tune promises against what hyperfine measures on the applied patch, that patch against a
# port by hand, and the time to tune a program that builds in 5 s and runs in 1 s.

# shellcheck source=selftests/bench/programs.sh
. "$(dirname "$0")/programs.sh"

against_port() {
	local promised gains

	layoutlab_in "$1" tune --time 25 --patch "../$1.patch" --format json -o "../$1.json" \
		-- "./$1" >/dev/null
	if [ ! -e "$1.patch" ]; then
		figure "tune, $1: patches offered" 0 '>=' 1 ''
		return
	fi
	built "$1" tuned "$1.patch"
	same_output "$1" tuned
	promised=$(jq -e .verdict.speedup.median "$1.json")
	mapfile -t gains < <(speedup "$1".{plain,tuned,port}"/$1")
	figure "tune, $1: $(printf 'promise of %.2fx, off hyperfine by' "$promised")" \
		"$(calc "100 * sqrt(($promised / ${gains[0]} - 1) ^ 2)")" '<=' 10 %
	figure "tune, $1: speed over the port's" "$(calc "${gains[0]} / ${gains[1]}")" '>=' 1
}

each_port against_port

slow_sim slow
steps=$(calc "int(500 / $(seconds sim.plain/sim 500000 500))")
figure "tune: a build of 5 s and a run of 1 s" \
	"$(seconds layoutlab_in slow tune --patch ../slow.patch -- ./sim 500000 "$steps")" '<=' 60 s
figure "tune: patches offered in that time" "$(find . -name slow.patch | wc -l)" '>=' 1 ''
