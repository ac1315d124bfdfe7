// SPDX-License-Identifier: GPL-2.0
#include "study/elements.h"

/* No member's name starts with a digit. */
#define SUBSCRIPT "\\.(\\d+)"

bool elements_are_parted(const char *name)
{
	return !strcmp(name, ELEMENTS_LAYOUT) ||
	       g_regex_match_simple(SUBSCRIPT, name, G_REGEX_RAW, 0);
}

bool elements_are_wanted(const struct settings *settings)
{
	/* The module makes layouts from their names, and knows of no arrays. */
	if (settings->backend == BACKEND_KERNEL)
		return false;
	for (char **name = settings->layouts; name && *name; name++)
		if (elements_are_parted(*name) ||
		    (!settings->whole_arrays && !strcmp(*name, "all")))
			return true;
	return !settings->layouts && !settings->whole_arrays;
}

bool elements_exist(const struct experiment *experiment)
{
	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		if (experiment->members[f].whole)
			return true;
	return false;
}

/* Whether field @f is a further element of the same array as the field before it. */
static bool continues_array(const struct experiment *experiment, u32 f)
{
	return f && experiment->members[f].whole &&
	       experiment->members[f].whole == experiment->members[f - 1].whole;
}

bool elements_cover_record(const struct experiment *experiment, const u8 *access)
{
	bool accessed = true;

	for (u32 f = 0; f < experiment->nr_declared; f++) {
		if (!continues_array(experiment, f) && !accessed)
			return false;
		accessed = access[f] || (continues_array(experiment, f) && accessed);
	}
	return accessed;
}

/* Makes the layout for the record as it is with whole arrays, and then places each element. */
static int new_with_whole_arrays(struct ll_layout **layout, const struct experiment *experiment,
				 const char *name)
{
	const struct ll_record *record = &experiment->record;
	g_autofree struct ll_field *fields = g_new(struct ll_field, record->nr_fields);
	struct ll_record joined = *record;
	struct ll_place *places;
	struct ll_error error;
	int err;

	joined.fields = fields;
	joined.nr_fields = 0;
	for (u32 f = 0; f < record->nr_fields; f++) {
		if (!continues_array(experiment, f))
			fields[joined.nr_fields++] = *(experiment->members[f].whole ?:
							       &record->fields[f]);
		fields[joined.nr_fields - 1].hot |= record->fields[f].hot;
		fields[joined.nr_fields - 1].starts_zone |= record->fields[f].starts_zone;
	}
	err = ll_layout_new(layout, &joined, name, &error);
	if (err)
		return diagnostics_core(experiment->diagnostics, err, &error);

	places = ll_calloc(record->nr_fields, sizeof(*places));
	if (!places) {
		ll_layout_delete(*layout);
		return fail(experiment->diagnostics, "out of memory");
	}
	for (u32 f = 0, j = -1; f < record->nr_fields; f++) {
		j += !continues_array(experiment, f);
		places[f] = (*layout)->places[j];
		places[f].offset += record->fields[f].offset - fields[j].offset;
	}
	for (u32 f = record->nr_fields; f--;)
		(*layout)->groups[places[f].group].first_field = f;
	ll_free((*layout)->places);
	(*layout)->places = places;
	return 0;
}

int elements_layout_new(struct ll_layout **layout, const struct experiment *experiment,
			const char *name)
{
	bool columns = !strcmp(name, ELEMENTS_LAYOUT);
	struct ll_error error;
	int err;

	if (!elements_are_parted(name))
		return new_with_whole_arrays(layout, experiment, name);
	if (!elements_exist(experiment))
		return bad_input(
			experiment->diagnostics,
			phrase("layout '%s': %s has no array that can be split", name,
			       experiment->record.name),
			"That takes compiled loops from a C file, in user space, that index one by constants.");
	err = diagnostics_core(
		experiment->diagnostics,
		ll_layout_new(layout, &experiment->record, columns ? "soa" : name, &error), &error);
	if (!err && columns) {
		(*layout)->name = ELEMENTS_LAYOUT;
		/* It is more work to adopt, so soa wins a tie. */
		(*layout)->rank++;
	}
	return err;
}

const char *elements_designator(const char *name)
{
	g_autoptr(GRegex) regex = g_regex_new(SUBSCRIPT, G_REGEX_RAW, 0, NULL);

	return phrase_take(g_regex_replace(regex, name, -1, 0, "[\\1]", 0, NULL));
}
