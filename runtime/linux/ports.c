/*
 * A command's calls to bind(), listen() and connect() in a chat. The command could change a call's
 * address after it was read, so whatever opens something is done here, on a copy of its socket.
 * A call that is let through meets only the ordinary walls.
 */
#include "runtime/linux/chat.h"
#include "runtime/network/shared.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/openat2.h>

enum {
	LET_THROUGH = -1, /* beside 0 and the errno values, as an answer */
	PATIENCE_MS = 100,
	LOOK_MS = 1000, /* for closed listeners, on a kernel that doesn't announce them */
	DNS_PORT = 53,
	OWN_SOCKET_COUNT = 64,
};

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un local;
	char room_for_a_final_zero[sizeof(struct sockaddr_un) + 1];
};

struct ports {
	const struct walls *walls;
	struct network *network;
	int diag, closings; /* each is opened when it is first needed */
	struct port_set published, reached, refused;
	bool tried_to_leave;
	int64_t next_look;
	ino_t own_sockets[OWN_SOCKET_COUNT]; /* the unix sockets that it listened on last */
	size_t own_socket_count;
};

/* One call, with what has been found out about it. */
struct request {
	struct ports *ports;
	const struct call *call;
	union address address;
	socklen_t length;
	int socket; /* a copy of the command's, or -1 */
};

static void interrupt(int number)
{
	(void)number;
}

struct ports *ports_begin(const struct walls *walls)
{
	struct ports *ports = ARENA_NEW(walls->launch->arena, struct ports);

	*ports = (struct ports){walls, walls->launch->network, .diag = -1, .closings = -1};
	return ports;
}

/* The command chooses whether its socket blocks, and the keeper has other things to watch. */
static void limit_waiting(bool limited)
{
	const struct timeval period = {0, limited ? PATIENCE_MS * 1000 : 0};
	sigset_t alarm;

	sigemptyset(&alarm);
	sigaddset(&alarm, SIGALRM);
	sigaction(SIGALRM, &(struct sigaction){.sa_handler = interrupt}, NULL);
	setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
	sigprocmask(limited ? SIG_UNBLOCK : SIG_BLOCK, &alarm, NULL);
}

static int connect_briefly(int socket, const union address *address, socklen_t length)
{
	limit_waiting(true);
	const int error = connect(socket, &address->any, length) == 0 ? 0 : errno;
	limit_waiting(false);
	return error == EINTR ? EAGAIN : error;
}

static int diag_of(struct ports *ports)
{
	return ports->diag >= 0 ? ports->diag : (ports->diag = namespace_open());
}

static int option_of(int socket, int name)
{
	int value = -1;

	getsockopt(socket, SOL_SOCKET, name, &value, &(socklen_t){sizeof value});
	return value;
}

/* Returns the socket's protocol, or -1. */
static int take_socket(struct request *request)
{
	struct chat *chat = request->ports->walls->chat;

	chat_identify(chat, request->call->thread);
	int process = platform_watch_process(chat->last_process);
	request->socket = (int)syscall(SYS_pidfd_getfd, process, request->call->arguments[0], 0);
	descriptor_close(&process);
	return calls_is_waiting(chat->listener, request->call)
	               ? option_of(request->socket, SO_PROTOCOL)
	               : -1;
}

/* 0 for an address of another family. */
static uint16_t port_of(const union address *address)
{
	return address->any.sa_family == AF_INET    ? ntohs(address->v4.sin_port)
	       : address->any.sa_family == AF_INET6 ? ntohs(address->v6.sin6_port)
	                                            : 0;
}

/* An IPv4 address that is written as IPv6 becomes plain. */
static union address plain(union address address)
{
	union address v4 = {.v4 = {.sin_family = AF_INET, .sin_port = address.v6.sin6_port}};

	if (address.any.sa_family != AF_INET6 || !IN6_IS_ADDR_V4MAPPED(&address.v6.sin6_addr))
		return address;
	memcpy(&v4.v4.sin_addr, &address.v6.sin6_addr.s6_addr[12], sizeof v4.v4.sin_addr);
	return v4;
}

/* 127.0.0.1, ::1, and the addresses of all zeros, which lead there too. */
static bool is_localhost(const union address *address)
{
	if (address->any.sa_family == AF_INET6)
		return IN6_IS_ADDR_LOOPBACK(&address->v6.sin6_addr) ||
		       IN6_IS_ADDR_UNSPECIFIED(&address->v6.sin6_addr);
	return address->v4.sin_addr.s_addr == htonl(INADDR_LOOPBACK) ||
	       address->v4.sin_addr.s_addr == htonl(INADDR_ANY);
}

static bool is_peer(int connection, int socket)
{
	union address near = {0}, far = {0};

	if (getsockname(socket, &near.any, &(socklen_t){sizeof near}) != 0 ||
	    getpeername(connection, &far.any, &(socklen_t){sizeof far}) != 0)
		return false;
	near = plain(near);
	return near.any.sa_family == far.any.sa_family && port_of(&near) == port_of(&far) &&
	       (near.any.sa_family == AF_INET
	                ? near.v4.sin_addr.s_addr == far.v4.sin_addr.s_addr
	                : IN6_ARE_ADDR_EQUAL(&near.v6.sin6_addr, &far.v6.sin6_addr));
}

static int accept_peer(int listener, int socket)
{
	const int64_t deadline = monotonic_ms() + PATIENCE_MS;

	while (poll(&(struct pollfd){listener, POLLIN, 0}, 1, PATIENCE_MS) > 0) {
		int connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
		if (is_peer(connection, socket))
			return connection;
		descriptor_close(&connection);
		if (monotonic_ms() > deadline)
			break;
	}
	return -1;
}

/* Connects the socket to a listener that exists for this call alone, and passes the far end on. */
static int connect_granted(struct request *request, int family, uint16_t granted)
{
	union address peer;
	uint16_t port = 0;

	/* Programs call connect() again to learn how the first call went. */
	if (getpeername(request->socket, &peer.any, &(socklen_t){sizeof peer}) == 0)
		return LET_THROUGH;
	int listener = socket_listen_loopback(family, &port);
	if (listener < 0)
		return errno;
	request->address.v4.sin_port = htons(port); /* sin6_port is in the same place */
	int error = connect_briefly(request->socket, &request->address, request->length);
	if (!error || error == EINPROGRESS) {
		int connection = accept_peer(listener, request->socket);
		if (!shared_pass_connection(request->ports->network, granted, connection))
			error = ECONNREFUSED;
		descriptor_close(&connection);
	}
	close(listener);
	return error;
}

/* A port that refuses may be one that the host listens on, which the user can then grant. */
static void note_if_refused(struct ports *ports, uint16_t port)
{
	const bool refused = !listeners_have_port(diag_of(ports), port);

	if (refused != port_set_has(&ports->refused, port))
		shared_note_port(ports->network, port, refused);
	if (!refused)
		port_set_remove(&ports->refused, port);
	port_set_add(refused ? &ports->refused : &ports->reached, port);
}

static int answer_connect(struct request *request)
{
	struct ports *ports = request->ports;
	const union address target = plain(request->address);
	const uint16_t port = port_of(&target);
	const bool on_loopback = target.any.sa_family == AF_INET &&
	                         ntohl(target.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;

	if (!port)
		return LET_THROUGH;
	ports->tried_to_leave |= port == DNS_PORT || !(on_loopback || is_localhost(&target));
	if (!is_localhost(&target) || port_set_has(&ports->reached, port) ||
	    take_socket(request) != IPPROTO_TCP)
		return LET_THROUGH;
	if (shared_is_granted(ports->network, port))
		return connect_granted(request, target.any.sa_family, port);
	note_if_refused(ports, port);
	return LET_THROUGH;
}

static int open_socket_file(const struct request *request)
{
	const struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_MAGICLINKS};
	char path[32];

	snprintf(path, sizeof path, "%d/cwd", request->call->thread);
	int folder = openat(request->ports->walls->chat->host_proc, path, O_PATH | O_CLOEXEC);
	const int file = (int)syscall(SYS_openat2, folder, request->address.local.sun_path, &how,
	                              sizeof how);
	descriptor_close(&folder);
	return file;
}

static bool is_own_socket(const struct ports *ports, ino_t socket)
{
	for (size_t i = 0; i < OWN_SOCKET_COUNT; i++)
		if (ports->own_sockets[i] == socket)
			return true;
	return false;
}

/* Landlock takes another command's socket for one of the host's. */
static int answer_connect_file(struct request *request)
{
	struct ports *ports = request->ports;
	union address through = {.local.sun_family = AF_UNIX};
	int answer = LET_THROUGH;

	if (!*request->address.local.sun_path || ports->walls->landlock < ABI_SOCKET_FILES)
		return LET_THROUGH;
	int file = open_socket_file(request);
	const ino_t server = file < 0 ? 0 : listeners_socket_at(diag_of(ports), file);
	/* Through the descriptor, so that the path can't be swapped meanwhile. */
	snprintf(through.local.sun_path, sizeof through.local.sun_path, "self/fd/%d", file);
	if (server && !is_own_socket(ports, server) && take_socket(request) >= 0 &&
	    fchdir(ports->walls->chat->host_proc) == 0) {
		answer = connect_briefly(request->socket, &through, sizeof through.local);
		(void)!chdir("/");
	}
	descriptor_close(&file);
	return answer;
}

static void withdraw_closed(struct ports *ports)
{
	for (size_t i = ports->published.count; i-- > 0;) {
		const uint16_t port = ports->published.ports[i];
		if (listeners_have_port(diag_of(ports), port))
			continue;
		shared_withdraw(ports->network, port);
		port_set_remove(&ports->published, port);
	}
	ports->next_look = monotonic_ms() + LOOK_MS;
}

/* A port that is taken on the host is taken here too, so a server says so or picks another. */
static int answer_bind(struct request *request)
{
	struct ports *ports = request->ports;
	const uint16_t port = port_of(&request->address);

	if (!port || take_socket(request) != IPPROTO_TCP)
		return LET_THROUGH;
	if (shared_is_granted(ports->network, port))
		return EADDRINUSE;
	return !listeners_have_port(diag_of(ports), port) && shared_is_taken(ports->network, port)
	               ? EADDRINUSE
	               : LET_THROUGH;
}

static int answer_listen(struct request *request)
{
	struct ports *ports = request->ports;
	const int protocol = take_socket(request);
	struct stat status;

	if (option_of(request->socket, SO_DOMAIN) == AF_UNIX &&
	    fstat(request->socket, &status) == 0)
		ports->own_sockets[ports->own_socket_count++ % OWN_SOCKET_COUNT] = status.st_ino;
	if (protocol != IPPROTO_TCP)
		return LET_THROUGH;
	if (ports->closings < 0)
		ports->closings = listeners_watch_closing();
	/* Only afterwards is the port sure to be known. */
	if (listen(request->socket, (int)request->call->arguments[1]) != 0 ||
	    getsockname(request->socket, &request->address.any,
	                &(socklen_t){sizeof request->address}) != 0)
		return errno;
	const uint16_t port = port_of(&request->address);
	if (!port_set_has(&ports->published, port) && shared_publish(ports->network, port))
		port_set_add(&ports->published, port);
	return 0;
}

static int answer_of(struct request *request)
{
	const struct call *call = request->call;

	if (call->number == SYS_listen)
		return answer_listen(request);
	request->length = (socklen_t)call->arguments[2];
	if (request->length > sizeof request->address.local)
		request->length = sizeof request->address.local;
	if (calls_read_memory(call, 1, &request->address, request->length) != request->length)
		return LET_THROUGH;
	if (call->number == SYS_bind)
		return answer_bind(request);
	return request->address.any.sa_family == AF_UNIX ? answer_connect_file(request)
	                                                 : answer_connect(request);
}

bool ports_answer(struct ports *ports, const struct call *call)
{
	struct request request = {ports, call, .socket = -1};
	const int listener = ports->walls->chat->listener;

	if (call->number != SYS_bind && call->number != SYS_listen && call->number != SYS_connect)
		return false;
	const int answer = answer_of(&request);
	if (request.socket >= 0) {
		limit_waiting(true); /* SO_LINGER makes the last close() wait */
		close(request.socket);
		limit_waiting(false);
	}
	/* Whatever else bind() does is a name on the disk. */
	if (answer == LET_THROUGH && call->number == SYS_bind)
		return false;
	if (answer == LET_THROUGH)
		calls_answer(listener, call, 0);
	else
		calls_finish(listener, call, answer);
	return true;
}

int ports_wait_for(const struct ports *ports, struct pollfd *waited)
{
	*waited = (struct pollfd){ports->closings, POLLIN, 0};
	return ports->published.count && ports->closings < 0 ? LOOK_MS : -1;
}

void ports_serve(struct ports *ports, const struct pollfd *waited)
{
	char news;

	while (waited->revents && (recv(ports->closings, &news, 1, 0) > 0 || errno == ENOBUFS))
		;
	if (waited->revents || (ports->closings < 0 && monotonic_ms() >= ports->next_look))
		withdraw_closed(ports);
}

bool ports_saw_attempt(const struct ports *ports)
{
	return ports->tried_to_leave;
}
