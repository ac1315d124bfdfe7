# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Compress a long book.

kind='compression, make'
build='make bzip2'
workload='LD_LIBRARY_PATH=. ./bzip2 -c book'
tests='make test'

prepare() {
	generate text 80000 >book
}
