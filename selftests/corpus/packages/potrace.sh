# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Trace four pages of print into outlines.

kind='image tracing, automake'
build='make -C src potrace'
workload='src/potrace -s -o - page.pbm'
tests='make -C src && make -C check check'

prepare() {
	./configure --disable-dependency-tracking
	generate text 240 | pbmtext | pamenlarge 3 >page.pbm
}
