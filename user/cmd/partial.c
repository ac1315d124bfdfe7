// SPDX-License-Identifier: GPL-2.0
/*
 * The measuring process may be killed at any instruction, so it keeps its result in two files in
 * memory by turns, and empties the older only once the newer is complete. Its parent reads whichever
 * parses. No code that measures, models or compiles need therefore look out for a signal.
 */
#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cmd/partial.h"
#include "report/tree.h"

#define NR_FILES 2
#define MIN_INTERVAL_SECONDS 0.1
/* The time between two copies, as a multiple of the time that one takes. */
#define INTERVAL_RATIO 50

static int files[NR_FILES];
static bool opened;
static u32 newest;
static double stale_at;

int partial_open(void)
{
	for (u32 i = 0; i < NR_FILES; i++) {
		files[i] = memfd_create("partial", MFD_CLOEXEC);
		if (files[i] < 0)
			return fail("cannot create a file in memory: %s", g_strerror(errno));
	}
	opened = true;
	return 0;
}

static bool empty_file(u32 i)
{
	return !ftruncate(files[i], 0);
}

void partial_save(const json_t *result, const char *format, ...)
{
	double start = now_seconds();
	g_autofree char *stage = NULL;
	json_auto_t *copy = NULL;
	va_list args;
	char *text;

	if (!opened)
		return;
	va_start(args, format);
	stage = g_strdup_vprintf(format, args);
	va_end(args);
	copy = json_pack("{so sO}", "stage", json_text(stage), "result", result);
	text = json_dumps(copy, JSON_COMPACT);
	if (text && empty_file(!newest) &&
	    pwrite(files[!newest], text, strlen(text), 0) == strlen(text)) {
		empty_file(newest);
		newest = !newest;
	}
	free(text);
	stale_at = start + fmax(MIN_INTERVAL_SECONDS, INTERVAL_RATIO * (now_seconds() - start));
}

bool partial_is_stale(void)
{
	return now_seconds() >= stale_at;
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

json_t *partial_load(const char *how)
{
	json_auto_t *copy = NULL;
	json_t *result;

	for (u32 i = 0; opened && i < NR_FILES && !copy; i++)
		copy = json_load_callback(read_some, &files[i], 0, NULL);
	result = tree_at(copy, "result");
	if (!json_array_size(tree_at(result, "results")))
		return NULL;
	json_object_set_new(result, "cut_short", json_true());
	json_array_insert_new(tree_at(result, "notes"), 0,
			      json_sprintf("The %s %s %s, so it is incomplete.",
					   strcmp(text_at(result, "kind"), "sweep") ? "run" :
										      "sweep",
					   how, text_at(copy, "stage")));
	return json_incref(result);
}
