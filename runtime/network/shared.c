/* The keeper's requests, and the supervisor's answers. See shared.h. */
#include "runtime/network/shared.h"

#include "runtime/network/state.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

/* How long the port of a server that has just ended may stay open on the host. */
enum { RELEASE_MS = 100, RETRY_MS = 5 };

extern char **environ;

int shared_channel(const struct network *network)
{
	return network->handover[1];
}

bool shared_is_granted(const struct network *network, uint16_t port)
{
	return port_set_has(&network->own_ports, port);
}

bool shared_pass_connection(struct network *network, uint16_t port, int connection)
{
	return connection >= 0 &&
	       wire_send(network->handover[1],
	                 port == network->proxy_port ? WIRE_PROXY : WIRE_HOST_PORT, port, NULL,
	                 connection);
}

/* The reply repeats the request for a yes, and is WIRE_END for a no. It may be an old, late one. */
static bool ask(struct network *network, enum wire_kind kind, uint16_t port)
{
	struct wire_record reply;

	if (!network->options.rules->allow_local_binding ||
	    !wire_send(network->handover[1], kind, port, NULL, -1))
		return false;
	while (wire_receive(network->handover[1], &reply))
		if (reply.number == port && (reply.kind == kind || reply.kind == WIRE_END))
			return reply.kind == kind;
	return false;
}

bool shared_is_taken(struct network *network, uint16_t port)
{
	return ask(network, WIRE_IS_TAKEN, port);
}

bool shared_publish(struct network *network, uint16_t port)
{
	return ask(network, WIRE_PUBLISH, port);
}

void shared_withdraw(struct network *network, uint16_t port)
{
	wire_send(network->handover[1], WIRE_WITHDRAW, port, NULL, -1);
}

void shared_note_port(struct network *network, uint16_t port, bool refused)
{
	wire_send(network->handover[1], refused ? WIRE_REFUSED : WIRE_REACHED, port, NULL, -1);
}

/* The rest is the supervisor's. */

static void remove_port(port_numbers *ports, uint16_t port)
{
	size_t kept = 0;

	VECTOR_EACH(each, *ports)
		if (*each != port)
			ports->items[kept++] = *each;
	ports->count = kept;
}

static struct listener *entrance_at(const struct network *network, uint16_t port)
{
	VECTOR_EACH(entrance, network->entrances)
		if (entrance->port == port)
			return entrance;
	return NULL;
}

/* While a local company proxy is down, a command published on its port would get the password. */
static bool is_company_proxys(uint16_t port)
{
	char ending[sizeof ":65535"];

	snprintf(ending, sizeof ending, ":%u", port);
	for (char **variable = environ; *variable; variable++) {
		const char *at =
			network_is_proxy_variable(*variable) ? strrchr(*variable, ':') : NULL;
		if (at && text_starts_with(at, ending) && strchr("/", at[strlen(ending)]))
			return true;
	}
	return false;
}

static int listen_when_free(uint16_t port)
{
	const int64_t deadline = monotonic_ms() + RELEASE_MS;
	int listener;

	while ((listener = socket_listen_loopback(AF_INET, &port)) < 0 && errno == EADDRINUSE &&
	       monotonic_ms() < deadline)
		poll(NULL, 0, RETRY_MS);
	return listener;
}

static void record(struct network *network, enum event_kind kind, uint16_t port, const char *why)
{
	struct event event = {.endpoint = {"127.0.0.1", port}};

	event_set(&event, kind, "%s", why);
	event_record(network->arena, &event, &network->report);
}

/* It doesn't listen, so nobody on the host takes the test for the server. */
static bool is_taken(struct network *network, uint16_t port)
{
	const int64_t deadline = monotonic_ms() + RELEASE_MS;

	while (!entrance_at(network, port) && socket_port_is_taken(port)) {
		if (monotonic_ms() >= deadline) {
			record(network, EVENT_UNPUBLISHED, port, strerror(EADDRINUSE));
			return true;
		}
		poll(NULL, 0, RETRY_MS);
	}
	return false;
}

/* A port from --publish is open already, and stays so. */
static bool publish(struct network *network, uint16_t port)
{
	if (entrance_at(network, port) || shared_is_granted(network, port) ||
	    network->entrances.count >= PORT_LIMIT || is_company_proxys(port))
		return false;
	const int listener = listen_when_free(port);
	record(network, listener < 0 ? EVENT_UNPUBLISHED : EVENT_PUBLISHED, port, strerror(errno));
	network->port_changes++;
	if (listener >= 0)
		VECTOR_PUSH(network->arena, network->entrances,
		            (struct listener){WIRE_PUBLISHED, port, listener});
	return listener >= 0;
}

static void withdraw(struct network *network, uint16_t port)
{
	struct listener *entrance = entrance_at(network, port);

	if (!entrance)
		return;
	network->port_changes++;
	close(entrance->descriptor);
	*entrance = network->entrances.items[--network->entrances.count];
}

/* A proxy that is at its limit reads nothing, and the supervisor must not wait for it. */
static void pass_to_proxy(struct network *network, struct listener connection)
{
	if (!network->proxy_was_started)
		network_use_proxy(network);
	if (poll(&(struct pollfd){network->control, POLLOUT, 0}, 1, RELEASE_MS) > 0)
		wire_send(network->control, connection.kind, connection.port, NULL,
		          connection.descriptor);
	descriptor_close(&connection.descriptor);
}

void shared_serve_keeper(struct network *network, const struct wire_record *request)
{
	const uint16_t port = (uint16_t)request->number;
	port_numbers *refused = &network->report.refused_ports;

	switch (request->kind) {
	case WIRE_IS_TAKEN:
	case WIRE_PUBLISH: {
		const bool yes =
			(request->kind == WIRE_PUBLISH ? publish : is_taken)(network, port);
		wire_send(network->handover[0], yes ? request->kind : WIRE_END, port, NULL, -1);
		break;
	}
	case WIRE_WITHDRAW:
		withdraw(network, port);
		break;
	case WIRE_REFUSED:
	case WIRE_REACHED:
		remove_port(refused, port);
		if (request->kind == WIRE_REFUSED && refused->count < PORT_LIMIT)
			VECTOR_PUSH(network->arena, *refused, port);
		break;
	case WIRE_PROXY:
	case WIRE_HOST_PORT:
		pass_to_proxy(network, (struct listener){request->kind, port, request->descriptor});
		break;
	default:
		break;
	}
}

void shared_accept(struct network *network, struct listener entrance)
{
	entrance.descriptor = accept(entrance.descriptor, NULL, NULL);
	if (entrance.descriptor < 0)
		return;
	fcntl(entrance.descriptor, F_SETFD, FD_CLOEXEC);
	pass_to_proxy(network, entrance);
}

port_numbers network_open_ports(struct arena *arena, const struct network *network)
{
	port_numbers ports = {0};

	for (size_t i = 0; network && i < network->entrances.count; i++)
		VECTOR_PUSH(arena, ports, network->entrances.items[i].port);
	return ports;
}

size_t network_port_changes(const struct network *network)
{
	return network ? network->port_changes : 0;
}
