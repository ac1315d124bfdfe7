/* SPDX-License-Identifier: GPL-2.0 */
/* One object of a struct that is allocated singly. */
#ifndef MODEL_OBJECT_H
#define MODEL_OBJECT_H

#include "study/experiment.h"

static inline bool object_is_one_struct(const struct ll_layout *layout)
{
	return layout->nr_groups == 1 && layout->lanes == 1 && !layout->pointers;
}

/* The lines that @loop may touch in an object that starts one; 0 if @layout is not one struct. */
u64 object_lines(const struct ll_record *record, const struct ll_layout *layout,
		 const struct ll_loop *loop);

#endif
