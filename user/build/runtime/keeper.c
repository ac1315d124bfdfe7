// SPDX-License-Identifier: GPL-2.0
/*
 * Runs one command, times it, and leaves none of its processes behind, even if layoutlab is killed.
 * It is a program of its own, and a small one, because a process inherits the peak memory of the one
 * that forked it, and takes time to drop that one's pages.
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "build/runtime/keeper.h"

/* How long a command that is asked to end may take over it. */
#define GRACE_MS 500

struct start {
	double seconds;
	int error;
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void execute(char **command, struct start *start)
{
	static const int ignored[] = { SIGINT, SIGQUIT, SIGPIPE, SIGTTIN, SIGTTOU };
	sigset_t none;
	char go;

	setpgid(0, 0);
	for (size_t i = 0; i < sizeof(ignored) / sizeof(*ignored); i++)
		signal(ignored[i], SIG_DFL);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
	for (char **variable = environ; *variable; variable++)
		*variable += strlen(KEEPER_PREFIX);
	if (read(KEEPER_SOCKET, &go, 1) != 1)
		_exit(127);
	start->seconds = now();
	execvp(command[0], command);
	start->error = errno;
	_exit(127);
}

/* Leaves @child unreaped, so that its group's number stays its own. */
static void wait_for(pid_t child, int signals)
{
	struct pollfd events[] = { { signals, POLLIN }, { KEEPER_SOCKET, POLLRDHUP } };
	struct signalfd_siginfo received;
	int patience = -1;

	for (;;) {
		siginfo_t end = {};

		if (!waitid(P_ALL, 0, &end, WEXITED | WNOHANG | WNOWAIT) && end.si_pid) {
			if (end.si_pid == child)
				return;
			waitpid(end.si_pid, NULL, 0);
			continue;
		}
		if (!poll(events, 2, patience))
			return;
		if (events[0].revents && read(signals, &received, sizeof(received)) < 0)
			return;
		if (events[1].revents) {
			kill(-child, SIGTERM);
			events[1].fd = -1;
			patience = GRACE_MS;
		}
	}
}

static pid_t parent_of(pid_t pid)
{
	char path[64], text[256] = {}, *name_end;
	ssize_t len;
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return 0;
	len = read(fd, text, sizeof(text) - 1);
	close(fd);
	name_end = len > 0 ? strrchr(text, ')') : NULL;
	return name_end ? (pid_t)strtol(name_end + strlen(") S "), NULL, 10) : 0;
}

/* Returns how many it killed. */
static int kill_children(void)
{
	DIR *processes = opendir("/proc");
	struct dirent *entry;
	int nr = 0;

	if (!processes)
		return 0;
	while ((entry = readdir(processes))) {
		pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0 && parent_of(pid) == getpid())
			nr += !kill(pid, SIGKILL);
	}
	closedir(processes);
	return nr;
}

/* The children of a process that dies become the keeper's, so each round reaches further down. */
static void reap_all(void)
{
	pid_t reaped;

	while ((reaped = waitpid(-1, NULL, WNOHANG)) >= 0)
		if (!reaped && (!kill_children() || wait(NULL) < 0))
			return;
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

int main(int argc, char **argv)
{
	struct start *start = mmap(NULL, sizeof(*start), PROT_READ | PROT_WRITE,
				   MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct keeper_report report = {};
	struct rusage usage;
	sigset_t set;
	pid_t child;
	int signals;

	/* Away from the terminal, and out of reach of a signal to layoutlab's group. */
	setsid();
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	fcntl(KEEPER_SOCKET, F_SETFD, FD_CLOEXEC);
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signals = signalfd(-1, &set, SFD_CLOEXEC);
	if (argc < 2 || start == MAP_FAILED || signals < 0)
		return 1;
	child = fork();
	if (child < 0)
		return 1;
	if (!child)
		execute(argv + 1, start);
	setpgid(child, child);
	send(KEEPER_SOCKET, &child, sizeof(child), MSG_NOSIGNAL);

	wait_for(child, signals);
	report.wall_seconds = now() - start->seconds;
	kill(-child, SIGKILL);
	kill(child, SIGKILL);
	waitpid(child, &report.status, 0);
	reap_all();
	getrusage(RUSAGE_CHILDREN, &usage);
	report.error = start->error;
	report.cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
	report.peak_bytes = 1024ULL * usage.ru_maxrss;
	send(KEEPER_SOCKET, &report, sizeof(report), MSG_NOSIGNAL);
	return 0;
}
