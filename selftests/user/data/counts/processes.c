/* As in forms.c, a field's name has its counts. It is run twice, and the build runs it too. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record.h"

static struct record record;

static void *work(void *unused)
{
	struct record own;

	own.thread_r0w4000 = 1;
	return unused;
}

static void on_signal(int number)
{
	record.signal_r0w2 = number;
}

int main(int argc, char **argv)
{
	void (*plugin)(struct record *) = dlsym(dlopen("./plugin.so", RTLD_NOW), "plugin");
	pthread_t threads[4];

	for (int fd = 3; fd < 100; fd++)
		close(fd);
	clearenv();
	for (int round = 0; round < 500; round++) {
		for (int i = 0; i < 4; i++)
			pthread_create(&threads[i], NULL, work, NULL);
		for (int i = 0; i < 4; i++)
			pthread_join(threads[i], NULL);
	}
	for (int child = 0; child < 4; child++) {
		pid_t pid = fork();

		for (int i = 0; i < 100000; i++)
			record.fork_r0w1600000 = i;
		if (!pid && child)
			_exit(0);
		if (!pid)
			execl("/bin/true", "true", NULL);
	}
	while (wait(NULL) > 0)
		;
	signal(SIGUSR1, on_signal);
	raise(SIGUSR1);
	library(&record);
	plugin(&record);
	record.crash_r0w2 = 1;
	if (argc > 1)
		raise(SIGKILL);
	return 0;
}
