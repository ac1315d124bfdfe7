# SPDX-License-Identifier: GPL-2.0
#
# The kselftest collection. Copy this directory to tools/testing/selftests/layoutlab in a kernel
# tree. The subdirectories need the rest of layoutlab, and are run by its own "make test".

CFLAGS += -O2 -g -Wall -I.. $(KHDR_INCLUDES)
LDLIBS += -pthread

TEST_GEN_PROGS := $(basename $(wildcard *_test.c))
LOCAL_HDRS := $(wildcard *.h)

include ../lib.mk

# The other C files here are helpers that the tests share.
$(TEST_GEN_PROGS): $(filter-out %_test.c,$(wildcard *.c))
