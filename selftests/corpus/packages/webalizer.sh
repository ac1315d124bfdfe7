# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# A month of a small site's log.

kind='log analyser, autoconf'
build='make webalizer'
workload='./webalizer -Q -i -b -p -n example -o report access.log && grep -v "^#" report/webalizer.current'

prepare() {
	# It saves a URL's "files" without ever setting it, and so prints what malloc() left there.
	sed -i 's/malloc(sizeof(struct unode))/calloc(1, sizeof(struct unode))/' hashtab.c
	autoconf
	./configure
	mkdir report
	generate weblog 500000 >access.log
}
