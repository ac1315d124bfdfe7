# SPDX-License-Identifier: GPL-2.0
#
# The module: make -C KDIR M=$PWD. It needs the kernel's headers and a compiler, nothing else.

LL_DIR := $(src)/kmod
LL_ARCH := $(if $(filter arm64,$(SRCARCH)),aarch64,x86_64)
include $(LL_DIR)/sources.mk

# Each is compiled once for each variant, as NAME-VARIANT.o.
ll-loops := $(addprefix kmod/,$(basename $(LL_VECTOR_SRCS)) generated)

obj-m := layoutlab.o
layoutlab-y := $(addprefix kmod/,main.o sysfs.o control.o command.o settings.o job.o custom.o \
	companions.o words.o indices.o runner.o results.o memory.o slice.o kthreads.o \
	$(LL_CORE_SRCS:.c=.o))
layoutlab-y += $(foreach variant,$(LL_VARIANTS),$(ll-loops:=-$(variant).o))

# The code declares variables where C11 allows, of which kernels before 6.5 warn.
ccflags-y := -I$(LL_DIR) -Wno-declaration-after-statement

# The generator shares sources with the module, so as a hostprog its objects would collide.
quiet_cmd_ll_generator = HOSTCC  $@
      cmd_ll_generator = $(HOSTCC) $(KBUILD_HOSTCFLAGS) -Wno-declaration-after-statement \
			 -I$(LL_DIR) $(KBUILD_HOSTLDFLAGS) -o $@ $(filter %.c,$^)

$(obj)/kmod/generator: $(addprefix $(LL_DIR)/,$(LL_GENERATOR_SRCS)) \
		$(wildcard $(LL_DIR)/*/*.h) FORCE
	$(call if_changed,ll_generator)

quiet_cmd_ll_generate = GEN     $@
      cmd_ll_generate = $< >$@

$(obj)/kmod/generated.c: $(obj)/kmod/generator FORCE
	$(call if_changed,ll_generate)

targets += kmod/generator kmod/generated.c

# The loops must be the code that the CLI runs, so these go: the ban on vector registers, and what
# else changes code generation. What the kernel relies on stays: its stack alignment, code model
# and branch protection.
ll-kernel-flags := -mno-sse -mno-sse2 -mno-avx -mno-80387 -mno-fp-ret-in-387 -msoft-float \
	-mgeneral-regs-only -O2 -Os -march=native -falign-jumps=1 -falign-loops=1 \
	-fno-strict-aliasing -fno-strict-overflow -fno-delete-null-pointer-checks -funsigned-char \
	-fconserve-stack -fno-inline-functions-called-once -fno-reorder-blocks -fno-ipa-cp-clone \
	-fno-partial-inlining -ftrivial-auto-var-init=% -fzero-call-used-regs=% \
	$(CC_FLAGS_FTRACE) $(CC_FLAGS_LTO)

# Describing the variables of a thousand inlined loops would take as long as compiling them.
ll-debug-flags := $(if $(CONFIG_DEBUG_INFO),-g1)

# The CLI is position-independent, and on arm64 that changes how gcc forms a loop's addresses. The
# loops name no data but their own, so they need no GOT, which a module cannot have.
ll-pie-flags := $(if $(CONFIG_ARM64),-fPIE)

define ll-variant-object
CFLAGS_REMOVE_$1-$2.o := $(ll-kernel-flags)
CFLAGS_$1-$2.o := $(LL_LOOP_FLAGS) $(LL_FLAGS_$2) $(ll-pie-flags) $(ll-debug-flags) -DLL_VARIANT=$2
$(obj)/$1-$2.o: $(obj)/%.o: $(if $(filter kmod/generated,$1),$(obj),$(src))/$1.c FORCE
	$$(call if_changed_rule,cc_o_c)
endef

# Instrumentation stops the vectoriser. The scalar variant, from the same source, keeps it.
define ll-uninstrumented
$(foreach tool,KASAN KCSAN UBSAN,$(eval $(tool)_SANITIZE_$1 := n))
KCOV_INSTRUMENT_$1 := n
GCOV_PROFILE_$1 := n
endef

$(foreach loops,$(ll-loops),$(foreach variant,$(LL_VARIANTS), \
	$(eval $(call ll-variant-object,$(loops),$(variant))) \
	$(if $(filter-out scalar,$(variant)), \
		$(eval $(call ll-uninstrumented,$(loops)-$(variant).o)))))
