// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/wait.h>

#include "base/embed.h"
#include "base/file.h"
#include "base/machine.h"
#include "base/progress.h"
#include "build/cflags.h"
#include "build/compiler.h"
#include "build/loader.h"
#include "build/toolchain.h"
#include "core/host.h"

#define LINK_FLAGS "-shared -fno-semantic-interposition -pipe -Wl,-Bsymbolic"
/* What the loops do not reach is dropped, so it may call libraries that are not there. */
#define USER_FLAGS                                                                      \
	"-w -fvisibility=hidden -ffunction-sections -fdata-sections -Wl,--gc-sections " \
	"-Wl,-z,now,-z,relro,-z,muldefs,-z,defs"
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
	return phrase("%s%s", toolchain_span, toolchain_support);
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

/* One run of the compiler, for one variant. */
struct job {
	const char *object, *log;
	/* The file in which gcc shows the optimised code, if that is wanted; else NULL. */
	const char *dump;
	GPid pid;
};

static int start_job(struct compiler *compiler, struct job *job, enum compiler_step step,
		     const char *flags, struct names files, enum ll_variant variant)
{
	struct names command = compiler_command(
		compiler, step, phrase(LINK_FLAGS " %s %s", variant_flags[variant], flags), files);
	g_autoptr(GError) error = NULL;
	int log, err = 0;

	job->object = phrase("%s.%s.so", files.at[0], ll_variant_name(variant));
	job->log = phrase("%s.log", job->object);
	for_each(folder, loader_library_folders(compiler->settings))
		names_append(&command, names_of("-Xlinker", "-rpath", "-Xlinker", folder));
	if (variant == LL_VARIANT_avx512 && step == STEP_TIMED && !compiler_can_fuse(compiler) &&
	    !compiler_defines(compiler, "__clang__")) {
		job->dump = phrase("%s.dump", job->object);
		names_add(&command, phrase("-fdump-tree-optimized=%s", job->dump));
	}
	names_append(&command, names_of("-o", job->object, "-lm"));

	log = open(job->log, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
	if (log < 0)
		return fail(compiler->diagnostics,
			    phrase("cannot create %s: %s", job->log, g_strerror(errno)));
	if (!g_spawn_async_with_fds(NULL, (char **)command.at, NULL,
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

/* After an earlier failure, @err, it only waits for the compiler. */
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
	return err;
}

struct object_file {
	const char *path, *bytes;
	size_t size;
};

/* The program's other files have no variants: its own build compiles them once, and so does this. */
static int write_object(struct compiler *compiler, const char *path, const char *object)
{
	const struct object_file *known = list_with(compiler->objects, path, path);
	size_t size;
	char *data;
	int err;

	if (known)
		return file_write(compiler->diagnostics, object, known->bytes,
				  (ssize_t)known->size);
	err = compiler_make_object(compiler, path, object);
	err = err ?: file_read(compiler->diagnostics, object, &data, &size);
	if (!err)
		list_add_new(compiler->pool, compiler->objects,
			     pool_printf(compiler->pool, "%s", path),
			     pool_keep(compiler->pool, data), size);
	return err;
}

/* Puts in @folder all that @step links, and appends the paths to @files, that of @source first. */
static int write_files(struct compiler *compiler, enum compiler_step step, const char *source,
		       const char *folder, struct names *files)
{
	struct names flags = cflags_words(compiler->settings->cflags);
	int err;

	names_add(files, phrase("%s/" TOOLCHAIN_SOURCE, folder));
	err = file_write(compiler->diagnostics, files->at[0], source, -1);
	for (u32 i = 0; !err && step >= STEP_TIMED && i < flags.nr; i++) {
		if (!cflags_is_source(flags, i))
			continue;
		names_add(files, phrase("%s/%u.o", folder, i));
		err = write_object(compiler, flags.at[i], files->at[files->nr - 1]);
	}
	return err;
}

static int run_build(struct compiler *compiler, enum compiler_step step, const char *flags,
		     const char *source, u32 variants, void *handles[LL_NR_VARIANTS])
{
	struct job jobs[LL_NR_VARIANTS] = {};
	struct pool pool __pool = {};
	struct names files = {};
	const char *folder;
	int err;

	progress_show("compiling", 0);
	err = file_make_folder(compiler->diagnostics, &pool, &folder) ?: compiler_check(compiler);
	err = err ?: write_files(compiler, step, source, folder, &files);
	for (u32 variant = 0; variant < LL_NR_VARIANTS && !err; variant++)
		if (variants & 1U << variant)
			err = start_job(compiler, &jobs[variant], step, flags, files, variant);
	for (u32 variant = 0; variant < LL_NR_VARIANTS; variant++)
		if (jobs[variant].object)
			err = finish_job(compiler, &jobs[variant], &handles[variant], err);
	return err;
}

int toolchain_build(struct compiler *compiler, enum compiler_step step, const char *source,
		    u32 variants, void *handles[LL_NR_VARIANTS])
{
	const char *flags = step >= STEP_TIMED ? USER_FLAGS : step == STEP_BUILD ? "-w" : "";

	if (step == STEP_BUILD && cflags_have_inexact(compiler->settings))
		warn(compiler->diagnostics,
		     "built-in and described loops are compiled without the flags that change rounding, such as -ffast-math.");
	if (step != STEP_EXACT)
		compiler->timed_step = step;
	return run_build(compiler, step, flags, source, variants, handles);
}

int toolchain_build_checked(struct compiler *compiler, const char *source, const char *flags,
			    void **handle)
{
	void *handles[LL_NR_VARIANTS] = {};
	int err = run_build(compiler, STEP_EXACT, phrase(USER_FLAGS " " CHECKED_FLAGS " %s", flags),
			    source, 1U << LL_VARIANT_scalar, handles);

	*handle = handles[LL_VARIANT_scalar];
	return err;
}

void toolchain_describe(struct compiler *compiler, struct result *result)
{
	const char *version = compiler->version;

	result->machine.compiler = *version ? version : OWN_COMPILER;
	result->machine.cflags =
		pool_printf(&result->pool, "%s",
			    *version ? compiler_flags(compiler, compiler->timed_step) : LOOP_FLAGS);
}
