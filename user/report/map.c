// SPDX-License-Identifier: GPL-2.0
#include "report/map.h"

/* Enough to fill a line with a four-byte column. */
#define SEQUENTIAL_RECORDS 16
#define MAX_RECORD_LINES 256
#define MAX_LAYOUT_LINES 16
#define MAX_LOOP_LINES 8
#define POINTER_BYTES 8

struct scene {
	/* The names of the fields in use. */
	GHashTable *used;
	/* Draw the lines of the other fields too. */
	bool all_fields;
	/* How many records the picture is about. */
	u64 records;
	/* The pass goes on to the neighbours, so what it fetched of them is not wasted. */
	bool sequential;
	u64 max_lines;
};

struct slot {
	const char *name;
	u64 offset, step, size;
	bool used;
};

struct group {
	const char *label;
	u64 lanes, block_bytes;
	/* Of struct slot, by rising offset. */
	GArray *slots;
};

/* Lines of a group, both ends included. */
struct stretch {
	u64 first, last;
};

static GArray *slots_new(const struct result_group *group, const struct scene *scene)
{
	GArray *slots = g_array_new(false, false, sizeof(struct slot));

	for_each(field, list_sorted(group->fields, offset)) {
		struct slot slot = { field->name, field->offset, ll_max(field->step, field->size),
				     field->size, g_hash_table_contains(scene->used, field->name) };

		if (slot.size)
			g_array_append_val(slots, slot);
	}
	return slots;
}

/* The last slot that starts at or before @offset, or NULL. */
static const struct slot *slot_before(const GArray *slots, u64 offset)
{
	guint low = 0, high = slots->len;

	while (low < high) {
		guint middle = (low + high) / 2;

		if (g_array_index(slots, struct slot, middle).offset <= offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low ? &g_array_index(slots, struct slot, low - 1) : NULL;
}

static struct span byte_at(const struct group *group, const struct scene *scene, u64 address)
{
	u64 offset = address % group->block_bytes, lane, record;
	const struct slot *slot = slot_before(group->slots, offset);
	struct span padding = { .bytes = 1, .use = USE_PADDING };
	bool used;

	if (!slot)
		return padding;
	lane = (offset - slot->offset) / slot->step;
	if (lane >= group->lanes || (offset - slot->offset) % slot->step >= slot->size)
		return padding;
	record = address / group->block_bytes * group->lanes + lane;
	used = slot->used && (scene->sequential || record < scene->records);
	return (struct span){ 1, used ? USE_USED : USE_WASTED, slot->name, record };
}

static void add_line(struct map *map, const struct group *group, const struct scene *scene,
		     u64 number, u64 skipped)
{
	struct map_line line = { .label = phrase("%s%llu", group->label, number * LL_LINE_BYTES),
				 .skipped = skipped };
	struct span *last = NULL;

	for (u32 i = 0; i < LL_LINE_BYTES; i++) {
		struct span byte = byte_at(group, scene, number * LL_LINE_BYTES + i);

		if (last && last->name == byte.name && last->record == byte.record) {
			last->bytes++;
		} else {
			last = &line.spans[line.nr_spans++];
			*last = byte;
		}
	}
	g_array_append_val(map->lines, line);
}

static int compare_stretches(const void *a, const void *b)
{
	const struct stretch *x = a, *y = b;

	return (x->first > y->first) - (x->first < y->first);
}

/* A stretch for each field of each record in the picture, in order. */
static GArray *stretches_new(const struct group *group, const struct scene *scene)
{
	GArray *stretches = g_array_new(false, false, sizeof(struct stretch));

	for (guint i = 0; i < group->slots->len; i++) {
		const struct slot *slot = &g_array_index(group->slots, struct slot, i);

		for (u64 r = 0; r < scene->records && (slot->used || scene->all_fields); r++) {
			u64 start = r / group->lanes * group->block_bytes + slot->offset +
				    r % group->lanes * slot->step;
			struct stretch stretch = { start / LL_LINE_BYTES,
						   (start + slot->size - 1) / LL_LINE_BYTES };

			g_array_append_val(stretches, stretch);
		}
	}
	g_array_sort(stretches, compare_stretches);
	return stretches;
}

/* Returns the number of lines, drawn or not. */
static u64 add_group(struct map *map, const struct group *group, const struct scene *scene)
{
	g_autoptr(GArray) stretches = stretches_new(group, scene);
	u64 total = 0, next = 0, drawn = 0;

	for (guint i = 0; i < stretches->len; i++) {
		const struct stretch *stretch = &g_array_index(stretches, struct stretch, i);
		u64 line = ll_max(stretch->first, next);

		next = ll_max(next, stretch->last + 1);
		total += next - line;
		for (; line < next && !map->cut; line++) {
			/* The middle of a long field tells nothing. */
			if (line > stretch->first && line + 2 < stretch->last)
				line = stretch->last;
			map->cut = map->lines->len == scene->max_lines;
			if (!map->cut)
				add_line(map, group, scene, line, drawn ? line - drawn : 0);
			drawn = line + 1;
		}
	}
	return total;
}

static u64 add_pointer_table(struct map *map, const struct scene *scene)
{
	g_autoptr(GArray) slots = g_array_new(false, false, sizeof(struct slot));
	struct slot pointer = { "pointer", 0, POINTER_BYTES, POINTER_BYTES, !scene->all_fields };

	g_array_append_val(slots, pointer);
	return add_group(map, &(struct group){ "p:", 1, POINTER_BYTES, slots }, scene);
}

static void map_init(struct map *map, struct page *page, const struct result_layout *layout,
		     struct scene scene)
{
	u64 total = 0;

	/* An object's neighbours in memory are then any other records. */
	if (g_str_has_suffix(layout->name, "-shuffled") && !scene.all_fields) {
		scene.sequential = false;
		scene.records = 1;
	}
	if (scene.all_fields && layout->groups.nr == 1)
		scene.max_lines = MAX_RECORD_LINES;
	map->lines = g_array_new(false, false, sizeof(struct map_line));
	if (layout->pointers)
		total += add_pointer_table(map, &scene);
	for (size_t i = 0; i < layout->groups.nr; i++) {
		g_autoptr(GArray) slots = slots_new(layout->groups.at[i], &scene);
		struct group group = {
			.label = layout->groups.nr > 1 ? phrase("%zu:", i) : "",
			.lanes = CLAMP(layout->lanes, 1, LL_MAX_LANES),
			.block_bytes = MAX(layout->groups.at[i]->block_bytes, 1),
			.slots = slots,
		};

		total += add_group(map, &group, &scene);
	}
	map->title = page_layout(page, layout->name);
	map->caption = phrase("%s in %s", as_plural(scene.records, "record"),
			      as_plural(total, "line"));
}

static void say_maps(struct page *page, size_t nr_layouts, struct scene scene,
		     const char *const *legend)
{
	size_t nr = ll_min(nr_layouts, LL_MAX_LAYOUTS);
	struct map maps[LL_MAX_LAYOUTS] = {};

	for (size_t i = 0; i < nr; i++) {
		maps[i].legend = legend;
		map_init(&maps[i], page, page->result->layouts.at[i], scene);
	}
	if (nr)
		page->medium->maps(page, maps, nr);
	for (size_t i = 0; i < nr; i++)
		g_array_unref(maps[i].lines);
}

void say_record_maps(struct page *page, size_t nr_layouts)
{
	static const char *const legend[NR_USES] = { "hot", "other fields", "padding" };
	static const char *const plain[NR_USES] = { NULL, "fields", "padding" };
	g_autoptr(GHashTable) hot = g_hash_table_new(g_str_hash, g_str_equal);
	u64 size = CLAMP(page->result->record.size, 1, LL_MAX_RECORD_BYTES);
	struct scene scene = { hot, true, 1, true, MAX_LAYOUT_LINES };

	for_each(field, page->result->record.fields)
		if (field->hot)
			g_hash_table_add(hot, (void *)field->name);
	/* Go on until the pattern repeats, so that the records which straddle are seen. */
	while (scene.records * size % LL_LINE_BYTES &&
	       (scene.records + 1) * size <= MAX_LOOP_LINES * LL_LINE_BYTES)
		scene.records++;
	say_maps(page, nr_layouts, scene, g_hash_table_size(hot) ? legend : plain);
}

void say_loop_maps(struct page *page, const struct result_loop *loop)
{
	static const char *const legend[NR_USES] = { "used", "fetched but wasted", "padding" };
	g_autoptr(GHashTable) used = g_hash_table_new(g_str_hash, g_str_equal);
	bool sequential = !strcmp(loop->order, "sequential");
	struct scene scene = { used, false, sequential ? SEQUENTIAL_RECORDS : 1, sequential,
			       MAX_LOOP_LINES };

	for_each(name, loop->reads)
		g_hash_table_add(used, (void *)name);
	for_each(name, loop->writes)
		g_hash_table_add(used, (void *)name);
	if (g_hash_table_size(used))
		say_maps(page, page->result->layouts.nr, scene, legend);
}
