// SPDX-License-Identifier: GPL-2.0
/* The tools of build/runtime, which the CLI carries inside it. */
#include <stdint.h>
#include <unistd.h>

#include "base/embed.h"
#include "build/project/workspace.h"

#ifndef RUNTIME_FOLDER
#define RUNTIME_FOLDER "build/user/build/runtime"
#endif

EMBED_BYTES(project_keeper, RUNTIME_FOLDER "/" KEEPER_NAME);
EMBED_BYTES(project_shim, RUNTIME_FOLDER "/" SHIM_NAME);
EMBED_BYTES(project_clocks, RUNTIME_FOLDER "/" CLOCKS_NAME);

static int write_tool(struct workspace *workspace, const char *name, const char *start,
		      const char *end)
{
	const char *path = phrase("%s/%s", workspace->home, name);

	snapshot_remove(path);
	return file_write(workspace->diagnostics, path, start, (ssize_t)((uintptr_t)end - (uintptr_t)start)) ?:
		       chmod(path, 0700);
}

int workspace_write_tools(struct workspace *workspace)
{
	return write_tool(workspace, KEEPER_NAME, project_keeper, project_keeper_end)	?:
		       write_tool(workspace, SHIM_NAME, project_shim, project_shim_end) ?:
		       write_tool(workspace, CLOCKS_NAME, project_clocks, project_clocks_end);
}

const char *workspace_short_name(const struct workspace *workspace, const char *name)
{
	return phrase("/proc/%d/fd/%d/%s", getpid(), workspace->home_fd, name);
}

static const char *prepended(struct names environment, const char *name, const char *value)
{
	const char *old = g_environ_getenv((char **)environment.at, name);

	return phrase("%s=%s%s%s", name, value, old ? ":" : "", old ?: "");
}

struct names workspace_preload(const struct workspace *workspace, struct names environment,
			       const char *name)
{
	/* A sanitised program would object to a library that comes before its own. */
	return workspace_environment(environment,
				     names_of(prepended(environment, "LD_PRELOAD",
							workspace_short_name(workspace, name)),
					      prepended(environment, "ASAN_OPTIONS",
							"verify_asan_link_order=0")));
}
