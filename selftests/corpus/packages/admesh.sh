# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
#
# Check and repair a mesh of the size that a 3D scanner gives.

kind='mesh repair, automake and libtool, shared library'
workload='./admesh torus.stl'
tests='PATH=$PWD:$PATH sh debian/tests/regression'

prepare() {
	autoreconf -i
	./configure --disable-static
	generate torus 1000000 >torus.stl
}
