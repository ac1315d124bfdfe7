#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# test-job.sh JOB: build what one job of "make test" needs, and run it. The output is KTAP.
# test-job.sh NAME_test: the same for one program of the job "host".
# test-job.sh --list: the jobs, in the order that ends soonest.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=selftests/vm/guests.sh
. "$TOP/selftests/vm/guests.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

cd "$TOP"
export EXTRA_CFLAGS=-Werror

# host_tests PATTERN DIR [NAME=VALUE...]
host_tests() {
	# shellcheck disable=SC2206 # It is a pattern.
	local tests=(selftests/user/$1.c) test status=0

	shift
	tests=("${tests[@]%.c}")
	[[ ${tests[*]} != *events_test* ]] || scripts/pmu-events.sh
	build_in "$@" layoutlab "${tests[@]}"
	for test in "${tests[@]}"; do
		echo "# $test"
		LAYOUTLAB=$1/layoutlab "$1/$test" || status=1
	done
	return $status
}

# in_guest GUEST: its suites, then the disassembly of the module that it ran.
in_guest() {
	select_guest "$1"
	select_arch "$arch"
	mkdir -p "$O/vm"
	selftests/vm/run.sh "$1" | tee "$O/vm/$1.tap"
	# The guests without the collection share a module with one that has it.
	[[ $suites != *collection* ]] || selftests/vector_loads.sh "$O/vm/$1.ko" "$triplet-objdump"
}

job_host() {
	host_tests '*_test' "$O"
}

# This is the clang build of the CLI too.
job_sanitize() {
	# Before LLVM 17 the leak check misreads, by chance, a loaded library's thread-local block.
	export ASAN_OPTIONS=intercept_tls_get_addr=0
	host_tests '*_test' "$O/sanitize" CC=clang SANITIZE=1 OPT='-O1 -gline-tables-only'
}

# The loops are borrowed, uninstrumented: those of different threads race on purpose.
job_tsan() {
	local unrandomised=(setarch -R)

	build_in "$O" layoutlab
	build_in "$O/tsan" SANITIZE=thread OPT='-O1 -g1' EXTRA_CFLAGS= LOOPS_FROM="$O" \
		layoutlab selftests/user/threads_test
	# Older run-time libraries cannot cope with as much randomisation as newer kernels have.
	"${unrandomised[@]}" true 2>/dev/null || unrandomised=()
	TSAN_OPTIONS='halt_on_error=1 abort_on_error=1' LAYOUTLAB=$O/tsan/layoutlab \
		"${unrandomised[@]}" "$O/tsan/selftests/user/threads_test"
}

job_fuzz() {
	local fuzzers=(selftests/fuzz/*_fuzz.c) fuzzer corpus seeds

	fuzzers=("${fuzzers[@]%.c}")
	# No fuzzer runs the loops, which are the slowest part to compile, so borrow them.
	build_in "$O" layoutlab
	build_in "$O/fuzz" CC=clang SANITIZE=fuzz OPT='-O1 -gline-tables-only' LOOPS_FROM="$O" \
		"${fuzzers[@]}"
	for fuzzer in "${fuzzers[@]}"; do
		corpus=$O/fuzz/$fuzzer.corpus
		seeds=("${fuzzer%_fuzz}"[.]seeds)
		rm -rf "$corpus"
		mkdir "$corpus"
		check "${fuzzer##*/}" "$O/fuzz/$fuzzer" -seed=1 -artifact_prefix="$O/fuzz/" \
			-max_total_time="${FUZZ_SECONDS:-5}" "$corpus" "${seeds[@]}"
	done
	finish
}

# Debian configured its headers for gcc. Undo the options whose flags clang 14 does not know.
job_clang() {
	local kernel

	kernel=$(selftests/vm/kernel.sh 6.1)
	MODULE=$(scripts/module.sh "$kernel/build" "${strict[@]}" CC=clang CONFIG_CC_IS_CLANG=y \
		CONFIG_GCC_VERSION=0 CONFIG_{CC_IS_GCC,CC_IMPLICIT_FALLTHROUGH,INIT_STACK_ALL_ZERO}= \
		CONFIG_{FUNCTION_TRACER,FTRACE_MCOUNT_USE_CC,RETHUNK,SLS}=)
	MODULE=$MODULE selftests/vm/run.sh 6.1
	selftests/vector_loads.sh "$MODULE"
}

# kunit.py reads the outer level of the KTAP, which has a line for each program.
job_kselftest() {
	local programs=(selftests/*_test.c)

	in_guest 6.12
	check "kunit.py parses the collection's output" \
		says "Ran ${#programs[@]} tests: passed: ${#programs[@]}\b" \
		python3 -B "$KIT/tools/testing/kunit/kunit.py" parse "$O/vm/6.12.tap"
	finish
}

job_corpus() {
	build_in "$O" layoutlab
	selftests/corpus/run.sh profile patch an ed tinycdb
}

job_debian-13() {
	selftests/setup/release_test.sh trixie
}

job_debian-unstable() {
	selftests/setup/release_test.sh sid
}

job_frames() {
	selftests/setup/release_test.sh --frames
}

job_regroup() {
	selftests/setup/regroup_test.sh
}

job_setup() {
	selftests/setup/scripts_test.sh
}

job_install() {
	selftests/setup/install_test.sh
}

job_layers() {
	selftests/setup/layers_test.sh
}

job_harness() {
	selftests/setup/harness_test.sh
}

case $1 in
--list)
	# "kselftest" boots 6.12; "install" and "clang" boot 6.1.
	printf '%s\n' debug host sanitize debian-13 newest arm64-6.1 install inject preempt clang kselftest rt fuzz \
		arm64-6.12 corpus tsan harness regroup setup layers
	;;
*_test) host_tests "$1" "$O" ;;
*) if declare -F "job_$1" >/dev/null; then "job_$1"; else in_guest "$1"; fi ;;
esac
