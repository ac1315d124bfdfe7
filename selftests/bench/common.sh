# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by each benchmark. It sets $LAYOUTLAB, $TOP, $BENCH and $SCRATCH, which goes at the end.

set -euo pipefail

BENCH=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
TOP=$(dirname "$(dirname "$BENCH")")
LAYOUTLAB=${LAYOUTLAB:-$TOP/build/layoutlab}
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT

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

	[ "$(calc "($2 $3 $4)")" = 1 ] || word=SHORT
	printf '%-52s %8.3g%-4s %2s %-6s %s\n' "$1" "$2" "${5-x}" "$3" "$4" "$word"
}

# program NAME: builds selftests/bench/NAME.c against the CLI's library, and prints its path.
program() {
	local out

	out=$(realpath --relative-to="$TOP" "$(dirname "$LAYOUTLAB")")
	make -s -C "$TOP" O="$out" "$out/selftests/bench/$1" >&2
	realpath "$TOP/$out/selftests/bench/$1"
}

# cache_bytes INDEX: the size of a data cache; 0 is L1 and -1 the last level.
cache_bytes() {
	"$LAYOUTLAB" model point -n 2 --format json | jq ".machine.caches[$1].bytes"
}
