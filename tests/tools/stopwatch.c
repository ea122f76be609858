/*
 * stopwatch INPUT PROGRAM ARGS…: runs a program with INPUT as its standard input and its output
 * thrown away, and prints its wait status, the nanoseconds from its start to its end, and the
 * most that it had resident, in KiB.
 */
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

static long long nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int main(int count, char **words)
{
	posix_spawn_file_actions_t actions;
	struct rusage usage;
	pid_t child;
	int status;

	if (count < 3)
		return 2;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addopen(&actions, 0, words[1], O_RDONLY, 0);
	posix_spawn_file_actions_addopen(&actions, 1, "/dev/null", O_WRONLY, 0);

	long long start = nanoseconds();
	int error = posix_spawn(&child, words[2], &actions, NULL, words + 2, environ);

	if (error || wait4(child, &status, 0, &usage) < 0) {
		fprintf(stderr, "stopwatch: %s: %s\n", words[2], strerror(error));
		return 1;
	}
	printf("%d %lld %ld\n", status, nanoseconds() - start, usage.ru_maxrss);
	return 0;
}
