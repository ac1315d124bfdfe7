// SPDX-License-Identifier: GPL-2.0
#include <dlfcn.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "core/host.h"
#include "machine.h"
#include "options.h"
#include "progress.h"
#include "toolchain.h"

#define LINK_FLAGS "-shared -fPIC -fno-semantic-interposition -pipe -Wl,-Bsymbolic"

#ifdef __clang__
#define OWN_COMPILER "clang " __clang_version__
#else
#define OWN_COMPILER "gcc " __VERSION__
#endif

EMBED_FILE(toolchain_span, "kmod/core/span.h");
EMBED_FILE(toolchain_support, "kmod/gen/support.h");

#define FLAGS_OF(name) [LL_VARIANT_##name] = VARIANT_FLAGS_##name,
static const char *const variant_flags[LL_NR_VARIANTS] = { LL_NATIVE_VARIANTS(FLAGS_OF) };

/* The first line of the compiler's --version, once it has been used. */
static char used_compiler[128];

const char *toolchain_prelude(void)
{
	static char *prelude;

	if (!prelude)
		prelude = g_strconcat(toolchain_span, toolchain_support, NULL);
	return prelude;
}

u32 toolchain_variants(void)
{
	u32 variants = 1U << LL_VARIANT_scalar;

	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (ll_host_has_variant(variant) &&
		    (options.variant == LL_VARIANT_auto || options.variant == variant))
			variants |= 1U << variant;
	return variants;
}

static int add_words(GStrvBuilder *command, const char *text)
{
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) words = NULL;

	if (!g_shell_parse_argv(text, NULL, &words, &error))
		return bad_input("cannot split '%s' into words: %s", text, error->message);
	g_strv_builder_addv(command, (const char **)words);
	return 0;
}

static int identify_compiler(void)
{
	g_autofree char *command = g_strconcat(options.cc ?: "cc", " --version", NULL);
	g_autofree char *version = NULL, *messages = NULL;
	g_autoptr(GError) error = NULL;

	if (*used_compiler)
		return 0;
	if (!g_spawn_command_line_sync(command, &version, &messages, NULL, &error))
		return bad_input("cannot run the C compiler: %s\n  Install gcc, or name one with --cc.",
				 error->message);
	g_strlcpy(used_compiler, g_strdelimit(version, "\n", '\0'), sizeof(used_compiler));
	return 0;
}

struct job {
	char *object, *log;
	GPid pid;
};

static int start_job(struct job *job, const char *source, enum ll_variant variant)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) argv = NULL;
	int log, err = add_words(command, options.cc ?: "cc") ?:
			       add_words(command, LINK_FLAGS " " LOOP_FLAGS) ?:
			       add_words(command, variant_flags[variant]) ?:
			       options.cflags ? add_words(command, options.cflags) : 0;

	if (err)
		return err;
	job->object = g_strdup_printf("%s.%s.so", source, ll_variant_name(variant));
	job->log = g_strconcat(job->object, ".log", NULL);
	g_strv_builder_add_many(command, "-o", job->object, source, "-lm", NULL);
	argv = g_strv_builder_end(command);

	log = open(job->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (log < 0)
		return fail("cannot create %s: %s", job->log, g_strerror(errno));
	if (!g_spawn_async_with_fds(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
				    machine_unpin, NULL, &job->pid, -1, log, log, &error))
		err = fail("cannot run the C compiler: %s", error->message);
	close(log);
	return err;
}

/* After an earlier failure, @err, it only cleans up. */
static int finish_job(struct job *job, void **handle, int err)
{
	g_autofree char *messages = NULL;
	int status = 0;

	if (job->pid)
		waitpid(job->pid, &status, 0);
	if (!err && interrupted()) {
		err = -EINTR;
	} else if (!err && status) {
		g_file_get_contents(job->log, &messages, NULL, NULL);
		err = bad_input("the compiler failed:\n%s", messages ? g_strchomp(messages) : "");
	} else if (!err) {
		*handle = dlopen(job->object, RTLD_NOW | RTLD_LOCAL);
		if (!*handle)
			err = bad_input("cannot load the compiled loops: %s", dlerror());
	}
	g_unlink(job->object);
	g_unlink(job->log);
	g_free(job->object);
	g_free(job->log);
	return err;
}

int toolchain_build(const char *source, u32 variants, void *handles[LL_NR_VARIANTS])
{
	struct job jobs[LL_NR_VARIANTS] = {};
	g_autofree char *folder = NULL, *path = NULL;
	g_autoptr(GError) error = NULL;
	int err = identify_compiler();

	if (err)
		return err;
	progress_show("compiling", 0);
	folder = g_dir_make_tmp("layoutlab-XXXXXX", &error);
	if (!folder)
		return fail("%s", error->message);
	path = g_build_filename(folder, "loops.c", NULL);
	if (!g_file_set_contents_full(path, source, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
		err = fail("%s", error->message);

	for (u32 variant = 0; variant < LL_NR_VARIANTS && !err; variant++)
		if (variants & 1U << variant)
			err = start_job(&jobs[variant], path, variant);
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (jobs[variant].object)
			err = finish_job(&jobs[variant], &handles[variant], err);
	g_unlink(path);
	g_rmdir(folder);
	return err;
}

void toolchain_describe(json_t *machine)
{
	g_autofree char *flags = g_strjoin(" ", LOOP_FLAGS, *used_compiler ? options.cflags : NULL, NULL);

	json_object_set_new(machine, "compiler",
			    json_text(*used_compiler ? used_compiler : OWN_COMPILER));
	json_object_set_new(machine, "cflags", json_text(flags));
}
