// SPDX-License-Identifier: GPL-2.0
/* A saved result is refused, or can be drawn in every format, with its strings staying text. */
#include "fuzz.h"
#include "report/report.h"
#include "report/saved.h"

#define HOSTILE_TAG "<marquee>"

static const char *const odd_values[] = {
	"null",
	"0",
	"1",
	"-1",
	"63",
	"4294967296",
	"9223372036854775807",
	"1e308",
	"-1e308",
	"1e-308",
	"0.5",
	"true",
	"[]",
	"{}",
	"\"\"",
	"\"aos\"",
	"\"\\u001b[2J=" HOSTILE_TAG "\\u754c\"",
};

static json_t *odd_value(GRand *rand)
{
	return json_loads(odd_values[g_rand_int_range(rand, 0, ARRAY_SIZE(odd_values))],
			  JSON_DECODE_ANY, NULL);
}

/* Walks down at random, then removes or replaces what it has reached. */
static void mutate_tree(json_t *parent, GRand *rand)
{
	size_t nr = json_object_size(parent) + json_array_size(parent);
	size_t i = g_rand_int_range(rand, 0, (int)nr);
	void *entry = json_object_iter(parent);
	json_t *child;

	for (size_t skipped = 0; entry && skipped < i; skipped++)
		entry = json_object_iter_next(parent, entry);
	child = entry ? json_object_iter_value(entry) : json_array_get(parent, i);
	if (json_object_size(child) + json_array_size(child) && g_rand_int_range(rand, 0, 16))
		mutate_tree(child, rand);
	else if (!g_rand_int_range(rand, 0, 8))
		entry ? json_object_del(parent, json_object_iter_key(entry)) :
			json_array_remove(parent, i);
	else
		entry ? json_object_iter_set_new(parent, entry, odd_value(rand)) :
			json_array_set_new(parent, i, odd_value(rand));
}

/* Changing bytes mostly breaks the JSON, which tests only its parser. */
size_t LLVMFuzzerCustomMutator(u8 *data, size_t size, size_t max_size, unsigned int seed)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
	json_auto_t *tree = json_loadb((const char *)data, size, 0, NULL);

	if (!json_object_size(tree) || !g_rand_int_range(rand, 0, 4))
		return LLVMFuzzerMutate(data, size, max_size);
	mutate_tree(tree, rand);
	return ll_min(json_dumpb(tree, (char *)data, max_size, JSON_COMPACT), max_size);
}

static char *drawn(const struct medium *medium, const struct result *result)
{
	GString *out = g_string_new(NULL);

	report_draw(out, result, medium, 0);
	report_draw(out, result, medium, REPORT_VERBOSE);
	require(g_utf8_validate_len(out->str, out->len, NULL));
	return g_string_free(out, false);
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	FILE *stream = fmemopen((void *)data, size, "r");
	g_autofree char *table = NULL;
	g_autofree char *html = NULL;
	g_autoptr(GString) saved = g_string_new(NULL);
	struct result result __cleared = {};
	json_auto_t *document = NULL;
	struct diagnostics diagnostics __diagnostics = {};
	int err;

	err = saved_read(&diagnostics, &document, stream, "input");
	fclose(stream);
	pool_clear(pool_scratch());
	if (err)
		return 0;
	format_load(&result, document);
	table = drawn(&terminal_medium, &result);
	require(!strchr(table, '\033'));
	html = drawn(&html_medium, &result);
	require(!strstr(html, HOSTILE_TAG));
	report_csv(saved, document);
	report_json(saved, document);
	require(g_utf8_validate_len(saved->str, saved->len, NULL));
	pool_clear(pool_scratch());
	return 0;
}
