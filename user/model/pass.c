// SPDX-License-Identifier: GPL-2.0
/*
 * A described or built-in loop accesses the same fields in every record. A user's loop is run under
 * a trace, since its branches may depend on the values. A trace takes time and memory, so it may
 * cover only the first records, and the rest are then taken to repeat them.
 *
 * The loop is run once, and each access sets bits in a map that has a row for each record and a bit
 * for each of its bytes. Records with equal rows share a shape, which a hash table of the rows
 * finds.
 */
#include "base/bitset.h"
#include "base/machine.h"
#include "model/pass.h"

#define QUICK_TRACE_BYTES (128U << 20)
#define QUICK_TRACE_RECORDS (4U << 20)
/* The records of a trace take at most this part of the free memory. */
#define TRACE_MEMORY_SHARE 4

struct pass pass_resized(const struct pass *pass, u64 count)
{
	struct pass resized = *pass;

	resized.count = count;
	resized.entries = ll_order_entries(&pass->order, count, pass->pair);
	ll_permutation_init(&resized.shuffle, count, pass->seed);
	return resized;
}

struct pass pass_without_repeats(const struct pass *pass)
{
	struct pass once = *pass;

	if (pass->distinct) {
		once.order.logged = pass->distinct;
		once.order.nr_logged = pass->nr_distinct;
		once.entries = pass->nr_distinct;
	}
	return once;
}

/* In rising order, so that listing their lines is a scan. */
static void find_distinct(struct pass *pass, struct pool *pool)
{
	struct bitset seen = {};

	for (u64 k = 0; k < pass->entries; k++)
		bitset_add(&seen, pass->order.logged[k]);
	pass->nr_distinct = seen.nr_members;
	pass->distinct = pool_array(pool, u32, seen.nr_members);
	bitset_drain(&seen, (u32 *)pass->distinct);
}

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

/* Fills @shapes from a pass that visits @nr_visited of @count records. */
static int trace_shapes(struct shapes *shapes, struct experiment *experiment,
			const struct loop *loop, u64 count, u64 nr_visited)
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

/* Over how many records to trace the loop; 0 if it cannot be done. */
static u64 trace_count(const struct pass *pass, const struct experiment *experiment,
		       const struct loop *loop, bool exact)
{
	u64 pair_span = 2 * pass->order.stride, room, limit;

	if (!experiment->source->trace || !loop->body || loop->core.described)
		return 0;
	room = machine_free_bytes() / TRACE_MEMORY_SHARE;
	limit = ll_min(ll_min(room, QUICK_TRACE_BYTES) / pass->record->size, QUICK_TRACE_RECORDS);
	if (exact || pass->count <= limit)
		return pass->count;
	if (pass->order.kind == LL_FILE)
		return pass->count * pass->record->size <= room ? pass->count : 0;
	/* Whole pairs of strides, so that the records which repeat these are visited alike. */
	return limit / pair_span * pair_span;
}

static u64 count_useful_bytes(const struct pass *pass)
{
	const struct shapes *shapes = &pass->shapes;
	g_autofree u64 *bytes = g_new0(u64, shapes_count(shapes));
	u64 sum = 0;

	for (u32 s = 0; s < shapes_count(shapes); s++)
		for (u32 p = shape_start(shapes, s); p < shape_start(shapes, s + 1); p++) {
			const struct piece *piece = &g_array_index(shapes->pieces, struct piece, p);

			bytes[s] += pass->record->fields[piece->field].unit.size ?: piece->size;
		}
	if (!shapes->nr_traced || !shapes->of_record)
		return bytes[0] * pass_without_repeats(pass).entries;
	for (u64 i = 0; i < shapes->nr_traced; i++)
		sum += bytes[shapes->of_record[i]];
	return (__uint128_t)sum * pass->count / shapes->nr_traced;
}

int pass_init(struct pass *pass, struct pool *pool, struct experiment *experiment,
	      const struct loop *loop, u64 count, bool exact)
{
	struct pass whole = { &experiment->record, loop->order, loop->core.pair,
			      experiment->settings->seed };
	u32 start = 0;
	u64 nr_traced;

	*pass = pass_resized(&whole, count);
	pass->shapes.pieces = pool_keep_array(pool,
					      g_array_new(false, false, sizeof(struct piece)));
	pass->shapes.starts = pool_keep_array(pool, g_array_new(false, false, sizeof(u32)));
	g_array_append_val(pass->shapes.starts, start);
	if (pass->order.kind == LL_FILE)
		find_distinct(pass, pool);

	nr_traced = trace_count(pass, experiment, loop, exact);
	if (nr_traced) {
		struct pass traced = pass_resized(pass, nr_traced);
		int err = trace_shapes(&pass->shapes, experiment, loop, nr_traced,
				       pass_without_repeats(&traced).entries);

		if (err)
			return err;
		pool_keep(pool, pass->shapes.of_record);
	} else {
		g_autofree u64 *row = g_new0(u64, ll_div_up(pass->record->size, 64));

		for (u32 f = 0; f < pass->record->nr_fields; f++)
			if (loop->core.access[f])
				mark_bytes(row, pass->record->fields[f].offset,
					   pass->record->fields[f].size);
		add_shape(&pass->shapes, pass->record, row);
	}
	pass->useful_bytes = count_useful_bytes(pass);
	return 0;
}
