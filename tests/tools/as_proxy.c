/*
 * as_proxy confined|free ACTION ARGUMENT: does one thing, with or without the proxy's walls, and
 * prints "done" or the error.
 */
#include "runtime/proxy/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static int connect_to(const char *path)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};

	snprintf(address.sun_path, sizeof address.sun_path, "%s", path);
	return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&address, sizeof address);
}

static int act(const char *action, const char *argument)
{
	struct addrinfo *found;

	if (strcmp(action, "read") == 0)
		return open(argument, O_RDONLY);
	if (strcmp(action, "write") == 0)
		return open(argument, O_WRONLY | O_CREAT, 0600);
	if (strcmp(action, "truncate") == 0)
		return open(argument, O_RDONLY | O_TRUNC);
	if (strcmp(action, "chmod") == 0)
		return chmod(argument, 0600);
	if (strcmp(action, "remove") == 0)
		return unlink(argument);
	if (strcmp(action, "execute") == 0)
		return execl(argument, argument, "done", NULL);
	if (strcmp(action, "fork") == 0) {
		const pid_t child = fork();
		if (child == 0)
			_exit(0);
		return child;
	}
	if (strcmp(action, "signal") == 0)
		return kill(atoi(argument), 0);
	if (strcmp(action, "connect") == 0)
		return connect_to(argument);
	if (strcmp(action, "resolve") == 0)
		return getaddrinfo(argument, NULL, &(struct addrinfo){0}, &found) == 0 ? 0 : -1;
	_exit(2);
}

int main(int count, char **words)
{
	if (count != 4 || (strcmp(words[1], "confined") == 0 && proxy_confine()))
		return 2;
	puts(act(words[2], words[3]) < 0 ? strerror(errno) : "done");
	fflush(stdout);
	_exit(0); /* as the proxy does: a leak check at exit would need ptrace */
}
