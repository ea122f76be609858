/* The listening sockets from their making until the proxy takes them, and the proxy's end. */
#include "base/own_path.h"
#include "runtime/network/state.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROGRAM_PATH "../libexec/cmdcheck/polrun-proxy"

enum {
	INNER_PROXY_PORT = 61080, /* above the ephemeral range, and no tool's default */
	STOP_TIMEOUT_MS = 1000,
	CATCH_UP_LIMIT = 1000,
};

static bool needs_proxy(const struct network_options *options)
{
	if (options->mode == NETWORK_OFF)
		return false;
	/* Even under `open`, the company proxy's password stays outside. */
	return network_is_confined(options->rules, options->mode) ||
	       network_upstream_has_credentials();
}

const char *network_program(struct arena *arena)
{
	const char *self = path_of_own_program(arena);

	/* Where it isn't known, a path that can't exist. */
	return path_clean(arena, self ? path_parent(arena, self) : "/dev/null/bin", PROGRAM_PATH);
}

static const char *listen_on_host(struct network *network, enum wire_kind kind, uint16_t *port)
{
	int descriptor = socket_listen_loopback(AF_INET, port);

	if (descriptor < 0)
		return arena_printf(network->arena, "can't listen on 127.0.0.1:%u: %s", *port,
		                    strerror(errno));
	if (network->options.shared)
		VECTOR_PUSH(network->arena, network->entrances,
		            (struct listener){kind, *port, descriptor});
	else
		VECTOR_PUSH(network->arena, network->listeners,
		            (struct listener){kind, *port, descriptor});
	return NULL;
}

static const char *prepare_ports(struct network *network, bool proxied)
{
	const struct network_options *options = &network->options;
	struct port_set taken;

	if (options->rules->host_ports.count > PORT_LIMIT || options->publish.count > PORT_LIMIT)
		return arena_printf(
			network->arena,
			"sandbox.network.hostPorts and --publish take at most %d ports each",
			PORT_LIMIT);
	VECTOR_EACH(port, options->rules->host_ports)
		port_set_add(&network->own_ports, *port);
	taken = network->own_ports;
	VECTOR_EACH(port, options->publish) {
		if (port_set_has(&network->own_ports, *port))
			return arena_printf(
				network->arena,
				"can't publish port %u: it is in sandbox.network.hostPorts", *port);
		if (port_set_has(&taken, *port))
			continue;

		const char *problem = listen_on_host(network, WIRE_PUBLISHED, port);

		if (problem)
			return problem;
		port_set_add(&taken, *port);
		VECTOR_PUSH(network->arena, network->report.published, *port);
	}
	if (proxied) {
		network->proxy_port = INNER_PROXY_PORT;
		while (port_set_has(&taken, network->proxy_port))
			network->proxy_port++;
		port_set_add(&network->own_ports, network->proxy_port);
	}
	if (!socket_pair(network->handover))
		return arena_printf(network->arena, "can't make a socket pair: %s",
		                    strerror(errno));
	return NULL;
}

const char *network_prepare(struct arena *arena, const struct network_options *options,
                            struct network **result)
{
	struct network *network = *result = ARENA_NEW(arena, struct network);
	bool proxied = needs_proxy(options);
	bool forwards = options->own_namespace &&
	                (options->publish.count || options->rules->host_ports.count);

	network->arena = arena;
	network->options = *options;
	network->handover[0] = network->handover[1] = network->namespace = network->control = -1;
	network->unused_control = -1;
	network->tables = NO_PORT_TABLES;
	if ((proxied || forwards) && access(options->program, X_OK) < 0)
		return arena_printf(arena, "can't run the proxy, %s: %s", options->program,
		                    strerror(errno));
	/* Started later, it could be a program of the command's, and would run outside the walls.
	 */
	if (options->program_is_exposed &&
	    (proxied || forwards ||
	     (options->own_namespace && options->rules->allow_local_binding)))
		network_spawn_proxy(network);
	if (options->own_namespace)
		return prepare_ports(network, proxied);
	return proxied ? listen_on_host(network, WIRE_PROXY, &network->proxy_port) : NULL;
}

uint16_t network_proxy_port(const struct network *network)
{
	return network->proxy_port;
}

static bool hand_over(struct network *network, enum wire_kind kind, uint16_t port, int descriptor)
{
	bool sent =
		descriptor >= 0 && wire_send(network->handover[1], kind, port, NULL, descriptor);

	descriptor_close(&descriptor);
	return sent;
}

/* Only a kernel that can't be asked for its listeners needs them. */
static bool hand_over_tables(struct network *network, int handle)
{
	struct port_set found;
	bool sent = false;

	if (network->options.shared || !network->options.rules->allow_local_binding ||
	    namespace_listeners(handle, &network->own_ports, &found))
		return true;
	const struct port_tables tables = port_tables_open("/proc/self/net");
	for (size_t i = 0; i < COUNT_OF(tables.files); i++)
		sent |= hand_over(network, WIRE_PORT_TABLE, (uint16_t)i, tables.files[i]);
	return sent;
}

const char *network_enter(struct network *network)
{
	if (!network->options.own_namespace)
		return NULL;
	const int handle = namespace_open();
	if (handle >= 0 && !hand_over_tables(network, handle))
		return "can't see which ports to publish: there is neither the kernel module tcp_diag "
		       "nor /proc/self/net/tcp (sandbox.network.allowLocalBinding)";
	if (!hand_over(network, WIRE_NAMESPACE, 0, handle))
		return arena_printf(network->arena, "can't bring loopback up: %s", strerror(errno));
	/* The keeper must not wait long for a supervisor that has been stopped. */
	if (network->options.shared) {
		const struct timeval patience = {.tv_sec = 1};
		setsockopt(network->handover[1], SOL_SOCKET, SO_RCVTIMEO, &patience,
		           sizeof patience);
		setsockopt(network->handover[1], SOL_SOCKET, SO_SNDTIMEO, &patience,
		           sizeof patience);
	}
	for (size_t i = 0; !network->options.shared && i < network->own_ports.count; i++) {
		uint16_t port = network->own_ports.ports[i];
		enum wire_kind kind = port == network->proxy_port ? WIRE_PROXY : WIRE_HOST_PORT;

		if (!hand_over(network, kind, port, socket_listen_loopback(AF_INET, &port)))
			return arena_printf(network->arena, "can't listen on port %u inside: %s",
			                    port, strerror(errno));
		/* Some clients take "localhost" for ::1 alone. A kernel may lack IPv6. */
		if (kind == WIRE_HOST_PORT)
			hand_over(network, kind, port, socket_listen_loopback(AF_INET6, &port));
	}
	if (!wire_send(network->handover[1], WIRE_END, 0, NULL, -1))
		return arena_printf(network->arena, "can't reach the supervisor: %s",
		                    strerror(errno));
	return NULL;
}

static void receive_socket(struct network *network)
{
	struct wire_record record;

	if (!wire_receive(network->handover[0], &record)) {
		descriptor_close(&network->handover[0]);
	} else if (network->keeper_is_ready) {
		shared_serve_keeper(network, &record);
	} else if (record.kind == WIRE_END && network->options.shared) {
		network->keeper_is_ready = true;
	} else if (record.kind == WIRE_END) {
		descriptor_close(&network->handover[0]);
		if (network->namespace >= 0 && network->options.rules->allow_local_binding)
			network->next_look = monotonic_ms() + PORT_WATCH_MS;
	} else if (record.kind == WIRE_NAMESPACE) {
		network->namespace = record.descriptor;
	} else if (record.kind == WIRE_PORT_TABLE &&
	           record.number < COUNT_OF(network->tables.files)) {
		network->tables.files[record.number] = record.descriptor;
	} else {
		VECTOR_PUSH(
			network->arena, network->listeners,
			(struct listener){record.kind, (uint16_t)record.number, record.descriptor});
	}
}

/* With our copies closed, a connection is refused rather than left waiting if the proxy is gone. */
static void release_sockets(struct network *network)
{
	VECTOR_EACH(listener, network->listeners)
		descriptor_close(&listener->descriptor);
	network->listeners.count = 0;
	descriptor_close(&network->namespace);
	port_tables_close(&network->tables);
	network->next_look = 0;
}

static void record_failure(struct network *network, const char *what, const char *why)
{
	struct event event = {0};

	event_set(&event, EVENT_PROXY, "polrun-proxy %s: %s", what, why);
	event_record(network->arena, &event, &network->report);
}

void network_note_attempt(struct network *network)
{
	struct event event = {0};

	event_set(&event, EVENT_DIRECT, "%s",
	          network->proxy_port
	                  ? "it went around the proxy, and sandbox.network.mode isn't open"
	                  : "sandbox.network.mode is off");
	event_record(network->arena, &event, &network->report);
}

void network_use_proxy(struct network *network)
{
	int error = network_start_proxy(network);

	network->proxy_was_started = true;
	if (error)
		record_failure(network, "didn't start", strerror(error));
	release_sockets(network);
}

static void receive_event(struct network *network)
{
	struct event event;
	ssize_t received = recv(network->control, &event, sizeof event, MSG_WAITALL);

	if (received < 0 && errno == EINTR)
		return;
	if (received != sizeof event || event.kind == EVENT_NONE || event.kind >= EVENT_KINDS) {
		descriptor_close(&network->control);
		return;
	}
	event.endpoint.host[DOMAIN_SIZE - 1] = event.detail[sizeof event.detail - 1] = '\0';
	event_record(network->arena, &event, &network->report);
}

static bool has_port_to_publish(struct network *network)
{
	struct port_set found;

	if (!network->next_look || monotonic_ms() < network->next_look)
		return false;
	if (!namespace_find_listeners(network->namespace, &network->tables, &network->own_ports,
	                              &found)) {
		network->next_look = 0;
		return false;
	}
	network->next_look = monotonic_ms() + PORT_WATCH_MS;
	return found.count > 0;
}

static void wait_for(struct network *network, int descriptor)
{
	VECTOR_PUSH(network->arena, network->waiting, (struct pollfd){descriptor, POLLIN, 0});
}

/* Serves one of our descriptors, since serving one may close another. */
static void serve(struct network *network, int descriptor)
{
	if (descriptor == network->handover[0]) {
		receive_socket(network);
	} else if (descriptor == network->control) {
		receive_event(network);
	} else if (!network->options.shared) {
		network_use_proxy(network);
	} else {
		VECTOR_EACH(entrance, network->entrances)
			if (entrance->descriptor == descriptor)
				shared_accept(network, *entrance);
	}
}

int network_poll(struct network *network, struct pollfd *descriptors, size_t count, int timeout_ms)
{
	int called = -1;

	descriptor_close(&network->handover[1]);
	network->waiting.count = 0;
	for (size_t i = 0; i < count; i++)
		VECTOR_PUSH(network->arena, network->waiting, descriptors[i]);
	wait_for(network, network->handover[0]);
	wait_for(network, network->control);
	if (network->handover[0] < 0)
		VECTOR_EACH(listener, network->listeners)
			wait_for(network, listener->descriptor);
	if (network->keeper_is_ready)
		VECTOR_EACH(entrance, network->entrances)
			wait_for(network, entrance->descriptor);
	if (network->next_look && (timeout_ms < 0 || timeout_ms > PORT_WATCH_MS))
		timeout_ms = PORT_WATCH_MS;

	int ready = poll(network->waiting.items, (nfds_t)network->waiting.count, timeout_ms);

	if (ready < 0)
		return ready;
	for (size_t i = 0; i < network->waiting.count; i++) {
		if (i < count) {
			descriptors[i].revents = network->waiting.items[i].revents;
		} else if (network->waiting.items[i].revents) {
			called = called < 0 ? network->waiting.items[i].fd : called;
			ready--;
		}
	}
	if (called >= 0)
		serve(network, called);
	else if (has_port_to_publish(network))
		network_use_proxy(network);
	return ready;
}

static bool is_readable(int descriptor)
{
	return poll(&(struct pollfd){descriptor, POLLIN, 0}, 1, 0) > 0;
}

/* What goes on running may go on talking, so there is a limit. */
const struct network_report *network_catch_up(struct network *network)
{
	for (int i = 0; i < CATCH_UP_LIMIT && is_readable(network->handover[0]); i++)
		receive_socket(network);
	for (int i = 0; i < CATCH_UP_LIMIT && is_readable(network->control); i++)
		receive_event(network);
	return &network->report;
}

const struct network_report *network_stop(struct network *network)
{
	int64_t deadline = monotonic_ms() + STOP_TIMEOUT_MS;
	int status;

	if (network->options.shared)
		network_catch_up(network);
	VECTOR_EACH(entrance, network->entrances)
		close(entrance->descriptor);
	network->entrances.count = 0;
	descriptor_close(&network->handover[0]);
	descriptor_close(&network->handover[1]);
	descriptor_close(&network->unused_control);
	release_sockets(network);
	if (!network->proxy)
		return &network->report;
	shutdown(network->control, SHUT_WR);
	while (network->control >= 0 && monotonic_ms() < deadline)
		if (poll(&(struct pollfd){network->control, POLLIN, 0}, 1, PORT_WATCH_MS) > 0)
			receive_event(network);
	descriptor_close(&network->control);
	/* Its whole group: a package manager may still be answering. */
	kill(-network->proxy, SIGKILL);
	if (waitpid(network->proxy, &status, 0) > 0 && WIFSIGNALED(status) &&
	    WTERMSIG(status) != SIGKILL)
		record_failure(network, "ended early", strsignal(WTERMSIG(status)));
	network->proxy = 0;
	return &network->report;
}
