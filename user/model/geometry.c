// SPDX-License-Identifier: GPL-2.0
#include "base/machine.h"
#include "model/geometry.h"
#include "model/tlb.h"

#define MAX_WAYS 4096
#define MAX_CACHE_BYTES (4ULL << 30)
#define MAX_TLB_ENTRIES (1U << 20)

/* Nobody means 32,000 bytes by a 32K cache, so every suffix is a power of two. */
static bool parse_size(const char *text, u64 *value)
{
	g_autofree char *digits = g_strndup(text, strspn(text, "0123456789."));
	g_autofree char *suffix = g_ascii_strup(text + strlen(digits), -1);
	const char *prefixes = "KMG";
	const char *prefix = *suffix ? strchr(prefixes, *suffix) : NULL;
	char *end;
	double size = g_ascii_strtod(digits, &end);

	if (prefix)
		size *= 1 << 10 * (prefix - prefixes + 1);
	if (*end || !names_have(names_of("", "B", "I", "IB"), suffix + !!prefix))
		return false;
	if (size < 1 || size > MAX_CACHE_BYTES || size != (u64)size)
		return false;
	*value = size;
	return true;
}

/* Reads up to @max numbers between colons, and leaves the rest of @values as they are. */
static bool parse_sizes(const char *text, u64 *values, u32 max)
{
	struct names parts = names_split(text, ":");

	for (u32 i = 0; i < parts.nr; i++)
		if (i == max || !parse_size(parts.at[i], &values[i]))
			return false;
	return parts.nr;
}

static bool is_line_size(u64 bytes)
{
	return bytes >= LL_LINE_BYTES && bytes <= LL_PAGE_BYTES && !(bytes & (bytes - 1));
}

static struct level level_of(u64 units, u64 ways, u64 unit_bytes)
{
	return (struct level){ units / ways, ways, __builtin_ctzll(unit_bytes) };
}

static int parse_cache(struct diagnostics *diagnostics, struct level *level, const char *text)
{
	u64 values[] = { 0, USUAL_WAYS, LL_LINE_BYTES };

	if (!parse_sizes(text, values, ARRAY_SIZE(values)))
		return bad_input(diagnostics, phrase("--cache %s: not a cache of up to 4G", text),
				 "Give SIZE[:WAYS[:LINE]], such as 48K:12 or 128K:8:128.");
	if (values[1] > MAX_WAYS || !is_line_size(values[2]))
		return bad_input(
			diagnostics,
			phrase("--cache %s: the ways or the line size are out of range", text),
			phrase("Give up to %d ways, and a power of two from %d to %d bytes.",
			       MAX_WAYS, LL_LINE_BYTES, LL_PAGE_BYTES));
	if (values[0] % (values[1] * values[2]))
		return bad_input(diagnostics,
				 phrase("--cache %s: not a whole number of sets", text),
				 phrase("Give a multiple of %llu ways times %llu bytes.", values[1],
					values[2]));
	*level = level_of(values[0] / values[2], values[1], values[2]);
	return 0;
}

static int parse_caches(struct diagnostics *diagnostics, struct geometry *geometry,
			char *const *stated)
{
	struct level *caches = geometry->caches;

	for (u32 i = 0; stated[i]; i++) {
		int err;

		if (i == MODEL_CACHE_LEVELS)
			return bad_input(diagnostics,
					 phrase("--cache %s: the model has %d levels", stated[i],
						MODEL_CACHE_LEVELS),
					 "Give --cache once each for L1, L2 and L3.");
		err = parse_cache(diagnostics, &caches[i], stated[i]);
		if (err)
			return err;
		if (i && level_bytes(&caches[i]) < level_bytes(&caches[i - 1]))
			return bad_input(diagnostics,
					 phrase("--cache %s: smaller than the level before it",
						stated[i]),
					 "Give the caches from L1 up.");
	}
	return 0;
}

static int parse_tlb(struct diagnostics *diagnostics, struct geometry *geometry, const char *stated)
{
	u64 values[] = { 0, USUAL_WAYS };

	if (!parse_sizes(stated, values, ARRAY_SIZE(values)) || values[0] > MAX_TLB_ENTRIES ||
	    values[1] > MAX_WAYS)
		return bad_input(diagnostics,
				 phrase("--tlb %s: not a TLB of up to %u entries and %d ways",
					stated, MAX_TLB_ENTRIES, MAX_WAYS),
				 "Give ENTRIES[:WAYS], such as 2048:16.");
	if (values[0] % values[1])
		return bad_input(diagnostics,
				 phrase("--tlb %s: not a whole number of sets", stated),
				 phrase("Give a multiple of the %llu ways.", values[1]));
	geometry->tlbs[0] = level_of(values[0], values[1], machine_page_bytes(false));
	geometry->tlbs[1] = level_of(values[0], values[1], machine_page_bytes(true));
	return 0;
}

static void find_caches(struct geometry *geometry, const struct machine *machine)
{
	for (u32 i = 0; i < machine->nr_caches; i++) {
		const struct cache *cache = &machine->caches[i];
		u32 line = is_line_size(cache->line) ? cache->line : LL_LINE_BYTES;

		if (!cache->level || cache->level > MODEL_CACHE_LEVELS)
			continue;
		geometry->ways_assumed |= !cache->ways;
		geometry->caches[cache->level - 1] = level_of(cache->bytes / line,
							      cache->ways ?: USUAL_WAYS, line);
	}
}

int geometry_get(struct geometry *geometry, struct study *study, const struct settings *settings)
{
	int err = 0;

	*geometry = (struct geometry){ .stated = settings->caches || settings->tlb,
				       .exact = settings->exact };
	if (settings->caches)
		err = parse_caches(&study->diagnostics, geometry, settings->caches);
	else
		find_caches(geometry, study_machine(study));
	if (err)
		return err;
	if (settings->tlb)
		return parse_tlb(&study->diagnostics, geometry, settings->tlb);
	geometry->tlbs[0] = tlb_find(tlb_cpuid, false);
	geometry->tlbs[1] = tlb_find(tlb_cpuid, true);
	return 0;
}

struct level geometry_tlb(const struct geometry *geometry, u64 page_size)
{
	struct level tlb = geometry->tlbs[page_size >= LL_MIN_HUGE_PAGE_BYTES];

	tlb.shift = __builtin_ctzll(page_size);
	return tlb;
}

void geometry_describe(const struct geometry *geometry, struct result *result)
{
	result->model = (struct modelled_machine){ .stated = geometry->stated };
	for (u32 i = 0; i < ARRAY_SIZE(geometry->caches); i++) {
		const struct level *cache = &geometry->caches[i];

		if (cache->sets)
			list_add_new(&result->pool, result->model.caches, i + 1, level_bytes(cache),
				     1 << cache->shift, cache->ways);
	}
	for (u32 i = 0; i < ARRAY_SIZE(geometry->tlbs); i++) {
		const struct level *tlb = &geometry->tlbs[i];

		if (tlb->sets)
			list_add_new(&result->pool, result->model.tlbs, 1ULL << tlb->shift,
				     level_units(tlb), tlb->ways);
	}
}
