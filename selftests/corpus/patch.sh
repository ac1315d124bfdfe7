# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The stage "patch": the three costliest records of each package, in each kind of layout. A refusal
# is a result, and is counted by its cause. A patch that does not pass verify() is a failure.

patch_columns() {
	echo package record kind outcome lines cpu_s time/allowed first_obstacle
}

# "RECORD KIND LAYOUT" for each patch to ask for. A field is hot if it has a tenth of the accesses
# of the hottest; the coldest never is, so that a grouping always splits something off. A nested
# struct counts as one field, since it can only move whole.
layouts_to_try() {
	jq -r '.records[:3][] | .name as $record
		| .fields |= (group_by(.name | split(".")[0]) | sort_by(.[0].offset) | map({
			name: (.[0].name | split(".")[0]), uses: (map(.reads + .writes) | add) }))
		| (.fields | sort_by(-.uses)) as $ranked
		| ($ranked[:-1] | map(select(.uses * 10 >= $ranked[0].uses).name)) as $hot
		| (if $hot == (.fields[:$hot | length] | map(.name)) then [.fields[-1].name] + $hot
		   else $hot end | reduce .[] as $name ([]; . - [$name] + [$name])) as $order
		| (select($hot != []) | ["order", "struct:\($order | join(",")),*"],
					["grouping", "\($hot | join(","))/*"], ["soa", "soa"]),
		  ["sorted", "sorted"], ["pool", "pool"]
		| [$record] + . | @tsv' "$work/profile.json"
}

# try_layout RECORD KIND LAYOUT
try_layout() {
	local patch=$work/${1//[^[:alnum:]_]/_}.$2.patch status=0 outcome=accepted lines=- obstacle=-
	local seconds

	timed "$patch.seconds" layoutlab patch "$1" --layout "$3" --build "$build" -o "$patch" \
		2>"$patch.err" || status=$?
	seconds=$(<"$patch.seconds")
	if ((status)); then
		cat "$patch.err"
		obstacle=$(grep -m1 -oE '[^ ]+:[0-9]+: .*' "$patch.err")
		[[ $status == 2 && ! -e $patch ]]
		outcome=refused
	elif [[ -s $patch ]]; then
		lines=$(grep -cE '^[-+]([^-+]|$)' "$patch")
		verify "$patch"
	else
		outcome=unchanged
	fi
	row patch "$1" "$2" $outcome "$lines" "$seconds" \
		"$(awk "BEGIN { printf \"%.2f\", $seconds / $(allowance) }")" "$obstacle"
}

patch_stage() {
	local record sort layout before=$failures

	[[ -e $work/profile.json ]] || check "$package: is profiled" take_profile
	((failures == before)) || return 0
	# So that the first patch's time includes the build and the parsing.
	rm -rf "$work/cache"
	while IFS=$'\t' read -r record sort layout; do
		before=$failures
		check "$package: $record as $layout is refused, or changes nothing visible" \
			try_layout "$record" "$sort" "$layout"
		((failures == before)) || row patch "$record" "$sort" FAILED - - - -
	done < <(layouts_to_try)
}

# acceptance WHAT KINDS TARGET: the share of records with a patch of one of those kinds.
acceptance() {
	local share

	share=$(awk -F '\t' -v kinds="^($2)\$" '
		NR > 1 && $3 ~ kinds { tried[$1, $2]; if ($4 == "accepted") taken[$1, $2] }
		END { for (r in tried) n++; for (r in taken) m++; if (n) print 100 * m / n }
		' "$RESULTS/patch.tsv")
	[[ -z $share ]] || figure "records that take $1" "$share" '>=' "$3" %
}

# shellcheck disable=SC2016 # The conditions are awk's.
patch_figures() {
	figure "patches that failed" "$(cells patch 4 '$4 == "FAILED"' | wc -l)" '<=' 0 ''
	acceptance "a field order" order 80
	acceptance "a pool or a grouping" 'pool|grouping|soa' 50
	cells patch 7 | summarise "patch's time over that allowed" worst 1
	echo
	echo "Refusals by their first obstacle:"
	# Leave out what tells two reasons of one cause apart: places and names.
	awk -F '\t' '$4 == "refused" {
		sub(/^[^ ]+ /, "", $8); sub(/ \(see also .*/, "", $8); $8 = $8 " "
		gsub(" " $2 " ", " RECORD ", $8); gsub(/\047[^\047 ]+\047/, "NAME", $8)
		gsub(/[A-Za-z0-9_]+\(\)/, "FUNCTION()", $8); print $8 }' "$RESULTS/patch.tsv" |
		sort | uniq -c | sort -rn
}
