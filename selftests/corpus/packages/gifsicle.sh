# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Reduce a picture to 64 colours with dithering, and compress it with loss.

kind='image processing, automake'
build='make -C src gifsicle'
workload='src/gifsicle -O3 --lossy=60 --colors 64 --dither clouds.gif'
tests='make check'

prepare() {
	autoreconf -i
	./configure --disable-gifview --disable-dependency-tracking
	ppmforge -clouds -seed 1 -width 1600 -height 1200 | pnmquant 256 | pamtogif >clouds.gif
}
