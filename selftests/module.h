/* SPDX-License-Identifier: GPL-2.0 */
/* Drives the module as a user would. A function that can fail returns 0 or a positive errno. */
#ifndef MODULE_H
#define MODULE_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#define SYSFS "/sys/kernel/layoutlab"
#define PRINTF(string, first) __attribute__((format(printf, string, first)))

/* Generous: the harness's own 30 s do not allow for an emulator on a busy host. */
#define PATIENCE 600

/* Why the tests cannot run here, or NULL. */
const char *module_obstacle(void);
bool module_loaded(void);
/* From the file $LAYOUTLAB_KO, else through modprobe. */
int module_load(const char *parameters);
int module_unload(void);
/* Loads it if need be, and resets it. */
int module_fresh(void);

/* A relative @file is one of the module's. */
int put_bytes(const char *file, const void *bytes, size_t len);
int put(const char *file, const char *format, ...) PRINTF(2, 3);
/* Takes "count=100;layouts=aos soa;command=run", and logs the reason for a failure. */
int configure(const char *format, ...) PRINTF(1, 2);

/* Without its last newline, or "(errno N)". It lasts for a few more calls. */
const char *get(const char *format, ...) PRINTF(1, 2);
/* 0 for what is no number. */
unsigned long long get_number(const char *format, ...) PRINTF(1, 2);

/* What a shell command printed, which the caller frees; NULL, with that logged, if it failed. */
char *shell(const char *format, ...) PRINTF(1, 2);
/* The command that starts the CLI, or NULL if it is not installed. */
const char *cli(void);

/* How much memory the module holds in buffers. It goes by their caller's name, hence KALLSYMS. */
unsigned long long buffer_bytes(void);
/* Measures something small, and checks the result and that no buffer is left. */
bool module_works(void);

/* Makes signal @number end a command, and nothing else. */
void interrupt_on(int number);
/*
 * Starts a run of several seconds at the least, and returns once it has buffers. SIGUSR1 ends it,
 * and its exit status is the errno.
 */
pid_t start_long_run(void);
/* The child's exit status, or minus the signal that killed it. */
int finish(pid_t child);

/*
 * A system call costs twenty times as much on the debug kernel, so a long series takes only one step
 * in @n there, unless $EXHAUSTIVE is set. Elsewhere this is 1.
 */
int thinning(int n);

double seconds(void);
void pin_to(int cpu);

/* Polls until @condition holds, and yields whether it ever did. */
#define EVENTUALLY(condition)                                      \
	({                                                         \
		double _end = seconds() + PATIENCE / 10.0;         \
		bool _held;                                        \
		while (!(_held = (condition)) && seconds() < _end) \
			usleep(5000);                              \
		_held;                                             \
	})

#endif
