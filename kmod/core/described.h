/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Described loops: fixed code that takes the record as data. A visit loads every byte of each field
 * that the loop accesses, and stores back the complement of each field that it writes. To an atomic
 * field it adds 1.
 */
#ifndef LL_DESCRIBED_H
#define LL_DESCRIBED_H

#include "span.h"
#include "store.h"

/*
 * NULL without memory. Unless @exact, accesses take whole words where that touches no further line,
 * so all of @store but the fields that @loop accesses must be zero, and stay so.
 */
struct ll_plan *ll_plan_new(const struct ll_store *store, const struct ll_loop *loop, bool exact);
void ll_plan_delete(struct ll_plan *plan);

/* The bytes that the XOR of a loop's loads is folded down to: see ll_plan_fold(). */
u32 ll_described_unit(const struct ll_record *record, const struct ll_loop *loop);

/* A span of these may start and end anywhere, inside a block too. */
ll_loop_fn *ll_described_code(enum ll_variant variant, enum ll_walk walk);
/* For a loop that has atomic fields. */
ll_loop_fn *ll_described_atomic_code(enum ll_variant variant, enum ll_walk walk);

/* The same in plain C, for any walk, with a plan made for aos. */
u64 ll_described_reference(const struct ll_span *span, u64 sink);

#endif
