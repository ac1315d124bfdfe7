/* SPDX-License-Identifier: GPL-2.0 */
/* Chooses an experiment's loops, as --loop and --order ask. */
#ifndef SOURCE_CHOICE_H
#define SOURCE_CHOICE_H

#include "study/experiment.h"

int choice_select_loops(struct experiment *experiment);

/* Adds @how to the entry of @access for each field in @names, which @separators divide. */
int choice_mark_fields(const struct experiment *experiment, const char *names,
		       const char *separators, u8 how, u8 *access);

static inline bool choice_may_be_atomic(const struct ll_field *field)
{
	return ll_field_is_word(field) && (field->offset | field->align) % field->size == 0;
}

#endif
