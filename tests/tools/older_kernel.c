/*
 * older_kernel [abi=N] [no-namespaces] [no-network-namespace] [no-mounts] -- PROGRAM...
 *
 * Runs a program on what looks like a lesser kernel: Landlock gives N as its ABI (0: there is no
 * Landlock), user namespaces are refused as in a container, or they give no right to mount, as
 * under Ubuntu's AppArmor. So polrun needs no switch that weakens it.
 */
#include <stdio.h>

#ifdef __linux__

#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/seccomp.h>

/* For the calls `number` whose argument has one of `bits`. Returns what seccomp() does. */
static int intercept(unsigned number, unsigned argument, unsigned bits, unsigned action)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
	                 offsetof(struct seccomp_data, args) + 8 * (size_t)argument),
		BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, action),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog program = {sizeof code / sizeof *code, code};
	const long result = syscall(
		SYS_seccomp, SECCOMP_SET_MODE_FILTER,
		action == SECCOMP_RET_USER_NOTIF ? SECCOMP_FILTER_FLAG_NEW_LISTENER : 0, &program);

	if (result < 0) {
		perror("older_kernel: seccomp");
		exit(2);
	}
	return (int)result;
}

static void answer_version(long abi)
{
	const int listener = intercept(SYS_landlock_create_ruleset, 2, 1, SECCOMP_RET_USER_NOTIF);

	/* PR_SET_PDEATHSIG leaves this process behind if the parent has confined itself. */
	struct pollfd watched[] = {{listener, POLLIN, 0},
	                           {(int)syscall(SYS_pidfd_open, getpid(), 0), POLLIN, 0}};

	if (fork() != 0)
		return;
	for (int descriptor = 0; descriptor < listener; descriptor++)
		close(descriptor);
	for (;;) {
		struct seccomp_notif question = {0};
		if (poll(watched, 2, -1) < 0 || watched[1].revents)
			_exit(0);
		if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &question) != 0 && errno != EINTR &&
		    errno != ENOENT)
			_exit(0);
		ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND,
		      &(struct seccomp_notif_resp){question.id, abi, abi ? 0 : -ENOSYS, 0});
	}
}

int main(int count, char **words)
{
	prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
	for (words++; *words && strcmp(*words, "--") != 0; words++) {
		if (strncmp(*words, "abi=", 4) == 0)
			answer_version(strtol(*words + 4, NULL, 10));
		else if (strcmp(*words, "no-namespaces") == 0)
			intercept(SYS_clone, 0, CLONE_NEWUSER, SECCOMP_RET_ERRNO | EPERM);
		else if (strcmp(*words, "no-network-namespace") == 0)
			intercept(SYS_unshare, 0, CLONE_NEWNET, SECCOMP_RET_ERRNO | ENOSPC);
		else if (strcmp(*words, "no-mounts") == 0)
			intercept(SYS_mount_setattr, 4, ~0u, SECCOMP_RET_ERRNO | EPERM);
		else
			return 2;
	}
	if (*words && words[1])
		execvp(words[1], words + 1);
	perror("older_kernel");
	return 2;
}

#else

int main(void)
{
	fputs("older_kernel: Linux only\n", stderr);
	return 2;
}

#endif
