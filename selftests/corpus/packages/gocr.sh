# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# One full page of print.

kind='character recognition, autoconf'
build='make -C src gocr'
workload='src/gocr page.pbm'
tests='bash bin/gocr_chk.sh examples'

prepare() {
	./configure --with-netpbm=no
	generate text 60 | pbmtext -space 1 -lspace 3 | pamenlarge 2 >page.pbm
}
