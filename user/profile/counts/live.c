// SPDX-License-Identifier: GPL-2.0
/*
 * Where the program allocates a record by its size, the run-time library has followed how many are
 * live. Otherwise the sampled addresses must tell: by the stretch that they cover if they lie in arrays,
 * and else by how often the same one is met again.
 */
#include "profile/counts/tally.h"

#define NEARLY_ALL 0.9
/* Addresses that are further apart than this are not taken to be in one array. */
#define MAX_GAP_BYTES (256 << 20)
/* So few records that lie in no array are taken to be variables. */
#define MAX_VARIABLES 8
/* Fewer bursts that meet another tell little of how many records there are. */
#define MIN_OVERLAPS 32
/* The blocks of an array that doubles take at most so many times what it holds. */
#define MAX_GROWTH 4

struct sighting {
	u64 address;
	const struct burst *burst;
};

/* Of the distinct addresses that were sampled in one process. */
struct addresses {
	double nr, on_stack;
	/* Those that are in exactly one burst, and in exactly two. */
	double once, twice;
	/* Those that are right after the one before, and those that are whole records after it. */
	double adjacent, aligned;
	/* The records that the arrays have, from the first that was seen to the last. */
	double spanned;
	/* The share of the executions that were not sampled. */
	double unsampled;
};

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	if (a->address != b->address)
		return a->address < b->address ? -1 : 1;
	return (a->burst > b->burst) - (a->burst < b->burst);
}

static u32 busiest_process(const struct tallied *tallied)
{
	const struct burst *heaviest = NULL;

	for_each(counter, tallied->planned->sampling)
		for_each(burst, counter->bursts)
			if (!heaviest || burst->weight > heaviest->weight)
				heaviest = burst;
	return heaviest ? heaviest->process : 0;
}

static GArray *sightings_of(const struct tallied *tallied, double *share_on_stack)
{
	GArray *sightings = g_array_new(false, false, sizeof(struct sighting));
	u32 process = busiest_process(tallied);
	double on_stack = 0;

	for_each(counter, tallied->planned->sampling) {
		for_each(burst, counter->bursts) {
			for (u32 i = 0; burst->process == process && i < burst->nr_samples; i++) {
				struct sighting sighting = { burst->samples[i].address, burst };

				on_stack += !!(burst->samples[i].offset & SAMPLE_ON_STACK);
				if (!i || sighting.address != burst->samples[i - 1].address)
					g_array_append_val(sightings, sighting);
			}
			*share_on_stack += burst->process == process ? burst->nr_samples : 0;
		}
	}
	*share_on_stack = on_stack / MAX(*share_on_stack, 1);
	g_array_sort(sightings, compare_sightings);
	return sightings;
}

static double share_unsampled(const struct tallied *tallied)
{
	double executions = 0, samples = 0;

	for_each(counter, tallied->planned->sampling) {
		executions += counter->total;
		for_each(burst, counter->bursts)
			samples += burst->nr_samples;
	}
	return fmax(1 - samples / executions, 0);
}

static struct addresses addresses_of(const struct tallied *tallied)
{
	struct addresses found = { .unsampled = share_unsampled(tallied) };
	g_autoptr(GArray) sightings = sightings_of(tallied, &found.on_stack);
	const struct sighting *all = (void *)sightings->data;
	u64 size = tallied->record->size;

	for (u32 i = 0, next; i < sightings->len; i = next) {
		u64 gap = i ? all[i].address - all[i - 1].address : U64_MAX;
		bool aligned = gap <= MAX_GAP_BYTES && !(gap % size);
		u32 bursts = 1;

		for (next = i + 1; next < sightings->len && all[next].address == all[i].address;
		     next++)
			bursts += all[next].burst != all[next - 1].burst;
		found.nr++;
		found.once += bursts == 1;
		found.twice += bursts == 2;
		found.adjacent += gap == size;
		found.aligned += aligned;
		found.spanned += aligned ? gap / size : 1;
	}
	return found;
}

static const u64 *heap_of(const struct tallied *tallied)
{
	return tallied->tally->heap[tallied->source->number];
}

static bool lie_in_arrays(const struct addresses *addresses)
{
	return addresses->adjacent && addresses->aligned >= NEARLY_ALL * (addresses->nr - 1);
}

/* Whether the allocations account for most of the records that were seen. */
static bool is_allocated(const struct tallied *tallied, const struct addresses *addresses)
{
	const u64 *heap = heap_of(tallied);

	return heap[HEAP_PEAK] && 2.0 * (heap[HEAP_SINGLY] + heap[HEAP_IN_ARRAYS]) >= addresses->nr;
}

static enum placement placement_of(const struct tallied *tallied, const struct addresses *addresses)
{
	const u64 *heap = heap_of(tallied);
	double singly = heap[HEAP_SINGLY], all = singly + heap[HEAP_IN_ARRAYS];

	if (is_allocated(tallied, addresses))
		return singly >= NEARLY_ALL * all	? PLACEMENT_SINGLY :
		       singly <= (1 - NEARLY_ALL) * all ? PLACEMENT_ARRAYS :
							  PLACEMENT_MIXED;
	if (!addresses->nr)
		return list_find(counted, tallied->planned->counted,
				 counted->counter->total &&
					 counted->site->base_kind != BASE_LOCAL) ?
			       PLACEMENT_UNKNOWN :
			       PLACEMENT_VARIABLES;
	if (tallied->embedded && addresses->adjacent < NEARLY_ALL * addresses->nr &&
	    addresses->on_stack < NEARLY_ALL)
		return PLACEMENT_EMBEDDED;
	if (lie_in_arrays(addresses))
		return PLACEMENT_ARRAYS;
	return addresses->on_stack >= NEARLY_ALL ||
			       (addresses->nr <= MAX_VARIABLES &&
				!list_find(counter, tallied->planned->sampling,
					   counter->total &&
						   node_inner(counter->sampled->base)->kind !=
							   CXCursor_DeclRefExpr)) ?
		       PLACEMENT_VARIABLES :
		       PLACEMENT_UNKNOWN;
}

/* A static array is subscripted by its name somewhere. */
static bool lies_in_untyped_memory(const struct tallied *tallied)
{
	return !list_find(counter, tallied->planned->sampling,
			  node_find(node, counter->sampled->base,
				    node->kind == CXCursor_DeclRefExpr &&
					    type_is_array(node->type)));
}

/* The samples of a pass stop short of its end, by about a gap between bursts. */
static double used_of_array(const struct tallied *tallied, const struct addresses *addresses)
{
	double pass = tallied->longest_pass;

	/* Code that is given only the size may move them as they grow, which leaves stale addresses. */
	if (!heap_of(tallied)[HEAP_PEAK] && !addresses->on_stack && pass < addresses->spanned &&
	    pass > addresses->spanned / MAX_GROWTH && lies_in_untyped_memory(tallied))
		return pass;
	return pass <= 1.25 * addresses->spanned + 64 * sqrt(pass) ? MAX(pass, addresses->spanned) :
								     addresses->spanned;
}

/* An array may have more room than records. */
static double live_on_heap(const struct tallied *tallied, const struct addresses *addresses)
{
	const u64 *heap = heap_of(tallied);
	double peak = heap[HEAP_PEAK], pass = tallied->longest_pass, used;

	if (2 * heap[HEAP_LARGEST] <= peak || !addresses->nr)
		return peak;
	if (tallied->planned->grown && pass > peak / 2 && pass <= peak)
		return pass;
	used = used_of_array(tallied, addresses);
	return used < NEARLY_ALL * peak && addresses->nr > 1 ? used : peak;
}

/* Chao's estimate of the number of species, for a sample without replacement. */
static double live_by_sightings(const struct tallied *tallied, const struct addresses *addresses)
{
	double once = addresses->once, pass = tallied->longest_pass;
	double unseen = addresses->unsampled * once * (once - 1) / 2 / (addresses->twice + 1);

	if (!addresses->unsampled || once <= MAX_VARIABLES)
		return MAX(addresses->nr + unseen, addresses->nr > MAX_VARIABLES ? pass : 0);
	/* The bursts of a loop that goes the same way each time overlap by whole runs, or not at all. */
	if (pass >= addresses->nr && addresses->twice < MIN_OVERLAPS * BURST_SAMPLES)
		return pass;
	/* Hardly any was met twice, so there may be any number of them. */
	return once >= addresses->nr - 1 ? NAN : MAX(addresses->nr + unseen, pass);
}

void live_find_placement(struct tallied *tallied)
{
	tallied->addresses = pool_object(&tallied->pool, struct addresses);
	*tallied->addresses = addresses_of(tallied);
	tallied->record->placement = placement_of(tallied, tallied->addresses);
}

void live_estimate(struct tallied *tallied)
{
	const struct addresses *addresses = tallied->addresses;
	struct profile_record *record = tallied->record;

	if (is_allocated(tallied, addresses))
		record->live = live_on_heap(tallied, addresses);
	else if (record->placement == PLACEMENT_ARRAYS)
		record->live = used_of_array(tallied, addresses);
	else if (addresses->nr)
		record->live = live_by_sightings(tallied, addresses);
	record->live = round(record->live);
}
