# SPDX-License-Identifier: GPL-2.0
# What the module and the CLI both compile, and how. Paths are relative to kmod/, which is also the
# include path. The includer sets LL_ARCH to x86_64 or aarch64, and LL_DIR to this folder.

ll-list = $(patsubst $(LL_DIR)/%,%,$(sort $(wildcard $(addprefix $(LL_DIR)/,$1))))

# Compiled once for each variant, with that variant's flags and -DLL_VARIANT=name. So is the
# generator's output.
LL_VECTOR_SRCS := $(call ll-list,core/*_vector.c)
LL_CORE_SRCS := $(filter-out $(LL_VECTOR_SRCS),$(call ll-list,core/*.c experiments/*.c))
# The host program that prints the built-ins' loops on its standard output.
LL_GENERATOR_SRCS := $(call ll-list,gen/*.c) core/layout.c core/grouping.c core/order.c \
	core/packing.c core/record.c experiments/table.c

# One pinned set for both backends. Results are compared bit for bit, hence no contraction.
# A user's loops take the flags of the user's build instead: see user/build/compiler.c.
LL_LOOP_FLAGS := -O3 -ffp-contract=off -fno-math-errno -fstrict-aliasing -fno-wrapv \
	-falign-functions=64 -falign-loops=32 -fno-stack-protector

LL_VARIANTS_x86_64 := scalar sse2 avx2 avx512
LL_VARIANTS_aarch64 := scalar neon
LL_VARIANTS := $(LL_VARIANTS_$(LL_ARCH))

LL_FLAGS_scalar := -fno-tree-vectorize -fno-tree-slp-vectorize -DLL_VECTOR_BYTES=0
LL_FLAGS_sse2 := -msse2 -DLL_VECTOR_BYTES=16
LL_FLAGS_avx2 := -mavx2 -DLL_VECTOR_BYTES=32
LL_FLAGS_avx512 := -mavx512f -mavx512vl -mavx512bw -mavx512dq -mprefer-vector-width=512 \
	-DLL_VECTOR_BYTES=64
LL_FLAGS_neon := -DLL_VECTOR_BYTES=16
