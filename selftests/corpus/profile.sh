# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The stage "profile": each package is profiled, and its instrumented build prints the same.

profile_columns() {
	echo package build_s run_s instrumented/plain own_s own/allowed costliest share
}

# The command leaves the checksum of each run's output outside layoutlab's copy of the tree.
take_profile() {
	rm -f "$work/profile.json"
	timed "$work/profile-seconds" logged "$work/profile.log" layoutlab profile --build "$build" \
		--format json -o "$work/profile.json" -- \
		bash -o pipefail -c "{ $workload; } | cksum >>'$work/profiled'"
}

check_profile() {
	take_profile
	[[ $(wc -l <"$work/profiled") -ge 2 ]]
	sort -u "$work/profiled" | diff "$work/expected" -
	jq -e '[.records[].fields[] | .reads + .writes] | add > 0' "$work/profile.json"
	# The user's own builds are two, one plain and one instrumented.
	jq -r --arg package "$package" --argjson build "$(<"$work/build-seconds")" \
		--argjson total "$(<"$work/profile-seconds")" --argjson allowed "$(allowance)" '
		def short: . * 100 | round / 100;
		.timed_run.cpu_seconds as $plain | .counted_run.cpu_seconds as $counted
		| ($total - 2 * $build - $plain - $counted) as $own
		| [$package, ($build, $plain, $counted / $plain, $own, $own / $allowed | short),
		   .records[0].name, (.records[0].time_share | if . then short else "-" end)]
		| @tsv' "$work/profile.json" >>"$RESULTS/profile.tsv"
}

profile_stage() {
	check "$package: is profiled, and prints the same when instrumented" check_profile
}

profile_figures() {
	cells profile 4 | summarise "instrumented run over plain" median 2
	cells profile 4 | summarise "instrumented run over plain" worst 3
	cells profile 6 | summarise "profile's own time over that allowed" worst 1
}
