#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Build the Debian packages of the working tree into $O/deb, and print their paths.
#
# dpkg-buildpackage cleans the tree and writes into its parent, so it gets a clone of its own.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

out=$O/deb
snapshot=(git --git-dir="$out/snapshot.git" --work-tree="$TOP" -c user.name=layoutlab
	-c user.email=layoutlab@example.org -c commit.gpgsign=false -c core.hooksPath=/dev/null)

rm -rf "$out"
git init -q --bare "$out/snapshot.git"
"${snapshot[@]}" add --all
"${snapshot[@]}" commit -qm Snapshot
git clone -q "file://$out/snapshot.git" "$out/layoutlab"
rm -rf "$out/snapshot.git"

cd "$out/layoutlab"
quietly env -u O nice dpkg-buildpackage --build=binary --no-sign -Ppkg.layoutlab.cache
printf '%s\n' "$out"/*.deb
