// SPDX-License-Identifier: GPL-2.0
#include "build/inputs.h"
#include "cmd/options.h"
#include "cmd/partial.h"
#include "base/destination.h"
#include "cmd/output.h"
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

static bool is_chosen(const struct format *format)
{
	const char *extension = options.output ? strrchr(options.output, '.') : NULL;

	if (options.format)
		return !strcmp(options.format, format->name);
	for (size_t i = 0; extension && i < ARRAY_SIZE(format->extensions); i++) {
		if (format->extensions[i] && !g_ascii_strcasecmp(extension, format->extensions[i]))
			return true;
	}
	return false;
}

static int choose_format(const struct format **format)
{
	g_autoptr(GString) names = g_string_new(NULL);

	for (*format = formats; *format < formats + ARRAY_SIZE(formats); ++*format) {
		if (is_chosen(*format))
			return 0;
		g_string_append_printf(names, "%s%s", names->len ? "|" : "", (*format)->name);
	}
	*format = formats;
	if (!options.format)
		return 0;
	return bad_input("--format %s: no such format\n  Use --format %s.", options.format,
			 names->str);
}

int output_check(void)
{
	const struct format *format;

	return choose_format(&format) ?: destination_check(options.output) ?: inputs_spare_flags();
}

int output_spare(const char *input)
{
	if (!destination_replaces(options.output, input))
		return 0;
	return bad_input("-o %s would overwrite the input %s\n  Give -o another file.",
			 options.output, input);
}

const char *output_format(void)
{
	const struct format *format;

	choose_format(&format);
	return format->name;
}

int output_text(const char *text, size_t len)
{
	return inputs_spare_mapped() ?: destination_write(options.output, text, len);
}

static bool wants_colour(void)
{
	return destination_is_terminal(options.output) && !*(g_getenv("NO_COLOR") ?: "") &&
	       g_strcmp0(g_getenv("TERM"), "dumb");
}

static int output(const struct result *result, const json_t *document)
{
	g_autoptr(GString) out = g_string_new(NULL);
	json_auto_t *saved = NULL;
	const struct format *format;
	int err = choose_format(&format);

	if (err)
		return err;
	if (format->medium)
		report_draw(out, result, format->medium, wants_colour());
	else
		format->write(out, document ?: (saved = format_save(result)));
	/* From here on, a signal must not lose the result, nor have it written twice. */
	catch_interrupt();
	partial_drop();
	return output_text(out->str, out->len);
}

int output_result(const struct result *result)
{
	return output(result, NULL);
}

int output_document(const json_t *document)
{
	struct result result __result = {};

	format_load(&result, document);
	return output(&result, document);
}
