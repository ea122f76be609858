/* Records that can carry a descriptor, and the socket calls that both ends need. */
#include "runtime/network/wire.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum { BACKLOG = 4096 };

struct header {
	uint32_t kind, number, length;
};

union ancillary {
	struct cmsghdr alignment;
	char bytes[64];
};

union loopback {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

static int close_on_exec(int descriptor)
{
	if (descriptor >= 0)
		fcntl(descriptor, F_SETFD, FD_CLOEXEC);
	return descriptor;
}

bool wire_send(int channel, enum wire_kind kind, uint32_t number, const char *text, int descriptor)
{
	struct header header = {kind, number, text ? (uint32_t)strlen(text) : 0};
	struct iovec part = {&header, sizeof header};
	struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
	union ancillary ancillary = {.bytes = {0}};
	ssize_t sent;

	if (descriptor >= 0) {
		message.msg_control = &ancillary;
		message.msg_controllen = CMSG_SPACE(sizeof descriptor);
		ancillary.alignment.cmsg_level = SOL_SOCKET;
		ancillary.alignment.cmsg_type = SCM_RIGHTS;
		ancillary.alignment.cmsg_len = CMSG_LEN(sizeof descriptor);
		memcpy(CMSG_DATA(&ancillary.alignment), &descriptor, sizeof descriptor);
	}
	do
		sent = sendmsg(channel, &message, MSG_NOSIGNAL);
	while (sent < 0 && errno == EINTR);
	return sent == sizeof header && socket_send_all(channel, text, header.length);
}

bool wire_receive(int channel, struct wire_record *record)
{
	struct header header;
	struct iovec part = {&header, sizeof header};
	union ancillary ancillary;
	struct msghdr message = {.msg_iov = &part,
	                         .msg_iovlen = 1,
	                         .msg_control = &ancillary,
	                         .msg_controllen = CMSG_SPACE(sizeof record->descriptor)};
	ssize_t received;

	do
		received = recvmsg(channel, &message, MSG_WAITALL);
	while (received < 0 && errno == EINTR);
	if (received != sizeof header || header.length >= sizeof record->text)
		return false;
	record->kind = (enum wire_kind)header.kind;
	record->number = header.number;
	record->descriptor = -1;
	record->text[header.length] = '\0';
	if (CMSG_FIRSTHDR(&message))
		memcpy(&record->descriptor, CMSG_DATA(&ancillary.alignment), sizeof(int));
	close_on_exec(record->descriptor);
	return header.length == 0 ||
	       recv(channel, record->text, header.length, MSG_WAITALL) == (ssize_t)header.length;
}

int socket_open(int family)
{
	return close_on_exec(socket(family, SOCK_STREAM, 0));
}

bool socket_pair(int pair[2])
{
	if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair) < 0)
		return false;
	close_on_exec(pair[0]);
	close_on_exec(pair[1]);
	return true;
}

static socklen_t loopback_address(int family, uint16_t port, union loopback *address)
{
	memset(address, 0, sizeof *address);
	address->any.sa_family = (sa_family_t)family;
	if (family == AF_INET6) {
		address->v6.sin6_port = htons(port);
		address->v6.sin6_addr = in6addr_loopback;
		return sizeof address->v6;
	}
	address->v4.sin_port = htons(port);
	address->v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
	return sizeof address->v4;
}

int socket_listen_loopback(int family, uint16_t *port)
{
	union loopback address;
	socklen_t length = loopback_address(family, *port, &address);
	int listener = socket_open(family), yes = 1;

	if (listener < 0)
		return -1;
#ifdef TCP_CONGESTION
	/* Loopback loses nothing, and a default such as BBR would pace it with timers. */
	setsockopt(listener, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
#endif
	if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes) < 0 ||
	    bind(listener, &address.any, length) < 0 || listen(listener, BACKLOG) < 0 ||
	    getsockname(listener, &address.any, &length) < 0) {
		descriptor_close(&listener);
		return -1;
	}
	*port = ntohs(family == AF_INET6 ? address.v6.sin6_port : address.v4.sin_port);
	descriptor_set_blocking(listener, false);
	return listener;
}

bool socket_port_is_taken(uint16_t port)
{
	union loopback address;
	const socklen_t length = loopback_address(AF_INET, port, &address);
	int trial = socket_open(AF_INET);

	setsockopt(trial, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
	const bool taken = bind(trial, &address.any, length) < 0 && errno == EADDRINUSE;
	descriptor_close(&trial);
	return taken;
}

bool socket_connect_loopback(int descriptor, int family, uint16_t port)
{
	union loopback address;
	socklen_t length = loopback_address(family, port, &address);

	return connect(descriptor, &address.any, length) == 0;
}

bool socket_send_all(int descriptor, const void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t sent =
			send(descriptor, (const char *)bytes + done, length - done, MSG_NOSIGNAL);

		if (sent < 0 && errno != EINTR)
			return false;
		done += sent > 0 ? (size_t)sent : 0;
	}
	return true;
}

void descriptor_set_blocking(int descriptor, bool blocking)
{
	fcntl(descriptor, F_SETFL, blocking ? 0 : O_NONBLOCK);
}

void descriptor_close(int *descriptor)
{
	int error = errno;

	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
	errno = error;
}

int64_t monotonic_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}
