/* SPDX-License-Identifier: GPL-2.0 */
/* Records held in one layout: their buffers, and the untimed work on them. */
#ifndef LL_STORE_H
#define LL_STORE_H

#include "host.h"
#include "layout.h"

struct ll_pass;

/* For a loop that may use up its own work, as one does that clears a flag. */
struct ll_lasting {
	/* So many passes over fresh contents do the work of the first; 0 if all do. */
	u64 passes;
	/* The next pass was seen to differ. Otherwise it is merely unknown. */
	bool changes;
	/* Optional. Puts back what the next pass reads, and leaves the caches as a pass would. */
	void (*restore)(const struct ll_pass *pass, const void *context);
	const void *context;
	/* The file and line at which the loop changes its contents. */
	const char *place;
};

/* What a store holds, whatever its layout. */
struct ll_contents {
	const struct ll_record *record;
	u64 count;
	u64 seed;
	bool huge;
	/* Goes to the host's hooks, in all work on these contents. */
	struct ll_host *host;
	/* Optional. A mask of the record, without the bits that compilations may differ in. */
	const u8 *significant;
	/*
	 * Fills @nr zeroed records of an array of structs, the first of which is record number @first.
	 * It may leave out the fields that @held, as in struct ll_store, does not have. Without it, the
	 * records hold small seeded numbers.
	 */
	void (*init)(void *context, void *records, u64 first, u64 nr, u64 seed, const u8 *held);
	/* Optional. Undoes what loops have changed outside the records, and returns a hash of it. */
	u64 (*rewind)(void *context, u64 seed);
	void *context;
	struct ll_lasting lasting;
	/* The threads that are to touch the memory first. With none, the caller does. */
	struct ll_thread_range users;
	/* Optional. For each field, the one thread that does so for the group which it leads. */
	const u8 *first_users;
};

static inline u64 ll_contents_rewind(const struct ll_contents *contents)
{
	return contents->rewind ? contents->rewind(contents->context, contents->seed) : 0;
}

struct ll_store {
	struct ll_contents contents;
	const struct ll_layout *layout;
	/* The fields that it holds, as a loop's accesses; NULL for all. Other groups take no memory. */
	const u8 *held;
	/* One for each group, then the table of pointers. */
	struct ll_buffer *buffers;
	/* As in struct ll_span. */
	char **base;
	/* The smallest among the buffers. */
	u64 page_size;
	/* Begun since it was last filled. Where the contents last for ever, only 0 is exact. */
	u64 passes;
};

/* Maps memory for @users, with the reason for a failure. The caller unmaps @buffer in either case. */
int ll_map(struct ll_host *host, struct ll_thread_range users, struct ll_buffer *buffer, u64 bytes,
	   bool huge, struct ll_error *error);

/* What ll_store_new() maps. */
u64 ll_store_bytes(const struct ll_contents *contents, const struct ll_layout *layout,
		   const u8 *held);

int ll_store_new(struct ll_store **store, const struct ll_contents *contents,
		 const struct ll_layout *layout, const u8 *held, struct ll_error *error);
void ll_store_delete(struct ll_store *store);

/* Gives pages to part number @part, of @parts, of each buffer. */
void ll_store_populate(const struct ll_store *store, u32 part, u32 parts);

char *ll_store_at(const struct ll_store *store, u32 field, u64 i);

/* These three take the held fields that are accessed in one of the ways in @how. */
int ll_store_fill(struct ll_store *store, u8 how, struct ll_error *error);
/* Fills, and undoes what loops have changed outside the records too. */
int ll_store_restore(struct ll_store *store, u8 how, struct ll_error *error);
/* Adds up a hash of each value, its field and its record's number. */
int ll_store_hash(const struct ll_store *store, u8 how, u64 *hash, struct ll_error *error);

#endif
