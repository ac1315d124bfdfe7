// SPDX-License-Identifier: GPL-2.0
/* The program may have scribbled on the file, so every number that is used as an index is checked. */
#include <fcntl.h>
#include <unistd.h>

#include "profile/counts/tally.h"

struct reader {
	struct tally *tally;
	int fd;
	u32 nr_counters;
	/* The slab in hand. */
	struct counters_slab *slab;
	int64_t *values;
	struct counter_state *states;
	double *weights;
	/* The first owner of each slab before it. */
	struct owner {
		u32 process, thread, number;
	} owners[MAX_SLABS];
};

int tally_create(const struct plan *plan, const char *path)
{
	int fd = open(path, O_RDWR | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
	int code = fd < 0 || ftruncate(fd, SLAB_OFFSET(plan->counters->len, MAX_SLABS)) ? errno : 0;

	if (fd >= 0)
		close(fd);
	return code ? fail(plan->facts->diagnostics,
			   phrase("cannot create %s: %s", path, g_strerror(code))) :
		      0;
}

static bool read_at(const struct reader *reader, void *to, size_t bytes, u64 offset)
{
	return pread(reader->fd, to, bytes, offset) == bytes;
}

/* Each shared library gives a thread a slab of its own. Each process numbers its threads from 0. */
static u64 *counts_of_thread(struct reader *reader, u32 slab)
{
	struct owner owner = { reader->slab->first_process, reader->slab->first_thread };
	struct tally *tally = reader->tally;
	struct pool *pool = tally->plan->pool;

	for (const struct owner *earlier = reader->owners; earlier < reader->owners + slab;
	     earlier++) {
		if (earlier->process != owner.process)
			continue;
		if (earlier->thread == owner.thread) {
			owner.number = earlier->number;
			break;
		}
		owner.number = MAX(owner.number, earlier->number + 1);
	}
	reader->owners[slab] = owner;
	if (owner.number == tally->threads.nr)
		list_add(pool, tally->threads, pool_array(pool, u64, reader->nr_counters));
	return tally->threads.at[owner.number];
}

static u64 count_of(const struct reader *reader, const struct counter *counter)
{
	u32 i = counter->number;
	int64_t count = (u64)reader->states[i].issued - reader->values[i] -
			(counter->doubled ? reader->values[i + 1] : 0);

	return MAX(count, 0);
}

static struct counter *counter_of(const struct reader *reader, const struct burst *burst)
{
	struct counter *counter = burst->counter < reader->nr_counters ?
					  reader->tally->plan->counters->pdata[burst->counter] :
					  NULL;

	return counter && counter->sampled && burst->weight &&
			       burst->nr_samples - 1 < BURST_SAMPLES ?
		       counter :
		       NULL;
}

static void add_bursts(struct reader *reader, u32 nr)
{
	const struct burst *bursts = reader->slab->bursts;
	struct plan *plan = reader->tally->plan;

	memset(reader->weights, 0, reader->nr_counters * sizeof(double));
	for (u32 i = 0; i < nr; i++)
		if (counter_of(reader, &bursts[i]))
			reader->weights[bursts[i].counter] += bursts[i].weight;
	for (u32 i = 0; i < nr; i++) {
		struct counter *counter = counter_of(reader, &bursts[i]);
		struct burst *copy;

		if (!counter)
			continue;
		copy = list_add(plan->pool, counter->bursts, pool_copy(plan->pool, bursts[i]));
		copy->weight = MAX(1, round(count_of(reader, counter) *
					    (copy->weight / reader->weights[counter->number])));
		for (u32 j = 0; j < copy->nr_samples; j++)
			if (copy->samples[j].loop >= plan->loops->len)
				copy->samples[j].loop = 0;
	}
}

static void add_heap(struct reader *reader)
{
	struct tally *tally = reader->tally;

	for (u32 record = 0; record < tally->plan->facts->records.nr; record++) {
		const int64_t *own = reader->values + COUNTER_HEAP(record);
		u64 *all = tally->heap[record];

		all[HEAP_SINGLY] += own[HEAP_SINGLY];
		all[HEAP_IN_ARRAYS] += own[HEAP_IN_ARRAYS];
		all[HEAP_PEAK] = MAX(all[HEAP_PEAK], own[HEAP_PEAK]);
		all[HEAP_LARGEST] = MAX(all[HEAP_LARGEST], own[HEAP_LARGEST]);
	}
}

static bool read_slab(struct reader *reader, u32 number)
{
	u32 nr = reader->nr_counters, nr_bursts;
	struct counters_slab *slab = reader->slab;
	size_t head = offsetof(struct counters_slab, bursts);
	u64 start = SLAB_OFFSET(nr, number), *counts;

	if (!read_at(reader, slab, head, start))
		return false;
	if (!slab->first_thread)
		return true;
	nr_bursts = MIN(slab->nr_bursts, SLAB_BURSTS);
	if (!read_at(reader, slab->bursts, nr_bursts * sizeof(struct burst), start + head) ||
	    !read_at(reader, reader->values, nr * sizeof(int64_t), start + sizeof(*slab)) ||
	    !read_at(reader, reader->states, nr * sizeof(*reader->states), start + SLAB_STATES(nr)))
		return false;
	counts = counts_of_thread(reader, number);
	for (u32 i = 0; i < nr; i++) {
		struct counter *counter = reader->tally->plan->counters->pdata[i];

		if (counter) {
			counter->total += count_of(reader, counter);
			counts[i] += count_of(reader, counter);
		}
	}
	add_bursts(reader, nr_bursts);
	add_heap(reader);
	return true;
}

int tally_read(struct tally *tally, struct plan *plan, const char *path)
{
	struct pool pool __pool = {};
	u32 nr = plan->counters->len;
	struct reader reader = { tally,
				 open(path, O_RDONLY | O_CLOEXEC),
				 nr,
				 pool_array(&pool, struct counters_slab, 1),
				 pool_array(&pool, int64_t, nr),
				 pool_array(&pool, struct counter_state, nr),
				 pool_array(&pool, double, nr) };
	struct counters_header header = {};
	bool whole = read_at(&reader, &header, sizeof(header), 0);

	*tally = (struct tally){ plan, .nr_lost_threads = header.lost_threads };
	tally->heap = (void *)pool_array(plan->pool, u64, COUNTER_HEAP(plan->facts->records.nr));
	for (u32 i = 0; whole && i < MIN(header.nr_slabs, MAX_SLABS); i++)
		whole = read_slab(&reader, i);
	tally->nr_threads = tally->threads.nr + header.later_threads + header.lost_threads;
	if (reader.fd >= 0)
		close(reader.fd);
	return whole ? 0 :
		       fail(plan->facts->diagnostics, phrase("cannot read the counts in %s", path));
}

void tally_add_threads(const struct tallied *tallied, struct thread_uses *uses,
		       const struct counted_site *site, double share)
{
	for (u32 i = 0; tallied->threaded && i < tallied->tally->threads.nr; i++) {
		double count = share * tallied->tally->threads.at[i][site->counter->number];
		u8 how = site->site->how;
		struct thread_use *use;

		if (!count || !(how & (LL_READ | LL_WRITE)))
			continue;
		use = list_find(each, *uses, each->thread == i) ?:
			      list_add_new(&tallied->result->pool, *uses, i);
		use->reads += how & LL_READ ? count : 0;
		use->writes += how & LL_WRITE ? count : 0;
	}
}
