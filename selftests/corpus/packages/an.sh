# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The anagrams of a name, from the system's dictionary.

kind='word search, make'
build='CFLAGS="-O2 -g -Wall" make an'
workload='./an -d /usr/share/dict/american-english -l 3 "dennis m ritchie jr"'
tests='./an -d debian/tests/test_dictionary anagramtest | diff debian/tests/reference_anagram -'
