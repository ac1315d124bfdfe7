# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Edit a long file with a global command, then visit lines all over it.

kind='editor, make'
build='make ed'
workload='./ed -s book <commands'
tests='make check'

prepare() {
	./configure
	generate text 50000 >book
	{ echo 'g/ing /s//ING /' && seq 5000 | awk '{ print $1 * 7919 % 50000 + 1 "p" }' &&
		echo Q; } >commands
}
