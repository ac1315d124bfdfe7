# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The facets of the convex hull of some points.

kind='polyhedra, automake and libtool, shared library'
build='make -C lib-src libcdd.la && make -C src cddexec'
workload='src/cddexec --rep <points.ext'

prepare() {
	autoreconf -i
	./configure --disable-static --disable-dependency-tracking
	generate points 40 >points.ext
}
