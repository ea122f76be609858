/* The supervisor's network state, private to this folder. */
#pragma once

#include "runtime/network/event.h"
#include "runtime/network/namespace.h"

#include <sys/types.h>

struct listener {
	enum wire_kind kind;
	uint16_t port;
	int descriptor;
};

struct network {
	struct arena *arena;
	struct network_options options;
	uint16_t proxy_port;
	struct port_set own_ports;         /* those that we listen on inside */
	int handover[2];                   /* the supervisor's end, and the child's */
	VECTOR(struct listener) listeners; /* until the proxy takes them */
	int namespace;                     /* the same */
	struct port_tables tables;         /* the same */
	VECTOR(struct listener) entrances; /* in a chat: the ports that are open on the host */
	size_t port_changes;
	bool keeper_is_ready, proxy_was_started;
	int64_t next_look; /* for a port to publish; 0 if none is wanted */
	pid_t proxy;
	int spawn_error;
	int unused_control, control; /* before and after the proxy has its instructions */
	const char *search_path;     /* for package managers; NULL if none is asked */
	VECTOR(struct pollfd) waiting;
	struct network_report report;
};

/* Starts the program, once. It waits for its instructions. */
void network_spawn_proxy(struct network *network);
/* Does that, and sends it the rules and the sockets. Returns 0 or an errno value. */
int network_start_proxy(struct network *network);
/* The same, but it records a failure, and lets go of the sockets. */
void network_use_proxy(struct network *network);
/* shared.c */
void shared_serve_keeper(struct network *network, const struct wire_record *request);
void shared_accept(struct network *network, struct listener entrance);
/* Whether the name in NAME=value ends in _proxy, in either case. */
bool network_is_proxy_variable(const char *variable);
/* Whether one of the caller's proxy variables holds a user name or a password. */
bool network_upstream_has_credentials(void);
