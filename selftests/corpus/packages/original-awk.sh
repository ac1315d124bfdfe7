# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Count the words and pairs of words of a long book.

kind='interpreter, make and yacc'
workload='./a.out -f pairs.awk book'

prepare() {
	generate text 50000 >book
	cat >pairs.awk <<-'AWK'
		{ for (i = 1; i <= NF; i++) { words[$i]++; pairs[last, $i]++; last = $i } }
		END { for (word in words) print word, words[word]; print length(pairs) }
	AWK
}
