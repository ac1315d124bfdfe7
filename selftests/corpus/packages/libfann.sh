# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# The package's own example, which trains a network to tell mushrooms apart.

kind='neural networks, CMake, shared library'
build='cmake -B b -DCMAKE_BUILD_TYPE=RelWithDebInfo -DCMAKE_C_FLAGS=-DFANN_NO_SEED &&
	make -C b fann && cc -O2 -Isrc/include -o b/mushroom examples/mushroom.c -Lb/src -lfann -lm'
workload='cd b && LD_LIBRARY_PATH=src ./mushroom'
