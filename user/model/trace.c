// SPDX-License-Identifier: GPL-2.0
/*
 * The loop is run once, and each access sets bits in a map that has a row for each record and a bit
 * for each of its bytes. Records with equal rows share a shape, which a hash table of the rows
 * finds.
 */
#include "base/machine.h"
#include "model/trace.h"

/* For each record a row, which has a bit for each of its bytes. */
struct byte_map {
	const struct ll_record *record;
	u64 count;
	u64 row_words;
	u64 *rows;
};

static void mark_bytes(u64 *row, u64 first, u64 size)
{
	while (size) {
		u64 nr = ll_min(size, 64 - first % 64);

		row[first / 64] |= U64_MAX >> (64 - nr) << first % 64;
		first += nr;
		size -= nr;
	}
}

static void mark_accesses(void *context, const struct access *accesses, size_t nr)
{
	const struct byte_map map = *(const struct byte_map *)context;

	for (const struct access *access = accesses; access < accesses + nr; access++) {
		const struct ll_field *field = &map.record->fields[access->field];

		/* The user's code chose the offset, and may have left the field. */
		if (access->record < map.count && access->offset < field->size)
			mark_bytes(map.rows + access->record * map.row_words,
				   field->offset + access->offset,
				   ll_min(access->size, field->size - access->offset));
	}
}

/* The first byte from @byte up to @end whose bit is @value, or else @end. */
static u32 next_byte(const u64 *row, u32 byte, u32 end, bool value)
{
	while (byte < end) {
		u64 bits = (value ? row[byte / 64] : ~row[byte / 64]) >> byte % 64;

		if (bits)
			return ll_min(byte + __builtin_ctzll(bits), end);
		byte = ll_round_up(byte + 1, 64);
	}
	return end;
}

static void add_shape(struct shapes *shapes, const struct ll_record *record, const u64 *row)
{
	for (u32 f = 0; f < record->nr_fields; f++) {
		u32 start = record->fields[f].offset, end = start + record->fields[f].size;
		u32 byte = next_byte(row, start, end, true);

		while (byte < end) {
			u32 stop = next_byte(row, byte, end, false);
			struct piece piece = { f, byte - start, stop - byte };

			g_array_append_val(shapes->pieces, piece);
			byte = next_byte(row, stop, end, true);
		}
	}
	g_array_append_val(shapes->starts, shapes->pieces->len);
}

/* A row that stands for a shape. */
struct known_row {
	const u64 *words;
	u64 nr_words;
	u32 shape;
};

static guint row_hash(gconstpointer key)
{
	const struct known_row *row = key;
	u64 hash = 0;

	for (u64 i = 0; i < row->nr_words; i++)
		hash = ll_mix(hash + row->words[i] + i);
	return hash;
}

static gboolean rows_equal(gconstpointer a, gconstpointer b)
{
	const struct known_row *left = a, *right = b;

	for (u64 i = 0; i < left->nr_words; i++)
		if (left->words[i] != right->words[i])
			return false;
	return true;
}

/* Returns how many records were accessed at all. */
static u64 classify_rows(struct shapes *shapes, const struct byte_map *map)
{
	g_autoptr(GHashTable) known = g_hash_table_new_full(row_hash, rows_equal, g_free, NULL);
	const struct known_row *last = NULL;
	u64 nr_accessed = 0;

	for (u64 i = 0; i < map->count; i++) {
		struct known_row row = { map->rows + i * map->row_words, map->row_words };

		if (!last || !rows_equal(last, &row))
			last = g_hash_table_lookup(known, &row);
		if (!last) {
			row.shape = shapes_count(shapes);
			add_shape(shapes, map->record, row.words);
			last = g_memdup2(&row, sizeof(row));
			g_hash_table_add(known, (void *)last);
		}
		shapes->of_record[i] = last->shape;
		nr_accessed += shape_start(shapes, last->shape + 1) >
			       shape_start(shapes, last->shape);
	}
	return nr_accessed;
}

/* Where all visits are alike the closed forms apply, as they do to a described loop. */
static void unify(struct shapes *shapes, u64 nr_accessed, u64 nr_visited)
{
	u32 nr_with_pieces = 0;

	for (u32 s = 0; s < shapes_count(shapes); s++)
		nr_with_pieces += shape_start(shapes, s + 1) > shape_start(shapes, s);
	if (nr_with_pieces != 1 || nr_accessed != nr_visited)
		return;
	g_array_set_size(shapes->starts, 1);
	g_array_append_val(shapes->starts, shapes->pieces->len);
	g_clear_pointer(&shapes->of_record, g_free);
}

int trace_shapes(struct shapes *shapes, struct experiment *experiment, const struct loop *loop,
		 u64 count, u64 nr_visited)
{
	const struct ll_record *record = &experiment->record;
	struct byte_map map = { record, count, ll_div_up(record->size, 64) };
	u64 bytes = record->size + map.row_words * sizeof(u64) + sizeof(u32);
	int err;

	if (count > LL_MAX_INDEXED_COUNT || count * bytes > machine_free_bytes())
		return bad_input(experiment->diagnostics,
				 phrase("%s: not enough memory to trace %llu records",
					loop->core.name, count),
				 "Lower --count, or leave out --exact.");
	map.rows = g_new0(u64, count * map.row_words);
	err = experiment->source->trace(experiment, loop, count, mark_accesses, &map);
	if (!err) {
		shapes->nr_traced = count;
		shapes->of_record = g_new(u32, count);
		unify(shapes, classify_rows(shapes, &map), nr_visited);
	}
	g_free(map.rows);
	return err;
}
