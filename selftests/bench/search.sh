#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The default verdict on five-field records against the best of all 52 groupings. One run measures
# them all. The least of so many noisy times is too low, so a fresh run then sets the three best
# against the pick.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

cat >"$SCRATCH/five.c" <<'END'
struct mixed { double a; float b; char c[40]; double d; int e; } mixed;
struct even { double a, b, c, d, e; } even;
struct wide { char a[24]; long b; char c[100]; int d; char e[16]; } wide;
END
gcc -g -c -o "$SCRATCH/five.o" "$SCRATCH/five.c"

# groupings SO_FAR FIELD...: each way to add the fields to the groups of SO_FAR.
groupings() {
	local groups joined i

	if (($# == 1)); then
		echo "$1"
		return
	fi
	IFS=/ read -ra groups <<<"$1"
	for i in "${!groups[@]}"; do
		joined=("${groups[@]}")
		joined[i]+=,$2
		groupings "$(IFS=/ && echo "${joined[*]}")" "${@:3}"
	done
	groupings "$1/$2" "${@:3}"
}

# ranking ARGUMENTS... <LAYOUTS: "TIME LAYOUT" for the mix of the loops, the fastest first.
ranking() {
	local layouts

	mapfile -t layouts < <(sed 's/^/--layout=/')
	"$LAYOUTLAB" run "$@" "${layouts[@]}" --format json | jq -r '
		(.loops | map({ (.name): .weight }) | add) as $weight
		| .results | group_by(.layout)[]
		| "\(map(.ns_per_record.median * .visits * $weight[.loop]) | add) \(.[0].layout)"' |
		sort -g
}

# contest NAME ARGUMENTS...
contest() {
	local name=$1 pick

	shift
	pick=$("$LAYOUTLAB" run "$@" --format json | jq -r '.verdict.layout // empty')
	if [ -z "$pick" ]; then
		echo "search, $name: the machine is too noisy for a verdict"
		return
	fi
	groupings a b c d e | ranking "$@" --time 4 >"$SCRATCH/all"
	{ echo "$pick" && awk 'NR <= 3 { print $2 }' "$SCRATCH/all"; } |
		ranking "$@" --precision 1 --time 3 >"$SCRATCH/best"
	figure "search, $name: $pick to the best of 52" \
		"$(awk -v pick="$pick" 'NR == 1 { best = $1 } $2 == pick { print $1 / best }' \
			"$SCRATCH/best")" '<=' 1.05
}

contest "two lookups" "$SCRATCH/five.o:mixed" -n 200000 --order random \
	--loop one,read=a+e --loop two,read=d,write=b
contest "scan and lookup" "$SCRATCH/five.o:even" -n 250000 \
	--loop scan,read=a,weight=8 --loop lookup,read=b+d,write=e,order=random
contest "shared field" "$SCRATCH/five.o:wide" -n 80000 \
	--loop scan,read=b+d,weight=4 --loop lookup,read=a+d,write=e,order=random
