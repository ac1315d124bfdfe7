#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# From a C file to a verdict, compiling included.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

# verdict_within SECONDS FILE [OPTION...]
verdict_within() {
	figure "time to a verdict, ${2##*/}" "$(seconds "$LAYOUTLAB" run "${@:2}")" '<=' "$1" s
}

verdict_within 10 "$TOP/docs/examples/particles.c"
verdict_within 10 "$TOP/docs/examples/orders.c"
verdict_within 10 "$TOP/docs/examples/bodies.c" -n 200000 --loop integrate \
	--loop collide,weight=9,order=random
verdict_within 30 "$BENCH/data/forty.c"
