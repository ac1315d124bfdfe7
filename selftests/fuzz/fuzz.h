/* SPDX-License-Identifier: GPL-2.0 */
/* What the fuzzers share. NAME_fuzz.c starts from the inputs in NAME.seeds/. */
#ifndef FUZZ_H
#define FUZZ_H

#include "base/diagnostics.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size);
size_t LLVMFuzzerMutate(u8 *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed);

/* Unlike assert(), this cannot be compiled away. The sanitizer's trace shows the line. */
#define require(condition) ((condition) ? (void)0 : __builtin_trap())

#endif
