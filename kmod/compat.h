/* SPDX-License-Identifier: GPL-2.0 */
/* All that depends on the kernel's version. */
#ifndef LL_COMPAT_H
#define LL_COMPAT_H

#include <linux/sysfs.h>
#include <linux/version.h>

#if LINUX_VERSION_CODE < KERNEL_VERSION(6, 1, 0)
#error "layoutlab needs Linux 6.1 or later"
#endif

/* What the callbacks of a binary file take. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
#define LL_BIN_ATTRIBUTE const struct bin_attribute
#else
#define LL_BIN_ATTRIBUTE struct bin_attribute
#endif

/* kernel_fpu_begin() and kernel_fpu_end(), for a caller that has disabled preemption. */
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 10, 0)
#include <linux/fpu.h>
#elif defined(CONFIG_X86)
#include <asm/fpu/api.h>
#else
#include <asm/neon.h>
#define kernel_fpu_begin() kernel_neon_begin()
#define kernel_fpu_end() kernel_neon_end()
#endif

#endif
