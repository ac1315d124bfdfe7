#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The worked example of docs/kernel-structs.md, on Debian's Linux 6.1: the patched header must compile,
# and the compiled struct must touch the lines that the model promised, unless the patch said why not.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

tables=$CACHE/net_cachelines/Documentation/networking/net_cachelines
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# lines_of RESULT FILTER: the lines of one object for each loop, in the layouts that the filter keeps.
lines_of() {
	jq -c "[.results[] | select(.layout | $2) | .model.object_lines]" "$1"
}

# regroups STRUCT HEADER USER: USER is a header with code that uses the struct.
regroups() {
	local model=("$O/layoutlab" model --loops "$tables/$1.rst" --format json) before promised compiled

	mkdir "$work/$1"
	cd "$work/$1"
	"${model[@]}" "$kernel/vmlinuz:$1" -o order.json
	before=$(lines_of order.json '. == "aos"')
	promised=$(lines_of order.json 'startswith("struct:")')
	cp "$kernel"/usr/src/*-common/include/linux/"$2" .
	"$O/layoutlab" patch --header "$2" "$1" --layout order.json -o regroup.patch 2>notes
	patch -p1 <regroup.patch
	printf '#include "%s"\n#include <%s>\nstruct %s object;\n' "$2" "$3" "$1" >use.c
	echo 'obj-m := use.o' >Kbuild
	kernel_make -s -C "$kernel/build" M="$PWD" KCFLAGS=-Werror use.o
	"${model[@]}" "use.o:$1" --singly --layout aos -o after.json
	compiled=$(lines_of after.json '. == "aos"')
	echo "before: $before, promised: $promised, compiled: $compiled"
	[[ $compiled == "$promised" ]] || grep 'keeps its ____cacheline_aligned' notes
	jq -en "($compiled | add) < 0.7 * ($before | add)"
}

build_in "$O" layoutlab
cached "$CACHE/net_cachelines" extract_kernel '*/Documentation/networking/net_cachelines'
kernel=$("$TOP/selftests/vm/kernel.sh" 6.1)
check "tcp_sock is regrouped" regroups tcp_sock tcp.h net/tcp.h
check "net_device is regrouped" regroups net_device netdevice.h linux/etherdevice.h
check "show finds a bit-field in an image" says 'rate_app_limited +u8:1' \
	"$O/layoutlab" show "$kernel/vmlinuz:tcp_sock"
check "arm64's image is a target" says '^tcp_sock: ' \
	"$O/layoutlab" show "$("$TOP/selftests/vm/kernel.sh" arm64-6.1)/vmlinuz:tcp_sock"
check "another struct's table is refused" refuses 'lacks most of the members' \
	"$O/layoutlab" model "$kernel/vmlinuz:tcp_sock" --loops "$tables/net_device.rst"
finish
