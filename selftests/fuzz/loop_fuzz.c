// SPDX-License-Identifier: GPL-2.0
/* Each line is the argument of one --loop. What is accepted must be a loop that can run. */
#include <math.h>

#include "cmd/options.h"
#include "fuzz.h"
#include "source/target.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	g_autofree char *text = g_strndup((const char *)data, size);
	g_auto(GStrv) loops = g_strsplit(text, "\n", 8);
	struct settings settings = { SETTINGS_DEFAULTS };
	struct pool pool __pool = {};
	struct study study __attribute__((cleanup(study_clear))) = { &settings };
	struct experiment *experiment;
	int err = 0;

	/* The fuzzer must not open files of its own choosing; index files have their own. */
	if (strstr(text, "file:"))
		return 0;
	for (char **loop = loops; *loop && !err; loop++)
		err = option_loop(&(struct option_use){ NULL, *loop, &settings.loops, &pool,
							&study.diagnostics });
	err = err ?: target_load(&study, &settings, "order", &experiment);
	pool_clear(pool_scratch());
	require(!err == !study.diagnostics.entries.nr);
	require(!err || err == -EINVAL);
	for (u32 i = 0; !err && i < experiment->nr_loops; i++) {
		const struct loop *loop = &experiment->loops[i];

		require(*loop->core.name && loop->order.stride);
		require(isfinite(loop->weight) && loop->weight > 0);
		require(loop->core.first_field < experiment->record.nr_fields);
		require(loop->core.access[loop->core.first_field]);
	}
	return 0;
}
