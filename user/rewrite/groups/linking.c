// SPDX-License-Identifier: GPL-2.0
#include "rewrite/groups/split.h"

void split_check_linking(struct split *split)
{
}
