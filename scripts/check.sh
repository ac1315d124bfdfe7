#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# check.sh [--list] [TEST | FILE]...: build and run, or list, some of the tests in selftests/user.
# A file stands for the tests closest to it. The default is the files that differ from HEAD.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

cd "$TOP"

# Each row takes under 20 s on two cores, and has its slowest tests first.
folder_tests() {
	case $1 in
	user/advise/*) echo sweep search search_writers zones explain compare ;;
	user/build/project* | user/build/runtime/*) echo project project_run ;;
	user/build/*) echo c_flags supervise subnormals description inputs ;;
	user/cmd/*) echo run cut_short saved doctor ;;
	user/emit/*) echo emit_property emit ops ;;
	user/profile/counts* | user/source/facts/site*) echo counts counts_property ;;
	user/measure/*) echo run threads threads_cli turns verdict ops counters events distortion custom_record ;;
	user/model/*) echo model_cachegrind model_property sharing model model_tlb ;;
	user/profile/*) echo profile profile_time ;;
	user/rewrite/uses/*) echo uses patch ;;
	user/rewrite/groups/*) echo groups ;;
	user/rewrite/*) echo patch edits ;;
	user/tune/*) echo tune tune_outputs tune_verdict ;;
	user/report/*) echo report brevity saved html compare ;;
	user/source/c/*) echo c_loops c_linked c_parse c_build c_record c_elements chain remedies ;;
	user/source/debug/*) echo pahole debug_types debug_parts ;;
	user/source/*) echo run description indices ;;
	user/* | selftests/user/support/*) echo run saved count report doctor ;;
	kmod/*/*) echo lasting trial described layout ;;
	esac
}

# tests_for TEST | FILE: a file has its folder's tests, and the test of its own name.
tests_for() {
	local name=${1##*/}

	name=${name%.[ch]}
	name=${name%_test}
	if [[ -e selftests/user/${name}_test.c ]]; then
		echo "$name"
	elif [[ $1 != *[/.]* ]]; then
		die "there is no selftests/user/${name}_test.c"
	fi
	folder_tests "$1"
}

run=(scripts/test.sh)
[[ ${1:-} != --list ]] || { run=(echo) && shift; }
wanted=("$@")
# A name with no folder would be taken for a test's.
(($#)) || mapfile -t wanted < <({ git diff --name-only HEAD && git ls-files -o --exclude-standard; } |
	grep /)
names=$(for word in "${wanted[@]}"; do tests_for "$word"; done)
mapfile -t tests < <(xargs -rn1 <<<"$names" | awk '!seen[$0]++ { print $0 "_test" }')
((${#tests[@]})) || die "no test is close to what has changed" \
	"Name some, as in: make check TESTS='model sweep'"
exec "${run[@]}" "${tests[@]}"
