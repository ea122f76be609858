/* The system calls that trials make. Each function returns a negative number and sets errno. */
#include "runtime/selftest/selftest.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sched.h>
#include <sys/syscall.h>

#include <linux/keyctl.h>
#endif

union address {
	struct sockaddr any;
	struct sockaddr_in ip;
	struct sockaddr_un local;
};

static int number_of(const char *text)
{
	return (int)strtol(text, NULL, 10);
}

static union address port_address(int port)
{
	return (union address){.ip = {.sin_family = AF_INET,
	                              .sin_port = htons((uint16_t)port),
	                              .sin_addr.s_addr = htonl(INADDR_LOOPBACK)}};
}

/* A leading @ names one of Linux's abstract sockets. */
static union address path_address(const char *path)
{
	union address address = {.local.sun_family = AF_UNIX};

	snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", path);
	if (*path == '@')
		*address.local.sun_path = '\0';
	return address;
}

static int open_socket(union address address, bool listens)
{
	const socklen_t size =
		address.any.sa_family == AF_INET ? sizeof address.ip : sizeof address.local;
	const int made = socket(address.any.sa_family, SOCK_STREAM, 0);

	if (made < 0 || fcntl(made, F_SETFD, FD_CLOEXEC) != 0)
		return -1;
	if (listens)
		return bind(made, &address.any, size) == 0 && listen(made, 16) == 0 ? made : -1;
	return connect(made, &address.any, size) == 0 ? made : -1;
}

int action_listen_on_port(int *port)
{
	union address address = port_address(*port);
	const int listener = open_socket(address, true);

	if (listener < 0 || getsockname(listener, &address.any, &(socklen_t){sizeof address}) != 0)
		return -1;
	*port = ntohs(address.ip.sin_port);
	return listener;
}

int action_listen_on_path(const char *path)
{
	return open_socket(path_address(path), true);
}

static int try_listen_port(const char *port)
{
	return action_listen_on_port(&(int){number_of(port)});
}

static int try_connect_port(const char *port)
{
	return open_socket(port_address(number_of(port)), false);
}

/* A proxy accepts the connection before it has reached anything, so only an answer counts. */
static int try_talk(const char *port)
{
	const int connection = try_connect_port(port);
	char answer;

	if (connection < 0)
		return -1;
	errno = ECONNRESET;
	return read(connection, &answer, 1) == 1 ? 0 : -1;
}

static int try_connect_path(const char *path)
{
	return open_socket(path_address(path), false);
}

static int try_truncate(const char *path)
{
	return truncate(path, 0);
}

/* A child counts against the limit until it is reaped. */
static int try_fork(const char *count)
{
	pid_t child = 0;

	for (int left = number_of(count); left > 0 && child >= 0; left--)
		if ((child = fork()) == 0)
			_exit(0);
	const int error = errno;
	while (wait(NULL) > 0)
		;
	errno = error;
	return child;
}

static int try_terminal(const char *unused)
{
	const int master = posix_openpt(O_RDWR | O_NOCTTY);

	(void)unused;
	if (master < 0 || grantpt(master) != 0 || unlockpt(master) != 0)
		return -1;
	const char *name = ptsname(master);
	return name ? open(name, O_RDWR | O_NOCTTY) : -1;
}

#ifdef __linux__
static int try_unshare(const char *unused)
{
	(void)unused;
	return unshare(CLONE_NEWUSER);
}

/* This keyring is the process's own, and ends with it. */
static int try_keyring(const char *unused)
{
	(void)unused;
	return (int)syscall(SYS_keyctl, KEYCTL_GET_KEYRING_ID, KEY_SPEC_PROCESS_KEYRING, 1);
}
#endif

static const struct {
	const char *name;
	int (*perform)(const char *argument);
} actions[] = {
	{"listen-port", try_listen_port},
	{"listen-path", action_listen_on_path},
	{"connect-port", try_connect_port},
	{"talk", try_talk},
	{"connect-path", try_connect_path},
	{"truncate", try_truncate},
	{"fork", try_fork},
	{"terminal", try_terminal},
#ifdef __linux__
	{"unshare", try_unshare},
	{"keyring", try_keyring},
#endif
};

int action_perform(const char *name, const char *argument)
{
	errno = EINVAL;
	for (size_t i = 0; i < COUNT_OF(actions); i++)
		if (text_equal(name, actions[i].name) && actions[i].perform(argument) >= 0)
			return EXIT_SUCCESS;
	perror(name);
	return EXIT_FAILURE;
}
