// SPDX-License-Identifier: GPL-2.0
/*
 * The measuring process may be killed at any instruction, so it keeps its result in two files in
 * memory by turns, and empties the older only once the newer is complete. Its parent reads whichever
 * parses. No code that measures, models or compiles need therefore look out for a signal.
 */
#include <float.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/phrase.h"
#include "cmd/partial.h"

#define NR_FILES 2

/* A process has one supervisor, which opened these before it forked. */
static int files[NR_FILES];
static bool opened;
static u32 newest;

int partial_open(struct diagnostics *diagnostics)
{
	for (u32 i = 0; i < NR_FILES; i++) {
		files[i] = memfd_create("partial", MFD_CLOEXEC);
		if (files[i] < 0)
			return fail(diagnostics, phrase("cannot create a file in memory: %s",
							g_strerror(errno)));
	}
	opened = true;
	return 0;
}

static bool empty_file(u32 i)
{
	return !ftruncate(files[i], 0);
}

void partial_keep(void *unused, const struct result *result, const char *stage)
{
	struct result timed = *result;
	json_auto_t *copy = NULL;
	char *text;

	timed.rows = list_select(row, result->rows, row_is_timed(row));
	if (!opened || !timed.rows.nr)
		return;
	copy = json_pack("{ss so}", "stage", phrase_printable(stage), "result",
			 format_save(&timed));
	text = json_dumps(copy, JSON_COMPACT | JSON_REAL_PRECISION(DBL_DIG));
	if (text && empty_file(!newest) &&
	    pwrite(files[!newest], text, strlen(text), 0) == strlen(text)) {
		empty_file(newest);
		newest = !newest;
	}
	free(text);
}

void partial_drop(void)
{
	for (u32 i = 0; opened && i < NR_FILES; i++)
		empty_file(i);
}

static size_t read_some(void *buffer, size_t size, void *fd)
{
	return read(*(int *)fd, buffer, size);
}

json_t *partial_load(const char *how, const char *what)
{
	json_auto_t *copy = NULL;
	json_t *document;

	for (u32 i = 0; opened && i < NR_FILES && !copy; i++)
		copy = json_load_callback(read_some, &files[i], 0, NULL);
	document = json_object_get(copy, "result");
	json_object_set_new(document, "cut_short", json_true());
	json_array_insert_new(json_object_get(document, "notes"), 0,
			      json_sprintf("The %s %s %s, so it is incomplete.", what, how,
					   json_string_value(json_object_get(copy, "stage")) ?:
											       ""));
	return json_incref(document);
}
