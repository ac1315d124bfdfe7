# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# Build, walk and drop binary trees: the usual test of an interpreter's heap.

kind='interpreter, one compiler command'
build='cc -O2 -g -Wall -DLUA_USE_POSIX -o lua src/*.c -lm'
workload='./lua trees.lua'

prepare() {
	rm src/luac.c
	echo '#define DEB_HOST_MULTIARCH ""' >src/lua5.4-deb-multiarch.h
	cat >trees.lua <<-'END'
		local function grow(d) return d == 0 and {} or { grow(d - 1), grow(d - 1) } end
		local function size(t) return t[1] and 1 + size(t[1]) + size(t[2]) or 1 end
		local kept = grow(16)
		for depth = 4, 16, 4 do
			local sum = 0
			for _ = 1, 1 << (18 - depth) do sum = sum + size(grow(depth)) end
			print(depth, sum, size(kept))
		end
	END
}
