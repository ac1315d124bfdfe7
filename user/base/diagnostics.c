// SPDX-License-Identifier: GPL-2.0
#include "base/diagnostics.h"

static void release(void *diagnostics)
{
	diagnostics_clear(diagnostics);
}

struct diagnostics *diagnostics_new(struct pool *pool)
{
	return pool_adopt(pool, pool_array(pool, struct diagnostics, 1), release);
}

static bool is_same(const struct diagnostic *a, const struct diagnostic *b)
{
	return a->kind == b->kind && !strcmp(a->cause, b->cause) &&
	       !g_strcmp0(a->place, b->place) && !g_strcmp0(a->remedy, b->remedy);
}

static void append(struct diagnostics *diagnostics, const struct diagnostic *entry)
{
	struct pool *pool = &diagnostics->pool;

	entry = list_add_new(pool, diagnostics->entries, entry->kind,
			     pool_keep(pool, g_strdup(entry->cause)),
			     pool_keep(pool, g_strdup(entry->remedy)),
			     pool_keep(pool, g_strdup(entry->place)));
	if (diagnostics->notify)
		diagnostics->notify(diagnostics->context, entry);
}

int diagnostics_add(struct diagnostics *diagnostics, const struct diagnostic *entry)
{
	if (!list_find(earlier, diagnostics->entries, is_same(earlier, entry)))
		append(diagnostics, entry);
	if (entry->kind == DIAGNOSTIC_BAD_INPUT)
		return -EINVAL;
	return entry->kind == DIAGNOSTIC_FAILURE ? -EIO : 0;
}

int diagnostics_add_all(struct diagnostics *diagnostics, const struct diagnostics *from)
{
	int err = 0;

	for_each(entry, from->entries)
		err = diagnostics_first(err, diagnostics_add(diagnostics, entry));
	return err;
}

int diagnostics_core(struct diagnostics *diagnostics, int code, const struct ll_error *error)
{
	if (code && code != -EINTR)
		diagnose(diagnostics, code == -EINVAL ? DIAGNOSTIC_BAD_INPUT : DIAGNOSTIC_FAILURE,
			 error->text);
	return code;
}

void diagnostics_clear(struct diagnostics *diagnostics)
{
	pool_clear(&diagnostics->pool);
	diagnostics->entries.any = (struct any_list){};
}
