# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# KTAP for the shell tests. kselftest's ktap_test_result splits its arguments, and hides nothing.

checks=0
failures=0

# check NAME COMMAND...: one test. It fails at the first command in it that does.
check() {
	local output status

	((checks++)) || echo "TAP version 13"
	# Not under "if" or "||", where the shell would ignore "set -e" for the whole test.
	set +e
	output=$(set -e; "${@:2}" 2>&1)
	status=$?
	set -e
	if ((status)); then
		tail -n 24 <<<"$output" | sed 's/^/#   /'
		echo "not ok $checks $1"
		((++failures))
	else
		echo "ok $checks $1"
	fi
}

# says PATTERN COMMAND...: the command succeeds, and its output matches.
says() {
	local output

	output=$("${@:2}" 2>&1) || { echo "$output" && return 1; }
	echo "$output"
	grep -qE -- "$1" <<<"$output"
}

# refuses PATTERN COMMAND...: the command fails, and its output matches.
refuses() {
	local output

	! output=$("${@:2}" 2>&1) || { echo "$output" && return 1; }
	echo "$output"
	grep -qE -- "$1" <<<"$output"
}

finish() {
	echo "1..$checks"
	((failures == 0))
}
