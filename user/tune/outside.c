// SPDX-License-Identifier: GPL-2.0
/* A command may send its results out of the tree, as with -o /tmp/out. Those count as output too. */
#include <sys/stat.h>

#include "tune/tuner.h"

#define SEPARATORS " \t\n=<>;|&'\""
/* A file's time comes from a coarser clock, and some file systems keep only whole seconds. */
#define SLACK_SECONDS 1

static void consider(struct tuner *tuner, const char *word, const char *top, time_t start)
{
	const char *folder = phrase("%s/%s", top, tuner->project->below);
	const char *full = phrase_take(g_canonicalize_filename(word, folder));
	g_autofree char *real = realpath(full, NULL);
	struct stat status;

	/* /dev/stdout would be our own. A path into the user's tree leads the command to the copy. */
	if (!real || g_str_has_prefix(full, "/dev/std") || g_str_has_prefix(full, "/dev/fd/") ||
	    g_str_has_prefix(full, "/proc/") || project_path(tuner->project, "/", real) ||
	    g_str_has_prefix(real, phrase("%s/", tuner->project->root)))
		return;
	if (!stat(real, &status) && S_ISREG(status.st_mode) &&
	    status.st_mtime + SLACK_SECONDS >= start && !names_have(tuner->outside, real))
		list_add(tuner->pool, tuner->outside, tuner_keep(tuner, real));
}

void outside_find(struct tuner *tuner, time_t start)
{
	for_each(argument, names_from((const char **)tuner->study->settings->command)) {
		struct names words = names_split(argument, SEPARATORS);

		names_add(&words, argument);
		for_each(word, words) {
			consider(tuner, word, tuner->project->tree, start);
			consider(tuner, word, tuner->project->root, start);
		}
	}
}
