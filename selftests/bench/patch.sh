#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Patched programs against ports by hand to the same layout, the allocator that a patch adds
# against malloc, and the time that a patch takes against a build.

# shellcheck source=selftests/bench/programs.sh
. "$(dirname "$0")/programs.sh"

# vector_loops DIR: how many places gcc vectorises loops at, when it is allowed to.
vector_loops() {
	(cd "$1" && gcc -O3 -march=native -fopt-info-vec-optimized -c ./*.c 2>&1) |
		awk '/loop vectorized/ && !seen[$1]++ { count++ } END { print count + 0 }'
}

against_port() {
	layoutlab_in "$1" patch "$2" --layout "$3" -o "../$1.patch" >/dev/null
	built "$1" patched "$1.patch"
	same_output "$1" patched
	figure "patch, $1: time over the port's" \
		"$(speedup "$1.patched/$1" "$1.port/$1")" '<=' 1.05
	figure "patch, $1: vectorised loops, as in the port" \
		"$(vector_loops "$1.patched")" '>=' "$(vector_loops "$1.port")" ''
}

each_port against_port

cp -r "$BENCH/data/programs/churn" .
built churn plain
for layout in pool 'number/*'; do
	rm -rf churn.patched
	layoutlab_in churn patch message --layout "$layout" -o ../churn.patch >/dev/null
	built churn patched churn.patch
	same_output churn patched
	for threads in 1 2; do
		figure "patch, $layout: time over malloc's, threads: $threads" \
			"$(speedup churn.{patched,plain}"/churn $threads")" '<=' 1
	done
done

slow_sim slow
cp -r slow slow.plain
build=$(seconds make -s -C slow.plain)
first=$(seconds layoutlab_in slow patch body --layout 'pos,vel/*' -o ../slow.patch)
figure "patch: time over a build of 5 s" "$(calc "$first / $build")" '<=' 2
figure "patch: a second patch of that tree" \
	"$(seconds layoutlab_in slow patch body --layout soa -o ../slow.patch)" '<=' 5 s
