#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh [STAGE | PACKAGE]...: try layoutlab on Debian's source packages. The stages are profile,
# patch and tune; the default is every stage on every package. The output is KTAP. Each stage ends
# with a table, which is kept in build/corpus/STAGE.tsv, and with its figures beside their targets.

# shellcheck source=selftests/corpus/recipe.sh
. "$(dirname "$0")/recipe.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"
# shellcheck source=selftests/bench/figures.sh
. "$TOP/selftests/bench/figures.sh"
# shellcheck source=selftests/corpus/builds.sh
. "$CORPUS/builds.sh"
# shellcheck source=selftests/corpus/profile.sh
. "$CORPUS/profile.sh"
# shellcheck source=selftests/corpus/patch.sh
. "$CORPUS/patch.sh"
# shellcheck source=selftests/corpus/tune.sh
. "$CORPUS/tune.sh"

LAYOUTLAB=$(realpath "${LAYOUTLAB:-$O/layoutlab}")
RESULTS=$O/corpus

stages=()
packages=()
for word; do
	case $word in
	profile | patch | tune) stages+=("$word") ;;
	*) read_recipe "$word" && packages+=("$word") ;;
	esac
done
((${#stages[@]})) || stages=(profile patch tune)
((${#packages[@]})) || mapfile -t packages < <(basename -s .sh "$CORPUS"/packages/*.sh)

mkdir -p "$RESULTS"
for stage in "${stages[@]}"; do
	"${stage}_columns" | tr ' ' '\t' >"$RESULTS/$stage.tsv"
done

for package in "${packages[@]}"; do
	read_recipe "$package"
	work=$RESULTS/$package
	mkdir -p "$work"
	# The stage "patch" can choose its records from an earlier profile.
	find "$work" -mindepth 1 ! -path "$work/profile.json" -delete
	check "$package: builds and runs as it is" build_plain
	[[ -e $work/expected ]] || continue
	for stage in "${stages[@]}"; do
		"${stage}_stage"
	done
	rm -rf "$work"/{plain,patched,cache}
done

for stage in "${stages[@]}"; do
	{
		echo
		column -t -s $'\t' "$RESULTS/$stage.tsv"
		echo
		"${stage}_figures"
	} | sed 's/^/# /; s/ *$//'
done
finish
