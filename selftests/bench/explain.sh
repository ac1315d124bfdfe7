#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How long explain takes with its defaults, for each kind of loop.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# explain WHAT ARGUMENT...
explain() {
	local taken

	taken=$(seconds "$LAYOUTLAB" explain "${@:2}")
	figure "explain: $1" "$taken" '<=' 15 ' s'
}

explain 'a built-in' particle6 --loop read_all
explain 'a described loop, at random' particle8 --loop all,read=x+y+z+mass --order random
explain 'a C file' "$TOP/docs/examples/particles.c" --loop drift
