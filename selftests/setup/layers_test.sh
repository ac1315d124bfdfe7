#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# layers.sh on this tree, and on small ones that have one include each.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# layers_with FILE HEADER: run layers.sh on a tree in which FILE includes HEADER.
layers_with() {
	local tree

	tree=$(mktemp -dp "$work")
	mkdir -p "$tree/user" "$tree/kmod/core" "$tree/${1%/*}"
	echo "#include $2" >"$tree/$1"
	"$TOP/scripts/layers.sh" "$tree"
}

check "this tree's includes lead down" "$TOP/scripts/layers.sh"
check "an include that leads down passes" layers_with user/measure/a.c '"model/pass.h"'
check "one that leads up fails, with its line" \
	refuses '^user/model/a.c:1: model may not include measure/timing.h$' \
	layers_with user/model/a.c '"measure/timing.h"'
check "one between folders of a layer fails" refuses 'advise may not' \
	layers_with user/advise/a.h '"report/page.h"'
check "the core may not include the CLI" refuses 'core may not' \
	layers_with kmod/core/a.c '"base/list.h"'
check "JSON stays where results are saved" refuses 'study may not include jansson.h' \
	layers_with user/study/a.c '<jansson.h>'
check "a folder that is in no layer fails" refuses 'other may not' \
	layers_with user/other/a.c '"base/list.h"'
finish
