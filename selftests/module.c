// SPDX-License-Identifier: GPL-2.0
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "module.h"

#define TEXT_BYTES 8192

/* Formats the arguments after @format into the array @text. */
#define FORMAT(text, format)                                 \
	do {                                                 \
		va_list args;                                \
		va_start(args, format);                      \
		vsnprintf(text, sizeof(text), format, args); \
		va_end(args);                                \
	} while (0)

static pid_t main_process;
static bool was_loaded;

static void __attribute__((constructor)) note_how_it_was(void)
{
	main_process = getpid();
	was_loaded = module_loaded();
}

static void __attribute__((destructor)) leave_it_as_it_was(void)
{
	if (getpid() != main_process || geteuid() || was_loaded == module_loaded())
		return;
	if (was_loaded)
		module_load("");
	else
		module_unload();
}

bool module_loaded(void)
{
	return !access(SYSFS, F_OK);
}

const char *module_obstacle(void)
{
	if (geteuid())
		return "needs root";
	if (module_loaded() || getenv("LAYOUTLAB_KO") ||
	    !system("modprobe -n layoutlab 2>/dev/null"))
		return NULL;
	return "needs the layoutlab module: install it, or set LAYOUTLAB_KO to its path";
}

int module_load(const char *parameters)
{
	const char *path = getenv("LAYOUTLAB_KO");
	char command[256];
	int fd, err;

	if (!path) {
		snprintf(command, sizeof(command), "modprobe layoutlab %s 2>/dev/null", parameters);
		return system(command) ? EINVAL : 0;
	}
	fd = open(path, O_RDONLY);
	if (fd < 0)
		return errno;
	err = syscall(SYS_finit_module, fd, parameters, 0) ? errno : 0;
	close(fd);
	return err;
}

int module_unload(void)
{
	return syscall(SYS_delete_module, "layoutlab", O_NONBLOCK) ? errno : 0;
}

int module_fresh(void)
{
	return module_loaded() ? put("command", "reset") : module_load("");
}

static int open_file(const char *file, int flags)
{
	char path[TEXT_BYTES + sizeof(SYSFS)];

	snprintf(path, sizeof(path), "%s%s", *file == '/' ? "" : SYSFS "/", file);
	return open(path, flags);
}

int put_bytes(const char *file, const void *bytes, size_t len)
{
	int fd = open_file(file, O_WRONLY), err = 0;
	ssize_t done;

	if (fd < 0)
		return errno;
	for (const char *at = bytes; len && !err; at += done, len -= done) {
		done = write(fd, at, len);
		if (done < 0) {
			err = errno;
			done = 0;
		}
	}
	close(fd);
	return err;
}

int put(const char *file, const char *format, ...)
{
	char text[TEXT_BYTES];
	size_t len;

	FORMAT(text, format);
	len = strlen(text);
	text[len] = '\n';
	return put_bytes(file, text, len + 1);
}

int configure(const char *format, ...)
{
	char text[TEXT_BYTES], *rest = text, *value;

	FORMAT(text, format);
	while ((value = strsep(&rest, ";"))) {
		const char *file = strsep(&value, "=");
		int err = put(file, "%s", value);

		if (err) {
			printf("# %s=%.60s: %s (%s)\n", file, value, strerror(err), get("error"));
			fflush(stdout);
			return err;
		}
	}
	return 0;
}

const char *get(const char *format, ...)
{
	static char texts[8][TEXT_BYTES];
	static unsigned int turn;
	char file[TEXT_BYTES], *text = texts[turn++ % 8];
	ssize_t len;
	int fd;

	FORMAT(file, format);
	fd = open_file(file, O_RDONLY);
	len = fd < 0 ? -1 : read(fd, text, TEXT_BYTES - 1);
	if (len < 0)
		sprintf(text, "(errno %d)", errno);
	else
		text[len - (len && text[len - 1] == '\n')] = '\0';
	if (fd >= 0)
		close(fd);
	return text;
}

unsigned long long get_number(const char *format, ...)
{
	char file[TEXT_BYTES];

	FORMAT(file, format);
	return strtoull(get("%s", file), NULL, 10);
}

char *shell(const char *format, ...)
{
	char command[TEXT_BYTES], *output = NULL;
	size_t size = 0;
	FILE *pipe;

	FORMAT(command, format);
	pipe = popen(command, "r");
	if (!pipe)
		return NULL;
	if (getdelim(&output, &size, '\0', pipe) < 0) {
		free(output);
		output = strdup("");
	}
	if (!pclose(pipe))
		return output;
	printf("# failed: %s\n# %.500s\n", command, output);
	fflush(stdout);
	free(output);
	return NULL;
}

const char *cli(void)
{
	if (getenv("LAYOUTLAB"))
		return getenv("LAYOUTLAB");
	return system("command -v layoutlab >/dev/null") ? NULL : "layoutlab";
}

unsigned long long buffer_bytes(void)
{
	FILE *areas = fopen("/proc/vmallocinfo", "r");
	unsigned long long total = 0;
	char line[512];

	if (!areas)
		abort();
	while (fgets(line, sizeof(line), areas))
		if (strstr(line, " ll_host_map"))
			total += strtoull(strchr(line, ' '), NULL, 10);
	fclose(areas);
	return total;
}

bool module_works(void)
{
	return !module_fresh() &&
	       !configure("loop=sum_one;count=100;samples=1;layouts=soa;command=run") &&
	       get_number("results/sum_one/soa/records") == 100 &&
	       get_number("results/sum_one/soa/ps_per_record") && !buffer_bytes();
}

static void ignore(int number)
{
}

void interrupt_on(int number)
{
	/* Without SA_RESTART. */
	sigaction(number, &(struct sigaction){ .sa_handler = ignore }, NULL);
}

pid_t start_long_run(void)
{
	pid_t child;

	if (configure("experiment=particle8;loop=all;layouts=default;count=20000;samples=1000"))
		abort();
	interrupt_on(SIGUSR1);
	child = fork();
	if (!child)
		_exit(put("command", "run"));
	if (!EVENTUALLY(buffer_bytes()))
		kill(child, SIGKILL);
	return child;
}

int finish(pid_t child)
{
	int status;

	if (waitpid(child, &status, 0) != child)
		abort();
	return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

int thinning(int n)
{
	static int slow = -1;

	if (slow < 0)
		slow = !getenv("EXHAUSTIVE") && !access("/sys/kernel/debug/kmemleak", F_OK);
	return slow ? n : 1;
}

double seconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec + now.tv_nsec / 1e9;
}

void pin_to(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		abort();
}
