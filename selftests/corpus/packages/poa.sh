# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Align a family of proteins.

kind='sequence alignment, make'
build='CFLAGS=-O2 make poa'
workload='./poa -read_fasta family.fa -pir /dev/stdout blosum80.mat'

prepare() {
	generate proteins 100 >family.fa
}
