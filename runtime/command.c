/* The last steps of the command's own process. */
#include "runtime/launch.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

/* Never raises a limit. */
static bool limit(int resource, uint64_t soft, uint64_t grace)
{
	struct rlimit now;

	if (!soft)
		return true;
	if (getrlimit(resource, &now) != 0)
		return false;
	if (soft < now.rlim_cur)
		now.rlim_cur = soft;
	if (soft + grace < now.rlim_max)
		now.rlim_max = soft + grace;
	return setrlimit(resource, &now) == 0;
}

const char *command_enter(const struct launch *launch, uint64_t other_processes)
{
	const struct resource_limits *limits = &launch->bundle.rules.limits;
	const uint64_t processes =
		launch->caps_processes ? DEFAULT_PROCESS_LIMIT : limits->processes;

	/* Left in the caller's group, the command's kill(0) would reach the caller. */
	if (setpgid(0, 0) != 0)
		return "make a process group";
	if (launch->takes_terminal)
		tcsetpgrp(launch->terminal, getpid());
	/*
	 * Memory is RLIMIT_DATA, because runtimes such as Node reserve far more address space than
	 * they use. The second of grace lets SIGXCPU say what happened before SIGKILL does.
	 */
	if (!limit(RLIMIT_CPU, limits->cpu_seconds, 1) ||
	    !limit(RLIMIT_FSIZE, limits->file_size_bytes, 0) ||
	    !limit(RLIMIT_NPROC, processes ? processes + other_processes : 0, 0) ||
	    !limit(RLIMIT_DATA, limits->memory_bytes, 0))
		return "set the limits";
	return sigprocmask(SIG_SETMASK, &launch->signal_mask, NULL) == 0 ? NULL
	                                                                 : "restore the signals";
}

static const char *search_path(const struct launch *launch)
{
	VECTOR_EACH(entry, launch->environment)
		if (text_starts_with(*entry, "PATH="))
			return *entry + strlen("PATH=");
	return "/usr/local/bin:/usr/bin:/bin";
}

/* Returns errno. */
static int try_program(const struct launch *launch, const char *path, command_starter *start,
                       const void *data)
{
	union {
		const char **constant;
		char **plain; /* execve() changes nothing, but predates const */
	} arguments = {launch->options.command.items}, environment = {launch->environment.items};

	start(path, arguments.plain, environment.plain, data);
	if (errno != ENOEXEC)
		return errno;
	/* A script without #!, as execvp() treats it. options_parse() left room for the shell. */
	arguments.constant[0] = path;
	*--arguments.constant = "sh";
	start("/bin/sh", arguments.plain, environment.plain, data);
	return errno;
}

static int search(const struct launch *launch, const char *name, command_starter *start,
                  const void *data)
{
	char path[PATH_MAX];
	int worst = ENOENT;

	for (const char *folder = search_path(launch);; folder++) {
		const int length = (int)strcspn(folder, ":");
		if (snprintf(path, sizeof path, "%.*s%s%s", length, folder, length ? "/" : "",
		             name) < (int)sizeof path) {
			const int error = try_program(launch, path, start, data);
			/* A folder that can't be searched holds no program. */
			if (error != ENOENT && access(path, F_OK) == 0)
				worst = error;
		}
		folder += length;
		if (!*folder)
			return worst;
	}
}

void command_execute(const struct launch *launch, command_starter *start, const void *data)
{
	const char *name = launch->options.command.items[0];
	const int error = strchr(name, '/') || !*name ? try_program(launch, name, start, data)
	                                              : search(launch, name, start, data);
	char line[PATH_MAX];

	snprintf(line, sizeof line, "polrun: %s: %s\n", launch->program_name,
	         error == ENOENT ? "command not found" : strerror(error));
	(void)!write(STDERR_FILENO, line, strlen(line));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}
