// SPDX-License-Identifier: GPL-2.0
/*
 * Each line is a write to one of the module's settings, as "file=value". A refused one changes
 * nothing, and the settings always make a job.
 */
#include "fuzz.h"

/* These are the module's alone, so the CLI's library lacks them. */
/* NOLINTBEGIN(bugprone-suspicious-include) */
#include "companions.c"
#include "custom.c"
#include "job.c"
#include "settings.c"
#include "words.c"
/* NOLINTEND(bugprone-suspicious-include) */

bool ll_cpu_exists(u64 cpu)
{
	return cpu < 1000;
}

static char *all_texts(const struct ll_settings *settings)
{
	GString *all = g_string_new(NULL);

	for (u32 id = 0; id < LL_NR_SETTINGS; id++)
		g_string_append_printf(all, "%s\n", ll_setting_text(settings->texts, id));
	return g_string_free(all, false);
}

static void write_setting(struct ll_settings *settings, u32 id, const char *value, size_t len)
{
	/* A copy of just this length, so that a read past its end is caught. */
	g_autofree char *bytes = g_memdup2(value, len);
	g_autofree char *before = all_texts(settings);
	g_autofree char *after = NULL;
	struct ll_error error = {};

	if (!len || !ll_settings_set(settings, id, bytes, len, &error))
		return;
	after = all_texts(settings);
	require(error.text[0] && !strcmp(before, after));
}

static void write_line(struct ll_settings *settings, const char *line, size_t len)
{
	for (u32 id = 0; id < LL_NR_SETTINGS; id++) {
		size_t name_len = strlen(ll_setting_rows[id].name);

		if (len > name_len && !memcmp(line, ll_setting_rows[id].name, name_len) &&
		    line[name_len] == '=')
			write_setting(settings, id, line + name_len + 1, len - name_len - 1);
	}
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct ll_settings settings = {};
	enum ll_setting culprit;
	struct ll_error error;
	struct ll_job *job;

	for (size_t at = 0, len; at < size; at += len) {
		const u8 *end = memchr(data + at, '\n', size - at);

		len = end ? end + 1 - (data + at) : size - at;
		write_line(&settings, (const char *)data + at, len);
	}
	require(!ll_job_new(&job, settings.texts, LL_NR_SETTINGS, &culprit, &error));
	ll_job_delete(job);
	ll_settings_reset(&settings);
	return 0;
}
