// SPDX-License-Identifier: GPL-2.0
/*
 * The worker runs the command, in a process group of its own along with the compilers that it
 * starts. The supervisor passes signals on to it and watches its progress. The janitor waits for
 * the supervisor to finish, or to be killed, and then removes the group and its files.
 */
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/progress.h"
#include "build/supervise.h"

#define TICKS_PER_SECOND 10
#define REMOVE_ATTEMPTS 100
/* How long a worker that catches a signal may take to end. */
#define GRACE_TICKS (3 * TICKS_PER_SECOND)
/* timeout(1) and a closing terminal each send one request to end as two signals. */
#define REPEAT_TICKS 2

/* What the worker tells the supervisor. */
struct worker_state {
	/* Counts each entry to the user's code and each return, so it is odd while that runs. */
	_Atomic u64 crossings;
	char loop[128];
	bool finished;
	int result;
};

/*
 * Set only in a worker that calls the user's code. They are static since the standard output and the
 * working folder that they switch belong to the whole process.
 */
static struct worker_state *shared;
static struct diagnostics *workers_diagnostics;
static int real_stdout, null_device;
static unsigned int depth;
/* The command's working folder and, while it is another, that of the user's code. */
static int own_folder, users_folder = -1;
static struct stat own_folder_status;

static const int forwarded[] = { SIGINT, SIGTERM, SIGHUP, SIGQUIT };
static const int faults[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP };

void supervise_name(const char *loop)
{
	if (shared)
		g_strlcpy(shared->loop, loop, sizeof(shared->loop));
}

static void cross(int output)
{
	fflush(stdout);
	dup2(output, STDOUT_FILENO);
	shared->crossings++;
}

static int open_working_folder(void)
{
	return open(".", O_PATH | O_CLOEXEC);
}

void supervise_enter(void)
{
	if (!shared || depth++)
		return;
	if (users_folder >= 0 && !fchdir(users_folder)) {
		close(users_folder);
		users_folder = -1;
	}
	cross(null_device);
}

void supervise_leave(void)
{
	struct stat status;

	if (!shared || --depth)
		return;
	cross(real_stdout);
	if (!fstatat(AT_FDCWD, "", &status, AT_EMPTY_PATH) &&
	    file_is_same(&status, &own_folder_status))
		return;
	users_folder = open_working_folder();
	if (fchdir(own_folder)) {
		shared->result =
			fail(workers_diagnostics,
			     phrase("cannot return to the working folder: %s", strerror(errno)));
		shared->finished = true;
		_exit(0);
	}
}

static void prepare_for_users_code(const struct supervised *command, struct worker_state *state)
{
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	for (size_t i = 0; i < ARRAY_SIZE(faults); i++)
		signal(faults[i], SIG_DFL);
	real_stdout = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	null_device = open("/dev/null", O_WRONLY | O_CLOEXEC);
	own_folder = open_working_folder();
	fstatat(AT_FDCWD, "", &own_folder_status, AT_EMPTY_PATH);
	shared = state;
	workers_diagnostics = command->diagnostics;
}

static void work(const struct supervised *command, struct worker_state *state, const char *folder)
{
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	if (folder)
		setenv("TMPDIR", folder, 1);
	signal(SIGINT, SIG_DFL);
	/* To the terminal, this group is in the background. */
	signal(SIGTTOU, SIG_IGN);
	signal(SIGTTIN, SIG_IGN);
	if (command->untrusted)
		prepare_for_users_code(command, state);

	state->result = command->run(command->context);
	if (fflush(stdout) && !state->result)
		state->result = fail(command->diagnostics,
				     phrase("standard output: %s", strerror(errno)));
	state->finished = true;
	/* The user's destructors and atexit() handlers are still to come. */
	supervise_enter();
	exit(0);
}

static void clean_up(pid_t worker, const char *folder)
{
	if (worker > 0)
		kill(-worker, SIGKILL);
	/* A compiler that is still dying can create one more file. */
	for (int i = 0; folder && i < REMOVE_ATTEMPTS && !access(folder, F_OK); i++) {
		if (i)
			usleep(1000);
		file_remove_folder((void *)folder);
	}
}

/* Returns the janitor, who acts when @lifeline is closed. */
static pid_t start_janitor(pid_t worker, const char *folder, int *lifeline)
{
	pid_t janitor;
	int ends[2];
	char byte;

	if (pipe(ends))
		return -1;
	janitor = fork();
	if (!janitor) {
		/* Out of reach of a signal to the supervisor's whole group. */
		setpgid(0, 0);
		close(ends[1]);
		while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
			;
		clean_up(worker, folder);
		_exit(0);
	}
	close(ends[0]);
	*lifeline = ends[1];
	return janitor;
}

/* False if the worker is stuck. It is left unreaped, so that its group's number stays its own. */
static bool watch(const struct supervised *command, pid_t worker, const struct worker_state *state,
		  const sigset_t *signals, siginfo_t *end, int *stop)
{
	const struct timespec tick = { .tv_nsec = 1000000000 / TICKS_PER_SECOND };
	u64 seen = 0, ticks = 0, ticks_since_stop = 0;

	while (!waitid(P_PID, worker, end, WEXITED | WNOHANG | WNOWAIT) && !end->si_pid) {
		int received = sigtimedwait(signals, NULL, &tick);
		u64 crossings = state->crossings;

		if (received == SIGTSTP) {
			kill(-worker, SIGTSTP);
			raise(SIGSTOP);
			kill(-worker, SIGCONT);
		} else if (received > 0 && received != SIGCHLD) {
			*stop = *stop ?: received;
			kill(worker, ticks_since_stop < REPEAT_TICKS ? received : SIGKILL);
		} else if (*stop && ++ticks_since_stop > GRACE_TICKS) {
			kill(worker, SIGKILL);
		}
		/* Ticks, unlike the clock, leave out the time for which the job was stopped. */
		ticks = crossings == seen && crossings % 2 ? ticks + 1 : 0;
		seen = crossings;
		if ((double)ticks > command->timeout * TICKS_PER_SECOND)
			return false;
	}
	return true;
}

static bool ends_quietly(int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		if (number == forwarded[i])
			return true;
	return number == SIGPIPE;
}

/* @end is NULL if the worker was stuck. */
static int judge(const struct supervised *command, const struct worker_state *state,
		 const siginfo_t *end, int *stop)
{
	const char *who = *state->loop ? phrase("%.*s()", (int)sizeof(state->loop), state->loop) :
					 "your code";
	bool inside = state->crossings % 2;

	if (end && end->si_code == CLD_EXITED && state->finished)
		return end->si_status ?: state->result;
	if (!*stop && end && end->si_code != CLD_EXITED && ends_quietly(end->si_status))
		*stop = end->si_status;
	progress_erase();
	if (*stop)
		return -EINTR;
	if (!end)
		return fail(
			command->diagnostics,
			phrase("%s did not return within %g s", who, command->timeout),
			"If it loops on the default contents, fill the records in layoutlab_init(); if it is only slow, raise --timeout.");
	if (end->si_code == CLD_EXITED && !command->untrusted)
		return fail(command->diagnostics,
			    phrase("the measuring process ended with status %d", end->si_status));
	if (end->si_code == CLD_EXITED)
		return fail(
			command->diagnostics, phrase("%s called exit(%d)", who, end->si_status),
			"If it rejects the default contents, fill the records in layoutlab_init().");
	if (end->si_status == SIGKILL)
		return fail(command->diagnostics,
			    "the measuring process was killed, perhaps for want of memory",
			    "Try a smaller --count.");
	if (!inside)
		return fail(command->diagnostics,
			    phrase("the measuring process crashed outside your code: %s",
				   strsignal(end->si_status)),
			    "If no loop writes out of bounds, this is a fault in layoutlab.");
	if (end->si_status == SIGILL || end->si_status == SIGTRAP)
		return fail(
			command->diagnostics,
			phrase("%s crashed: it trapped, most likely on an index outside its array",
			       who),
			"Fill the records in layoutlab_init(T *r, size_t i), or lower --count to fit the array.");
	if (end->si_status == SIGFPE)
		return fail(
			command->diagnostics,
			phrase("%s crashed: most likely an integer division by zero", who),
			"Its numbers are 1 and main() does not run. Use --arg, or layoutlab_init(T *r, size_t i).");
	return fail(
		command->diagnostics, phrase("%s crashed: %s", who, strsignal(end->si_status)),
		"Pointers are null, and main() does not run. Set what it needs in layoutlab_init(T *r, size_t i).");
}

static void block_signals(sigset_t *signals, sigset_t *before)
{
	struct sigaction hangup;

	sigemptyset(signals);
	sigaddset(signals, SIGCHLD);
	sigaddset(signals, SIGTSTP);
	for (size_t i = 0; i < ARRAY_SIZE(forwarded); i++)
		sigaddset(signals, forwarded[i]);
	/* nohup(1) ignores it, but a blocked signal would be received all the same. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler == SIG_IGN)
		sigdelset(signals, SIGHUP);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, signals, before);
}

static int run(const struct supervised *command, struct worker_state *state, int *stop)
{
	const char *parent = getenv("TMPDIR");
	char *folder = pool_keep(pool_scratch(),
				 g_build_filename(parent && *parent ? parent : P_tmpdir,
						  "layoutlab-XXXXXX", NULL));
	pid_t worker, janitor = -1;
	sigset_t signals, before;
	siginfo_t end = {};
	int lifeline = -1, error;
	bool ended;

	block_signals(&signals, &before);
	/* A built-in may well need no file, and so runs on a read-only system. */
	if (!mkdtemp(folder)) {
		if (command->untrusted)
			return fail(command->diagnostics,
				    phrase("%s: %s", dirname(folder), strerror(errno)),
				    "Set TMPDIR to a folder that you can write.");
		folder = NULL;
	}
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	fflush(NULL);

	worker = fork();
	if (!worker) {
		sigprocmask(SIG_SETMASK, &before, NULL);
		work(command, state, folder);
	}
	if (worker > 0) {
		setpgid(worker, worker);
		janitor = start_janitor(worker, folder, &lifeline);
	}
	error = errno;
	ended = janitor > 0 && watch(command, worker, state, &signals, &end, stop);

	close(lifeline);
	if (janitor > 0)
		waitpid(janitor, NULL, 0);
	else
		clean_up(worker, folder);
	while (worker > 0 && waitpid(-worker, NULL, 0) > 0)
		;
	if (janitor < 0)
		return fail(command->diagnostics,
			    phrase("cannot start a process: %s", strerror(error)));
	return judge(command, state, ended ? &end : NULL, stop);
}

int supervise(const struct supervised *command, int *stop)
{
	struct worker_state *state;
	int err;

	state = mmap(NULL, sizeof(*state), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1,
		     0);
	if (state == MAP_FAILED)
		return fail(command->diagnostics, phrase("cannot map a page: %s", strerror(errno)));
	err = run(command, state, stop);
	munmap(state, sizeof(*state));
	return err;
}

void supervise_raise(int stop)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, stop);
	signal(stop, SIG_DFL);
	raise(stop);
	sigprocmask(SIG_UNBLOCK, &signals, NULL);
}
