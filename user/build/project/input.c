// SPDX-License-Identifier: GPL-2.0
/*
 * Each run gets the same standard input. A file is opened again. A pipe can be read only once, and
 * may never end, so it is read only as far as some run has room for, and what it gave is kept. Each
 * run gets a pipe of its own, which is fed first with what was kept.
 */
#include <fcntl.h>
#include <unistd.h>

#include "build/project/process.h"

#define MAX_KEPT_BYTES (4LL << 30)
#define CHUNK_BYTES (1 << 20)

struct input {
	struct workspace *workspace;
	/* A file with all that has been read. */
	int kept;
	off_t nr_kept;
	bool ended;
	/* The pipe to the current run, or -1; and how much has gone into it. */
	int pipe;
	off_t nr_fed;
};

static int cannot_keep(struct workspace *workspace)
{
	return fail(workspace->diagnostics,
		    phrase("cannot pass on the standard input: %s", strerror(errno)));
}

static int read_more(struct input *input)
{
	g_autofree char *bytes = g_malloc(CHUNK_BYTES);
	ssize_t len = read(STDIN_FILENO, bytes, CHUNK_BYTES);

	if (len < 0 && (errno == EINTR || errno == EAGAIN))
		return 0;
	input->ended = len <= 0;
	if (len > 0 && pwrite(input->kept, bytes, len, input->nr_kept) != len)
		return cannot_keep(input->workspace);
	input->nr_kept += MAX(len, 0);
	if (input->nr_kept <= MAX_KEPT_BYTES)
		return 0;
	return bad_input(input->workspace->diagnostics,
			 phrase("more than %s comes through the standard input",
				phrase_bytes(MAX_KEPT_BYTES)),
			 "Put it in a file, and give that with <.");
}

static struct pollfd next_event(struct input *input)
{
	if (input->nr_fed < input->nr_kept)
		return (struct pollfd){ input->pipe, POLLOUT };
	if (!input->ended)
		return (struct pollfd){ STDIN_FILENO, POLLIN };
	close(input->pipe);
	input->pipe = -1;
	return (struct pollfd){ -1 };
}

static int feed(void *context, struct pollfd *awaited)
{
	struct input *input = context;
	int err = 0;

	if (awaited->fd == STDIN_FILENO)
		err = read_more(input);
	else if (splice(input->kept, &input->nr_fed, input->pipe, NULL,
			input->nr_kept - input->nr_fed, SPLICE_F_NONBLOCK) < 0 &&
		 errno != EAGAIN && errno != EINTR)
		err = cannot_keep(input->workspace);
	*awaited = next_event(input);
	return err;
}

static void release(void *context)
{
	struct input *input = context;

	close(input->kept);
}

/* The end for reading stays open here too, so that a run that closes it causes no SIGPIPE. */
static int attach_pipe(struct workspace *workspace, struct process *process)
{
	struct input *input = workspace->input;
	int ends[2];

	if (!input) {
		input = pool_object(workspace->pool, struct input, workspace,
				    open(phrase("%s/input", workspace->project.scratch),
					 O_RDWR | O_CREAT | O_CLOEXEC, 0600));
		workspace->input = pool_adopt(workspace->pool, input, release);
	}
	input->pipe = -1;
	if (input->kept < 0 || pipe2(ends, O_CLOEXEC))
		return cannot_keep(workspace);
	fcntl(ends[1], F_SETPIPE_SZ, CHUNK_BYTES);
	input->pipe = ends[1];
	input->nr_fed = 0;
	process->in = ends[0];
	process->serve = feed;
	process->context = input;
	process->awaited = next_event(input);
	return 0;
}

int input_attach(struct workspace *workspace, struct process *process)
{
	struct stat status;

	process->in = -1;
	/* If it was closed, then a file of our own has its number, and is closed on exec. */
	if (isatty(STDIN_FILENO) || fcntl(STDIN_FILENO, F_GETFD) || fstat(STDIN_FILENO, &status))
		return 0;
	if (S_ISREG(status.st_mode))
		process->in = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
	if (process->in < 0)
		return attach_pipe(workspace, process);
	lseek(process->in, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
	return 0;
}

void input_detach(struct workspace *workspace, struct process *process)
{
	if (process->in >= 0)
		close(process->in);
	if (workspace->input && workspace->input->pipe >= 0) {
		close(workspace->input->pipe);
		workspace->input->pipe = -1;
	}
}
