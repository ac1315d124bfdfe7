// SPDX-License-Identifier: GPL-2.0
#include "base/phrase.h"
#include "build/inputs.h"
#include "report/format.h"
#include "report/saved.h"
#include "report/schema.h"

#define BOM "\xef\xbb\xbf"
#define WAY_OUT "A result is what layoutlab saves with -o FILE.json."

struct saved_reader {
	FILE *stream;
	size_t bytes;
	bool is_object;
};

static size_t read_some(void *buffer, size_t size, void *context)
{
	struct saved_reader *reader = context;
	size_t len = fread(buffer, 1, size, reader->stream);

	if (!reader->bytes && len >= strlen(BOM) && !memcmp(buffer, BOM, strlen(BOM)))
		memset(buffer, ' ', strlen(BOM));
	reader->is_object |= !!memchr(buffer, '{', len);
	reader->bytes += len;
	return reader->bytes > MAX_SAVED_BYTES ? (size_t)-1 : len;
}

static int parse(struct diagnostics *diagnostics, json_t **tree, FILE *stream, const char *name)
{
	struct saved_reader reader = { stream };
	json_error_t error;

	*tree = json_load_callback(read_some, &reader, JSON_REJECT_DUPLICATES, &error);
	if (ferror(stream))
		return bad_input(diagnostics, phrase("cannot read %s: %s", name, strerror(errno)));
	if (reader.bytes > MAX_SAVED_BYTES)
		return bad_input(diagnostics,
				 phrase("%s is too large: a result takes at most %u MiB", name,
					MAX_SAVED_BYTES >> 20));
	if (*tree)
		return 0;
	if (!reader.bytes)
		return bad_input(diagnostics, phrase("%s is empty", name), WAY_OUT);
	/* A cut may fall inside a word or a number, so the parser's own reason is no guide. */
	if (error.position == reader.bytes && reader.is_object &&
	    json_error_code(&error) != json_error_end_of_input_expected)
		return bad_input(diagnostics, "the file is truncated", "Copy or measure it again.",
				 .place = phrase("%s:%d", name, error.line));
	return bad_input(diagnostics, phrase("not valid JSON: %s", phrase_printable(error.text)),
			 WAY_OUT, .place = phrase("%s:%d", name, error.line));
}

static int check(struct diagnostics *diagnostics, const json_t *tree, const char *name)
{
	double format = keys_figure(json_object_get(tree, "format"));
	const char *kind = json_string_value(json_object_get(tree, "kind")) ?: "", *fault;

	if (!(format >= 1))
		return bad_input(diagnostics,
				 phrase("%s is JSON, but not a layoutlab result", name), WAY_OUT);
	if (format > RESULT_FORMAT)
		return bad_input(diagnostics,
				 phrase("%s has format %g, which is newer than this layoutlab's %d",
					name, format, RESULT_FORMAT),
				 "Upgrade layoutlab to read it.");
	if (!strcmp(kind, "doctor") || !strcmp(kind, "list"))
		return bad_input(
			diagnostics,
			phrase("%s comes from layoutlab %s, whose output cannot be redrawn", name,
			       kind),
			phrase("Run layoutlab %s again.", kind));
	fault = schema_fault(tree);
	/* The schema requires a record only by a condition, which schema_fault() does not follow. */
	if (!fault && !json_object_get(tree, "record") && !json_object_get(tree, "records"))
		fault = "record is missing";
	if (fault)
		return bad_input(diagnostics,
				 phrase("%s is not a valid layoutlab result: %s", name,
					phrase_printable(fault)),
				 WAY_OUT);
	return 0;
}

int saved_read(struct diagnostics *diagnostics, json_t **document, FILE *stream, const char *name)
{
	json_auto_t *tree = NULL;
	int err = parse(diagnostics, &tree, stream, name) ?: check(diagnostics, tree, name);

	if (!err)
		*document = json_incref(tree);
	return err;
}

int saved_load(struct study *study, json_t **document, const char *path)
{
	FILE *stream;
	int err;

	if (!strcmp(path, "-"))
		return inputs_spare(study, "/dev/stdin") ?:
			       saved_read(&study->diagnostics, document, stdin, "standard input");
	stream = fopen(path, "re");
	if (!stream)
		return bad_input(&study->diagnostics,
				 phrase("cannot read %s: %s", path, strerror(errno)), WAY_OUT);
	err = inputs_spare(study, path) ?: saved_read(&study->diagnostics, document, stream, path);
	fclose(stream);
	return err;
}
