# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Build a database of unique keys, and print its statistics.

kind='database, make'
build='make CFLAGS="-O2 -g" cdb'
workload='./cdb -c -m -w words.cdb records 2>/dev/null && ./cdb -s words.cdb'
tests='make CFLAGS="-O2 -g" check'

prepare() {
	generate text 100000 | tr ' ' '\n' | paste -d '_ ' - - - >records
}
