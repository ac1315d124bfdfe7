/* SPDX-License-Identifier: GPL-2.0 */
/* The last-level data TLB, as CPUID describes it. */
#ifndef MODEL_TLB_H
#define MODEL_TLB_H

#include "model/geometry.h"

struct cpuid_leaf {
	u32 eax, ebx, ecx, edx;
};

/* All zero for a leaf that the CPU lacks. */
typedef struct cpuid_leaf cpuid_fn(u32 leaf, u32 subleaf);

/* This CPU's. */
struct cpuid_leaf tlb_cpuid(u32 leaf, u32 subleaf);

/* Has no sets if the CPU does not tell. */
struct level tlb_find(cpuid_fn *cpuid, bool huge);

#endif
