#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What takes a boot of its own: that run.sh can fail, without which a guest's pass means nothing;
# the shell of "make vm"; the ABI page; machines on which the module must refuse or the collection skip.
#
# shellcheck disable=SC2016 # What is in single quotes is for another shell.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

# The guest that boots soonest.
guest() {
	"$TOP/selftests/vm/run.sh" arm64-6.12 "$@"
}

returns_status() {
	local status=0

	guest 'exit 7' || status=$?
	((status == 7))
}

# skips COMMAND: after the guest's command, each program skips and says why.
skips() {
	local log

	log=$(guest "rmmod layoutlab; $1")
	echo "$log"
	grep -qE '^# (ok [0-9]+ .*|1\.\.0 )# SKIP +[^ ]' <<<"$log"
	[[ $log != *"not ok"* ]]
}

screen=$O/vm/shell.log

await() {
	timeout 600 sh -c 'until grep -q "$0" "$1"; do sleep 0.2; done' "$1" "$screen"
}

# The guest's serial port drops what is typed before the prompt.
typist() {
	await 'tmp #\|^status'
	echo 'echo $TERM $(stty size) $(cat /sys/kernel/layoutlab/experiment); exit'
	await '^status'
}

shell_fits_the_terminal() {
	: >"$screen"
	typist | TERM=vt220 script -qfc 'stty rows 43 cols 132
		"$TOP/selftests/vm/run.sh" arm64-6.12 --shell; echo status $?' /dev/null >>"$screen"
	says '^vt220 43 132 particle8' cat "$screen"
	grep -q '^status 0' "$screen"
}

files_match_the_abi_page() {
	guest 'cd /sys/kernel/layoutlab; echo 10 >count; echo aos >layouts; echo move >loop
		echo run >command; find $PWD -type f' | sed 's|/move/aos/|/<loop>/<layout>/|' | sort |
		diff - <(sed -n 's|^What:\s*\(.*[^/]\)$|\1|p' "$TOP"/docs/ABI/testing/* | sort)
}

as_nobody='echo nobody:x:65534:65534::/tmp:/bin/sh >/etc/passwd
	cp -r /kselftest /tmp; chown -R 65534 /tmp/kselftest; su nobody -c'

check "the command's exit status is returned" returns_status
check "a kernel warning fails the run" refuses 'warned' guest "echo '<4>trouble' >/dev/kmsg"
check "a panic fails the run" refuses 'crashed' guest 'echo c >/proc/sysrq-trigger'
TIMEOUT=2 check "a hang fails the run" refuses 'did not finish' guest 'while :; do :; done'
check "the shell has the module, and the terminal's type and size" shell_fits_the_terminal
check "the module's files are those of the ABI page" files_match_the_abi_page
# With interrupts off that clock stands still, so a slice would never end.
APPEND=clocksource=jiffies TIMEOUT=120 check "the module refuses a clock that only ticks" \
	says 'clock is too coarse' guest 'cd /sys/kernel/layoutlab; echo off >irqs; echo 100 >count
		! echo prepare >command && cat error'
check "the collection skips without the module" \
	skips 'rm $LAYOUTLAB_KO; unset LAYOUTLAB_KO; /kselftest/run_kselftest.sh'
check "the collection skips without root" skips "$as_nobody /tmp/kselftest/run_kselftest.sh"
finish
