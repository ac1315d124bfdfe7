# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the benchmarks and the corpus: arithmetic, timing, and the lines of a report.

# calc EXPRESSION
calc() {
	awk "BEGIN { printf \"%.6g\\n\", $1 }"
}

# The median of the numbers on standard input, one a line.
median() {
	sort -g | awk '{ v[NR] = $1 } END { print (v[int((NR + 1) / 2)] + v[int(NR / 2) + 1]) / 2 }'
}

# seconds COMMAND...: how long one run takes. Its output is dropped.
seconds() {
	local start=$EPOCHREALTIME

	"$@" >/dev/null || return
	calc "$EPOCHREALTIME - $start"
}

# figure WHAT VALUE '>='|'<=' TARGET [UNIT]: one line of the report. The default unit is a ratio.
figure() {
	local word=met

	[ -n "$2" ] || { echo "$1: not obtained" >&2 && return 1; }
	[ "$(calc "($2 $3 $4)")" = 1 ] || word=SHORT
	printf '%-52s %8.3g%-4s %2s %-6s %s\n' "$1" "$2" "${5-x}" "$3" "$4" "$word"
}

# speedup COMMAND OTHER...: how many times faster than the first each other command is, one a line.
# They take turns, since a machine's speed drifts, and each ratio is the median over the turns.
speedup() {
	local turn index times

	times=$(for ((turn = 0; turn < ${TURNS:-9}; turn++)); do
		hyperfine --runs 1 --style none --output pipe --export-json /dev/fd/3 "$@" 3>&1 || exit
	done) || return
	for ((index = 1; index < $#; index++)); do
		jq ".results | select(length == $#) | .[0].mean / .[$index].mean" <<<"$times" | median
	done
}
