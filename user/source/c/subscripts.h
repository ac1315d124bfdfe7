/* SPDX-License-Identifier: GPL-2.0 */
#ifndef C_SUBSCRIPTS_H
#define C_SUBSCRIPTS_H

#include "source/c/program.h"

/* Follows type_flatten(). If a layout may want it, gives each element of such arrays a field. */
int subscripts_split(struct program *program);

/* The expression `array[CONSTANT]` that @array is a part of, if the index is in bounds; or NULL. */
struct node *subscript_of(struct node *array, u32 *index);

#endif
