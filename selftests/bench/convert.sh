#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The emitted header's conversions against memcpy(), and its insert and remove against memmove(), on
# the same bytes and in memory that has been touched. The header is compiled with plain -O2.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# Both are beyond the caches: the default count, and ten times that.
sizes=($((2 * $(cache_bytes -1))) $((20 * $(cache_bytes -1))))

# race TARGET TAG LAYOUT
race() {
	local target=$1 tag=$2 layout=$3 record_bytes bytes count operation ratio took
	local -a flags=()

	[ ! -f "$target" ] || flags=(-include "$target")
	record_bytes=$("$LAYOUTLAB" show "$target" --format json | jq .record.size)
	"$LAYOUTLAB" emit "$target" --layout "$layout" --variant scalar --name ps -o "$SCRATCH/ps.h"
	took=$(seconds "${CC:-cc}" -O2 "${flags[@]}" -I"$SCRATCH" -DRECORD="struct $tag" \
		"$BENCH/data/convert.c" -o "$SCRATCH/convert")
	printf '%s, %d bytes, %s: compiled in %.1f s\n' "$tag" "$record_bytes" "$layout" "$took"
	for bytes in "${sizes[@]}"; do
		count=$((bytes / record_bytes | 1))
		"$SCRATCH/convert" "$count" | while read -r operation ratio; do
			figure "  $operation, $count records" "$ratio" '<=' 1.1
		done
	done
}

# race_struct TAG MEMBERS LAYOUT
race_struct() {
	echo "struct $1 { $2 };" >"$SCRATCH/$1.h"
	race "$SCRATCH/$1.h" "$1" "$3"
}

# mixed N: so many members, of one to eight bytes in no pattern.
mixed() {
	local types=(char short int float long double) state=$1 f

	for ((f = 0; f < $1; f++)); do
		state=$(((state * 75 + 74) % 65537))
		printf '%s f%d; ' "${types[state % 6]}" "$f"
	done
}

echo "Time over that of memcpy() or memmove():"
race particle8 particle8 soa
race particle8 particle8 aosoa16
race order order soa
race counters counters soa
race "$TOP/docs/examples/bodies.c" body split
race_struct xyz 'float x, y, z;' soa
race_struct narrow 'char kind, flags; short port; int address; long stamp; float a, b, c; short d;' soa
race_struct odd 'char mac[6], ttl; float normal[3]; short port; char tag[5]; int id;' soa
race_struct mixed40 "$(mixed 40)" soa
race_struct mixed40 "$(mixed 40)" aosoa8
race_struct mixed200 "$(mixed 200)" soa
