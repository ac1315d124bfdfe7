// SPDX-License-Identifier: GPL-2.0
#include "machine.h"
#include "measure/compiler.h"
#include "options.h"

/* These let two compilations of one loop round differently, and then neither can be checked. */
static const char *const inexact_flags[] = {
	"-Ofast",
	"-ffast-math",
	"-funsafe-math-optimizations",
	"-fassociative-math",
	"-freciprocal-math",
	"-ffinite-math-only",
	"-fno-signed-zeros",
	"-ffp-contract=fast",
	"-ffp-contract=on",
	"-ffp-model=fast",
	NULL,
};

static const char *const weak_levels[] = { "-O0", "-Og", "-O1", "-O", "-Os", "-Oz", NULL };

/* Generated code needs C99, and a file that has been preprocessed no longer needs these. */
static const char *const old_dialects[] = { "-ansi",	  "-std=c89",	"-std=c90",
					    "-std=gnu89", "-std=gnu90", NULL };

static char version[128];

static int split(const char *option, const char *text, char ***words)
{
	g_autoptr(GError) error = NULL;

	if (g_shell_parse_argv(text, NULL, words, &error))
		return 0;
	if (error->code == G_SHELL_ERROR_EMPTY_STRING) {
		*words = g_new0(char *, 1);
		return 0;
	}
	return bad_input("%s '%s': %s\n  Quote it as you would for a shell.", option, text,
			 error->message);
}

static int add_words(GStrvBuilder *command, const char *option, const char *text)
{
	g_auto(GStrv) words = NULL;
	int err = split(option, text, &words);

	if (!err)
		g_strv_builder_addv(command, (const char **)words);
	return err;
}

char *compiler_warning(void)
{
	const char *level = "", *inexact = NULL;
	g_auto(GStrv) flags = NULL;
	GString *text;

	if (!options.cflags || !g_shell_parse_argv(options.cflags, NULL, &flags, NULL))
		return NULL;
	for (char **flag = flags; *flag; flag++) {
		if (g_strv_contains(inexact_flags, *flag))
			inexact = *flag;
		else if (g_str_has_prefix(*flag, "-O"))
			level = *flag;
	}
	text = g_string_new(NULL);
	if (g_strv_contains(weak_levels, level))
		g_string_printf(
			text,
			"With %s the loops are not optimised for speed, which can reverse a verdict. Measure with -O2 or -O3.%s",
			level, inexact ? " " : "");
	if (inexact)
		g_string_append_printf(text, "%s is left out, as results are checked bit for bit.",
				       inexact);
	return g_string_free(text, !text->len);
}

static int introduce(void)
{
	g_autofree char *command = g_strconcat(options.cc ?: "cc", " --version", NULL);
	g_autofree char *output = NULL, *messages = NULL, *warning = NULL;
	g_autoptr(GError) error = NULL;

	if (*version)
		return 0;
	if (!g_spawn_command_line_sync(command, &output, &messages, NULL, &error))
		return bad_input(
			"cannot run the C compiler: %s\n  Install gcc, or name one with --cc.",
			error->message);
	g_strlcpy(version, g_strdelimit(output, "\n", '\0'), sizeof(version));
	warning = compiler_warning();
	if (warning)
		complain("warning: %s", warning);
	return 0;
}

const char *compiler_version(void)
{
	return version;
}

static bool is_input(const char *flag)
{
	return g_regex_match_simple("^[^-].*\\.(c|o|a|so[.0-9]*)$", flag, G_REGEX_RAW, 0);
}

static void add_user_flags(GStrvBuilder *command, enum compiler_step step, char **flags)
{
	for (char **flag = flags; *flag; flag++) {
		if (step == STEP_FINISH && flag[1] && !strcmp(*flag, "-include"))
			flag++;
		else if (!g_strv_contains(inexact_flags, *flag) &&
			 (step != STEP_FINISH || !g_strv_contains(old_dialects, *flag)) &&
			 (step != STEP_PREPROCESS || !is_input(*flag)))
			g_strv_builder_add(command, *flag);
	}
}

int compiler_command(GStrvBuilder *command, enum compiler_step step, const char *flags,
		     const char *source)
{
	g_auto(GStrv) given = NULL;
	int err = introduce()						   ?:
			  add_words(command, "--cc", options.cc ?: "cc")   ?:
			  add_words(command, "flags", "-fPIC " LOOP_FLAGS) ?:
			  add_words(command, "flags", flags)		   ?:
			  split("--cflags", options.cflags ?: "", &given);

	if (err)
		return err;
	for (char **folder = options.includes; folder && *folder; folder++)
		g_strv_builder_add_many(command, "-I", *folder, NULL);
	for (char **macro = options.defines; step != STEP_FINISH && macro && *macro; macro++)
		g_strv_builder_add_many(command, "-D", *macro, NULL);
	/* A library serves only the files that come before it. */
	g_strv_builder_add(command, source);
	add_user_flags(command, step, given);
	return 0;
}

static int read_file(const char *path, const char *flags, char **text)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_autofree char *messages = NULL;
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) argv = NULL;
	int status, err = compiler_command(command, STEP_PREPROCESS, flags, path);

	if (err)
		return err;
	argv = g_strv_builder_end(command);
	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, machine_unpin, NULL, text,
			  &messages, &status, &error))
		return fail("cannot run the C compiler: %s", error->message);
	if (status)
		return bad_input(
			"%s does not compile:\n%s\n  If it needs options, give them with -I, -D or --cflags.",
			path, g_strchomp(messages));
	return 0;
}

int compiler_preprocess(const char *path, char **text)
{
	return read_file(path, "-w -E -dI -x c", text);
}

int compiler_check_syntax(const char *path)
{
	g_autofree char *output = NULL;

	return read_file(path, "-w -fsyntax-only -x c", &output);
}
