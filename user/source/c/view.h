/* SPDX-License-Identifier: GPL-2.0 */
/* A view stands in for a record, with one pointer for each field. */
#ifndef C_VIEW_H
#define C_VIEW_H

#include "source/c/program.h"

void view_name_members(struct program *program);

#endif
