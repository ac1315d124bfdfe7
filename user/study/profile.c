// SPDX-License-Identifier: GPL-2.0
#include "study/experiment.h"

const char *const profile_placements[] = { "",		"arrays", "singly", "embedded",
					   "variables", "mixed",  NULL };
const char *const profile_endings[] = { "", "exited", "killed", "timed_out", "interrupted", NULL };

static const char *copy_text(struct result *result, const char *text)
{
	return text ? pool_printf(&result->pool, "%s", text) : NULL;
}

struct profile_record *profile_add_record(struct result *result,
					  const struct experiment *experiment, const char *file,
					  u32 line)
{
	const struct ll_record *declared = &experiment->record;
	struct profile_record *record = list_add_new(&result->pool, result->profile.records,
						     copy_text(result, declared->name),
						     copy_text(result, file), line, declared->size,
						     declared->align, .time_share = NAN,
						     .library_share = NAN, .live = NAN);

	for (u32 i = 0; i < declared->nr_fields; i++) {
		const struct member *member = &experiment->members[i];
		struct profile_field *field =
			list_add_new(&result->pool, record->fields, declared->fields[i],
				     copy_text(result, member->type),
				     copy_text(result, member->spelling), member->starts_line,
				     member->is_array, member->holds_floats);

		field->core.name = copy_text(result, field->core.name);
		field->core.aliases = copy_text(result, field->core.aliases);
	}
	return record;
}

struct profile_loop *profile_add_loop(struct result *result, struct profile_record *record,
				      const char *file, u32 line, const char *function)
{
	const char *name = function;

	if (list_with(record->loops, name, name))
		name = phrase("%s_%u", function, line);
	for (u32 i = 2; list_with(record->loops, name, name); i++)
		name = phrase("%s_%u_%u", function, line, i);
	return list_add_new(&result->pool, record->loops, copy_text(result, name),
			    copy_text(result, file), copy_text(result, function), line, line,
			    .accesses = NAN, .visits = NAN, .passes = NAN, .time_share = NAN);
}
