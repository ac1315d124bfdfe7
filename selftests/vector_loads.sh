#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: vector_loads.sh OBJECT [OBJDUMP]
#
# Reads the disassembly of the CLI or of the module, and checks that the sequential built-in loops
# for soa and aosoa load whole vectors in each vector variant, and never in the scalar one.

set -euo pipefail

object=$1
objdump=${2:-objdump}

"$objdump" -d --no-show-raw-insn "$object" | awk '
	BEGIN {
		# A packed instruction whose first operand is in memory, and not a constant or a spill.
		x86 = "\tv?(p[a-z0-9]+|mov[ua]p[sd]|movdq[ua][0-9]*|[a-z]+p[sd]) +(\\$0x[0-9a-f]+,)?" \
		      "-?(0x[0-9a-f]+)?\\(%r([a-d]x|[sd]i|bp|[0-9]+)[^)]*\\),"
		load["sse2"] = x86 ".*%xmm"
		load["avx2"] = x86 ".*%ymm"
		load["avx512"] = x86 ".*%zmm"
		load["neon"] = "\t(ld[1-4]\t\\{ ?v|ld(u?r|p)\tq)[^[]*\\[x"
		load["scalar"] = load["sse2"] "|" load["neon"]
	}
	/^[0-9a-f]+ <.*>:$/ {
		name = substr($2, 2, length($2) - 3)
		variant = ""
		if (name !~ /^[^_].*_(soa|aosoa[0-9]+(_padded)?)_range_[a-z0-9]+$/)
			next
		variant = name
		sub(/.*_/, "", variant)
		pattern = load[variant]
		# Eight lanes of four bytes do not fill the widest register.
		if (variant == "avx512" && name ~ /aosoa8|dot_pair/)
			pattern = x86 ".*%[yz]mm"
		variants[name] = variant
		loops[variant]++
		next
	}
	variant != "" && $0 ~ pattern { vector[name] = 1 }
	END {
		for (name in variants) {
			variant = variants[name]
			# It adds up a 72-byte array in each record, which is no column of numbers.
			if (name ~ /^order_read_all/)
				continue
			if ((name in vector) == (variant == "scalar")) {
				print "# " name ": " (name in vector ? "has" : "lacks") " vector loads"
				wrong[variant]++
			}
		}
		nr = split("neon" in loops ? "scalar neon" : "scalar sse2 avx2 avx512", wanted)
		print "TAP version 13\n1.." nr
		for (i = 1; i <= nr; i++) {
			variant = wanted[i]
			bad = wrong[variant] || !loops[variant]
			print (bad ? "not ok " : "ok ") i " vector loads in " variant " (" loops[variant] + 0 " loops)"
			failed += bad
		}
		exit failed > 0
	}'
