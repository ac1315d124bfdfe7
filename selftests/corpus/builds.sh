# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Sourced by run.sh: what its stages share. They see the recipe's variables, and $work, a folder
# for one package's files. Costs are CPU times, which other work on the machine changes little.

# timed FILE COMMAND...: append the command's CPU seconds to FILE.
timed() {
	local TIMEFORMAT='%U %S' status=0

	{ time "${@:2}" 2>&3 || status=$?; } 3>&2 2> >(awk '{ print $1 + $2 }' >>"$1")
	wait $!
	return $status
}

# inside DIR COMMAND: run a recipe's command there.
inside() {
	env -C "$1" timeout 900 sh -c "$2" </dev/null
}

# logged FILE COMMAND...: keep the command's output in FILE, and show its end if it fails.
logged() {
	"${@:2}" &>"$1" || { tail -n 20 "$1" && return 1; }
}

# layoutlab COMMAND ARG...: in the package's tree, with a cache that starts empty.
layoutlab() {
	env -C "$tree" XDG_CACHE_HOME="$work/cache" "$LAYOUTLAB" "$@" </dev/null
}

# row STAGE CELL...: add to the stage's table.
row() {
	(IFS=$'\t' && echo "$package"$'\t'"${*:2}") >>"$RESULTS/$1.tsv"
}

# cells STAGE COLUMN [AWK_CONDITION]: one column of a table, but for figures that were not obtained.
cells() {
	awk -F '\t' "NR > 1 && \$$2 != \"-\" && (${3:-1}) { print \$$2 }" "$RESULTS/$1.tsv"
}

# summarise WHAT median|worst TARGET [UNIT]: a figure from the numbers on standard input, if there are any.
summarise() {
	local numbers

	numbers=$(sort -g)
	[[ $2 == median ]] || numbers=${numbers##*$'\n'}
	[[ -z $numbers ]] || figure "$1, $2" "$(median <<<"$numbers")" '<=' "${@:3}"
}

# allowance: what layoutlab may spend on itself, which is twice one build or 5 seconds.
allowance() {
	awk '{ print ($1 > 2.5 ? 2 * $1 : 5) }' "$work/build-seconds"
}

build_plain() {
	prepare_package
	cp -a "$tree" "$work/plain"
	timed "$work/build-seconds" logged "$work/plain.log" inside "$work/plain" "$build"
	timed "$work/run-seconds" inside "$work/plain" "$workload" >"$work/output"
	[[ -s $work/output ]]
	cksum <"$work/output" >"$work/expected"
	rm "$work/output"
}

# The warnings in a build's log, without the lines and columns that a patch moves.
warnings() {
	sed -nE 's/^([^:]*\/)?([^:/]+):[0-9:]+ warning: /\2: /p' "$1" | sort
}

# in_patched LOG COMMAND
in_patched() {
	PATH=/usr/lib/ccache:$PATH CCACHE_DIR=$CACHE/corpus/ccache CCACHE_MAXSIZE=1G \
		logged "$1" inside "$work/patched" "$2"
}

# build_patched PATCH: from a fresh copy, so that no object is stale. ccache makes that cheap.
build_patched() {
	rm -rf "$work/patched"
	cp -a "$tree" "$work/patched"
	patch -d "$work/patched" -p1 --quiet --fuzz 0 --input "$1"
	in_patched "$1.log" "$build"
	comm -13 <(warnings "$work/plain.log") <(warnings "$1.log") | sed 's/^/new warning: /' |
		{ ! grep .; }
}

# verify PATCH: it builds without new warnings, and passes the workload and the package's tests.
verify() {
	build_patched "$1"
	inside "$work/patched" "$workload" | cksum | diff "$work/expected" -
	[[ -z $tests ]] || in_patched "$1.tests" "$tests"
}
