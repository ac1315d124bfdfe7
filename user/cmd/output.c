// SPDX-License-Identifier: GPL-2.0
#include "base/destination.h"
#include "base/interrupt.h"
#include "base/progress.h"
#include "build/inputs.h"
#include "cmd/output.h"
#include "cmd/partial.h"
#include "report/report.h"

/* The first is the default. */
static const struct format {
	const char *name;
	const char *extensions[2];
	/* A format either draws the result, or writes it as it is saved. */
	const struct medium *medium;
	void (*write)(GString *out, const json_t *document);
} formats[] = {
	{ "table", { ".txt" }, &terminal_medium },
	{ "json", { ".json" }, .write = report_json },
	{ "csv", { ".csv" }, .write = report_csv },
	{ "html", { ".html", ".htm" }, &html_medium },
};

static bool is_chosen(const struct settings *settings, const struct format *format)
{
	const char *extension = settings->output ? strrchr(settings->output, '.') : NULL;

	if (settings->format)
		return !strcmp(settings->format, format->name);
	for (size_t i = 0; extension && i < ARRAY_SIZE(format->extensions); i++) {
		if (format->extensions[i] && !g_ascii_strcasecmp(extension, format->extensions[i]))
			return true;
	}
	return false;
}

static int choose_format(struct study *study, const struct format **format)
{
	struct names names = {};

	for (*format = formats; *format < formats + ARRAY_SIZE(formats); ++*format) {
		if (is_chosen(study->settings, *format))
			return 0;
		names_add(&names, (*format)->name);
	}
	*format = formats;
	if (!study->settings->format)
		return 0;
	return bad_input(&study->diagnostics,
			 phrase("--format %s: no such format", study->settings->format),
			 phrase("Use --format %s.", names_join(names, "|")));
}

int output_check(struct study *study)
{
	const struct format *format;

	return choose_format(study, &format)					       ?:
		       destination_check(&study->diagnostics, study->settings->output) ?:
		       inputs_spare_flags(study);
}

const char *output_format(struct study *study)
{
	const struct format *format;

	choose_format(study, &format);
	return format->name;
}

int output_text(struct study *study, const char *text, size_t len)
{
	return inputs_spare_mapped(study) ?:
		       destination_write(&study->diagnostics, study->settings->output, text, len);
}

static bool wants_colour(const struct settings *settings)
{
	return destination_is_terminal(settings->output) && !*(g_getenv("NO_COLOR") ?: "") &&
	       g_strcmp0(g_getenv("TERM"), "dumb");
}

static int output(struct study *study, const struct result *result, const json_t *document)
{
	g_autoptr(GString) out = g_string_new(NULL);
	json_auto_t *saved = NULL;
	const struct format *format;
	int err = choose_format(study, &format);

	if (err)
		return err;
	saved = format->medium || document ? NULL : format_save(result);
	if (format->medium)
		report_draw(out, result, format->medium,
			    (wants_colour(study->settings) ? REPORT_COLOUR : 0) |
				    (study->settings->verbose ? REPORT_VERBOSE : 0));
	else
		format->write(out, document ?: saved);
	/* From here on, a signal must not lose the result, nor have it written twice. */
	interrupt_catch();
	partial_drop();
	return output_text(study, out->str, out->len);
}

int output_result(struct study *study, const struct result *result)
{
	return output(study, result, NULL);
}

int output_document(struct study *study, const json_t *document)
{
	struct result result __cleared = {};

	format_load(&result, document);
	return output(study, &result, document);
}

void output_diagnostic(void *unused, const struct diagnostic *entry)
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
