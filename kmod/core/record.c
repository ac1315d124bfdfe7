// SPDX-License-Identifier: GPL-2.0
#include "record.h"

static bool is_alignment(u32 align)
{
	return align && align <= LL_MAX_ALIGN && !(align & (align - 1));
}

int ll_record_check(const struct ll_record *record, struct ll_error *error)
{
	u64 end = 0;

	if (!record->nr_fields)
		return ll_fail(error, -EINVAL, "%s has no fields", record->name);
	if (record->nr_fields > LL_MAX_FIELDS)
		return ll_fail(error, -EINVAL, "%s has %u fields; the limit is %u", record->name,
			       record->nr_fields, LL_MAX_FIELDS);
	if (record->size > LL_MAX_RECORD_BYTES)
		return ll_fail(error, -EINVAL, "%s takes %u bytes; the limit is %u", record->name,
			       record->size, LL_MAX_RECORD_BYTES);
	if (!is_alignment(record->align))
		return ll_fail(error, -EINVAL, "%s: alignment %u is not a power of two up to %u",
			       record->name, record->align, LL_MAX_ALIGN);

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];

		if (!field->size)
			return ll_fail(error, -EINVAL, "field %s is empty", field->name);
		if (!is_alignment(field->align))
			return ll_fail(error, -EINVAL,
				       "field %s: alignment %u is not a power of two up to %u",
				       field->name, field->align, LL_MAX_ALIGN);
		if (field->offset < end)
			return ll_fail(error, -EINVAL, "field %s overlaps the field before it",
				       field->name);
		end = (u64)field->offset + field->size;
		if (end > record->size)
			return ll_fail(error, -EINVAL, "field %s ends beyond the record's %u bytes",
				       field->name, record->size);
	}
	return 0;
}

/* @path ends at a space or at the end of the string. */
static bool path_matches(const char *path, const char *name, size_t len)
{
	return !strncmp(path, name, len) && (!path[len] || path[len] == '.' || path[len] == ' ');
}

bool ll_field_matches(const struct ll_field *field, const char *name, size_t len)
{
	const char *alias = field->aliases;

	if (!len || memchr(name, ' ', len))
		return false;
	if (path_matches(field->name, name, len))
		return true;
	while (alias && !path_matches(alias, name, len)) {
		alias = strchr(alias, ' ');
		if (alias)
			alias++;
	}
	return alias;
}

bool ll_loop_accesses(const struct ll_record *record, const struct ll_loop *loop, u8 how)
{
	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->access[f] & how)
			return true;
	return false;
}
