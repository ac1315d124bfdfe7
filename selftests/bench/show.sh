#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How many times faster `show` is than `pahole -C`. Both stop at the first definition, so the types
# are taken from all along the DWARF of the large file that DWARF_FILE names, such as a vmlinux.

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

# all_along WHAT FILE
all_along() {
	local types percent type

	mapfile -t types < <(quiet_pahole -F dwarf --sizes "$2" | awk '$2 && !seen[$1]++ { print $1 }')
	for percent in 10 50 100; do
		type=${types[(${#types[@]} - 1) * percent / 100]}
		against_pahole "show $1, type at $percent%" "$2:$type" -F dwarf -C "$type" "$2"
	done
}

if [ -n "${DWARF_FILE:-}" ]; then
	all_along "${DWARF_FILE##*/}" "$DWARF_FILE"
else
	echo "show ELF:TYPE: not measured, since DWARF_FILE names no vmlinux"
fi
