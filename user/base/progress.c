// SPDX-License-Identifier: GPL-2.0
#include <unistd.h>

#include "base/clock.h"
#include "base/pool.h"
#include "base/progress.h"

#define BAR_WIDTH 30
#define LABEL_WIDTH 36
#define REDRAW_SECONDS 0.1

/* The process has one terminal, so it has one bar. */
static bool shown;

static bool has_terminal(void)
{
	return isatty(STDERR_FILENO) && g_strcmp0(getenv("TERM"), "dumb");
}

void progress_show(const char *label, double done)
{
	static double last;
	char bar[BAR_WIDTH + 1] = {}, text[LABEL_WIDTH + 1] = {};

	if (clock_seconds() - last < REDRAW_SECONDS)
		return;
	last = clock_seconds();
	if (!has_terminal())
		return;

	done = CLAMP(done, 0, 1);
	memset(bar, '#', (size_t)(done * BAR_WIDTH));
	for (u32 i = 0; i < LABEL_WIDTH && label[i]; i++)
		text[i] = g_ascii_isprint(label[i]) ? label[i] : '?';
	fprintf(stderr, "\r[%-*s] %3.0f%% %-*s\r", BAR_WIDTH, bar, 100 * done, LABEL_WIDTH, text);
	shown = true;
}

void progress_erase(void)
{
	shown = has_terminal();
	progress_clear();
}

void progress_clear(void)
{
	if (shown)
		fprintf(stderr, "\r%*s\r", (int)sizeof("[] 100% ") + BAR_WIDTH + LABEL_WIDTH, "");
	shown = false;
}
