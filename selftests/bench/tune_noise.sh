#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# How often tune offers a patch for a program with nothing to gain. The layouts are named, so that
# they are built and timed, and noise has its chance.

# shellcheck source=selftests/bench/programs.sh
. "$(dirname "$0")/programs.sh"

cp -r "$BENCH/data/programs/small" .
offers=0
timed=0
for _ in {1..20}; do
	rm -f small.patch
	layoutlab_in small tune --time 10 --record stage --layout 'struct:gain,offset,*' \
		--layout 'gain,offset/*' --layout soa --patch ../small.patch --format json \
		-o ../small.json -- ./small >/dev/null
	[ ! -e small.patch ] || ((++offers))
	timed=$((timed + $(jq '[.candidates[] | select(.speedup)] | length' small.json)))
done
figure "tune: candidates timed in 20 runs" $timed '>=' 20 ''
figure "tune: patches offered with nothing to gain, of 20" $offers '<=' 1 ''
