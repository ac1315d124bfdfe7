# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The tree of a large family of proteins.

kind='phylogeny, make'
workload='./quicktree family.sto'

prepare() {
	{ echo '# STOCKHOLM 1.0' && generate proteins 900 | tr -d '>' | paste - - && echo //; } >family.sto
}
