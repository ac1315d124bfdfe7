// SPDX-License-Identifier: GPL-2.0
#include "cmd/target.h"
#include "report/saved.h"
#include "source/profiled.h"
#include "source/target.h"

#define EXTENSION ".json"

static void release_document(void *document)
{
	json_decref(document);
}

static void release_result(void *result)
{
	result_clear(result);
}

static int load_profile(struct study *study, const char *path, const struct profile **profile)
{
	struct result *result = pool_array(&study->pool, struct result, 1);
	json_t *document;
	int err = saved_load(study, &document, path);

	if (err)
		return err;
	format_load(pool_adopt(&study->pool, result, release_result),
		    pool_adopt(&study->pool, document, release_document));
	*profile = &result->profile;
	if (!json_object_get(document, "records"))
		return bad_input(&study->diagnostics,
				 phrase("%s is the result of layoutlab %s, and no profile", path,
					result_kinds[result->kind]),
				 "Save one with: layoutlab profile -o FILE.json -- COMMAND");
	if (result->cut_short)
		warn(&study->diagnostics,
		     phrase("%s was cut short, so its loops are those of part of a run", path));
	return 0;
}

int target_open(struct study *study, const struct settings *settings, const char *target,
		struct experiment **experiment)
{
	/* A record's name may have a colon too. */
	const char *end = strstr(target, EXTENSION ":"), *name = NULL, *path = target;
	const struct profile_record *record;
	const struct profile *profile;
	int err;

	if (!end && !g_str_has_suffix(target, EXTENSION))
		return target_load(study, settings, target, experiment);
	if (end) {
		name = end + strlen(EXTENSION ":");
		path = phrase("%.*s", (int)(name - 1 - target), target);
	}
	err = load_profile(study, path, &profile);
	err = err ?: profiled_find(&study->diagnostics, profile, path, name, &record);
	return err ?: profiled_load(study, settings, target, record, experiment);
}
