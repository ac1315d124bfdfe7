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

# likwid_speed KERNEL BYTES THREADS: bytes of the array a nanosecond, over about 50 ms.
likwid_speed() {
	local iterations=$((2000000000 / $2 + 3))

	likwid-bench -t "$1" -w "N:$2B:$3" -i $iterations 2>/dev/null |
		awk -v n=$iterations '/^Time:/ { t = $2 } /^Size \(Byte\):/ { b = $3 }
			END { print (t ? b * n / t / 1e9 : 0) }'
}

# likwid_best PREFIX BYTES THREADS: the fastest of those kernels.
likwid_best() {
	local kernel

	for kernel in $(likwid-bench -a | grep -oE "^$1(_(sse|avx|avx512))? "); do
		[[ $kernel != *avx512 ]] || grep -qw avx512f /proc/cpuinfo || continue
		echo "$(likwid_speed "$kernel" "$2" "$3") $kernel"
	done | sort -gr | awk 'NR == 1 { print $2 }'
}

# soa_speed TARGET LOOP BYTES OPTION...: as likwid_speed. Both tools take the system's default pages.
soa_speed() {
	local pages=base

	! grep -qF '[always]' /sys/kernel/mm/transparent_hugepage/enabled || pages=huge
	"$LAYOUTLAB" run "$1" --loop "$2" --layout soa -n $(($3 / 4)) "${@:4}" --time 0.3 \
		--pages $pages --format json | jq '4 / .results[1].ns_per_record.median'
}
