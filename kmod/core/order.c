// SPDX-License-Identifier: GPL-2.0
#include "bounds.h"
#include "order.h"

static const struct {
	const char *name;
	enum ll_walk walk;
} orders[] = {
	[LL_SEQUENTIAL] = { "sequential", LL_WALK_RANGE },
	[LL_STRIDE] = { "stride", LL_WALK_STRIDE },
	[LL_RANDOM] = { "random", LL_WALK_INDEX },
	[LL_CHASE] = { "chase", LL_WALK_CHASE },
	[LL_FILE] = { "file", LL_WALK_INDEX },
};

void ll_permutation_init(struct ll_permutation *permutation, u64 count, u64 seed)
{
	u32 bits = count > 2 ? 64 - __builtin_clzll(count - 1) : 1;

	permutation->count = count;
	permutation->mask = U64_MAX >> (64 - bits);
	permutation->shift = (bits + 1) / 2;
	for (u32 round = 0; round < ARRAY_SIZE(permutation->keys); round++)
		permutation->keys[round] = ll_mix(ll_mix(seed) + round + 1);
}

bool ll_parse_count(const char *text, size_t len, u64 max, u64 *value)
{
	u64 number = 0;

	for (size_t i = 0; i < len; i++) {
		if (text[i] < '0' || text[i] > '9')
			return false;
		number = ll_size_add(ll_size_mul(number, 10), text[i] - '0');
	}
	if (!number || number > max)
		return false;
	*value = number;
	return true;
}

int ll_order_parse(struct ll_order *order, const char *text, struct ll_error *error)
{
	size_t len = strcspn(text, ":");
	const char *argument = text[len] ? text + len + 1 : "";

	for (u32 kind = 0; kind < ARRAY_SIZE(orders); kind++) {
		u64 stride = 1;

		if (strncmp(orders[kind].name, text, len) || orders[kind].name[len])
			continue;
		if (kind == LL_STRIDE) {
			if (!ll_parse_count(argument, strlen(argument), LL_MAX_COUNT, &stride))
				return ll_fail(error, -EINVAL,
					       "order '%.64s': K in stride:K goes from 1 to %llu",
					       text, LL_MAX_COUNT);
		} else if (text[len] && kind != LL_FILE) {
			break;
		}
		*order = (struct ll_order){ .kind = kind, .stride = stride };
		return 0;
	}
	return ll_fail(
		error, -EINVAL,
		"unknown order '%.64s'; there are sequential, stride:K, random, chase and file",
		text);
}

const char *ll_order_name(const struct ll_order *order)
{
	return orders[order->kind].name;
}

enum ll_walk ll_order_walk(const struct ll_order *order)
{
	return orders[order->kind].walk;
}

u64 ll_order_entries(const struct ll_order *order, u64 count, bool pair)
{
	u64 entries = order->kind == LL_FILE ? order->nr_logged : ll_div_up(count, order->stride);

	return pair ? entries & ~1ULL : entries;
}

int ll_order_check(const struct ll_order *order, u64 count, bool pair, struct ll_error *error)
{
	u64 max = ll_order_walk(order) >= LL_WALK_INDEX ? LL_MAX_INDEXED_COUNT : LL_MAX_COUNT;

	if (!count || count > max)
		return ll_fail(error, -EINVAL, "count %llu: in %s order it goes from 1 to %llu",
			       count, ll_order_name(order), max);
	if (!ll_order_entries(order, count, pair))
		return ll_fail(error, -EINVAL, "%s order over %llu record%s leaves no %s to visit",
			       ll_order_name(order), count, count == 1 ? "" : "s",
			       pair ? "pair" : "record");
	for (u64 k = 0; k < order->nr_logged; k++)
		if (order->logged[k] >= count)
			return ll_fail(error, -EINVAL,
				       "index %u, entry %llu of the order, is beyond %llu records",
				       order->logged[k], k + 1, count);
	return 0;
}
