#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# layers.sh [TREE]: list each #include in user/ and kmod/ that does not lead down. A folder may
# include from itself and from the lines below its own, and only report/ and cmd/ may use JSON.

layers='cmd
	tune
	advise report
	profile
	measure
	model
	emit rewrite
	source
	build
	study
	base
	core gen experiments abi.h'

cd "${1:-$(dirname "$0")/..}" || exit
grep -rnE --include='*.[ch]' '^\s*#\s*include\s*("|<jansson)' user kmod/*/ |
	awk -F '["<>]' -v layers="$layers" '
	BEGIN {
		for (n = split(layers, lines, "\n"); n; n--)
			for (i = split(lines[n], names, " "); i; i--)
				depth[names[i]] = n
	}
	{
		split($1, path, "/")
		from = path[2]
		to = $2
		sub("/.*", "", to)
		if (to == "jansson.h")
			allowed = from == "report" || from == "cmd"
		else if (path[1] == "kmod")
			allowed = to == $2 || depth[to] == depth[from] || to == ".."
		else
			allowed = depth[from] && $2 !~ /\.\./ && (to == from || depth[to] > depth[from])
		if (!allowed) {
			sub(/:[ \t]*#.*/, "", $1)
			print $1 ": " from " may not include " $2
			status = 1
		}
	}
	END { exit status }'
