// SPDX-License-Identifier: GPL-2.0
/*
 * A layout's cost is estimated from a pass over about a thousand records, and scaled up to the
 * whole count. Each field that a visit loads has a fixed price. Each line has a price for every
 * cache that the whole pass overflows, in proportion to the share that does not fit, and the price
 * is higher where the visits jump about, since the prefetcher then cannot help. Such visits also
 * pay for page walks.
 */
#include "model/cost.h"
#include "model/footprint.h"

#define PROBE_ENTRIES 1024
/* A logged order counts as a scan if most of its steps go forward by no more records than this. */
#define SCAN_STEP 4
/* More streams than this outrun the prefetcher. */
#define TRACKED_STREAMS 16

/* Prices in ns, of the order that current cores pay when misses overlap. */
#define LOAD_NS 0.3
#define COLUMN_LOAD_NS 0.1
#define WALK_NS 5.0
#define CHASE_FACTOR 5.0

/* What a line costs more for missing each cache, which has `usual_bytes` where none is known. */
static const struct {
	double usual_bytes, streamed_ns, scattered_ns;
} prices[MODEL_CACHE_LEVELS] = {
	{ 32 << 10, 0.7, 1.0 },
	{ 1 << 20, 0.7, 2.5 },
	{ 32 << 20, 2.5, 10.0 },
};

#define USUAL_TLB_ENTRIES 2048

static bool log_is_scan(const struct ll_order *order)
{
	u64 near = 0;

	for (u64 k = 1; k < order->nr_logged; k++)
		near += order->logged[k] - order->logged[k - 1] <= SCAN_STEP;
	return near > order->nr_logged / 2;
}

int cost_probe_init(struct cost_probe *probe, struct pool *pool, struct experiment *experiment,
		    const struct loop *loop, u64 count)
{
	u64 visits = ll_order_entries(&loop->order, count, loop->core.pair);
	struct loop stand_in = *loop;
	u64 small;
	int err;

	if (loop->order.kind == LL_FILE) {
		stand_in.order = (struct ll_order){ log_is_scan(&loop->order) ? LL_SEQUENTIAL :
										LL_RANDOM,
						    1 };
		count = ll_max(ll_min(count, visits), 2);
	}
	small = ll_min(count, PROBE_ENTRIES * stand_in.order.stride);
	err = pass_init(&probe->pass, pool, experiment, &stand_in, small, false);
	if (err)
		return err;
	probe->loop = loop;
	probe->page_size = settings_page_size(experiment->settings);
	probe->record_scale = (double)count / small;
	probe->mix_scale = loop->weight * ((double)visits / probe->pass.entries);
	return 0;
}

double *cost_field_shares(const struct cost_probe *probe)
{
	const struct pass *pass = &probe->pass;
	const struct shapes *shapes = &pass->shapes;
	const struct piece *pieces = (const struct piece *)shapes->pieces->data;
	g_autofree u32 *visits = g_new0(u32, shapes_count(shapes));
	double *shares = g_new0(double, pass->record->nr_fields);

	for (u64 k = 0; k < pass->entries; k++)
		visits[pass_shape(pass, ll_order_at(&pass->order, &pass->shuffle, k))]++;
	for (u32 s = 0; s < shapes_count(shapes); s++)
		for (u32 p = shape_start(shapes, s); p < shape_start(shapes, s + 1); p++)
			if (p == shape_start(shapes, s) || pieces[p].field != pieces[p - 1].field)
				shares[pieces[p].field] += (double)visits[s] / pass->entries;
	return shares;
}

bool cost_is_scattered(const struct cost_probe *probe)
{
	return ll_order_walk(&probe->pass.order) >= LL_WALK_INDEX;
}

static double miss_ns(const struct cost_probe *probe, u32 level)
{
	if (!cost_is_scattered(probe))
		return prices[level].streamed_ns;
	return prices[level].scattered_ns * (probe->pass.order.kind == LL_CHASE ? CHASE_FACTOR : 1);
}

double cost_of_line(const struct cost_probe *probe)
{
	double ns = 0;

	for (u32 level = 0; level < MODEL_CACHE_LEVELS; level++)
		ns += miss_ns(probe, level);
	return ns * probe->pass.entries * probe->mix_scale;
}

static double miss_share(double bytes, double capacity)
{
	return bytes > capacity ? 1 - capacity / bytes : 0;
}

/* A compiled scan loads a field that has a column to itself as vectors. */
static double load_ns(const struct cost_probe *probe, const struct ll_layout *layout)
{
	const struct ll_record *record = probe->pass.record;
	const struct ll_loop *loop = &probe->loop->core;
	bool vectors = probe->pass.order.kind == LL_SEQUENTIAL && !loop->described;
	double ns = 0;

	for (u32 f = 0; f < record->nr_fields; f++) {
		const struct ll_place *place = &layout->places[f];
		bool column = layout->lanes > 1 ||
			      layout->groups[place->group].block_bytes == record->fields[f].size;

		if (loop->access[f])
			ns += vectors && column ? COLUMN_LOAD_NS : LOAD_NS;
	}
	return ns * probe->pass.entries;
}

static double memory_ns(const struct cost_probe *probe, const struct footprint *footprint,
			const struct geometry *geometry)
{
	const struct stream *stream = &footprint->stream;
	struct level tlb = geometry_tlb(geometry, stream->page_size);
	double lines = footprint_units(footprint, LINE_SHIFT);
	double bytes = lines * LL_LINE_BYTES * probe->record_scale;
	double streams = (double)footprint->traffic.runs / probe->pass.entries;
	double reach = (level_units(&tlb) ?: USUAL_TLB_ENTRIES) * stream->page_size, ns = 0;

	if (cost_is_scattered(probe)) {
		lines = footprint->traffic.touches;
		ns = footprint->traffic.runs * miss_share(bytes, reach) * WALK_NS;
	} else if (stream->layout->nr_groups > TRACKED_STREAMS && streams > TRACKED_STREAMS) {
		lines *= 2;
	}
	for (u32 level = 0; level < MODEL_CACHE_LEVELS; level++) {
		double capacity = level_bytes(&geometry->caches[level]) ?:
									  prices[level].usual_bytes;

		ns += lines * miss_share(bytes, capacity) * miss_ns(probe, level);
	}
	return ns;
}

double cost_of_layout(const struct cost_probe *probe, const struct ll_layout *layout,
		      const struct geometry *geometry)
{
	struct footprint footprint __footprint = footprint_of(&probe->pass, layout,
							      probe->page_size, false);

	return (load_ns(probe, layout) + memory_ns(probe, &footprint, geometry)) * probe->mix_scale;
}
