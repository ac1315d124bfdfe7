// SPDX-License-Identifier: GPL-2.0
#include "abi.h"
#include "custom.h"
#include "words.h"

/* Only while `hot` is being read; the core never sees it. */
#define LL_HOT 8

static bool skip(const char **text, char mark)
{
	if (**text != mark)
		return false;
	++*text;
	return true;
}

/* Leaves @align alone unless ":ALIGN" follows. */
static bool scan_align(const char **text, u64 *align)
{
	if (!skip(text, ':'))
		return true;
	return ll_scan_number(text, 1, LL_MAX_ALIGN, align) && !(*align & (*align - 1));
}

/* Leaves @nested alone unless "(SIZE:ALIGN@OFFSET)" follows. */
static bool scan_nested(const char **text, struct ll_nested *nested)
{
	u64 size, align = 1, offset;

	if (!skip(text, '('))
		return true;
	if (!ll_scan_number(text, 1, LL_MAX_CUSTOM_BYTES, &size) || !scan_align(text, &align) ||
	    !skip(text, '@') || !ll_scan_number(text, 0, LL_MAX_CUSTOM_BYTES - size, &offset))
		return false;
	*nested = (struct ll_nested){ offset, size, align };
	return skip(text, ')');
}

/* Leaves @unit alone unless "[SIZE:ALIGN]" follows. */
static bool scan_unit(const char **text, struct ll_unit *unit)
{
	u64 size, align = 1;

	if (!skip(text, '['))
		return true;
	if (!ll_scan_number(text, 1, LL_MAX_CUSTOM_BYTES, &size) || !scan_align(text, &align))
		return false;
	*unit = (struct ll_unit){ size, align };
	return skip(text, ']');
}

/* The fields so far take up @end bytes. */
static bool scan_field(struct ll_field *field, const char *text, u64 end)
{
	u64 size, align, offset;

	if (!ll_scan_number(&text, 1, LL_MAX_CUSTOM_BYTES, &size))
		return false;
	if (skip(&text, 'i'))
		field->kind = LL_INTEGER;
	else if (skip(&text, 'f'))
		field->kind = LL_FLOAT;

	/* That of the widest word that divides the size. */
	align = ll_min(ll_lowest_bit(size), sizeof(u64));
	if (!scan_align(&text, &align))
		return false;
	offset = ll_round_up(end, align);
	if (skip(&text, '@') && !ll_scan_number(&text, 0, LL_MAX_CUSTOM_BYTES, &offset))
		return false;
	if (!scan_unit(&text, &field->unit) || !scan_nested(&text, &field->nested))
		return false;
	field->pinned = skip(&text, '!');
	field->starts_zone = skip(&text, '|');

	field->size = size;
	field->align = align;
	field->offset = offset;
	return !*text;
}

static u32 fields_end(const struct ll_record *record)
{
	const struct ll_field *last;

	if (!record->nr_fields)
		return 0;
	last = &record->fields[record->nr_fields - 1];
	return last->offset + last->size;
}

static int add_field(struct ll_custom *custom, const char *word, struct ll_error *error)
{
	struct ll_record *record = &custom->record;
	struct ll_field *field = &custom->fields[record->nr_fields];
	char *name = custom->names[record->nr_fields];
	u32 end = fields_end(record);

	if (!scan_field(field, word, end))
		return ll_fail(
			error, -EINVAL,
			"'%.40s' is not size[:align][@offset], with a size from 1 to %d and an alignment that is a power of two up to %d",
			word, LL_MAX_CUSTOM_BYTES, LL_MAX_ALIGN);
	if (field->offset < end)
		return ll_fail(error, -EINVAL,
			       "'%.40s' starts before the previous field ends, at %u", word, end);
	if (field->offset + field->size > LL_MAX_CUSTOM_BYTES)
		return ll_fail(error, -EINVAL, "a record takes at most %d bytes",
			       LL_MAX_CUSTOM_BYTES);

	snprintf(name, sizeof(custom->names[0]), "%hu", (u16)record->nr_fields++);
	field->name = name;
	record->align = ll_max(record->align, field->align);
	record->size = (fields_end(record) + record->align - 1) & -record->align;
	return 0;
}

int ll_custom_fields(struct ll_custom *custom, char *text, struct ll_error *error)
{
	struct ll_record *record = &custom->record;
	const char *word;
	u32 nr = 1;

	for (const char *at = text; *at; at++)
		nr += *at == ' ';
	if (!*text || nr > LL_MAX_CUSTOM_FIELDS)
		return ll_fail(error, -EINVAL, "a record has from 1 to %d fields",
			       LL_MAX_CUSTOM_FIELDS);

	custom->fields = ll_calloc(nr, sizeof(*custom->fields));
	custom->names = ll_calloc(nr, sizeof(*custom->names));
	custom->access = ll_calloc(nr, sizeof(*custom->access));
	if (!custom->fields || !custom->names || !custom->access)
		return ll_no_memory(error);
	*record =
		(struct ll_record){ .name = LL_CUSTOM_NAME, .align = 1, .fields = custom->fields };
	custom->loop = (struct ll_loop){
		.name = LL_CUSTOM_NAME,
		.access = custom->access,
		.described = true,
	};

	while ((word = ll_next_word(&text))) {
		int ret = add_field(custom, word, error);

		if (ret)
			return ret;
	}
	return ll_record_check(record, error);
}

int ll_custom_record_size(struct ll_custom *custom, char *text, struct ll_error *error)
{
	struct ll_record *record = &custom->record;
	u64 size, align = record->align;
	const char *at = text;

	if (!strcmp(text, "auto"))
		return 0;
	if (!ll_scan_number(&at, fields_end(record), LL_MAX_CUSTOM_BYTES, &size) ||
	    !scan_align(&at, &align) || *at || size % align)
		return ll_fail(
			error, -EINVAL,
			"'%.40s' is neither auto nor size[:align], with a size from %u to %d that the alignment divides",
			text, fields_end(record), LL_MAX_CUSTOM_BYTES);
	record->size = size;
	record->align = align;
	return ll_record_check(record, error);
}

/* Sets @how for each field in a list such as "0 2,5-7". */
static int mark_fields(struct ll_custom *custom, const char *text, u8 how, struct ll_error *error)
{
	u32 max = custom->record.nr_fields - 1;

	while (*text) {
		const char *item = text;
		u64 first, last;

		if (!ll_scan_range(&text, max, &first, &last))
			return ll_fail(
				error, -EINVAL,
				"'%.40s' does not start with a field from 0 to %u, or a range of them",
				item, max);
		while (first <= last)
			custom->access[first++] |= how;
	}
	return 0;
}

int ll_custom_reads(struct ll_custom *custom, char *text, struct ll_error *error)
{
	return mark_fields(custom, text, LL_READ, error);
}

int ll_custom_writes(struct ll_custom *custom, char *text, struct ll_error *error)
{
	return mark_fields(custom, text, LL_WRITE, error);
}

int ll_custom_atomics(struct ll_custom *custom, char *text, struct ll_error *error)
{
	return mark_fields(custom, text, LL_READ | LL_WRITE | LL_ATOMIC, error);
}

int ll_custom_hot(struct ll_custom *custom, char *text, struct ll_error *error)
{
	bool automatic = !strcmp(text, "auto");
	int ret = automatic ? 0 : mark_fields(custom, text, LL_HOT, error);

	for (u32 i = 0; i < custom->record.nr_fields; i++) {
		custom->fields[i].hot = custom->access[i] &
					(automatic ? LL_READ | LL_WRITE : LL_HOT);
		custom->access[i] &= ~LL_HOT;
	}
	return ret;
}

int ll_custom_first_field(struct ll_custom *custom, char *text, struct ll_error *error)
{
	u32 max = custom->record.nr_fields - 1;
	u64 field = 0;

	if (!strcmp(text, "auto")) {
		while (field < max && !custom->access[field])
			field++;
	} else if (ll_parse_number(text, 0, max, &field, error) || !custom->access[field]) {
		return ll_fail(error, -EINVAL,
			       "'%.40s' is neither auto nor a field in reads or writes", text);
	}
	custom->loop.first_field = field;
	return 0;
}

int ll_custom_pair(struct ll_custom *custom, char *text, struct ll_error *error)
{
	return ll_parse_either(text, "0", "1", &custom->loop.pair, error);
}

void ll_custom_release(struct ll_custom *custom)
{
	ll_free(custom->fields);
	ll_free(custom->names);
	ll_free(custom->access);
}
