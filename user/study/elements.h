/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An array member is one field. But where the loops index it by constants only, a source may give
 * each element a field of its own, such as "s.2". Only layouts that ask for it separate them. Every
 * other layout is made from the record with its arrays whole, so it is the same either way.
 */
#ifndef STUDY_ELEMENTS_H
#define STUDY_ELEMENTS_H

#include "study/experiment.h"

/* As soa, with a column for each element. */
#define ELEMENTS_LAYOUT "soa-elements"

/* Whether the layout called @name is that one, or a grouping that names an element. */
bool elements_are_parted(const char *name);
/* Whether the settings allow for such a layout, so that a source should split its arrays. */
bool elements_are_wanted(const struct settings *settings);
/* Whether the source has split any array. */
bool elements_exist(const struct experiment *experiment);

/* Whether @access has every declared field, where one element stands for its array. */
bool elements_cover_record(const struct experiment *experiment, const u8 *access);

/* As ll_layout_new(), with the reason for a failure in the diagnostics. */
int elements_layout_new(struct ll_layout **layout, const struct experiment *experiment,
			const char *name);

/* A field's name as C has it, "s[2]" for "s.2". */
const char *elements_designator(const char *name);

#endif
