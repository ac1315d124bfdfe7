# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Compress a text on two threads, at the level where the package's own code does the work.

kind='compression, make, threads'
build='make pigz'
workload='./pigz -11 -I 3 -p 2 -n -c book'
tests='make test'

prepare() {
	generate text 5000 >book
}
