// SPDX-License-Identifier: GPL-2.0
#include "base/progress.h"
#include "cmd/messages.h"

void messages_print(void *unused, const struct diagnostic *entry)
{
	g_autoptr(GString) text = g_string_new(entry->kind == DIAGNOSTIC_WARNING ? "warning: " :
										   "");

	if (entry->place)
		g_string_append_printf(text, "%s: ", entry->place);
	g_string_append(text, entry->cause);
	if (entry->remedy)
		g_string_append_printf(text, "\n  %s", entry->remedy);
	/* Messages quote the user's input, which must not drive the terminal. */
	for (char *c = text->str; *c; c++)
		if (g_ascii_iscntrl(*c) && *c != '\n' && *c != '\t')
			*c = '?';
	progress_clear();
	fprintf(stderr, "layoutlab: %s\n", text->str);
}
