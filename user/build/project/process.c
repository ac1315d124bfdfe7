// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/machine.h"
#include "build/project/process.h"
#include "build/runtime/keeper.h"

/* Waking up takes time from the command, so it is seldom unless a hook asks for more. */
#define TICK_MS 100
#define HOOK_TICK_MS 4
#define MAX_OUTPUT_BYTES (4LL << 30)
#define LOG_END_LINES 20
#define LOG_END_BYTES 4000

struct keeper {
	GPid pid;
	int socket, out, err;
};

static int start_keeper(struct workspace *workspace, const struct process *process,
			struct keeper *keeper)
{
	struct names command = names_of(phrase("%s/" KEEPER_NAME, workspace->home));
	struct names environment = names_of(phrase(KEEPER_PREFIX "PWD=%s", process->directory));
	const int flags = O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC;
	g_autoptr(GError) error = NULL;
	int ends[2];

	names_append(&command, process->command);
	for_each(variable, process->environment)
		if (!g_str_has_prefix(variable, "PWD="))
			names_add(&environment, phrase(KEEPER_PREFIX "%s", variable));
	keeper->out = open(process->out, flags, 0600);
	keeper->err = open(process->err, flags, 0600);
	if (keeper->out < 0 || keeper->err < 0 ||
	    socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		return fail(workspace->diagnostics,
			    phrase("cannot start a process: %s", strerror(errno)));
	keeper->socket = ends[0];
	g_spawn_async_with_pipes_and_fds(process->directory, command.at, environment.at,
					 G_SPAWN_DO_NOT_REAP_CHILD, machine_unpin, NULL,
					 process->in, keeper->out, keeper->err, &ends[1],
					 &(int){ KEEPER_SOCKET }, 1, &keeper->pid, NULL, NULL, NULL,
					 &error);
	close(ends[1]);
	if (error)
		return fail(workspace->diagnostics, error->message,
			    "XDG_CACHE_HOME and TMPDIR must be folders in which programs can run.");
	return 0;
}

static int receive(struct workspace *workspace, const struct keeper *keeper, void *message,
		   size_t size)
{
	if (recv(keeper->socket, message, size, 0) == (ssize_t)size)
		return 0;
	return interrupt_pending() ?
		       -EINTR :
		       fail(workspace->diagnostics,
			    "the process that watches the command has ended too early");
}

static int check_output_size(struct workspace *workspace, const struct keeper *keeper)
{
	struct stat out, err;

	if (fstat(keeper->out, &out) || fstat(keeper->err, &err) ||
	    out.st_size + err.st_size <= MAX_OUTPUT_BYTES)
		return 0;
	return bad_input(workspace->diagnostics,
			 phrase("the command prints more than %s", phrase_bytes(MAX_OUTPUT_BYTES)),
			 "Give it a smaller input, or pipe its output through cksum in sh -c.");
}

/* Returns when the keeper has a report, or when the command must be ended. */
static int attend(struct workspace *workspace, struct process *process, const struct keeper *keeper,
		  struct outcome *outcome)
{
	const struct launch *launch = process->launch;
	double deadline = clock_seconds() + (launch->timeout > 0 ? launch->timeout : INFINITY);
	int err = 0;

	while (!err && !outcome->interrupted && !outcome->timed_out) {
		struct pollfd events[] = { { keeper->socket, POLLIN }, process->awaited };
		int ready = poll(events, process->serve ? 2 : 1,
				 launch->poll ? HOOK_TICK_MS : TICK_MS);

		if (ready > 0 && events[0].revents)
			break;
		if (ready > 0 && process->serve)
			err = process->serve(process->context, &process->awaited);
		if (launch->poll)
			launch->poll(launch->context);
		err = err ?: check_output_size(workspace, keeper);
		outcome->interrupted = interrupt_pending();
		outcome->timed_out = ready >= 0 && clock_seconds() > deadline;
	}
	return err;
}

static int conduct(struct workspace *workspace, struct process *process,
		   const struct keeper *keeper, struct outcome *outcome)
{
	const struct launch *launch = process->launch;
	struct keeper_report report;
	pid_t pid;
	int err = receive(workspace, keeper, &pid, sizeof(pid));

	if (!err && launch->prepare)
		err = launch->prepare(launch->context, pid);
	if (err)
		return err;
	send(keeper->socket, "", 1, MSG_NOSIGNAL);
	err = attend(workspace, process, keeper, outcome);
	shutdown(keeper->socket, SHUT_WR);
	err = err ?: receive(workspace, keeper, &report, sizeof(report));
	if (err)
		return err;
	if (report.error)
		return bad_input(
			workspace->diagnostics,
			phrase("cannot run %s: %s", process->command.at[0], strerror(report.error)),
			"Name a program that the build makes, as in ./sim, or one on the PATH.");
	outcome->status = report.status;
	outcome->wall_seconds = report.wall_seconds;
	outcome->cpu_seconds = report.cpu_seconds;
	outcome->peak_bytes = report.peak_bytes;
	return 0;
}

int process_run(struct workspace *workspace, struct process *process, struct outcome *outcome)
{
	static const struct launch plain;
	struct keeper keeper = { 0, -1, -1, -1 };
	int err;

	*outcome = (struct outcome){ .out = process->out, .err = process->err };
	process->launch = process->launch ?: &plain;
	if (interrupt_pending())
		return -EINTR;
	err = start_keeper(workspace, process, &keeper) ?:
		      conduct(workspace, process, &keeper, outcome);
	close(keeper.socket);
	close(keeper.out);
	close(keeper.err);
	if (keeper.pid)
		waitpid(keeper.pid, NULL, 0);
	return err;
}

const char *process_log_end(const char *path)
{
	char *text = pool_array(pool_scratch(), char, LOG_END_BYTES + 1);
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	off_t start = MAX(lseek(fd, 0, SEEK_END) - LOG_END_BYTES, 0);
	struct names lines = {};

	if (pread(fd, text, LOG_END_BYTES, start) > 0)
		lines = names_split(g_strchomp(text), "\n");
	close(fd);
	if (lines.nr > LOG_END_LINES)
		lines = names_from(lines.at + lines.nr - LOG_END_LINES);
	return names_join(lines, "\n");
}
