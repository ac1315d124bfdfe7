#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The emitted header's conversions against memcpy(), and its insert and remove against memmove(), on
# the same bytes and in memory that has been touched. The header is compiled with plain -O2.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# race LABEL TARGET TYPE LAYOUT LIMIT COUNT...: LIMIT is for the conversions; "-" sets no targets.
race() {
	local label=$1 target=$2 type=$3 layout=$4 limit=$5 count operation ours peer
	local -a flags=()

	shift 5
	[ ! -f "$target" ] || flags=(-include "$target")
	"$LAYOUTLAB" emit "$target" --layout "$layout" --name ps -o "$SCRATCH/ps.h"
	"${CC:-cc}" -O2 "${flags[@]}" -I"$SCRATCH" -DRECORD="$type" "$BENCH/data/convert.c" \
		-o "$SCRATCH/convert"
	for count in "$@"; do
		"$SCRATCH/convert" "$count" | while read -r operation ours peer; do
			local what="$operation, $count $label, $layout"

			case $limit,$operation in
			-,*) printf '%-52s %8.3gx\n' "$what" "$(calc "$ours / $peer")" ;;
			*_aos) figure "$what" "$(calc "$ours / $peer")" '<=' "$limit" ;;
			*) figure "$what" "$(calc "$ours / $peer")" '<=' 1.1 ;;
			esac
		done
	done
}

cat >"$SCRATCH/narrow.h" <<'END'
struct narrow { char kind, flags; short port; int address; long stamp; float a, b, c; short d; };
END

echo "Time over that of memcpy() or memmove(), beyond the caches:"
race particle8 particle8 'struct particle8' soa 1.05 8000000
race particle8 particle8 'struct particle8' aosoa16 1.05 8000000
race order order 'struct order' soa 1.3 1500001
race counters counters 'struct counters' soa 1.3 7000003
race narrow "$SCRATCH/narrow.h" 'struct narrow' soa 1.3 5000001
race bodies "$TOP/docs/examples/bodies.c" 'struct body' split 1.3 1500001
echo "Within the caches, where a plain copy moves whole aligned vectors:"
race particle8 particle8 'struct particle8' soa - 100 10000
race narrow "$SCRATCH/narrow.h" 'struct narrow' soa - 10000
