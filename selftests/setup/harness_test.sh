#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A guest's pass means something only if run.sh can fail. Also the collection on a machine
# where it must skip.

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

as_nobody='echo nobody:x:65534:65534::/tmp:/bin/sh >/etc/passwd
	cp -r /kselftest /tmp; chown -R 65534 /tmp/kselftest; su nobody -c'

check "the command's exit status is returned" returns_status
check "a kernel warning fails the run" refuses 'warned' guest "echo '<4>trouble' >/dev/kmsg"
check "a panic fails the run" refuses 'crashed' guest 'echo c >/proc/sysrq-trigger'
TIMEOUT=2 check "a hang fails the run" refuses 'did not finish' guest 'while :; do :; done'
# shellcheck disable=SC2016 # For the guest's shell.
check "the collection skips without the module" \
	skips 'rm $LAYOUTLAB_KO; unset LAYOUTLAB_KO; /kselftest/run_kselftest.sh'
check "the collection skips without root" skips "$as_nobody /tmp/kselftest/run_kselftest.sh"
finish
