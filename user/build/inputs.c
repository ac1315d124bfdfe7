// SPDX-License-Identifier: GPL-2.0
/*
 * Only the compiler knows where it finds a header, and only the linker where it finds a library, so
 * both are asked. That is needed only if -o names a file that exists. Their errors are ignored here,
 * since the real compilation reports them.
 */
#include <sys/inotify.h>
#include <unistd.h>

#include "base/destination.h"
#include "build/cflags.h"
#include "build/compiler.h"
#include "build/inputs.h"

/* A response file may name itself. */
#define MAX_RESPONSE_FILES 2000
#define LIST_HEADERS "-M -MG -MF -"
/* The second --trace lists the members of a thin archive. */
#define LIST_LIBRARIES \
	"-O0 -shared -o /dev/null -Wl,--trace,--trace,--unresolved-symbols=ignore-all"

static bool replaces_a_file(struct study *study)
{
	return destination_replaces(study->settings->output, study->settings->output);
}

int inputs_spare(struct study *study, const char *input)
{
	if (!destination_replaces(study->settings->output, input))
		return 0;
	return bad_input(&study->diagnostics,
			 phrase("-o %s would overwrite the input %s", study->settings->output,
				input),
			 "Give -o another file.");
}

static char *unescape_make(const char *word)
{
	g_autoptr(GRegex) escape = g_regex_new("\\\\(?=[ \t#])|\\$(?=\\$)", G_REGEX_RAW, 0, NULL);

	return g_regex_replace(escape, word, -1, 0, "", 0, NULL);
}

/* Spares each path that @decode makes of what the first group of @pattern matches in @text. */
static int spare_matches(struct study *study, const char *pattern, const char *text,
			 char *(*decode)(const char *))
{
	g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
	g_autoptr(GMatchInfo) match = NULL;
	int err = 0;

	for (g_regex_match(regex, text ?: "", 0, &match); !err && g_match_info_matches(match);
	     g_match_info_next(match, NULL)) {
		g_autofree char *word = g_match_info_fetch(match, 1);
		g_autofree char *path = decode(word);

		err = inputs_spare(study, path);
	}
	return err;
}

/* What the compiler prints for @request, with the user's options and @source, which may be NULL. */
static const char *ask_compiler(struct compiler *compiler, const char *source, const char *request)
{
	struct names files = source ? names_of("-x", "c", source, "-x", "none") : (struct names){};
	struct names command = compiler_command(compiler, STEP_INPUTS, "-w", files);
	const char *messages;
	char *output = NULL;

	names_append(&command, cflags_words(request));
	compiler_run(command, &output, &messages, NULL);
	return phrase_take(output);
}

/* Line markers miss what #embed reads, and gcc's -Wp,-MD,FILE sends the rules elsewhere. */
static int spare_headers(struct study *study, struct compiler *compiler, const char *source)
{
	const char *rules = ask_compiler(compiler, source, LIST_HEADERS);
	const char *text = ask_compiler(compiler, source, "-E");

	return spare_matches(study, "((?:\\\\[ \t]|\\S)+)", rules, unescape_make) ?:
		       spare_matches(study, "^# \\d+ \"(.*)\"[ \\d]*$", text, g_strcompress);
}

/* A file may be a word of its own, or part of one, as in -Wl,-T,FILE or -specs=FILE. */
static int spare_words(struct study *study, const char *text, u32 *budget)
{
	int err = 0;

	for_each(word, cflags_words(text)) {
		g_auto(GStrv) parts = g_strsplit_set(word, *word == '-' ? ",=" : "", -1);

		for (char **part = parts; *part && !err && !g_str_has_prefix(word, "-D"); part++) {
			bool response = **part == '@';
			g_autofree char *more = NULL;

			err = inputs_spare(study, *part + response);
			if (err || !response || !*budget ||
			    !g_file_test(*part + 1, G_FILE_TEST_IS_REGULAR))
				continue;
			--*budget;
			if (g_file_get_contents(*part + 1, &more, NULL, NULL))
				err = spare_words(study, more, budget);
		}
	}
	return err;
}

int inputs_spare_flags(struct study *study)
{
	struct compiler *compiler = compiler_new(study, study->settings);
	u32 budget = MAX_RESPONSE_FILES;
	const char *list;
	int err;

	if (!replaces_a_file(study) || (!study->settings->cc && !study->settings->cflags))
		return 0;
	err = spare_words(study, study->settings->cc, &budget);
	err = err ?: spare_words(study, study->settings->cflags, &budget);
	err = err ?: spare_headers(study, compiler, "/dev/null");
	list = err ? NULL : ask_compiler(compiler, NULL, LIST_LIBRARIES);
	/* An archive may come with a member in brackets, after it or before it. */
	err = err ?: spare_matches(study, "^(.+)$", list, g_strdup);
	return err ?: spare_matches(study, "([^()\n]+)", list, g_strdup);
}

int inputs_spare_source(const struct experiment *experiment, const char *path)
{
	if (!replaces_a_file(experiment->study))
		return 0;
	return inputs_spare(experiment->study, path) ?:
		       spare_headers(experiment->study, experiment->compiler, path);
}

int inputs_spare_mapped(struct study *study)
{
	g_autofree char *maps = NULL;

	if (!replaces_a_file(study))
		return 0;
	g_file_get_contents("/proc/self/maps", &maps, NULL, NULL);
	return spare_matches(study, "^[^/\n]*(/.*)$", maps, g_strdup);
}

int inputs_watch(struct study *study)
{
	int watch = replaces_a_file(study) ? inotify_init1(IN_NONBLOCK | IN_CLOEXEC) : -1;

	if (watch >= 0)
		inotify_add_watch(watch, study->settings->output, IN_ACCESS | IN_CLOSE_NOWRITE);
	return watch;
}

int inputs_spare_watched(struct study *study, int watch, const char *reader)
{
	struct inotify_event event;
	bool was_read;

	if (watch < 0)
		return 0;
	was_read = read(watch, &event, sizeof(event)) > 0;
	close(watch);
	if (!was_read)
		return 0;
	return bad_input(&study->diagnostics,
			 phrase("-o %s would overwrite the input that was read while %s() ran",
				study->settings->output, reader),
			 "Give -o another file.");
}
