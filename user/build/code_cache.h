/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Compiled loops by key, so that none is compiled twice. A run of the compilers is slow to start, so
 * the keys that are missing are gathered in a batch. Its source exports loop number N of the batch
 * as the pointer ll_loop_N.
 */
#ifndef BUILD_CODE_CACHE_H
#define BUILD_CODE_CACHE_H

#include "base/phrase.h"
#include "core/trial.h"

/* For g_hash_table_unref(). */
GHashTable *code_cache_new(void);

/* Appends a copy of @key to @batch and returns true, unless either has it already. */
bool code_cache_request(GHashTable *cache, GPtrArray *batch, const char *key);
/* Takes the loops of @batch from @handles, in which a variant that was not compiled is NULL. */
void code_cache_add(GHashTable *cache, const GPtrArray *batch, void *const handles[LL_NR_VARIANTS]);

/* @key must have been added. */
struct ll_code code_cache_get(GHashTable *cache, const char *key);

#endif
