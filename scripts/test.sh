#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# test.sh [JOB...]: run the jobs of test-job.sh, one a CPU, and add up their KTAP results.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

logs=$O/test
job_script=$TOP/scripts/test-job.sh

# tally LOG...: "N passed, N failed, N skipped".
tally() {
	awk '/^(# )*not ok / { failed++ }
	     /^(# )*ok / && !/ selftests: / { /# SKIP/ ? skipped++ : passed++ }
	     END { printf "%d passed, %d failed", passed, failed
		   print skipped ? ", " skipped " skipped" : "" }' "$@"
}

# The skips in a job's log that allowed-skips does not excuse on this machine.
unexcused_skips() {
	local excuses=(-e '^$') lacked pattern

	while read -r lacked pattern; do
		[[ -e $lacked ]] || excuses+=(-e "$pattern")
	done < <(grep '^[^#]' "$TOP/selftests/allowed-skips")
	grep -aE '^(# )*(ok .*|1\.\.0 )# SKIP' "$2" | sed "s/^/$1: /" | grep -Ev "${excuses[@]}"
}

run_job() {
	local job=$1 log=$logs/$1.log status=0 skips TIMEFORMAT='# %R s, CPU %U s user + %S s system'

	SECONDS=0
	{ time timeout --foreground -k 10 3000 "$job_script" "$job"; } </dev/null &>"$log" ||
		status=$?
	skips=$(unexcused_skips "$job" "$log" | sed 's/^/not ok - needless skip: /') || true
	[[ -z $skips ]] || echo "$skips" >>"$log"
	case $status:$(tally "$log") in
	*"passed, "[1-9]*) ;;
	0:"0 passed"*) echo "not ok - $job ran no test" >>"$log" ;;
	[1-9]*) echo "not ok - $job ended with status $status" >>"$log" ;;
	esac
	printf '%-21s %4d s   %s\n' "$job" $SECONDS "$(tally "$log")"
}

show_failures() {
	local log

	for log in "$logs"/*.log; do
		grep -aqE '^(# )*not ok ' "$log" || continue
		printf '\n==== %s\n' "$log"
		grep -aE -B25 '^(# )*not ok ' "$log" | tail -n 200
	done
}

jobs=("$@")
((${#jobs[@]})) || mapfile -t jobs < <("$job_script" --list)
rm -rf "$logs"
mkdir -p "$logs"
"$TOP/scripts/kit.sh"
echo "Running ${jobs[*]}"

# Background jobs of a script ignore Ctrl-C, so pass it on to the process group.
trap 'trap - TERM; kill 0' INT
running=0
for job in "${jobs[@]}"; do
	((running++ < $(nproc))) || wait -n
	run_job "$job" &
done
wait

show_failures
tally "$logs"/*.log | tee "$logs/totals"
grep -q ' 0 failed' "$logs/totals"
