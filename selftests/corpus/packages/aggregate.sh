# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# A large network's customer routes, as a routing registry returns them for a prefix filter.

kind='network tool, autoconf'
workload='./aggregate -q <routes'

prepare() {
	./configure
	generate prefixes 15000 >routes
}
