/*
 * under_filter FILE: for each line "NAME ARG…" of standard input, a child loads the raw seccomp
 * filter in FILE into the kernel, makes that call, and says what came of it.
 */
#include <stdio.h>

#ifdef __linux__
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The first six ignore their arguments, which a filter sees all the same. */
static const struct {
	const char *name;
	long number;
} calls[] = {
	{"getpid", SYS_getpid},   {"getppid", SYS_getppid}, {"getuid", SYS_getuid},
	{"geteuid", SYS_geteuid}, {"getgid", SYS_getgid},   {"getegid", SYS_getegid},
	{"ioctl", SYS_ioctl},     {"socket", SYS_socket},   {"unshare", SYS_unshare},
	{"mount", SYS_mount},     {"keyctl", SYS_keyctl},   {"clone3", SYS_clone3},
	{"umask", SYS_umask},     {"unnumbered", 1000},     {"x32", 0x40000000 | SYS_getpid},
};

static _Noreturn void say(const char *what, int number)
{
	char line[32];
	const int length = snprintf(line, sizeof line, "%s %d\n", what, number);

	/* Not _exit(): a sanitizer's wrapper makes calls that the filter may refuse. */
	syscall(SYS_exit_group, write(STDOUT_FILENO, line, (size_t)length) != length);
	abort();
}

static void trapped(int number, siginfo_t *details, void *context)
{
	say("trap", details->si_errno);
}

static _Noreturn void try_call(const struct sock_fprog *filter, char *line)
{
	const char *name = strsep(&line, " \n");
	unsigned long words[6];

	for (size_t i = 0; i < 6; i++)
		words[i] = line ? strtoul(line, &line, 0) : 0;
	sigaction(SIGSYS, &(struct sigaction){.sa_sigaction = trapped, .sa_flags = SA_SIGINFO},
	          NULL);
	if (prctl(PR_SET_DUMPABLE, 0) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, filter))
		say("unloadable", errno);
	for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
		if (strcmp(calls[i].name, name) != 0)
			continue;
		const long result = syscall(calls[i].number, words[0], words[1], words[2], words[3],
		                            words[4], words[5]);
		say("errno", result < 0 ? errno : 0);
	}
	say("unknown", 0);
}

int main(int count, char **words)
{
	static struct sock_filter code[BPF_MAXINSNS];
	FILE *file = count == 2 ? fopen(words[1], "rb") : NULL;
	char line[256];

	if (!file)
		return 2;
	const struct sock_fprog filter = {fread(code, sizeof *code, BPF_MAXINSNS, file), code};
	fclose(file);
	while (fgets(line, sizeof line, stdin)) {
		const pid_t child = fork();
		int status;
		if (child == 0)
			try_call(&filter, line);
		if (child < 0 || waitpid(child, &status, 0) < 0)
			return 1;
		if (WIFSIGNALED(status))
			dprintf(STDOUT_FILENO, "signal %d\n", WTERMSIG(status));
	}
	return 0;
}
#else
int main(void)
{
	fputs("seccomp exists only on Linux\n", stderr);
	return 2;
}
#endif
