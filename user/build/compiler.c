// SPDX-License-Identifier: GPL-2.0
/*
 * A user's loops are timed as their own build would compile the emitted header. So layoutlab adds no
 * flag that the header cannot ask for, such as -fno-math-errno, and drops none of the user's.
 */
#include "base/machine.h"
#include "build/cflags.h"
#include "build/compiler.h"
#include "build/code_cache.h"

/* Where code lies would otherwise favour some layouts by chance. */
#define ALIGNMENT_FLAGS "-falign-functions=64 -falign-loops=32"
/* What the loops do not reach is dropped, so it may call libraries that are not there. */
#define OBJECT_FLAGS "-c -w -fvisibility=hidden -ffunction-sections -fdata-sections"
/* With -flto, gcc instruments an object for watch.c when it links, but takes this from the object. */
#define WATCHABLE_FLAGS "--param=asan-instrumentation-with-call-threshold=0"

static const char *const weak_levels[] = { "-O0", "-Og", "-O1", "-O", "-Os", "-Oz", NULL };

/* Generated code needs C99, and a file that has been preprocessed no longer needs these. */
static const char *const old_dialects[] = { "-ansi",	  "-std=c89",	"-std=c90",
					    "-std=gnu89", "-std=gnu90", NULL };

static void compiler_delete(void *pointer)
{
	struct compiler *compiler = pointer;

	g_hash_table_unref(compiler->objects);
	g_hash_table_unref(compiler->generated);
	g_free(compiler->macros);
	g_free(compiler);
}

struct compiler *compiler_new(struct study *study, const struct settings *settings)
{
	struct compiler compiler = {
		.settings = settings,
		.diagnostics = &study->diagnostics,
		.timed_step = STEP_BUILD,
		.objects = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						 (GDestroyNotify)g_bytes_unref),
		.generated = code_cache_new(),
	};

	return pool_adopt(&study->pool, g_memdup2(&compiler, sizeof(compiler)), compiler_delete);
}

char *compiler_warning(struct compiler *compiler)
{
	g_autofree char *level = cflags_last(compiler->settings, "-O.*");

	if (!level || !g_strv_contains(weak_levels, level))
		return NULL;
	return g_strdup_printf(
		"With %s the loops are not optimised for speed, which can reverse a verdict. Measure with -O2 or -O3.",
		level);
}

static int introduce(struct compiler *compiler)
{
	g_autofree char *command = g_strconcat(compiler->settings->cc ?: "cc", " --version", NULL);
	g_autofree char *output = NULL, *messages = NULL, *warning = NULL;
	g_autoptr(GError) error = NULL;

	if (*compiler->version)
		return 0;
	/* Its version goes into results and its linker's messages are read, so neither may vary. */
	setenv("LC_ALL", "C", 1);
	if (!g_spawn_command_line_sync(command, &output, &messages, NULL, &error))
		return bad_input(compiler->diagnostics,
				 phrase("cannot run the C compiler: %s", error->message),
				 "Install gcc, or name one with --cc.");
	g_strlcpy(compiler->version, g_strdelimit(output, "\n", '\0'), sizeof(compiler->version));
	warning = compiler_warning(compiler);
	if (warning)
		warn(compiler->diagnostics, warning);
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
	if (step == STEP_BUILD)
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

static void add_flags(GStrvBuilder *command, enum compiler_step step, char **flags)
{
	bool preprocessed = step != STEP_SOURCE, links_inputs = step >= STEP_TIMED;
	bool exact = step == STEP_BUILD || step == STEP_EXACT;

	for (u32 i = 0; flags[i]; i++) {
		if (preprocessed && flags[i + 1] && !strcmp(flags[i], "-include"))
			i++;
		else if (!(exact && cflags_is_inexact(flags[i])) &&
			 !(preprocessed && g_strv_contains(old_dialects, flags[i])) &&
			 !(links_inputs ? cflags_is_source(flags, i) : cflags_is_input(flags, i)) &&
			 /* The symbol table shows where the other files' variables are. */
			 !(preprocessed && !strcmp(flags[i], "-s")))
			g_strv_builder_add(command, flags[i]);
	}
}

static int add_words(struct compiler *compiler, GStrvBuilder *command, enum compiler_step step,
		     const char *option, const char *text)
{
	g_auto(GStrv) words = NULL;
	int err = cflags_split(compiler->diagnostics, option, text, &words);

	if (!err)
		add_flags(command, step, words);
	return err;
}

/* The compiler's name, and after @own_flags the flags that --cc has, so that those count too. */
static int add_compiler(struct compiler *compiler, GStrvBuilder *command, enum compiler_step step,
			const char *own_flags)
{
	g_auto(GStrv) words = NULL;
	int err = cflags_split(compiler->diagnostics, "--cc", compiler->settings->cc ?: "cc",
			       &words);
	char **flags = words;

	if (err)
		return err;
	for (; *flags && **flags != '-'; flags++)
		g_strv_builder_add(command, *flags);
	err = add_words(compiler, command, step, "flags", own_flags);
	add_flags(command, step, flags);
	return err;
}

int compiler_command(struct compiler *compiler, GStrvBuilder *command, enum compiler_step step,
		     const char *flags, const char *const *files)
{
	g_autofree char *own_flags = g_strjoin(" ", "-fPIC", first_flags(compiler, step), flags,
					       NULL);
	int err = introduce(compiler) ?: add_compiler(compiler, command, step, own_flags);

	if (err)
		return err;
	for (char **folder = compiler->settings->includes; folder && *folder; folder++)
		g_strv_builder_add_many(command, "-I", *folder, NULL);
	for (char **macro = compiler->settings->defines; step == STEP_SOURCE && macro && *macro;
	     macro++)
		g_strv_builder_add_many(command, "-D", *macro, NULL);
	/* A library serves only the files that come before it. */
	g_strv_builder_addv(command, (const char **)files);
	return add_words(compiler, command, step, "--cflags", compiler->settings->cflags ?: "") ?:
		       add_words(compiler, command, step, "flags", last_flags(compiler, step));
}

char *compiler_flags(struct compiler *compiler, enum compiler_step step)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_auto(GStrv) words = NULL;
	char **flags;

	if (!add_compiler(compiler, command, step, first_flags(compiler, step)) &&
	    !add_words(compiler, command, step, "--cflags", compiler->settings->cflags ?: ""))
		add_words(compiler, command, step, "flags", last_flags(compiler, step));
	words = g_strv_builder_end(command);
	for (flags = words; *flags && **flags != '-'; flags++)
		;
	return g_strjoinv(" ", flags);
}

/* Sets @output, and @messages if the compiler rejects the file; both for g_free(). */
static int run_on(struct compiler *compiler, const char *path, const char *flags, char **output,
		  char **messages)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) argv = NULL;
	int status;
	int err = compiler_command(compiler, command, STEP_SOURCE, flags,
				   (const char *[]){ path, NULL });

	if (err)
		return err;
	argv = g_strv_builder_end(command);
	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH, machine_unpin, NULL, output,
			  messages, &status, &error))
		return fail(compiler->diagnostics,
			    phrase("cannot run the C compiler: %s", error->message));
	if (!status)
		g_clear_pointer(messages, g_free);
	return 0;
}

/* What follows the name in the definition of a predefined macro, or NULL. */
static const char *definition_of(struct compiler *compiler, const char *macro)
{
	g_autofree char *line = g_strdup_printf("#define %s ", macro), *messages = NULL;
	const char *found;

	/* If the flags are wrong, the compilation that follows says so. */
	if (!compiler->macros)
		run_on(compiler, "/dev/null", "-w -E -dM -x c", &compiler->macros, &messages);
	if (!compiler->macros)
		compiler->macros = g_strdup("");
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
	g_autofree char *messages = NULL;
	int err = run_on(compiler, path, flags, text, &messages);

	if (err || !messages)
		return err;
	return bad_input(compiler->diagnostics,
			 phrase("%s does not compile:\n%s", path, g_strchomp(messages)),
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
	g_autofree char *output = NULL;

	return read_file(compiler, path, "-w -fsyntax-only -x c", &output);
}

int compiler_make_object(struct compiler *compiler, const char *path, const char *object)
{
	g_autofree char *quoted = g_shell_quote(object), *output = NULL;
	g_autofree char *flags = g_strconcat(OBJECT_FLAGS " " WATCHABLE_FLAGS " -o ", quoted, NULL);

	return read_file(compiler, path, flags, &output);
}
