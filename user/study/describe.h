/* SPDX-License-Identifier: GPL-2.0 */
/* Starts a result with what is known before any evidence is gathered. */
#ifndef STUDY_DESCRIBE_H
#define STUDY_DESCRIBE_H

#include "study/experiment.h"

/* Gives the experiment's result its kind, and the record, layouts, loops and machine. */
void describe_experiment(struct experiment *experiment, enum result_kind kind);

/* All of @described but the compiler and its flags. */
void describe_machine(struct study *study, struct result_machine *described, struct pool *pool);

/* Appends to @result a row for @loop in @layout. */
struct row *describe_row(struct result *result, const struct loop *loop,
			 const struct ll_layout *layout, u64 count);

/* Sorts the u32 numbers of fields by group and offset, given a layout's @places. */
int describe_compare_places(const void *a, const void *b, void *places);

#endif
