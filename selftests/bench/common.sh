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

# shellcheck source=selftests/bench/figures.sh
. "$BENCH/figures.sh"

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
