# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# A hard random formula. The solver's status of 10 or 20 is its answer.

kind='SAT solver, make'
build='make picosat'
workload='./picosat hard.cnf; test $? -ge 10'

prepare() {
	./configure.sh
	generate cnf 250 >hard.cnf
}
