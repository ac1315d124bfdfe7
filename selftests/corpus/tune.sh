# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The stage "tune": each package's verdict. A patch that is offered must pass verify(), and
# hyperfine times it against the plain build. Its figures need an idle machine.

tune_columns() {
	echo package wall_s promised hyperfine error_% verdict
}

check_tune() {
	local patch=$work/tune.patch start=$SECONDS seconds promised measured

	logged "$work/tune.log" layoutlab tune --build "$build" --patch "$patch" --format json \
		-o "$work/tune.json" -- sh -c "$workload"
	seconds=$((SECONDS - start))
	if [[ ! -e $patch ]]; then
		jq -e '.verdict.layout == "original"' "$work/tune.json"
		row tune $seconds - - - "original: $(jq -r .keeping "$work/tune.json")"
		return
	fi
	verify "$patch"
	# The tests may have built it again, with other flags.
	build_patched "$patch"
	promised=$(jq -e '.verdict.speedup.median * 100 | round / 100' "$work/tune.json")
	measured=$(speedup "cd '$work/plain' && $workload" "cd '$work/patched' && $workload")
	row tune $seconds "$promised" "$(printf %.2f "$measured")" \
		"$(awk "BEGIN { printf \"%.0f\", 100 * sqrt(($promised / $measured - 1) ^ 2) }")" \
		"$(jq -r '.verdict.changes | map("\(.record) as \(.layout)") | join("; ")' \
			"$work/tune.json")"
}

tune_stage() {
	check "$package: is tuned, and any patch changes nothing visible" check_tune
}

# shellcheck disable=SC2016 # The conditions are awk's.
tune_figures() {
	cells tune 5 | summarise "error of the promise, against hyperfine" worst 10 %
	figure "packages at 1.1x or more, by hyperfine" "$(cells tune 4 '$4 >= 1.1' | wc -l)" '>=' 5 ''
	figure "packages at 1.5x or more, by hyperfine" "$(cells tune 4 '$4 >= 1.5' | wc -l)" '>=' 2 ''
}
