# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Merge a block list into the fewest networks.

kind='network tool, automake'
build='make netmask'
workload='./netmask -n -f routes'
tests='./testscript'

prepare() {
	autoreconf -i
	./configure
	generate prefixes 15000 >routes
}
