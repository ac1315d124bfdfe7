#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How many times faster `show` is than `pahole -C`. The DWARF is the C library's (libc6-dbg), unless
# DWARF_FILE and DWARF_TYPE name another, such as a vmlinux and tcp_sock.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# pahole warns of each kind of BTF that is newer than it is.
quiet_pahole() {
	pahole "$@" 2>/dev/null
}

# against_pahole WHAT TARGET PAHOLE_ARGUMENT...
against_pahole() {
	local what=$1 target=$2 ours theirs

	shift 2
	for _ in 1 2 3 4 5; do
		ours=$(seconds "$LAYOUTLAB" show "$target")
		theirs=$(seconds quiet_pahole "$@")
		calc "$theirs / $ours"
	done >"$SCRATCH/ratios"
	figure "$what, against pahole" "$(median <"$SCRATCH/ratios")" '>=' 2
}

if [ -r /sys/kernel/btf/vmlinux ]; then
	against_pahole "show btf:task_struct" btf:task_struct -C task_struct /sys/kernel/btf/vmlinux
else
	echo "show btf:task_struct: not measured, since this kernel has no BTF"
fi
file=${DWARF_FILE:-$(cc -print-file-name=libc.so.6)}
type=${DWARF_TYPE:-malloc_state}
against_pahole "show ${file##*/}:$type" "$file:$type" -F dwarf -C "$type" "$file"
