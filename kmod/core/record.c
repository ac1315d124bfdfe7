// SPDX-License-Identifier: GPL-2.0
#include "record.h"

static bool is_alignment(u32 align)
{
	return align && align <= LL_MAX_ALIGN && !(align & (align - 1));
}

/* The fields before @field end at @end. */
static bool holds(const struct ll_nested *nested, const struct ll_field *field, u64 end)
{
	return is_alignment(nested->align) && nested->offset % nested->align == 0 &&
	       end <= nested->offset && nested->offset <= field->offset &&
	       field->offset - nested->offset < nested->size && nested->size <= LL_MAX_RECORD_BYTES;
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
		if (ll_field_unit(field).size < field->size ||
		    !is_alignment(ll_field_unit(field).align))
			return ll_fail(error, -EINVAL, "field %s does not fit its storage units",
				       field->name);
		if (field->offset < end)
			return ll_fail(error, -EINVAL, "field %s overlaps the field before it",
				       field->name);
		if (field->nested.size && !holds(&field->nested, field, end))
			return ll_fail(error, -EINVAL, "field %s does not start its nested struct",
				       field->name);
		end = (u64)field->offset + field->size;
		if (end > record->size)
			return ll_fail(error, -EINVAL, "field %s ends beyond the record's %u bytes",
				       field->name, record->size);
	}
	return 0;
}

struct ll_member ll_record_member(const struct ll_record *record, u32 first)
{
	const struct ll_field *field = &record->fields[first];
	const struct ll_nested *nested = &field->nested;
	struct ll_member member = { first, first + 1, field->offset, field->size, field->align };

	if (!nested->size)
		return member;
	member = (struct ll_member){ first, first, nested->offset, nested->size, nested->align };
	for (; member.end < record->nr_fields && field->offset < member.offset + member.size;
	     member.end++, field++) {
		member.size = ll_max(member.size, field->offset + field->size - member.offset);
		member.align = ll_max(member.align, field->align);
		member.spans_zones |= member.end > first && field->starts_zone;
	}
	return member;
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
