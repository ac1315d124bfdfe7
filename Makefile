# SPDX-License-Identifier: GPL-2.0
#
# The entry points. user/build.mk builds the CLI and its tests; Kbuild builds the module.

O	?= build
CACHE	?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/layoutlab
export CACHE

PKG_CONFIG ?= pkg-config

KIT		:= $(CACHE)/kit
KIT_STAMP	:= $(KIT)/.complete

# Debian 12 has no libperf package, so there it comes from the kernel's source package.
ifeq ($(shell $(PKG_CONFIG) --exists libperf 2>/dev/null && echo y),y)
LIBPERF_CFLAGS	:= $(shell $(PKG_CONFIG) --cflags libperf)
LIBPERF_LIBS	:= $(shell $(PKG_CONFIG) --libs libperf)
else
LIBPERF_DIR	?= $(KIT)/libperf
LIBPERF_CFLAGS	:= -isystem $(KIT)/tools/lib/perf/include
LIBPERF_LIBS	:= $(LIBPERF_DIR)/libperf.a $(LIBPERF_DIR)/libapi.a
LIBPERF_DEP	:= $(KIT_STAMP)
endif

.PHONY: all clean

all: $(O)/layoutlab

-include user/build.mk

$(KIT_STAMP):
	scripts/kit.sh

clean:
	rm -rf $(O)
