// SPDX-License-Identifier: GPL-2.0
#include "store.h"

/* QEMU reads past the operand of some scalar instructions. */
#define SPARE_BYTES LL_LINE_BYTES
/* Pages that are taken together often lie together, which some TLBs exploit. */
#define LEAST_PART_BYTES (256 << 10)

static u32 first_held(const struct ll_record *record, const struct ll_layout *layout,
		      const u8 *held, u32 group)
{
	const struct ll_loop loop = { .access = held };

	return held ? ll_group_leader(record, layout, &loop, group) :
		      layout->groups[group].first_field;
}

/* Of buffer @b, which is a group's or else the table of pointers; 0 if it is not needed. */
static u64 buffer_bytes(const struct ll_contents *contents, const struct ll_layout *layout,
			const u8 *held, u32 b)
{
	if (b == layout->nr_groups)
		return layout->pointers ? contents->count * sizeof(void *) + SPARE_BYTES : 0;
	if (first_held(contents->record, layout, held, b) == contents->record->nr_fields)
		return 0;
	return ll_size_add(ll_group_bytes(layout, b, contents->count),
			   layout->groups[b].start + SPARE_BYTES);
}

u64 ll_store_bytes(const struct ll_contents *contents, const struct ll_layout *layout,
		   const u8 *held)
{
	u64 page = ll_host_page_bytes(contents->huge), pages = 0;

	for (u32 b = 0; b <= layout->nr_groups; b++)
		pages = ll_size_add(pages,
				    ll_div_up(buffer_bytes(contents, layout, held, b), page));
	return ll_size_mul(pages, page);
}

static int link_objects(struct ll_store *store, struct ll_error *error)
{
	const struct ll_layout *layout = store->layout;
	char **table = (char **)store->buffers[1].memory;
	struct ll_permutation slots;
	int err = 0;

	ll_layout_slots(&slots, store->contents.count, store->contents.seed);
	for (u64 i = 0; i < store->contents.count && !err; i++) {
		u64 slot = layout->pointers == LL_POINTERS_SHUFFLED ? ll_permute(&slots, i) : i;

		table[i] = store->buffers[0].memory + slot * layout->groups[0].block_bytes;
		if (i % LL_YIELD_WORDS == 0)
			err = ll_host_yield(store->contents.host, error);
	}
	return err;
}

static struct ll_thread_range users_of(const struct ll_store *store, u32 b)
{
	const struct ll_contents *contents = &store->contents;

	if (!contents->first_users || b == store->layout->nr_groups)
		return contents->users;
	return (struct ll_thread_range){
		contents->first_users[first_held(contents->record, store->layout, store->held, b)],
		1
	};
}

static int map_buffers(struct ll_store *store, struct ll_error *error)
{
	const struct ll_layout *layout = store->layout;

	store->page_size = U64_MAX;
	for (u32 b = 0; b <= layout->nr_groups; b++) {
		u64 bytes = buffer_bytes(&store->contents, layout, store->held, b);
		int err;

		if (!bytes)
			continue;
		err = ll_map(store->contents.host, users_of(store, b), &store->buffers[b], bytes,
			     store->contents.huge, error);
		if (err)
			return err;
		store->page_size = ll_min(store->page_size, store->buffers[b].page_size);
	}

	for (u32 f = 0; f < store->contents.record->nr_fields; f++) {
		u32 g = layout->places[f].group;

		if (layout->pointers)
			store->base[f] = store->buffers[1].memory;
		else if (store->buffers[g].memory)
			store->base[f] = store->buffers[g].memory + layout->groups[g].start;
	}
	return layout->pointers ? link_objects(store, error) : 0;
}

int ll_map(struct ll_host *host, struct ll_thread_range users, struct ll_buffer *buffer, u64 bytes,
	   bool huge, struct ll_error *error)
{
	int err = users.nr ? ll_host_map_for(host, users, buffer, bytes, huge) :
			     ll_host_map(buffer, bytes, huge);

	if (err == -EINTR)
		return ll_fail(error, err, "interrupted by a signal");
	if (err)
		return ll_fail(error, err, "cannot allocate %llu bytes", bytes);
	return ll_host_yield(host, error);
}

int ll_store_new(struct ll_store **store, const struct ll_contents *contents,
		 const struct ll_layout *layout, const u8 *held, struct ll_error *error)
{
	struct ll_store *made = ll_calloc(1, sizeof(*made));
	int err;

	if (!made)
		return ll_no_memory(error);
	*made = (struct ll_store){
		.contents = *contents,
		.layout = layout,
		.held = held,
		.buffers = ll_calloc(layout->nr_groups + 1, sizeof(*made->buffers)),
		.base = ll_calloc(contents->record->nr_fields, sizeof(*made->base)),
	};
	err = made->buffers && made->base ? map_buffers(made, error) : ll_no_memory(error);
	if (err)
		ll_store_delete(made);
	else
		*store = made;
	return err;
}

void ll_store_delete(struct ll_store *store)
{
	if (!store)
		return;
	for (u32 b = 0; store->buffers && b <= store->layout->nr_groups; b++)
		ll_host_unmap(&store->buffers[b]);
	ll_free(store->buffers);
	ll_free(store->base);
	ll_free(store);
}

static u64 part_start(const struct ll_buffer *buffer, u32 part, u32 parts)
{
	return ll_min(ll_round_up(buffer->bytes * part / parts, LEAST_PART_BYTES), buffer->bytes);
}

void ll_store_populate(const struct ll_store *store, u32 part, u32 parts)
{
	for (u32 b = 0; b <= store->layout->nr_groups; b++) {
		const struct ll_buffer *buffer = &store->buffers[b];
		u64 start = part_start(buffer, part, parts),
		    end = part_start(buffer, part + 1, parts);

		if (start < end)
			ll_host_populate(buffer, start, end - start);
	}
}

char *ll_store_at(const struct ll_store *store, u32 field, u64 i)
{
	if (store->layout->pointers)
		return ((char **)store->base[field])[i] + store->layout->places[field].offset;
	return store->base[field] + ll_layout_offset(store->layout, field, i);
}
