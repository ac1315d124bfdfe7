// SPDX-License-Identifier: GPL-2.0
/*
 * This library is preloaded into every process of a user's build. In a compiler driver or in strip,
 * it asks layoutlab what to run in the process's place, and does that before main() starts.
 */
#include <errno.h>
#include <limits.h>
#include <regex.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#include "build/runtime/shim.h"

#define PROGRAMS "^(.*-)?(cc|gcc|clang|c\\+\\+|g\\+\\+|clang\\+\\+|strip)(-[0-9.]+)?$"

static struct sockaddr_un address = { AF_UNIX };

static void give_up(const char *what)
{
	fprintf(stderr, "layoutlab: %s: %s\n", what, strerror(errno));
	_exit(1);
}

/* It goes by the file and not by argv[0], since ccache and distcc stand in under a compiler's name. */
static bool is_wanted(void)
{
	char path[PATH_MAX] = {};
	const char *name;
	regex_t pattern;
	bool wanted;

	if (readlink("/proc/self/exe", path, sizeof(path) - 1) < 0)
		return false;
	name = basename(path);
	if (!strpbrk(name, "c+") && !strstr(name, "strip"))
		return false;
	if (regcomp(&pattern, PROGRAMS, REG_EXTENDED | REG_NOSUB))
		return false;
	wanted = !regexec(&pattern, name, 0, NULL, 0);
	regfree(&pattern);
	return wanted;
}

static void put_word(FILE *stream, const char *word)
{
	fwrite(word, 1, strlen(word) + 1, stream);
}

static char *get_word(FILE *stream)
{
	char *word = NULL;
	size_t size;

	return getdelim(&word, &size, 0, stream) > 0 ? word : NULL;
}

static FILE *begin_question(const char *kind)
{
	int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	FILE *stream;

	if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)))
		give_up("cannot report a compiler's command");
	stream = fdopen(fd, "r+");
	if (!stream)
		give_up("cannot report a compiler's command");
	fprintf(stream, "%s%c%d%c", kind, 0, getpid(), 0);
	return stream;
}

static void end_question(FILE *stream)
{
	fflush(stream);
	shutdown(fileno(stream), SHUT_WR);
}

static pid_t start(FILE *reply, size_t nr, char *name)
{
	char **arguments = calloc(nr + 2, sizeof(*arguments));
	pid_t child;

	if (!arguments)
		give_up(name);
	arguments[0] = name;
	for (size_t i = 1; i <= nr; i++)
		arguments[i] = get_word(reply);
	child = fork();
	if (!child)
		execv((const char *)getauxval(AT_EXECFN), arguments);
	if (child <= 0)
		give_up(name);
	free(arguments);
	return child;
}

static int run_all(FILE *reply, char *name)
{
	int status, last_status = 0;
	pid_t last = 0, ended;
	char *nr;

	signal(SIGCHLD, SIG_DFL);
	while ((nr = get_word(reply)))
		last = start(reply, strtoul(nr, NULL, 10), name);
	while ((ended = wait(&status)) > 0 || errno == EINTR)
		if (ended == last)
			last_status = WIFEXITED(status) ? WEXITSTATUS(status) :
							  128 + WTERMSIG(status);
	return last_status;
}

static void __attribute__((constructor)) stand_in(int argc, char **argv)
{
	const char *socket_path = getenv(SHIM_VARIABLE);
	char folder[PATH_MAX];
	FILE *stream;
	int status;

	if (!socket_path || !is_wanted())
		return;
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", socket_path);
	/* What a driver starts is its own affair. */
	unsetenv(SHIM_VARIABLE);
	if (!getcwd(folder, sizeof(folder)))
		give_up("cannot tell the compiler's folder");

	stream = begin_question(SHIM_STARTS);
	put_word(stream, folder);
	put_word(stream, (const char *)getauxval(AT_EXECFN));
	for (int i = 1; i < argc; i++)
		put_word(stream, argv[i]);
	end_question(stream);
	do {
		status = run_all(stream, argv[0]);
		stream = begin_question(SHIM_ENDED);
		put_word(stream, status ? "1" : "0");
		end_question(stream);
	} while (ungetc(fgetc(stream), stream) != EOF);
	_exit(status);
}
