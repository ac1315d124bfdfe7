// SPDX-License-Identifier: GPL-2.0
/*
 * Other threads may write any zone of any record, since nothing tells which thread owns which. So a
 * layout is eligible for a verdict only if each line holds one zone of one record at most.
 */
#include "study/zones.h"
#include "base/phrase.h"
#include "study/elements.h"

/* A smaller hole may be a nested struct's own padding. */
#define MIN_HOLE_BYTES (LL_LINE_BYTES / 2)
/* With this much between two words they share no line, wherever the record starts. */
#define SEPARATING_BYTES (LL_LINE_BYTES - sizeof(u64))

/* These mean filler as any word of a name, and those as all of it: fill_colour is none. */
#define FILLER_WORDS "(cache|cl|line)*pad(s|ding)?|filler|spacer|cache_?line"
#define FILLER_NAMES "fill|space|gap|spare|unused|dummy|reserved|rsvd|align(ment)?|p(?=\\d)|"

bool zones_names_filler(const char *name)
{
	static GRegex *filler;

	if (!filler)
		filler = g_regex_new("(^|[^A-Za-z]|(?<=[a-z])(?=[A-Z]))(?i:" FILLER_WORDS
				     ")(?![a-z])|(^|\\.)_*(?i:" FILLER_NAMES ")[_0-9]*$",
				     G_REGEX_RAW, 0, NULL);
	return g_regex_match(filler, name, 0, NULL);
}

static u32 end_of(const struct ll_field *field)
{
	return field->offset + ll_field_unit(field).size;
}

/* Whether @loop writes a field that has a byte on the same line as @offset. */
static bool writes_line(const struct ll_record *record, const struct loop *loop, u32 offset)
{
	u32 line = offset / LL_LINE_BYTES;

	for (u32 f = 0; f < record->nr_fields; f++)
		if (loop->core.access[f] & LL_WRITE &&
		    record->fields[f].offset / LL_LINE_BYTES <= line &&
		    line <= (end_of(&record->fields[f]) - 1) / LL_LINE_BYTES)
			return true;
	return false;
}

/* Whether some loop writes the line at @offset and not that at @other, as one thread of two would. */
static bool has_own_writer(const struct experiment *experiment, u32 offset, u32 other)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (writes_line(&experiment->record, &experiment->loops[i], offset) &&
		    !writes_line(&experiment->record, &experiment->loops[i], other))
			return true;
	return false;
}

/* A loop that touches every field says nothing about which are used. */
static bool may_be_filler(const struct experiment *experiment, u32 f)
{
	for (u32 i = 0; i < experiment->nr_loops; i++)
		if (experiment->loops[i].core.access[f] &&
		    !elements_cover_record(experiment, experiment->loops[i].core.access))
			return false;
	return !experiment->members[f].mentioned && !experiment->members[f].holds_floats;
}

/* Whether field @f brings the next to the start of a line, and the two sides have different writers. */
static bool parts_writers(const struct experiment *experiment, u32 f)
{
	const struct ll_field *fields = experiment->record.fields;
	u32 before = fields[f].offset - 1, after = fields[f + 1].offset;

	return f && after % LL_LINE_BYTES == 0 && has_own_writer(experiment, before, after) &&
	       has_own_writer(experiment, after, before);
}

/* Whether what lies between @last and @offset, where something of @align starts, keeps them apart. */
static bool separates(const struct ll_field *last, u32 filler_bytes, u32 offset, u32 align)
{
	u32 gap = offset - end_of(last);

	/* Where nothing says where a line starts, filler makes up whole lines, but for a word at most. */
	if (offset % LL_LINE_BYTES)
		return filler_bytes >= SEPARATING_BYTES && -gap % LL_LINE_BYTES <= sizeof(u64);
	/* One word with such a name is more likely a number, or there for the next one's alignment. */
	return gap >= MIN_HOLE_BYTES ||
	       (filler_bytes > sizeof(u64) && ll_round_up(end_of(last), align) < offset) ||
	       (filler_bytes && last[1].kind == LL_BYTES && gap >= sizeof(u64));
}

/* Floats are padded for vector loads. Threads contend for counters, or a lone value, that they write. */
static bool may_be_contended(const struct experiment *experiment)
{
	bool floats = false, written = !experiment->nr_loops;
	u32 nr = 0;

	for (u32 f = 0; f < experiment->nr_declared; f++) {
		nr += !experiment->record.fields[f].filler;
		floats |= experiment->members[f].holds_floats;
	}
	for (u32 i = 0; i < experiment->nr_loops; i++)
		written |= ll_loop_accesses(&experiment->record, &experiment->loops[i].core,
					    LL_WRITE);
	return written && (nr == 1 || !floats);
}

void zones_mark(struct experiment *experiment)
{
	struct ll_field *fields = (void *)experiment->field_array->data, *last = NULL;
	u32 filler_bytes = 0, size = experiment->declared_size;
	bool any = false;

	if (experiment->settings->no_zones)
		return;
	for (u32 f = 0, marked = false; f < experiment->nr_declared; f++) {
		struct ll_field *field = &fields[f];
		/* Text may end a line by chance, so without the name only the loops can tell. */
		bool parts = (field->filler || experiment->members[f].is_array) &&
			     f + 1 < experiment->nr_declared && parts_writers(experiment, f);

		field->filler = (field->filler || parts) && may_be_filler(experiment, f);
		marked |= experiment->members[f].starts_line || (field->filler && parts);
		if (field->filler) {
			filler_bytes += field->size;
			continue;
		}
		field->starts_zone = last && (marked || separates(last, filler_bytes, field->offset,
								  field->align));
		any |= field->starts_zone;
		last = field;
		filler_bytes = marked = 0;
	}
	/* What follows the last field is the next record. */
	fields->starts_zone = any || (last && filler_bytes && size % LL_LINE_BYTES == 0 &&
				      separates(last, filler_bytes, size, 1) &&
				      may_be_contended(experiment));
}

bool zones_is_as_declared(const struct ll_record *record, const struct ll_layout *layout)
{
	for (u32 f = 0; f < record->nr_fields; f++)
		if (layout->places[f].group || layout->places[f].offset != record->fields[f].offset)
			return false;
	return layout->lanes == 1 && layout->groups->block_bytes == record->size;
}

/* Where a field that is no filler lies. */
struct span {
	const char *name;
	u32 zone;
	u64 group, start, end;
};

/* What starts here or later shares no line with the byte at @offset, in any block of @group. */
static u64 line_end(const struct ll_group *group, u64 offset)
{
	return group->block_bytes % LL_LINE_BYTES ? offset + SEPARATING_BYTES + 1 :
						    ll_round_up(offset + 1, LL_LINE_BYTES);
}

const char *zones_breach(const struct ll_record *record, const struct ll_layout *layout)
{
	LIST_OF(struct span) spans = {};
	struct pool pool __pool = {};

	if (!record->fields->starts_zone || zones_is_as_declared(record, layout))
		return NULL;
	for (u32 f = 0, zone = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];
		const struct ll_place *place = &layout->places[f];

		zone += field->starts_zone;
		if (!field->filler)
			list_add_new(&pool, spans, field->name, zone, place->group, place->offset,
				     place->offset + field->size);
	}
	(void)list_sort(spans, start);
	(void)list_sort(spans, group);
	for_each(span, spans) {
		const struct span *next = span_at[1];

		if (next && next->group == span->group && next->zone != span->zone &&
		    next->start < line_end(&layout->groups[span->group], span->end - 1))
			return phrase("%s and %s would share a line", span->name, next->name);
	}
	for_each(span, spans)
		if (layout->lanes > 1 || layout->groups[span->group].block_bytes % LL_LINE_BYTES)
			return "neighbouring records would share a line";
	return NULL;
}

void zones_note(struct experiment *experiment)
{
	LIST_OF(struct reason) breaches = {};
	struct names filler = {}, sentences = {};

	for (u32 f = 0; f < experiment->record.nr_fields; f++)
		if (experiment->record.fields[f].filler)
			names_add(&filler, experiment->record.fields[f].name);
	for (u32 i = 0; i < experiment->nr_layouts; i++) {
		const struct ll_layout *layout = experiment->layouts[i];
		const char *breach = zones_breach(&experiment->record, layout);

		if (breach)
			list_add_new(pool_scratch(), breaches, layout->name, breach);
	}
	for_each_group(alike, breaches, text)
		names_add(&sentences,
			  phrase(" Not eligible: %s, as %s.",
				 names_join(list_names(*alike, name), ", "), alike->at[0]->text));
	if (sentences.nr)
		experiment_note(
			experiment,
			"%s is padded or aligned to lines, which is taken to guard against false sharing.%s%s If only one thread writes it, give --no-zones.",
			experiment->record.name,
			filler.nr ? phrase(" Taken for filler: %s.", phrase_list(filler)) : "",
			names_join(sentences, ""));
}
