// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/wait.h>

#include "base/embed.h"
#include "build/cflags.h"
#include "build/compiler.h"
#include "core/host.h"
#include "build/loader.h"
#include "base/machine.h"
#include "base/progress.h"
#include "build/toolchain.h"

#define LINK_FLAGS "-shared -fno-semantic-interposition -pipe -Wl,-Bsymbolic"
/* What the loops do not reach is dropped, so it may call libraries that are not there. */
#define USER_FLAGS                                                                      \
	"-w -fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections " \
	"-Wl,-z,now,-z,relro,-z,muldefs,-z,defs"
#define DUMP_FLAG "-fdump-tree-optimized="
#define CHECKED_FLAGS "-O1 -fsanitize=bounds -fsanitize-undefined-trap-on-error"

#ifdef __clang__
#define OWN_COMPILER "clang " __clang_version__
#else
#define OWN_COMPILER "gcc " __VERSION__
#endif

EMBED_FILE(toolchain_span, "kmod/core/span.h");
EMBED_FILE(toolchain_support, "kmod/gen/support.h");

#define FLAGS_OF(name) [LL_VARIANT_##name] = VARIANT_FLAGS_##name,
static const char *const variant_flags[LL_NR_VARIANTS] = { LL_NATIVE_VARIANTS(FLAGS_OF) };

const char *toolchain_prelude(void)
{
	/* The text is a constant, so the process needs one copy. */
	static char *prelude;

	if (!prelude)
		prelude = g_strconcat(toolchain_span, toolchain_support, NULL);
	return prelude;
}

u32 toolchain_variants(const struct experiment *experiment)
{
	u32 variants = 1U << LL_VARIANT_scalar;

	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (ll_host_has_variant(variant) &&
		    (experiment->settings->variant == LL_VARIANT_auto ||
		     experiment->settings->variant == variant))
			variants |= 1U << variant;
	return variants & ~experiment->compiler->unfaithful;
}

struct build {
	enum compiler_step step;
	const char *flags;
	u32 variants;
};

struct job {
	char *object, *log;
	/* The file in which gcc shows the optimised code, if that is wanted; else NULL. */
	char *dump;
	GPid pid;
};

static int start_job(struct compiler *compiler, struct job *job, const struct build *build,
		     const char *const *files, enum ll_variant variant)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) argv = NULL, folders = loader_library_folders(compiler->settings);
	g_autofree char *flags = g_strjoin(" ", LINK_FLAGS, variant_flags[variant], build->flags,
					   NULL);
	int log, err = compiler_command(compiler, command, build->step, flags, files);

	if (err)
		return err;
	job->object = g_strdup_printf("%s.%s.so", files[0], ll_variant_name(variant));
	job->log = g_strconcat(job->object, ".log", NULL);
	for (char **folder = folders; *folder; folder++)
		g_strv_builder_add_many(command, "-Xlinker", "-rpath", "-Xlinker", *folder, NULL);
	if (variant == LL_VARIANT_avx512 && build->step == STEP_TIMED &&
	    !compiler_can_fuse(compiler) && !compiler_defines(compiler, "__clang__")) {
		g_autofree char *flag = g_strconcat(DUMP_FLAG, job->object, ".dump", NULL);

		job->dump = g_strdup(flag + strlen(DUMP_FLAG));
		g_strv_builder_add(command, flag);
	}
	g_strv_builder_add_many(command, "-o", job->object, "-lm", NULL);
	argv = g_strv_builder_end(command);

	log = open(job->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (log < 0)
		return fail(compiler->diagnostics,
			    phrase("cannot create %s: %s", job->log, g_strerror(errno)));
	if (!g_spawn_async_with_fds(NULL, argv, NULL,
				    G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD, machine_unpin,
				    NULL, &job->pid, -1, log, log, &error))
		err = fail(compiler->diagnostics,
			   phrase("cannot run the C compiler: %s", error->message));
	close(log);
	return err;
}

/* With AVX-512, gcc 12 fuses the two halves of a complex product even under -ffp-contract=off. */
static bool has_fused(const struct job *job)
{
	g_autofree char *code = NULL;

	return job->dump && g_file_get_contents(job->dump, &code, NULL, NULL) &&
	       (strstr(code, ".VEC_FMADDSUB") || strstr(code, ".VEC_FMSUBADD"));
}

/* After an earlier failure, @err, it only cleans up. */
static int finish_job(struct compiler *compiler, struct job *job, void **handle, int err)
{
	g_autofree char *messages = NULL;
	int status = 0;

	if (job->pid)
		waitpid(job->pid, &status, 0);
	if (!err && status) {
		g_file_get_contents(job->log, &messages, NULL, NULL);
		err = loader_refuse(compiler->diagnostics, messages ?: (char[]){ "" });
	} else if (!err && has_fused(job)) {
		warn(compiler->diagnostics,
		     "avx512 is left out: gcc fuses a multiplication with an addition there, so the results would not be your function's.");
		compiler->unfaithful |= 1U << LL_VARIANT_avx512;
	} else if (!err) {
		err = loader_open(compiler->diagnostics, job->object, handle);
	}
	g_unlink(job->object);
	g_unlink(job->log);
	if (job->dump)
		g_unlink(job->dump);
	g_free(job->dump);
	g_free(job->object);
	g_free(job->log);
	return err;
}

/* The program's other files have no variants: its own build compiles them once, and so does this. */
static int write_object(struct compiler *compiler, const char *path, const char *object)
{
	g_autoptr(GError) error = NULL;
	GBytes *bytes;
	char *data;
	size_t size;
	int err;

	bytes = g_hash_table_lookup(compiler->objects, path);
	if (bytes) {
		g_file_set_contents_full(object, g_bytes_get_data(bytes, NULL),
					 (gssize)g_bytes_get_size(bytes), G_FILE_SET_CONTENTS_NONE,
					 0600, &error);
	} else {
		err = compiler_make_object(compiler, path, object);
		if (err)
			return err;
		if (g_file_get_contents(object, &data, &size, &error))
			g_hash_table_insert(compiler->objects, g_strdup(path),
					    g_bytes_new_take(data, size));
	}
	return error ? fail(compiler->diagnostics, error->message) : 0;
}

static int add_objects(struct compiler *compiler, GPtrArray *files, const char *folder)
{
	g_auto(GStrv) flags = NULL;
	int err = cflags_split(compiler->diagnostics, "--cflags", compiler->settings->cflags ?: "",
			       &flags);

	for (u32 i = 0; !err && flags[i]; i++) {
		if (!cflags_is_source(flags, i))
			continue;
		g_ptr_array_add(files, g_strdup_printf("%s/%u.o", folder, i));
		err = write_object(compiler, flags[i], files->pdata[files->len - 1]);
	}
	return err;
}

static int run_build(struct compiler *compiler, const struct build *build, const char *source,
		     void *handles[LL_NR_VARIANTS])
{
	struct job jobs[LL_NR_VARIANTS] = {};
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *folder = NULL;
	g_autoptr(GError) error = NULL;
	int err = 0;

	progress_show("compiling", 0);
	folder = g_dir_make_tmp("layoutlab-XXXXXX", &error);
	if (!folder)
		return fail(compiler->diagnostics, error->message);
	g_ptr_array_add(files, g_build_filename(folder, TOOLCHAIN_SOURCE, NULL));
	if (!g_file_set_contents_full(files->pdata[0], source, -1, G_FILE_SET_CONTENTS_NONE, 0600,
				      &error))
		err = fail(compiler->diagnostics, error->message);
	if (!err && build->step >= STEP_TIMED)
		err = add_objects(compiler, files, folder);
	g_ptr_array_add(files, NULL);

	for (u32 variant = 0; variant < LL_NR_VARIANTS && !err; variant++)
		if (build->variants & 1U << variant)
			err = start_job(compiler, &jobs[variant], build,
					(const char **)files->pdata, variant);
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (jobs[variant].object)
			err = finish_job(compiler, &jobs[variant], &handles[variant], err);
	for (u32 i = 0; files->pdata[i]; i++)
		g_unlink(files->pdata[i]);
	g_rmdir(folder);
	return err;
}

int toolchain_build(struct compiler *compiler, const char *source, u32 variants,
		    void *handles[LL_NR_VARIANTS])
{
	if (cflags_have_inexact(compiler->settings))
		warn(compiler->diagnostics,
		     "built-in and described loops are compiled without the flags that change rounding, such as -ffast-math.");
	compiler->timed_step = STEP_BUILD;
	return run_build(compiler, &(struct build){ STEP_BUILD, "-w", variants }, source, handles);
}

int toolchain_build_header(struct compiler *compiler, const char *source, u32 variants,
			   void *handles[LL_NR_VARIANTS])
{
	compiler->timed_step = STEP_SOURCE;
	return run_build(compiler, &(struct build){ STEP_SOURCE, "", variants }, source, handles);
}

int toolchain_build_user(struct compiler *compiler, const char *source, u32 variants,
			 void *handles[LL_NR_VARIANTS])
{
	compiler->timed_step = STEP_TIMED;
	return run_build(compiler, &(struct build){ STEP_TIMED, USER_FLAGS, variants }, source,
			 handles);
}

int toolchain_build_exact(struct compiler *compiler, const char *source, u32 variants,
			  void *handles[LL_NR_VARIANTS])
{
	return run_build(compiler, &(struct build){ STEP_EXACT, USER_FLAGS, variants }, source,
			 handles);
}

int toolchain_build_checked(struct compiler *compiler, const char *source, const char *flags,
			    void **handle)
{
	g_autofree char *all = g_strconcat(USER_FLAGS " " CHECKED_FLAGS " ", flags, NULL);
	const struct build build = { STEP_EXACT, all, 1U << LL_VARIANT_scalar };
	void *handles[LL_NR_VARIANTS] = {};
	int err = run_build(compiler, &build, source, handles);

	*handle = handles[LL_VARIANT_scalar];
	return err;
}

void toolchain_describe(struct compiler *compiler, struct result *result)
{
	const char *version = compiler->version;

	result->machine.compiler = *version ? version : OWN_COMPILER;
	result->machine.cflags = *version ?
					 pool_keep(&result->pool,
						   compiler_flags(compiler, compiler->timed_step)) :
					 LOOP_FLAGS;
}
