/* SPDX-License-Identifier: GPL-2.0 */
/* A record and a described loop that were typed into sysfs. */
#ifndef LL_CUSTOM_H
#define LL_CUSTOM_H

#include "core/record.h"

struct ll_custom {
	struct ll_record record;
	struct ll_loop loop;
	/* What those two point to. A field's name is its index. */
	struct ll_field *fields;
	char (*names)[8];
	u8 *access;
};

/* Each takes the sysfs file of its name. Call them in this order, on a zeroed @custom. */
int ll_custom_fields(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_record_size(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_reads(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_writes(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_atomics(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_hot(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_first_field(struct ll_custom *custom, char *text, struct ll_error *error);
int ll_custom_pair(struct ll_custom *custom, char *text, struct ll_error *error);

void ll_custom_release(struct ll_custom *custom);

#endif
