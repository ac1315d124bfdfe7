#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Fill $CACHE/pmu-events with the newest kernel's tables of CPUs and their events, for the tests.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"

fetch_tables() {
	fetch_kernel_tarball "$(dpkg --print-architecture)@$NEWEST_SUITE"
	tar -xf linux.tar --strip-components=5 --wildcards '*/tools/perf/pmu-events/arch/'{x86,arm64}
	rm linux.tar
}

cached "$CACHE/pmu-events" fetch_tables
