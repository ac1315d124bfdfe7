# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Look for files in 20 seconds of a web server's saved traffic.

kind='forensics, automake, flex and yacc'
build='make LIBS="-lpcap -lfl"'
workload='./tcpxtract -c tcpxtract.conf -f web.pcap -o found && cat found/* | cksum'

prepare() {
	autoreconf -fi
	./configure
	mkdir found
	generate capture 40000 >web.pcap
}
