# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The package's own example, at the size of a large scan.

kind='GIF encoder, Meson, shared library'
build='meson setup --buildtype=debugoptimized b && ninja -C b libcgif.so.0.3.0 &&
	cc -O2 -Iinc -o b/example examples/cgif_example.c -Lb -lcgif'
workload='cd b && LD_LIBRARY_PATH=. ./example && cksum *.gif'
tests='meson test -C b'

prepare() {
	sed -i 's/ 1024$/ 6000/' examples/cgif_example.c
}
