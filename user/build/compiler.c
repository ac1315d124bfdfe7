// SPDX-License-Identifier: GPL-2.0
/*
 * A user's loops are timed as their own build would compile the emitted header. So layoutlab adds no
 * flag that the header cannot ask for, such as -fno-math-errno, and drops none of the user's.
 */
#include "base/file.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "build/cflags.h"
#include "build/code_cache.h"
#include "build/compiler.h"

/* Where code lies would otherwise favour some layouts by chance. */
#define ALIGNMENT_FLAGS "-falign-functions=64 -falign-loops=32"
/* What the loops do not reach is dropped, so it may call libraries that are not there. */
#define OBJECT_FLAGS "-c -w -fvisibility=hidden -ffunction-sections -fdata-sections"
/* With -flto, gcc adds the hooks of watch.c at link time, but reads this option from the object. */
#define WATCHABLE_FLAGS "--param=asan-instrumentation-with-call-threshold=0"

/* Generated code needs C99, and a file that has been preprocessed no longer needs these. */
static const char *const old_dialects[] = { "-ansi",	  "-std=c89",	"-std=c90",
					    "-std=gnu89", "-std=gnu90", NULL };

struct compiler *compiler_new(struct study *study, const struct settings *settings)
{
	return pool_object(&study->pool, struct compiler, settings, &study->diagnostics,
			   &study->pool, .timed_step = STEP_BUILD,
			   .generated = pool_keep_table(&study->pool, code_cache_new()));
}

const char *compiler_warning(struct compiler *compiler)
{
	const char *level = cflags_last(compiler->settings, "-O.*");

	if (!level || !names_have(names_of("-O0", "-Og", "-O1", "-O", "-Os", "-Oz"), level))
		return NULL;
	return phrase(
		"With %s the loops are not optimised for speed, which can reverse a verdict. Measure with -O2 or -O3.",
		level);
}

int compiler_check(struct compiler *compiler)
{
	g_autofree char *output = NULL, *messages = NULL;
	const char *cflags = compiler->settings->cflags;
	g_autoptr(GError) error = NULL;

	if (*compiler->version)
		return 0;
	if (cflags && !g_shell_parse_argv(cflags, NULL, NULL, &error) &&
	    error->code != G_SHELL_ERROR_EMPTY_STRING)
		return bad_input(compiler->diagnostics,
				 phrase("--cflags '%s': %s", cflags, error->message),
				 "Quote it as you would for a shell.");
	g_clear_error(&error);
	/* Its version goes into results and its linker's messages are read, so neither may vary. */
	setenv("LC_ALL", "C", 1);
	if (!g_spawn_command_line_sync(phrase("%s --version", compiler->settings->cc ?: "cc"),
				       &output, &messages, NULL, &error))
		return bad_input(compiler->diagnostics,
				 phrase("cannot run the C compiler: %s", error->message),
				 "Install gcc, or name one with --cc.");
	g_strlcpy(compiler->version, g_strdelimit(output, "\n", '\0'), sizeof(compiler->version));
	if (compiler_warning(compiler))
		warn(compiler->diagnostics, compiler_warning(compiler));
	return 0;
}

bool compiler_can_fuse(struct compiler *compiler)
{
	return compiler_defines(compiler, "__FMA__") || compiler_defines(compiler, "__FMA4__") ||
	       compiler_defines(compiler, "__AVX512F__") ||
	       compiler_defines(compiler, "__aarch64__");
}

bool compiler_is_inexact(struct compiler *compiler)
{
	return cflags_have_inexact(compiler->settings) || compiler_can_fuse(compiler);
}

/* The header asks gcc for -O3. It has no way to ask clang. */
static const char *first_flags(struct compiler *compiler, enum compiler_step step)
{
	if (step == STEP_SOURCE)
		return "-O2";
	if (step == STEP_BUILD || step == STEP_INPUTS)
		return LOOP_FLAGS;
	return compiler_defines(compiler, "__clang__") ? "-O2 " ALIGNMENT_FLAGS :
							 "-O3 " ALIGNMENT_FLAGS;
}

/* These overrule the user's flags. */
static const char *last_flags(struct compiler *compiler, enum compiler_step step)
{
	/* gcc 12 fuses the two halves of a complex product as it vectorises, whatever it is told. */
	if (step == STEP_EXACT && compiler_can_fuse(compiler) &&
	    !compiler_defines(compiler, "__clang__"))
		return "-ffp-contract=off -fmath-errno -fno-tree-vectorize";
	/* With -ffast-math, <math.h> has offered vector functions, which round in their own way. */
	if (step == STEP_EXACT && cflags_have_inexact(compiler->settings))
		return "-ffp-contract=off -fmath-errno";
	/* The AVX-512 variant could fuse where the user's build cannot. */
	if (step == STEP_EXACT || (step == STEP_TIMED && !compiler_can_fuse(compiler)))
		return "-ffp-contract=off";
	return "";
}

/* Appends those of @flags that @step passes on. */
static void add_flags(struct names *command, enum compiler_step step, struct names flags)
{
	bool preprocessed = step > STEP_SOURCE, links_inputs = step >= STEP_TIMED;
	bool exact = step == STEP_BUILD || step == STEP_EXACT;

	for (u32 i = 0; i < flags.nr; i++) {
		const char *flag = flags.at[i];
		bool left_out = links_inputs ? cflags_is_source(flags, i) :
					       step != STEP_INPUTS && cflags_is_input(flags, i);

		left_out |= exact && cflags_is_inexact(flag);
		/* -s would strip the symbols, which show where the other files' variables are. */
		left_out |= preprocessed &&
			    (g_strv_contains(old_dialects, flag) || !strcmp(flag, "-s"));
		if (preprocessed && i + 1 < flags.nr && !strcmp(flag, "-include"))
			i++;
		else if (!left_out)
			names_add(command, flag);
	}
}

/* Appends the compiler's name to @command, and returns the flags that --cc gives after it. */
static struct names split_compiler(const struct settings *settings, struct names *command)
{
	struct names flags = {};

	for_each(word, cflags_words(settings->cc ?: "cc"))
		names_add(flags.nr || *word == '-' ? &flags : command, word);
	return flags;
}

struct names compiler_command(struct compiler *compiler, enum compiler_step step, const char *flags,
			      struct names files)
{
	const struct settings *settings = compiler->settings;
	struct names command = {}, cc_flags = split_compiler(settings, &command);

	add_flags(&command, step,
		  cflags_words(phrase("-fPIC %s %s", first_flags(compiler, step), flags)));
	add_flags(&command, step, cc_flags);
	for (char **folder = settings->includes; folder && *folder; folder++)
		names_append(&command, names_of("-I", *folder));
	for (char **macro = settings->defines; step <= STEP_SOURCE && macro && *macro; macro++)
		names_append(&command, names_of("-D", *macro));
	/* A library serves only the files that come before it. */
	names_append(&command, files);
	add_flags(&command, step, cflags_words(settings->cflags));
	add_flags(&command, step, cflags_words(last_flags(compiler, step)));
	return command;
}

const char *compiler_flags(struct compiler *compiler, enum compiler_step step)
{
	struct names name = {}, flags = cflags_words(first_flags(compiler, step));

	add_flags(&flags, step, split_compiler(compiler->settings, &name));
	add_flags(&flags, step, cflags_words(compiler->settings->cflags));
	add_flags(&flags, step, cflags_words(last_flags(compiler, step)));
	return names_join(flags, " ");
}

bool compiler_run(struct names command, char **output, const char **messages, GError **error)
{
	g_autofree char *errors = NULL;
	int status;

	if (!g_spawn_sync(NULL, (char **)command.at, NULL,
			  G_SPAWN_SEARCH_PATH | (output ? 0 : G_SPAWN_STDOUT_TO_DEV_NULL),
			  machine_unpin, NULL, output, &errors, &status, error))
		return false;
	*messages = status ? phrase("%s", g_strchomp(errors)) : NULL;
	return true;
}

/* As compiler_run(), on the source file @path. @last overrules the user's flags. */
static int run_on(struct compiler *compiler, const char *path, const char *flags, const char *last,
		  char **output, const char **messages)
{
	struct names command = compiler_command(compiler, STEP_SOURCE, flags, names_of(path));
	g_autoptr(GError) error = NULL;
	int err = compiler_check(compiler);

	names_append(&command, cflags_words(last));
	if (!err && !compiler_run(command, output, messages, &error))
		return fail(compiler->diagnostics,
			    phrase("cannot run the C compiler: %s", error->message));
	return err;
}

/* What follows the name in the definition of a predefined macro, or NULL. */
static const char *definition_of(struct compiler *compiler, const char *macro)
{
	const char *line = phrase("#define %s ", macro), *found, *messages;

	/* If the flags are wrong, the compilation that follows says so. */
	if (!compiler->macros) {
		run_on(compiler, "/dev/null", "-w -E -dM -x c", "", &compiler->macros, &messages);
		compiler->macros = pool_keep(compiler->pool, compiler->macros ?: g_strdup(""));
	}
	found = strstr(compiler->macros, line);
	return found ? found + strlen(line) : NULL;
}

bool compiler_defines(struct compiler *compiler, const char *macro)
{
	return definition_of(compiler, macro);
}

long compiler_value(struct compiler *compiler, const char *macro)
{
	return strtol(definition_of(compiler, macro) ?: "0", NULL, 10);
}

static int read_file(struct compiler *compiler, const char *path, const char *flags, char **text)
{
	const char *messages;
	int err = run_on(compiler, path, flags, "", text, &messages);

	if (err || !messages)
		return err;
	return bad_input(compiler->diagnostics, phrase("%s does not compile:\n%s", path, messages),
			 "If it needs options, give them with -I, -D or --cflags.");
}

int compiler_preprocess(struct compiler *compiler, const char *path, char **text)
{
	return read_file(compiler, path, "-w -E -dI -x c", text);
}

int compiler_list_macros(struct compiler *compiler, const char *path, char **text)
{
	return read_file(compiler, path, "-w -E -dM -x c", text);
}

int compiler_check_syntax(struct compiler *compiler, const char *path)
{
	return read_file(compiler, path, "-w -fsyntax-only -x c", NULL);
}

int compiler_make_object(struct compiler *compiler, const char *path, const char *object)
{
	return read_file(compiler, path,
			 phrase(OBJECT_FLAGS " " WATCHABLE_FLAGS " -o %s",
				phrase_take(g_shell_quote(object))),
			 NULL);
}

int compiler_make_data(struct compiler *compiler, const char *path, const char *text, char **bytes,
		       size_t *len)
{
	const char *folder, *source, *object, *messages = NULL;
	struct pool pool __pool = {};
	int err = file_make_folder(compiler->diagnostics, &pool, &folder);

	if (err)
		return err;
	source = phrase("%s/record.i", folder);
	object = phrase("%s/record.o", folder);
	err = file_write(compiler->diagnostics, source, text, -1);
	/* With -flto the data would not be in the object, and nothing else in it matters. */
	err = err   ?:
		      run_on(compiler, source, "-w -c",
			     phrase("-O0 -g0 -fno-lto -o %s", phrase_take(g_shell_quote(object))),
			     NULL, &messages);
	if (err || interrupt_pending())
		return err ?: -EINTR;
	if (messages)
		return bad_input(compiler->diagnostics,
				 phrase("the compiler cannot tell how the record is laid out:\n%s",
					messages),
				 "If the file needs options, give them with -I, -D or --cflags.",
				 .place = path);
	return file_read(compiler->diagnostics, object, bytes, len);
}
