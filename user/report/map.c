// SPDX-License-Identifier: GPL-2.0
#include "report/map.h"

/* Enough to fill a line with a four-byte column. */
#define SEQUENTIAL_RECORDS 16
#define MAX_RECORD_LINES 256
#define MAX_LAYOUT_LINES 16
#define MAX_LOOP_LINES 8
#define MAX_TERMINAL_USE_LINES 4
#define MAX_PAGE_USE_LINES 32
#define POINTER_BYTES 8

/* What a picture shows. */
struct map_subject {
	/* The names of the fields in use. */
	GHashTable *used;
	/* Optional. From each name to its use, in place of used or wasted. */
	GHashTable *uses;
	/* Draw the lines of the other fields too. */
	bool all_fields;
	/* How many records the picture is about. */
	u64 records;
	/* The pass goes on to the neighbours, so what it fetched of them is not wasted. */
	bool sequential;
	u64 max_lines;
};

struct map_slot {
	const char *name;
	u64 offset, step, size;
	bool used;
};

/* By rising offset. */
struct map_slots {
	LIST_OF(struct map_slot);
};

struct map_group {
	const char *label;
	u64 lanes, block_bytes;
	struct map_slots slots;
};

/* Lines of a group, both ends included. */
struct line_range {
	u64 first, last;
};

static struct map_slots slots_of(const struct result_group *group,
				 const struct map_subject *subject)
{
	struct map_slots slots = {};

	for_each(field, group->fields)
		if (field->size)
			list_add_new(pool_scratch(), slots, field->name, field->offset,
				     ll_max(field->step, field->size), field->size,
				     g_hash_table_contains(subject->used, field->name));
	return list_sort(slots, offset);
}

/* The last slot that starts at or before @offset, or NULL. */
static const struct map_slot *slot_before(struct map_slots slots, u64 offset)
{
	guint low = 0, high = slots.nr;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (slots.at[middle]->offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? slots.at[low - 1] : NULL;
}

static struct map_span byte_at(const struct map_group *group, const struct map_subject *subject,
			       u64 address)
{
	u64 offset = address % group->block_bytes, lane, record;
	const struct map_slot *slot = slot_before(group->slots, offset);
	struct map_span padding = { .bytes = 1, .use = USE_PADDING };
	bool used;

	if (!slot)
		return padding;
	lane = (offset - slot->offset) / slot->step;
	if (lane >= group->lanes || (offset - slot->offset) % slot->step >= slot->size)
		return padding;
	record = address / group->block_bytes * group->lanes + lane;
	if (subject->uses)
		return (struct map_span){
			1, GPOINTER_TO_INT(g_hash_table_lookup(subject->uses, slot->name)),
			slot->name
		};
	used = slot->used && (subject->sequential || record < subject->records);
	return (struct map_span){ 1, used ? USE_USED : USE_WASTED, slot->name, record };
}

static void add_line(struct map *map, const struct map_group *group,
		     const struct map_subject *subject, u64 number, u64 skipped)
{
	struct map_line *line =
		list_add_new(pool_scratch(), map->lines,
			     .label = phrase("%s%llu", group->label, number * LL_LINE_BYTES),
			     .skipped = skipped);
	struct map_span *last = NULL;

	for (u32 i = 0; i < LL_LINE_BYTES; i++) {
		struct map_span byte = byte_at(group, subject, number * LL_LINE_BYTES + i);

		/* The next record may lie anywhere. */
		if (subject->uses && number * LL_LINE_BYTES + i >= group->block_bytes)
			break;
		if (last && last->name == byte.name && last->record == byte.record) {
			last->bytes++;
		} else {
			last = &line->spans[line->nr_spans++];
			*last = byte;
		}
	}
}

static int compare_ranges(const void *a, const void *b)
{
	const struct line_range *x = a, *y = b;

	return (x->first > y->first) - (x->first < y->first);
}

/* A range of lines for each field of each record in the picture, in order. */
static GArray *ranges_new(const struct map_group *group, const struct map_subject *subject)
{
	GArray *ranges = g_array_new(false, false, sizeof(struct line_range));

	for_each(slot, group->slots) {
		for (u64 r = 0; r < subject->records && (slot->used || subject->all_fields); r++) {
			u64 start = r / group->lanes * group->block_bytes + slot->offset +
				    r % group->lanes * slot->step;
			struct line_range range = { start / LL_LINE_BYTES,
						    (start + slot->size - 1) / LL_LINE_BYTES };

			g_array_append_val(ranges, range);
		}
	}
	g_array_sort(ranges, compare_ranges);
	return ranges;
}

/* Returns the number of lines, drawn or not. */
static u64 add_group(struct map *map, const struct map_group *group,
		     const struct map_subject *subject)
{
	g_autoptr(GArray) ranges = ranges_new(group, subject);
	u64 total = 0, next = 0, drawn = 0;

	for (guint i = 0; i < ranges->len; i++) {
		const struct line_range *range = &g_array_index(ranges, struct line_range, i);
		u64 line = ll_max(range->first, next);

		next = ll_max(next, range->last + 1);
		total += next - line;
		for (; line < next && !map->cut; line++) {
			/* The middle of a long field tells nothing. */
			if (line > range->first && line + 2 < range->last)
				line = range->last;
			map->cut = map->lines.nr == subject->max_lines;
			if (!map->cut)
				add_line(map, group, subject, line, drawn ? line - drawn : 0);
			drawn = line + 1;
		}
	}
	return total;
}

static u64 add_pointer_table(struct map *map, const struct map_subject *subject)
{
	struct map_group group = { "p:", 1, POINTER_BYTES };

	list_add_new(pool_scratch(), group.slots, "pointer", 0, POINTER_BYTES, POINTER_BYTES,
		     !subject->all_fields);
	return add_group(map, &group, subject);
}

static void map_init(struct map *map, struct page *page, const struct result_layout *layout,
		     struct map_subject subject)
{
	u64 total = 0;

	/* An object's neighbours in memory are then any other records. */
	if (g_str_has_suffix(layout->name, "-shuffled") && !subject.all_fields) {
		subject.sequential = false;
		subject.records = 1;
	}
	if (subject.all_fields && layout->groups.nr == 1)
		subject.max_lines = MAX_RECORD_LINES;
	if (layout->pointers)
		total += add_pointer_table(map, &subject);
	for (size_t i = 0; i < layout->groups.nr; i++) {
		struct map_group group = {
			.label = layout->groups.nr > 1 ? phrase("%zu:", i) : "",
			.lanes = CLAMP(layout->lanes, 1, LL_MAX_LANES),
			.block_bytes = MAX(layout->groups.at[i]->block_bytes, 1),
			.slots = slots_of(layout->groups.at[i], &subject),
		};

		total += add_group(map, &group, &subject);
	}
	map->title = page_layout(page, layout->name);
	map->caption = phrase("%s in %s", phrase_plural(subject.records, "record"),
			      phrase_plural(total, "line"));
}

static void say_maps(struct page *page, size_t nr_layouts, struct map_subject subject,
		     const char *const *legend)
{
	size_t nr = ll_min(nr_layouts, LL_MAX_LAYOUTS);
	struct map maps[LL_MAX_LAYOUTS] = {};

	for (size_t i = 0; i < nr; i++) {
		maps[i].legend = legend;
		map_init(&maps[i], page, page->result->layouts.at[i], subject);
	}
	if (nr)
		page->medium->maps(page, maps, nr);
}

void map_draw_record(struct page *page, size_t nr_layouts)
{
	static const char *const legend[NR_USES] = { "hot", [USE_WASTED] = "other fields",
						     "padding" };
	static const char *const plain[NR_USES] = { [USE_WASTED] = "fields", "padding" };
	g_autoptr(GHashTable) hot = g_hash_table_new(g_str_hash, g_str_equal);
	u64 size = CLAMP(page->result->record.size, 1, LL_MAX_RECORD_BYTES);
	struct map_subject subject = { hot, NULL, true, 1, true, MAX_LAYOUT_LINES };

	for_each(field, page->result->record.fields)
		if (field->hot)
			g_hash_table_add(hot, (void *)field->name);
	/* Go on until the pattern repeats, so that the records which straddle are seen. */
	while (subject.records * size % LL_LINE_BYTES &&
	       (subject.records + 1) * size <= MAX_LOOP_LINES * LL_LINE_BYTES)
		subject.records++;
	say_maps(page, nr_layouts, subject, g_hash_table_size(hot) ? legend : plain);
}

void map_draw_loop(struct page *page, const struct result_loop *loop)
{
	static const char *const legend[NR_USES] = { "used", [USE_WASTED] = "fetched but wasted",
						     "padding" };
	g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
	bool sequential = !strcmp(loop->order, "sequential");
	struct map_subject subject = { used,	   NULL,
				       false,	   sequential ? SEQUENTIAL_RECORDS : 1,
				       sequential, MAX_LOOP_LINES };

	for_each(name, loop->reads)
		g_hash_table_add(used, (void *)name);
	for_each(name, loop->writes)
		g_hash_table_add(used, (void *)name);
	if (g_hash_table_size(used))
		say_maps(page, page->result->layouts.nr, subject, legend);
}

void map_draw_uses(struct page *page, const struct profile_record *record, const enum map_use *uses)
{
	static const char *const legend[NR_USES] = { "read", "written", "seldom used",
						     "never touched", "padding" };
	g_autoptr(GHashTable) often = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
	u64 most = page_shows_all(page) ? MAX_PAGE_USE_LINES : MAX_TERMINAL_USE_LINES;
	/* Of a record that is too long, only the lines in much use are drawn. */
	struct map_subject subject = { often, by_name, record->size <= most * LL_LINE_BYTES,
				       1,     false,   most };
	struct map_group group = { "", 1, MAX(record->size, 1) };
	struct result_group places = {};
	struct map map = { .legend = legend };

	for (size_t i = 0; i < record->fields.nr; i++) {
		const struct ll_field *field = &record->fields.at[i]->core;

		g_hash_table_insert(by_name, (void *)field->name, GINT_TO_POINTER(uses[i]));
		if (uses[i] < USE_SELDOM)
			g_hash_table_add(often, (void *)field->name);
		list_add_new(pool_scratch(), places.fields, field->name, field->offset, field->size,
			     field->size);
	}
	group.slots = slots_of(&places, &subject);
	if (add_group(&map, &group, &subject))
		page->medium->maps(page, &map, 1);
}
