// SPDX-License-Identifier: GPL-2.0
#include <glib/gstdio.h>

#include "base/interrupt.h"
#include "base/machine.h"
#include "build/compiler.h"
#include "build/object.h"

static int compile(struct compiler *compiler, const char *path, const char *source,
		   const char *object)
{
	g_autoptr(GStrvBuilder) command = g_strv_builder_new();
	g_autofree char *messages = NULL;
	g_autoptr(GError) error = NULL;
	g_auto(GStrv) argv = NULL;
	int status;
	int err = compiler_command(compiler, command, STEP_SOURCE, "-w -c",
				   (const char *[]){ source, NULL });

	if (err)
		return err;
	/* These overrule the user's flags: the data must be in the object, and nothing else matters. */
	g_strv_builder_add_many(command, "-O0", "-g0", "-fno-lto", "-o", object, NULL);
	argv = g_strv_builder_end(command);
	if (!g_spawn_sync(NULL, argv, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
			  machine_unpin, NULL, NULL, &messages, &status, &error))
		return fail(compiler->diagnostics,
			    phrase("cannot run the C compiler: %s", error->message));
	if (interrupted())
		return -EINTR;
	if (status)
		return bad_input(compiler->diagnostics,
				 phrase("the compiler cannot tell how the record is laid out:\n%s",
					g_strchomp(messages)),
				 "If the file needs options, give them with -I, -D or --cflags.",
				 .place = path);
	return 0;
}

int object_compile(struct compiler *compiler, const char *path, const char *text, char **bytes,
		   size_t *len)
{
	g_autofree char *source = NULL, *object = NULL;
	g_autoptr(GError) error = NULL;
	g_autofree char *folder = g_dir_make_tmp("layoutlab-XXXXXX", &error);
	int err = 0;

	if (!folder)
		return fail(compiler->diagnostics, error->message);
	source = g_build_filename(folder, "record.i", NULL);
	object = g_build_filename(folder, "record.o", NULL);
	if (g_file_set_contents_full(source, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, &error))
		err = compile(compiler, path, source, object);
	if (!err && (error || !g_file_get_contents(object, bytes, len, &error)))
		err = fail(compiler->diagnostics, error->message);
	g_unlink(source);
	g_unlink(object);
	g_rmdir(folder);
	return err;
}
