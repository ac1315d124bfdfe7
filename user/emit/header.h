/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a container for one record and layout, as a C header. */
#ifndef EMIT_HEADER_H
#define EMIT_HEADER_H

#include "study/experiment.h"

struct header_spec {
	struct experiment *experiment;
	const struct ll_layout *layout;
	/* The container's tag, and the prefix of all its names. */
	const char *name;
	/* For each of a C file's loops, the variant to run where the CPU has it. */
	const enum ll_variant *variants;
	/* Leaves out the loops, and declares the record itself even for a C file. */
	bool standalone;
	/* Optional: text for the end of the header, in which @, $ and @T stand as in a template. */
	const char *appendix;
};

/* These refuse a layout, or anything in a spec, that no header can have. */
int header_check_layout(struct diagnostics *diagnostics, const struct ll_layout *layout);
int header_check(const struct header_spec *spec);

/* Such as "particle8_soa". */
const char *header_default_name(const struct ll_record *record, const struct ll_layout *layout);

/* @spec has passed header_check(). */
void header_write(GString *out, const struct header_spec *spec);

/* For each group, whether `project` copies it: it has a hot field, or no group has. */
bool *header_projected_groups(const struct ll_record *record, const struct ll_layout *layout);

#endif
