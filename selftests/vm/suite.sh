#!/bin/sh
# SPDX-License-Identifier: GPL-2.0
#
# suite.sh SUITE...: run tests inside a guest. Fails if any of them does.

failed=0

programs() {
	for program; do
		echo "# $program"
		"$program" || failed=1
	done
}

# run_kselftest.sh exits 0 whatever its tests did.
suite_collection() {
	/kselftest/run_kselftest.sh "$@" 2>&1 | tee /tmp/collection.log
	grep -q '^ok ' /tmp/collection.log && ! grep -q '^not ok ' /tmp/collection.log || failed=1
}

# A system call takes twenty times as long on the debug kernel.
suite_slow_collection() {
	suite_collection --override-timeout 300
}

# When one of its own allocations fails, kmemleak prints under a lock of its own. Together with a
# pinned task's CPU going offline, lockdep finds a cycle in that, so this has a boot to itself.
suite_inject() {
	programs /selftests/faults/inject_test
}

# On the debug kernel these thin out their long series, so a stock kernel runs them in full.
suite_faults() {
	for test in /selftests/faults/*_test; do
		case $test in
		*/preempt_test | */inject_test) ;;
		*) programs "$test" ;;
		esac
	done
}

suite_preempt() {
	programs /selftests/faults/preempt_test
}

suite_pmu() {
	programs /selftests/pmu/*_test
}

# kmemleak reports an object once it is five seconds old and two scans have found it unchanged.
suite_leaks() {
	kmemleak=/sys/kernel/debug/kmemleak
	[ ! -d /sys/module/layoutlab ] || rmmod layoutlab || failed=1
	echo scan >$kmemleak && sleep 5 && echo scan >$kmemleak && cat $kmemleak >/tmp/leaks
	if [ -f /tmp/leaks ] && [ ! -s /tmp/leaks ]; then
		echo "ok 1 kmemleak finds no leak"
	else
		sed 's/^/# /' /tmp/leaks
		echo "not ok 1 kmemleak finds no leak"
		failed=1
	fi
}

for suite; do
	"suite_$suite"
done
[ $failed = 0 ]
