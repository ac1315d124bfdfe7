// SPDX-License-Identifier: GPL-2.0
/*
 * Takes a .dwp file apart into the .dwo files that it was made of. Its two indexes (DWARF 5, section
 * 7.3.5) say where each unit's share of each section lies. Units from one file share abbreviations.
 */
#include "source/debug/image.h"

/* An index's number for each section of which a unit has a share. */
static const u32 column_ids[] = {
	[IMAGE_INFO] = 1, [IMAGE_TYPES] = 2,	   [IMAGE_ABBREV] = 3,
	[IMAGE_LINE] = 4, [IMAGE_STR_OFFSETS] = 6,
};

struct unit {
	u64 id;
	bool is_type;
	struct image shares;
};

struct package_units {
	LIST_OF(struct unit);
};

/* What the units of one file have in common. */
#define FILE_KEY shares.sections[IMAGE_ABBREV].offset

static u32 word_at(const Elf_Data *index, u64 i)
{
	u32 word;

	memcpy(&word, (const char *)index->d_buf + i * sizeof(word), sizeof(word));
	return word;
}

/* An index that is corrupt lists nothing. */
static void list_units(const Elf_Data *index, bool is_type, struct package_units *units)
{
	u64 nr_words = index ? index->d_size / sizeof(u32) : 0, nr_columns, nr_rows, nr_slots,
	    table;

	if (nr_words < 4)
		return;
	nr_columns = word_at(index, 1);
	nr_rows = word_at(index, 2);
	nr_slots = word_at(index, 3);
	table = 4 + 3 * nr_slots;
	if (nr_columns > 16 || table + nr_columns * (1 + 2 * nr_rows) > nr_words)
		return;
	for (u64 slot = 0; slot < nr_slots; slot++) {
		u64 row = word_at(index, 4 + 2 * nr_slots + slot);
		struct unit *unit;

		if (!row || row > nr_rows)
			continue;
		unit = list_add_new(pool_scratch(), *units,
				    word_at(index, 4 + 2 * slot) | (u64)word_at(index, 5 + 2 * slot)
									   << 32,
				    is_type);
		for (u64 k = 0; k < nr_columns * ARRAY_SIZE(column_ids); k++) {
			u64 column = table + k % nr_columns, which = k / nr_columns;

			if (word_at(index, column) != column_ids[which])
				continue;
			unit->shares.sections[which].offset = word_at(index,
								      column + row * nr_columns);
			unit->shares.sections[which].size =
				word_at(index, column + (nr_rows + row) * nr_columns);
		}
	}
}

/* Adds the shares of the @nr @units of one file, of which only the first has more than itself. */
static void add_file(struct image *image, GString *data, const Elf_Data *const *sections,
		     struct unit *const *units, u32 nr)
{
	for (u32 which = 0; which < ARRAY_SIZE(column_ids); which++) {
		for (u32 i = 0; sections[which] && i < (which <= IMAGE_TYPES ? nr : 1); i++) {
			u64 offset = units[i]->shares.sections[which].offset;
			u64 size = units[i]->shares.sections[which].size;

			if (offset + size <= sections[which]->d_size)
				image_add(image, which, data,
					  (const char *)sections[which]->d_buf + offset, size);
		}
	}
}

void package_open(struct image_set *set, Elf *elf, GHashTable *by_id)
{
	g_autoptr(GArray) images = g_array_new(false, false, sizeof(struct image));
	const Elf_Data *sections[NR_IMAGE_SECTIONS];
	GString *data = g_string_new(NULL);
	struct image strings = {};
	struct package_units units = {};
	u32 file = set->dwarfs.nr;

	for (u32 which = 0; which < NR_IMAGE_SECTIONS; which++)
		sections[which] = image_find(elf, image_names[which]);
	if (sections[IMAGE_STR])
		image_add(&strings, IMAGE_STR, data, sections[IMAGE_STR]->d_buf,
			  sections[IMAGE_STR]->d_size);
	/* The sort is stable, so each file's compilation unit stays ahead of its type units. */
	list_units(image_find(elf, ".debug_cu_index"), false, &units);
	list_units(image_find(elf, ".debug_tu_index"), true, &units);
	(void)list_sort(units, FILE_KEY);

	for (u32 first = 0, end = 0; first < units.nr; first = end) {
		struct image image = strings;

		while (end < units.nr && units.at[first]->FILE_KEY == units.at[end]->FILE_KEY)
			end++;
		add_file(&image, data, sections, units.at + first, end - first);
		g_array_append_val(images, image);
	}
	image_open(set, (const struct image *)images->data, images->len, data);
	for (u32 i = 0; i < units.nr; i++) {
		file += i && units.at[i - 1]->FILE_KEY != units.at[i]->FILE_KEY;
		if (!units.at[i]->is_type && set->dwarfs.at[file])
			g_hash_table_insert(by_id, g_memdup2(&units.at[i]->id, sizeof(u64)),
					    set->dwarfs.at[file]);
	}
}
