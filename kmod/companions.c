// SPDX-License-Identifier: GPL-2.0
/* A companion is one word, as the CLI's --loop takes it: a name, and KEY=VALUE after each comma. */
#include "companions.h"
#include "words.h"

struct parser {
	const struct ll_trial_spec *spec;
	struct ll_companion *companion;
	struct ll_loop *loop;
	u8 *access;
};

/* The first field that is named is the one that a chase waits for. */
static int mark_named_fields(const struct parser *parser, char *names, u8 how,
			     struct ll_error *error)
{
	const struct ll_record *record = parser->spec->contents.record;
	const char *name;

	while ((name = strsep(&names, "+"))) {
		size_t len = strlen(name);
		u32 f = 0;

		while (f < record->nr_fields && !ll_field_matches(&record->fields[f], name, len))
			f++;
		if (f == record->nr_fields)
			return ll_fail(error, -EINVAL, "%s has no field '%.40s'", record->name,
				       name);
		if (!parser->loop->described)
			parser->loop->first_field = f;
		parser->loop->described = true;
		parser->access[f] |= how;
	}
	/* A thousand names take milliseconds to find. */
	return ll_host_yield(NULL, error);
}

static int read_thread(const struct parser *parser, const char *text, struct ll_error *error)
{
	const struct ll_threads *threads = &parser->spec->threads;
	u64 thread = 0;
	int ret = ll_parse_number(text, 0, threads->nr - 1, &thread, error);

	parser->companion->thread = thread;
	return ret;
}

static int read_order(const struct parser *parser, const char *text, struct ll_error *error)
{
	struct ll_order *order = &parser->companion->order;
	int ret = ll_order_parse(order, text, error);

	if (!ret && order->kind == LL_FILE)
		return ll_fail(error, -EINVAL, "a companion cannot follow a logged order");
	return ret;
}

static int read_key(const struct parser *parser, char *value, struct ll_error *error)
{
	const char *key = strsep(&value, "=");

	if (value && !strcmp(key, "thread"))
		return read_thread(parser, value, error);
	if (value && !strcmp(key, "order"))
		return read_order(parser, value, error);
	if (value && !strcmp(key, "read"))
		return mark_named_fields(parser, value, LL_READ, error);
	if (value && !strcmp(key, "write"))
		return mark_named_fields(parser, value, LL_WRITE, error);
	if (value && !strcmp(key, "atomic"))
		return mark_named_fields(parser, value, LL_READ | LL_WRITE | LL_ATOMIC, error);
	if (value && !strcmp(key, "pair"))
		return ll_parse_either(value, "0", "1", &parser->loop->pair, error);
	return ll_fail(error, -EINVAL,
		       "'%.40s' is none of thread=, order=, read=, write=, atomic= and pair=", key);
}

static int read_word(const struct parser *parser, char *word, const struct ll_builtin *builtin,
		     struct ll_error *error)
{
	const char *name = strsep(&word, ",");
	u32 own = parser->spec->threads.own;
	int ret = 0;

	*parser->loop = (struct ll_loop){ .name = "a companion", .access = parser->access };
	*parser->companion = (struct ll_companion){ parser->loop, { LL_SEQUENTIAL, 1 }, own };
	while (word && !ret)
		ret = read_key(parser, strsep(&word, ","), error);
	if (ret)
		return ret;
	if (parser->companion->thread == own)
		return ll_fail(error, -EINVAL,
			       "'%.40s' needs a thread= other than %u, which is timed", name, own);
	if (parser->loop->described)
		return 0;
	for (u32 i = 0; builtin && i < builtin->nr_loops; i++) {
		if (!strcmp(builtin->loops[i].loop.name, name)) {
			*parser->loop = builtin->loops[i].loop;
			return 0;
		}
	}
	return ll_fail(error, -EINVAL,
		       "'%.40s' is no loop of the experiment, and has no read=, write= or atomic=",
		       name);
}

int ll_companions_parse(struct ll_companions *companions, char *text,
			const struct ll_trial_spec *spec, const struct ll_builtin *builtin,
			struct ll_error *error)
{
	size_t nr_fields = spec->contents.record->nr_fields;
	u32 nr = 1;
	int ret = 0;

	if (!*text)
		return 0;
	if (!spec->threads.concurrent)
		return ll_fail(error, -EINVAL,
			       "all threads divide the pass: write one to thread first");
	for (const char *at = text; *at; at++)
		nr += *at == ' ';
	if (nr >= LL_MAX_CONCURRENT_LOOPS)
		return ll_fail(error, -EINVAL, "there may be at most %d",
			       LL_MAX_CONCURRENT_LOOPS - 1);

	companions->each = ll_calloc(nr, sizeof(*companions->each));
	companions->loops = ll_calloc(nr, sizeof(*companions->loops));
	companions->access = ll_calloc(nr, nr_fields);
	if (!companions->each || !companions->loops || !companions->access)
		return ll_no_memory(error);
	for (u32 i = 0; i < nr && !ret; i++) {
		const struct parser parser = { spec, &companions->each[i], &companions->loops[i],
					       companions->access + i * nr_fields };

		ret = read_word(&parser, ll_next_word(&text), builtin, error);
	}
	companions->nr = nr;
	return ret;
}

void ll_companions_release(struct ll_companions *companions)
{
	ll_free(companions->each);
	ll_free(companions->loops);
	ll_free(companions->access);
}
