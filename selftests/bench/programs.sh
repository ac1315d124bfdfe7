# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the benchmarks of whole programs, in place of common.sh.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/common.sh"

export XDG_CACHE_HOME=$SCRATCH/cache
cd "$SCRATCH"

# each_port FUNCTION: call it with NAME RECORD LAYOUT for each program that has a port by hand.
# The folder NAME then holds its source, and NAME.plain and NAME.port its builds.
each_port() {
	local source record layout name

	while read -r -u 4 source record layout; do
		name=${source##*/}
		cp -r "$TOP/$source" "$name"
		built "$name" plain
		cp -r "$name" "$name.port"
		cp "$BENCH/data/ports/$name"/* "$name.port"
		make -s -C "$name.port"
		same_output "$name" port
		"$1" "$name" "$record" "$layout"
	done 4< <(grep -v '^#' "$BENCH/data/ports/table")
}

# built NAME SUFFIX [PATCH]: build a copy of the folder NAME, as NAME.SUFFIX.
built() {
	cp -r "$1" "$1.$2"
	(($# == 2)) || patch -s -d "$1.$2" -p1 <"$3"
	make -s -C "$1.$2"
}

# same_output NAME SUFFIX
same_output() {
	cmp <("$1.plain/$1") <("$1.$2/$1")
}

# layoutlab_in DIR ARG...: show its progress only if it fails.
layoutlab_in() {
	env -C "$1" "$LAYOUTLAB" "${@:2}" 2>"$SCRATCH/log" || { cat "$SCRATCH/log" >&2 && return 1; }
}

# slow_sim DIR: the example "sim", with files added until it takes 5 s to build. Each includes
# the record's header, so that a change of layout compiles them all.
slow_sim() {
	local total=0 file=0 i

	cp -r "$TOP/docs/examples/sim" "$1"
	while [ "$(calc "($total < 5)")" = 1 ]; do
		{
			echo '#include "world.h"'
			for i in {1..100}; do
				echo "double moment_${file}_$i(const struct world *w) { double sum = 0;"
				echo "for (size_t n = 0; n < w->count; n++) if (w->bodies[n].id % $i == 0) {"
				echo "sum += w->bodies[n].mass * w->bodies[n].pos.x; } return sum; }"
			done
		} >"$1/extra$file.c"
		printf 'sim: extra%d.o\nextra%d.o: world.h\n' $file $file >>"$1/Makefile"
		total=$(calc "$total + $(seconds make -s -C "$1" "extra$file.o")")
		((++file))
	done
	make -s -C "$1" clean
}
