/*
 * polrun-proxy runs outside the command's sandbox and reads what the command sends, so it has walls
 * of its own (confine.c) and all that it holds is bounded. One thread accepts connections
 * (serve.c), and each connection has its own (session.c).
 */
#pragma once

#include "runtime/network/managers.h"
#include "runtime/network/namespace.h"
#include "runtime/proxy/ask.h"
#include "runtime/proxy/stream.h"
#include "runtime/proxy/upstream.h"

#include <stdatomic.h>
#include <sys/types.h>

enum { CONNECTION_LIMIT = 2048, HANDSHAKE_SECONDS = 60 };

struct entrance {
	enum wire_kind kind;
	uint16_t port;
	int descriptor; /* -1 while an automatic one can't be opened */
	bool automatic;
};

/* Makes sockets inside the sandbox's namespace, for connections to published ports. */
struct inside {
	pthread_mutex_t lock;
	int channel;
	pid_t process;
};

struct proxy {
	/* Fixed before any thread starts. */
	struct arena arena;
	int control, namespace;
	struct port_tables tables;
	struct network_rules rules;
	const char *managers[MANAGER_COUNT];
	struct upstreams upstreams;
	struct port_set fixed_ports; /* never published automatically */

	/* The accepting thread's own. */
	VECTOR(struct entrance) entrances;

	/* Shared. */
	atomic_int connections;
	pthread_mutex_t control_lock;
	struct asker asker;
	struct inside inside;
};

/* serve.c: until the supervisor closes `control`. Returns the exit status. */
int proxy_serve(struct proxy *proxy, int control);
void proxy_report(struct proxy *proxy, const struct event *event);

/* session.c: serves one accepted connection on a new thread, and closes it. */
void session_start(struct proxy *proxy, const struct entrance *entrance, int client);

/*
 * route.c: judges event->endpoint and opens `server` to it, or fills the event. For a plain request
 * that goes by a company proxy, *proxy_headers becomes what that needs; otherwise NULL.
 */
bool route_open(struct proxy *proxy, struct arena *arena, bool tunnel, struct stream *server,
                const char **proxy_headers, struct event *event);

/* publish.c */
void inside_start(struct inside *inside, int namespace);
/* A new socket in the sandbox's namespace, or -1. */
int inside_socket(struct inside *inside, int family);
void inside_stop(struct inside *inside);
/* Opens and closes automatic entrances to match what listens inside. */
void publish_refresh(struct proxy *proxy);

/* tunnel.c: joins standard input and output to a host, from inside. Returns NULL or the failure. */
const char *tunnel_standard_streams(struct arena *arena, const char *host, const char *port);
