# SPDX-License-Identifier: GPL-2.0
#
# The entry points. user/build.mk builds the CLI and its tests; Kbuild builds the module.

O	?= build
CACHE	?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/layoutlab
KDIR	?= /lib/modules/$(shell uname -r)/build
GUEST	?= 6.12
PREFIX	?= /usr/local
PKG_CONFIG ?= pkg-config

KIT		:= $(CACHE)/kit
KIT_STAMP	:= $(KIT)/.complete
export O CACHE

MAKEFLAGS += --no-print-directory
parallel_make = $(MAKE) $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

# These install packages first, so what depends on the packages is left to a second make.
SETUP_GOALS := quickstart check test test-all corpus lint vm bench deb

.PHONY: all module install uninstall clean help $(SETUP_GOALS)

all: $(O)/layoutlab $(if $(wildcard $(KDIR)/Makefile),module)

ifneq ($(filter-out $(SETUP_GOALS) module uninstall clean help,$(or $(MAKECMDGOALS),all)),)

# Debian 12 has no libperf package, so there it comes from the kernel's source package.
LIBPERF_DIR ?= $(if $(shell $(PKG_CONFIG) --exists libperf && echo y),,$(KIT)/libperf)
ifeq ($(LIBPERF_DIR),)
LIBPERF_CFLAGS	:= $(shell $(PKG_CONFIG) --cflags libperf)
LIBPERF_LIBS	:= $(shell $(PKG_CONFIG) --libs libperf)
else
LIBPERF_CFLAGS	:= -isystem $(KIT)/tools/lib/perf/include
LIBPERF_LIBS	:= $(LIBPERF_DIR)/libperf.a $(LIBPERF_DIR)/libapi.a
LIBPERF_DEP	:= $(KIT_STAMP)
endif

-include user/build.mk

# For the scripts: a variable's words, one a line.
print-%:
	@printf '%s\n' $($*)

endif

# Not remade for what is up to date: "sudo make install" has root's cache, which is empty.
.SECONDARY: $(KIT_STAMP)
$(KIT_STAMP):
	scripts/kit.sh

quickstart:
	@scripts/packages.sh build
	@$(parallel_make) $(O)/layoutlab
	$(O)/layoutlab run particle8 -n 2M
	cd docs/examples/sim && $(abspath $(O))/layoutlab tune --time 20 --patch $(abspath $(O))/sim.patch -- ./sim

module:
	@scripts/module.sh "$(KDIR)" $(if $(LLVM),LLVM=$(LLVM)) \
		$(if $(CROSS_COMPILE),ARCH=$(ARCH) CROSS_COMPILE=$(CROSS_COMPILE))

vm:
	@scripts/packages.sh build vm $(if $(filter arm64-%,$(GUEST)),arm64) \
		$(if $(filter debug inject preempt,$(GUEST)),debug)
	@selftests/vm/run.sh $(GUEST) --shell

check:
	@scripts/packages.sh build test
	@scripts/check.sh $(TESTS)

test:
	@scripts/packages.sh build vm arm64 debug deb test corpus
	@scripts/test.sh $(ONLY)

# The jobs of "make test" that are too long for CI come after it.
test-all: test
	@scripts/test.sh arm64-16k frames debian-unstable
	@$(MAKE) corpus

corpus:
	@scripts/packages.sh build corpus corpus-all
	@$(parallel_make) $(O)/layoutlab
	@selftests/corpus/run.sh $(ONLY)

lint:
	@scripts/lint.sh

bench:
	@scripts/packages.sh build bench
	@$(parallel_make) $(O)/layoutlab
	@status=0; for script in selftests/bench/*.sh; do \
		[ -x $$script ] || continue; \
		LAYOUTLAB=$(abspath $(O))/layoutlab $$script || status=1; \
	done; exit $$status

deb:
	@scripts/packages.sh build deb
	@scripts/deb.sh

bin_file	= $(DESTDIR)$(PREFIX)/bin/layoutlab
man_file	= $(DESTDIR)$(PREFIX)/share/man/man1/layoutlab.1
completion_file	= $(DESTDIR)$(PREFIX)/share/bash-completion/completions/layoutlab

install: $(O)/layoutlab
	install -D $< "$(bin_file)"
	install -D -m 644 docs/layoutlab.1 "$(man_file)"
	install -D -m 644 scripts/completion.bash "$(completion_file)"

uninstall:
	rm -f "$(bin_file)" "$(man_file)" "$(completion_file)"

clean:
	rm -rf $(O)

help:
	@echo 'make quickstart       install packages, build, measure, and tune an example program'
	@echo 'make                  build $(O)/layoutlab, and the module if there are headers'
	@echo 'make module KDIR=DIR  build layoutlab.ko against those headers'
	@echo 'make vm [GUEST=NAME]  a shell in a QEMU guest, with the module loaded'
	@echo 'make check [TESTS=..] run the tests closest to the changed files, or those named'
	@echo 'make test [ONLY=JOB]  install packages and run the tests, guests included'
	@echo 'make test-all         the same, the jobs too long for CI, and make corpus'
	@echo 'make corpus [ONLY=..] profile, patch and tune programs from Debian'
	@echo 'make lint             install packages and run the static checks'
	@echo 'make bench            install the peers and compare with them'
	@echo 'make install          into PREFIX ($(PREFIX)), below DESTDIR; also uninstall'
	@echo 'make deb              Debian packages of the CLI and the DKMS module'
	@echo 'make clean            remove $(O); downloads stay in $(CACHE)'
