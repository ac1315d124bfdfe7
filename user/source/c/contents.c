// SPDX-License-Identifier: GPL-2.0
/*
 * The core asks for each record many times, but an init may draw random numbers, allocate or count.
 * So it runs once for each record, in order, on an array that is kept and copied from.
 */
#include <sys/mman.h>

#include "build/inputs.h"
#include "base/machine.h"
#include "build/supervise.h"
#include "source/c/contents.h"
#include "source/c/fill.h"
#include "source/c/reach.h"

/* Between two signs of life to the supervisor. */
#define INIT_BATCH 1024

struct contents {
	struct program *program;
	struct state *state;
	const GArray *plan;
	init_fn *init;
	/* It never moves, since the init may keep pointers into it. */
	char *records;
	u64 reserved_bytes, count;
	/* What the init has taken so far. */
	u64 init_ns;
	/* The last excerpt has so many records, out of so many. */
	u64 nr_excerpted, nr_spanned;
	/* Masks of a record: of its pointers, of its numbers, and of both. */
	u8 *pointer_bits, *number_bits, *all_bits;
};

static u8 *new_mask(const struct program *program, enum bits_wanted wanted)
{
	u8 *mask = pool_array(program->pool, u8, program->experiment->record.size);

	mark_bits(program->top, wanted, mask);
	return mask;
}

struct contents *contents_new(struct program *program, struct state *state, init_fn *init)
{
	return pool_object(program->pool, struct contents, program, state,
			   init ? NULL : fill_plan(program->experiment, program->top), init,
			   .pointer_bits = new_mask(program, POINTER_BITS),
			   .number_bits = new_mask(program, NUMBER_BITS),
			   .all_bits = new_mask(program, NUMBER_BITS | POINTER_BITS));
}

static void unmap(void *pointer)
{
	const struct contents *contents = pointer;

	munmap(contents->records, contents->reserved_bytes);
}

/* Making up a value takes longer than a loop does to visit it, and most loops need few fields. */
static void make_up_records(const struct contents *contents, void *records, u64 first, u64 nr,
			    u64 seed, const u8 *held)
{
	const struct ll_record *record = &contents->program->experiment->record;
	g_autofree u8 *wanted = held ? g_malloc0(record->size) : NULL;

	for (u32 f = 0; held && f < record->nr_fields; f++)
		if (held[f])
			memset(wanted + record->fields[f].offset, true, record->fields[f].size);
	fill_records(contents->plan, records, record->size, first, nr, seed, wanted);
}

static void copy_records(void *context, void *records, u64 first, u64 nr, u64 seed, const u8 *held)
{
	const struct contents *contents = context;
	u64 size = contents->program->record.size,
	    step = contents->program->experiment->record.size;

	if (!contents->init) {
		make_up_records(contents, records, first, nr, seed, held);
		return;
	}
	for (u64 k = 0; k < nr; k++)
		memcpy((char *)records + k * step, contents->records + (first + k) * size, size);
}

/* One record from each of as many equal stretches, at random, since contents are often periodic. */
static void copy_excerpt(void *context, void *records, u64 first, u64 nr, u64 seed, const u8 *held)
{
	const struct contents *contents = context;
	u64 step = contents->program->experiment->record.size;

	for (u64 k = first; k < first + nr; k++) {
		u64 start = k * contents->nr_spanned / contents->nr_excerpted;
		u64 end = (k + 1) * contents->nr_spanned / contents->nr_excerpted;

		copy_records(context, (char *)records + (k - first) * step,
			     start + ll_mix(k) % (end - start), 1, seed, held);
	}
}

struct ll_trial_spec contents_excerpt(const struct ll_trial_spec *spec, u64 most)
{
	struct contents *contents = spec->contents.context;
	struct ll_trial_spec excerpt = *spec;

	contents->nr_spanned = spec->contents.count;
	contents->nr_excerpted = MIN(most, spec->contents.count);
	excerpt.order = (struct ll_order){ LL_SEQUENTIAL, 1 };
	excerpt.contents.count = contents->nr_excerpted;
	excerpt.contents.init = copy_excerpt;
	excerpt.contents.huge = false;
	return excerpt;
}

static void seed_generators(u64 seed)
{
	srand(seed);
	srand48((long)seed);
}

static u64 rewind_outside(void *context, u64 seed)
{
	const struct contents *contents = context;

	seed_generators(seed);
	return state_rewind(contents->state);
}

static int reserve(struct contents *contents, u64 count)
{
	u64 bytes = ll_size_mul(count, contents->program->record.size);

	if (!contents->records) {
		/* A layout takes as much again. Pages are only used once they are touched. */
		contents->reserved_bytes = ll_round_up(machine_free_bytes() / 2 + 1,
						       machine_page_bytes(false));
		contents->records = mmap(NULL, contents->reserved_bytes, PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
		if (contents->records == MAP_FAILED)
			contents->records = NULL;
		else
			pool_adopt(contents->program->pool, contents, unmap);
	}
	if (contents->records && bytes <= contents->reserved_bytes)
		return 0;
	diagnose(contents->program->diagnostics, DIAGNOSTIC_FAILURE,
		 phrase("%llu records need %llu MiB of memory for " INIT_NAME "() alone", count,
			ll_div_up(bytes, 1 << 20)),
		 "Lower --count.");
	return -ENOMEM;
}

static int extend(struct contents *contents, u64 count, u64 seed)
{
	int watch, err = reserve(contents, count);

	if (err || count <= contents->count)
		return err;
	state_rewind(contents->state);
	seed_generators(seed + contents->count);
	supervise_name(INIT_NAME);
	watch = inputs_watch(contents->program->experiment->study);
	while (contents->count < count) {
		u64 last = MIN(contents->count + CLAMP(contents->count, 1, INIT_BATCH), count),
		    start;

		supervise_enter();
		start = ll_host_clock_ns();
		contents->init(contents->records, contents->count, last);
		/* The first call may set up tables, which no count would save. */
		if (contents->count)
			contents->init_ns += ll_host_clock_ns() - start;
		supervise_leave();
		contents->count = last;
	}
	state_publish(contents->state);
	return inputs_spare_watched(contents->program->experiment->study, watch, INIT_NAME);
}

u64 contents_init_ns(const struct contents *contents)
{
	return contents->init_ns;
}

static bool points_into_records(const struct contents *contents, u32 offset, u64 count)
{
	for (u64 i = 0; i < count; i++) {
		uintptr_t address;

		memcpy(&address, contents->records + i * contents->program->record.size + offset,
		       sizeof(address));
		if (address - (uintptr_t)contents->records < contents->reserved_bytes)
			return true;
	}
	return false;
}

/* Following such a pointer would lead out of the layout, into the array that the init filled. */
static int check_pointers(const struct contents *contents, const struct loop *loop, u64 count)
{
	const struct ll_record *record = &contents->program->record;

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_field *field = &record->fields[f];

		if (!((const struct body *)loop->body)->follows[f])
			continue;
		for (u32 at = field->offset; at + sizeof(void *) <= field->offset + field->size;
		     at++) {
			if (!contents->pointer_bits[at])
				continue;
			if (points_into_records(contents, at, count))
				return bad_input(
					contents->program->diagnostics,
					phrase(INIT_NAME
					       "() points %s into the records, and %s() reads it",
					       field->name, loop->core.name),
					"That address depends on the layout. Store an index or an offset instead.",
					.place = contents->program->unit.path);
			at += sizeof(void *) - 1;
		}
	}
	return 0;
}

int contents_prepare(struct contents *contents, const struct loop *loop, struct ll_contents *spec)
{
	const struct body *body = loop->body;
	int err = 0;

	/* The last loop may have changed what this one only reads. */
	state_rewind(contents->state);
	spec->context = contents;
	spec->init = copy_records;
	spec->significant = reach_makes_addresses(contents->program, body) ? contents->number_bits :
									     contents->all_bits;
	spec->rewind = contents->program->has_state ? rewind_outside : NULL;
	if (contents->init)
		err = extend(contents, spec->count, spec->seed) ?:
			      check_pointers(contents, loop, spec->count);
	supervise_name(loop->core.name);
	return err;
}
