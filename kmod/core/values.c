// SPDX-License-Identifier: GPL-2.0
/*
 * Fills the values in a store, and hashes them. A seeded value depends only on the seed, its field
 * and its record's number, and a store's hash is a sum of one term for each value. So both come
 * out the same in every layout, whatever the sequence of the work. That goes through the records
 * in small batches, and through a batch one field at a time, where the values are evenly spaced.
 */
#include "store.h"

#define BATCH_RECORDS 64
#define BATCH_BYTES (32 << 10)

static bool holds(const u8 *held, u32 field, u8 how)
{
	return !held || held[field] & how;
}

/* Evenly spaced values of one field. */
struct column {
	const struct ll_field *field;
	char *at;
	u64 step;
	u32 nr;
	/* For each record, a hash of its number and the seed. */
	const u64 *keys;
	/* A hash of the field's number. It is odd, so that multiplying by it loses no bit. */
	u64 salt;
	/* The same values in what the contents' init filled, a record's size apart; or NULL. */
	const char *source;
	u32 source_step;
	/* The field's significant bits, or NULL for all. */
	const u8 *mask;
};

/* Gives the compiler the usual sizes as constants, so that it moves a value with one instruction. */
#define FOR_SIZE(function, column)                          \
	((column)->field->size == 4 ? function(column, 4) : \
	 (column)->field->size == 8 ? function(column, 8) : \
	 (column)->field->size == 1 ? function(column, 1) : \
	 (column)->field->size == 2 ? function(column, 2) : \
				      function(column, (column)->field->size))

#define ALWAYS_INLINE inline __attribute__((__always_inline__))

/* Floats from 1 to 16, whose every mantissa bit varies, and integers from 1 to 128. */
static ALWAYS_INLINE u64 seeded_value(enum ll_kind kind, u32 size, u64 random)
{
	if (kind == LL_FLOAT && size == 4)
		return 0x3f800000 + (random >> 39);
	if (kind == LL_FLOAT && size == 8)
		return 0x3ff0000000000000 + (random >> 10);
	return kind == LL_INTEGER ? 1 + (random >> 57) : random ^ random >> 32;
}

static ALWAYS_INLINE void fill_seeded(const struct column c, u32 size, enum ll_kind kind)
{
#pragma GCC unroll 4
	for (u64 k = 0; k < c.nr; k++) {
		u64 value = seeded_value(kind, size, c.keys[k] * c.salt);
		char *at = c.at + k * c.step;
		u32 done = 0;

		for (; done + sizeof(value) <= size; done += sizeof(value), value += c.salt)
			__builtin_memcpy(at + done, &value, sizeof(value));
		__builtin_memcpy(at + done, &value, size % sizeof(value));
	}
}

static ALWAYS_INLINE u64 fill_sized(const struct column *column, u32 size)
{
	const struct column c = *column;

	if (c.source)
		for (u64 k = 0; k < c.nr; k++)
			__builtin_memcpy(c.at + k * c.step, c.source + k * c.source_step, size);
	else if (c.field->kind == LL_FLOAT)
		fill_seeded(c, size, LL_FLOAT);
	else if (c.field->kind == LL_INTEGER)
		fill_seeded(c, size, LL_INTEGER);
	else
		fill_seeded(c, size, LL_BYTES);
	return 0;
}

static ALWAYS_INLINE u64 hash_sized(const struct column *column, u32 size)
{
	const struct column c = *column;
	u64 sum = 0;

	for (u64 k = 0; k < c.nr; k++) {
		u64 hash = c.keys[k];

		for (u32 done = 0; done < size; done += sizeof(hash)) {
			u64 word = 0, mask = U64_MAX;

			__builtin_memcpy(&word, c.at + k * c.step + done,
					 ll_min(size - done, sizeof(word)));
			if (c.mask)
				__builtin_memcpy(&mask, c.mask + done,
						 ll_min(size - done, sizeof(mask)));
			hash = (hash ^ (word & mask)) * c.salt;
			hash ^= hash >> 32;
		}
		sum += hash;
	}
	return sum;
}

/* The state of filling a store, or else of hashing it. */
struct scan {
	const struct ll_store *store;
	u8 how;
	bool fill;
	/* A batch of structs for the contents' init to fill, or NULL. */
	char *scratch;
	u64 keys[BATCH_RECORDS];
	u64 hash;
	/* Handled since the last yield. */
	u64 words;
};

static void visit_field(struct scan *scan, u32 f, u64 first, u32 nr)
{
	const struct ll_layout *layout = scan->store->layout;
	const struct ll_record *record = scan->store->contents.record;
	const struct ll_place *place = &layout->places[f];
	u64 block_bytes = layout->groups[place->group].block_bytes;
	struct column column = {
		.field = &record->fields[f],
		.step = ll_layout_step(layout, f),
		.salt = ll_mix(f + 1) | 1,
		.source_step = record->size,
	};
	u32 lane = layout->lanes > 1 ? first % layout->lanes : 0;

	if (scan->store->contents.significant)
		column.mask = scan->store->contents.significant + column.field->offset;
	column.at = ll_store_at(scan->store, f, first);
	for (u32 k = 0; k < nr; k += column.nr) {
		column.nr = nr - k;
		if (layout->pointers == LL_POINTERS_SHUFFLED) {
			column.nr = 1;
			column.at = ll_store_at(scan->store, f, first + k);
		} else if (layout->lanes > 1) {
			column.nr = ll_min(column.nr, layout->lanes - lane);
		}
		column.keys = scan->keys + k;
		if (scan->scratch)
			column.source = scan->scratch + (u64)k * record->size +
					column.field->offset;
		scan->hash += scan->fill ? FOR_SIZE(fill_sized, &column) :
					   FOR_SIZE(hash_sized, &column);
		column.at += block_bytes - (u64)lane * place->step;
		lane = 0;
	}
	scan->words += nr * ll_div_up(column.field->size, sizeof(u64));
}

static u32 batch_records(const struct ll_record *record)
{
	return ll_min(BATCH_RECORDS, ll_div_up(BATCH_BYTES, record->size));
}

static int scan_records(struct scan *scan, struct ll_error *error)
{
	const struct ll_contents *contents = &scan->store->contents;
	const struct ll_record *record = contents->record;
	u64 batch = batch_records(record), seed = ll_mix(contents->seed + 1);

	for (u64 first = 0; first < contents->count; first += batch) {
		u32 nr = ll_min(batch, contents->count - first);

		for (u32 k = 0; k < nr; k++)
			scan->keys[k] = ll_mix(seed + first + k);
		if (scan->scratch) {
			memset(scan->scratch, 0, (u64)nr * record->size);
			contents->init(contents->context, scan->scratch, first, nr, contents->seed,
				       scan->store->held);
		}
		for (u32 f = 0; f < record->nr_fields; f++)
			if (holds(scan->store->held, f, scan->how))
				visit_field(scan, f, first, nr);

		scan->words += nr + record->nr_fields;
		if (scan->words >= LL_YIELD_WORDS) {
			int err = ll_host_yield(contents->host, error);

			if (err)
				return err;
			scan->words = 0;
		}
	}
	return 0;
}

int ll_store_fill(struct ll_store *store, u8 how, struct ll_error *error)
{
	const struct ll_record *record = store->contents.record;
	struct scan scan = { store, how, .fill = true };
	char *memory = NULL;
	int err;

	if (store->contents.init) {
		memory = ll_calloc(1, (u64)batch_records(record) * record->size + record->align);
		if (!memory)
			return ll_no_memory(error);
		scan.scratch = memory + (-(unsigned long)memory & (record->align - 1));
	}
	err = scan_records(&scan, error);
	ll_free(memory);
	store->passes = 0;
	return err;
}

int ll_store_restore(struct ll_store *store, u8 how, struct ll_error *error)
{
	const struct ll_loop held = { .access = store->held };

	ll_contents_rewind(&store->contents);
	store->passes = 0;
	if (store->held && !ll_loop_accesses(store->contents.record, &held, how))
		return 0;
	return ll_store_fill(store, how, error);
}

int ll_store_hash(const struct ll_store *store, u8 how, u64 *hash, struct ll_error *error)
{
	struct scan scan = { store, how };
	int err = scan_records(&scan, error);

	*hash = scan.hash;
	return err;
}
