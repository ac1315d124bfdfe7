# SPDX-License-Identifier: GPL-2.0
#
# Builds the CLI, and the programs that link its library: host tests, fuzzers and benchmarks.
# SANITIZE=1 adds ASan and UBSan; SANITIZE=fuzz (with CC=clang) adds libFuzzer's coverage too.
# SANITIZE=thread adds ThreadSanitizer in their place.

HOSTCC	?= cc

# These folders hold no timed code, and run no faster at -O2, which takes longer to compile. An OPT
# that is given applies to them too.
COLD_DIRS := build cmd emit report source/c
COLD_OPT := $(or $(OPT),-O1 -g1)
OPT	?= -O2 -g1

LL_DIR	:= kmod
LL_ARCH	:= $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
include kmod/sources.mk

# libclang is loaded only for a C file: linking it would slow every start.
LLVM_DIR ?= $(patsubst %/include/clang-c/Index.h,%,$(lastword $(shell \
	ls -v /usr/include/clang-c/Index.h /usr/lib/llvm-*/include/clang-c/Index.h 2>/dev/null)))
LIBCLANG_SONAME ?= $(shell objdump -p $(lastword $(sort $(wildcard $(LLVM_DIR)/lib*/libclang.so))) | \
	sed -n 's/ *SONAME *//p')

PACKAGES := glib-2.0 jansson smartcols hwloc libdw libelf libbpf
USER_CPPFLAGS := -D_GNU_SOURCE -Iuser -Ikmod $(LIBPERF_CFLAGS) -idirafter $(LLVM_DIR)/include \
	$(patsubst -I%,-isystem %,$(filter-out -I/usr/include,$(shell $(PKG_CONFIG) --cflags $(PACKAGES)))) \
	-DLIBCLANG_SONAME='"$(LIBCLANG_SONAME)"' -DLOOP_FLAGS='"$(LL_LOOP_FLAGS)"' \
	$(foreach v,$(LL_VARIANTS),-DVARIANT_FLAGS_$v='"$(LL_FLAGS_$v)"')
USER_LIBS := $(LIBPERF_LIBS) $(shell $(PKG_CONFIG) --libs $(PACKAGES)) -lpfm -ldl -lm -pthread

WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wno-missing-field-initializers \
	-Wno-unused-parameter -Wno-sign-compare -Wno-format-truncation -Wno-unknown-warning-option
SANITIZERS := $(if $(SANITIZE),-fsanitize=address -fsanitize=undefined -fno-sanitize-recover=all \
	-fno-omit-frame-pointer) $(if $(filter fuzz,$(SANITIZE)),-fsanitize=fuzzer-no-link)
ifeq ($(SANITIZE),thread)
SANITIZERS := -fsanitize=thread
endif
user_cflags = -std=gnu11 -pipe $1 $(WARNINGS) $(CFLAGS) $(SANITIZERS) $(EXTRA_CFLAGS)
USER_CFLAGS = $(call user_cflags,$(OPT))
# What is timed takes the pinned flags alone. Its scalar form is sanitised, as in the module.
loop_cflags = -std=gnu11 -Wall -Ikmod $(LL_LOOP_FLAGS) $(LL_FLAGS_$1) -DLL_VARIANT=$1 \
	$(if $(filter scalar,$1),$(SANITIZERS) $(if $(SANITIZE),-O1)) $(EXTRA_CFLAGS)

# What is in a folder called runtime goes into users' programs and builds, and not into the CLI.
USER_SRCS := $(sort $(shell find user -name '*.c' -not -path '*/runtime/*')) \
	$(addprefix kmod/,$(LL_CORE_SRCS)) $(filter-out kmod/gen/main.c,$(wildcard kmod/gen/*.c))
# The timed code is the slowest to compile, so a build may borrow it from another's folder.
LOOPS_FROM ?= $(O)
LOOP_OBJS := $(foreach v,$(LL_VARIANTS), \
	$(patsubst %.c,$(LOOPS_FROM)/kmod/%_$v.o,loops.c $(LL_VECTOR_SRCS)))
LIB_OBJS := $(LOOP_OBJS) $(patsubst %.c,$(O)/%.o,$(filter-out user/cmd/main.c,$(USER_SRCS)))

SUPPORT_OBJS := $(patsubst %.c,$(O)/%.o,$(wildcard selftests/user/support/*.c))
HOST_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/user/*_test.c))
PMU_TESTS := $(patsubst %.c,$(O)/%,$(wildcard selftests/pmu/*_test.c))
FUZZERS := $(patsubst %.c,$(O)/%,$(wildcard selftests/fuzz/*_fuzz.c))
BENCHMARKS := $(patsubst %.c,$(O)/%,$(wildcard selftests/bench/*_bench.c))
# The harness's EXPECT_TRUE() keeps its 0 in an int, of which clang warns when it is given a pointer.
TEST_CPPFLAGS := -Iselftests/user -isystem $(KIT)/tools/testing/selftests -Wno-pointer-integer-compare

link = $(CC) $(CFLAGS) $(SANITIZERS) $(LDFLAGS) -Wl,--as-needed -o $@ $(filter %.o,$^) \
	$(O)/liblayoutlab.a $(USER_LIBS)
# `make V=1` shows the commands.
say = $(if $(V),,@printf '  %-6s %s\n' $1 $@;) mkdir -p $(@D);

$(O)/layoutlab: $(O)/user/cmd/main.o $(O)/liblayoutlab.a $(LIB_OBJS)
	$(call say,LD) $(link)

$(O)/layoutlab $(HOST_TESTS) $(PMU_TESTS) $(BENCHMARKS) $(FUZZERS): | $(LIBPERF_DEP)

# A thin archive names its objects, and so is quick to write again.
$(O)/liblayoutlab.a: $(LIB_OBJS)
	$(call say,AR) rm -f $@; $(AR) rcsT $@ $^

$(HOST_TESTS) $(PMU_TESTS): %: %.o $(SUPPORT_OBJS) $(O)/liblayoutlab.a
	$(call say,LD) $(link) $(TEST_LDFLAGS)

# This test states how long each run of a program took.
$(O)/selftests/user/tune_verdict_test: private TEST_LDFLAGS := -Wl,--wrap=project_run

$(BENCHMARKS): %: %.o $(O)/liblayoutlab.a
	$(call say,LD) $(link)

$(FUZZERS): %: %.o $(O)/liblayoutlab.a
	$(call say,LD) $(link) -fsanitize=fuzzer

# These need only libc and the collection's helpers.
$(O)/selftests/faults/%_test: selftests/faults/%_test.c selftests/module.c $(wildcard selftests/*.h) \
		| $(KIT_STAMP)
	$(call say,CC) $(CC) -D_GNU_SOURCE -Iselftests $(TEST_CPPFLAGS) $(USER_CFLAGS) -o $@ \
		$(filter %.c,$^)

$(O)/selftests/%.o: selftests/%.c | $(KIT_STAMP)
	$(call say,CC) $(CC) $(USER_CPPFLAGS) $(TEST_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) -MMD -MP \
		-c -o $@ $<

# The compiler does not list the files that EMBED_FILE() takes in.
$(O)/%.o: %.c | $(LIBPERF_DEP)
	$(call say,CC) $(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) $(PRECOMPILED) -MMD -MP \
		-c -o $@ $< && \
		sed -n 's|.*EMBED_FILE([^"]*"\([^"]*\)").*|$@: \1\n\1:|p' $< >>$(@:.o=.d)

# Parsing the libraries' headers takes as long as compiling most files, so it is done once. The result
# suits only one compiler and one set of flags, and is named after them. It would defeat ccache.
PRECOMPILED_HEADERS := glib.h jansson.h clang-c/Index.h stdio.h sys/stat.h
ifeq ($(filter %ccache,$(CC)),)
precompiled = $(O)/precompiled/$(firstword $(shell { $(CC) --version; \
	echo $(CC) $(PRECOMPILED_HEADERS) $(USER_CPPFLAGS) $(CPPFLAGS) $(call user_cflags,$1); } | cksum)).h
endif

# use_flags OBJECTS,OPT,HEADER
define use_flags
$1: private USER_CFLAGS = $$(call user_cflags,$2)
ifneq ($3,)
$1: private PRECOMPILED = -include $3
$1: | $3.gch
.SECONDARY: $3.gch
$3.gch: private USER_CFLAGS = $$(call user_cflags,$2)
endif
endef
USER_OBJS := $(patsubst %.c,$(O)/%.o,$(filter user/%,$(USER_SRCS)))
COLD_OBJS := $(filter $(foreach dir,$(COLD_DIRS),$(O)/user/$(dir)/%),$(USER_OBJS))
$(eval $(call use_flags,$(COLD_OBJS),$(COLD_OPT),$(call precompiled,$(COLD_OPT))))
$(eval $(call use_flags,$(filter-out $(COLD_OBJS),$(USER_OBJS)),$(OPT),$(call precompiled,$(OPT))))

$(O)/precompiled/%.h.gch:
	$(call say,CC) printf '#include <%s>\n' $(PRECOMPILED_HEADERS) >$(@:.gch=) && \
		$(CC) $(USER_CPPFLAGS) $(CPPFLAGS) $(USER_CFLAGS) -x c-header -o $@ $(@:.gch=)

$(O)/generate: $(addprefix kmod/,$(LL_GENERATOR_SRCS)) $(wildcard kmod/*/*.h)
	$(call say,HOSTCC) $(HOSTCC) -std=gnu11 -Wall -Ikmod -o $@ $(filter %.c,$^)

$(O)/kmod/loops.c: $(O)/generate
	$(call say,GEN) $< >$@.tmp && mv $@.tmp $@

define variant_rules
$(O)/kmod/loops_$1.o: $(O)/kmod/loops.c kmod/sources.mk
	$$(call say,CC) $$(CC) $$(call loop_cflags,$1) -MMD -MP -c -o $$@ $$<
$(O)/kmod/%_vector_$1.o: kmod/%_vector.c kmod/sources.mk
	$$(call say,CC) $$(CC) $$(call loop_cflags,$1) -MMD -MP -c -o $$@ $$<
endef
$(foreach v,$(LL_VARIANTS),$(eval $(call variant_rules,$v)))

# These run in users' builds and programs, so they are never sanitised. The CLI carries them inside it.
PROJECT_TOOLS := $(addprefix $(O)/user/build/runtime/,keeper shim.so clocks.so)
tool_cc = $(CC) -std=gnu11 -D_GNU_SOURCE -Iuser -O1 $(WARNINGS) $(filter -W%,$(EXTRA_CFLAGS)) \
	$(LDFLAGS) -s -o $@ $<
$(PROJECT_TOOLS): $(wildcard user/build/runtime/*.h)
$(O)/user/build/runtime/keeper: $(O)/%: %.c
	$(call say,CC) $(tool_cc)
$(filter %.so,$(PROJECT_TOOLS)): $(O)/%.so: %.c
	$(call say,CC) $(tool_cc) -shared -fPIC
$(O)/user/build/project/tools.o: $(PROJECT_TOOLS)
$(O)/user/build/project/tools.o: private USER_CPPFLAGS += -DRUNTIME_FOLDER='"$(O)/user/build/runtime"'

$(O)/user/build/toolchain.o: kmod/sources.mk

-include $(shell find $(O)/user $(O)/kmod $(O)/selftests -name '*.d' 2>/dev/null)
