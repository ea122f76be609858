/*
 * polrun's side of the network. It makes the listening sockets, and starts the proxy program when
 * one of them is first used; it never reads a byte that the command sends.
 *
 * In order: network_prepare(), then start the child, which calls network_enter(); the supervisor
 * waits with network_poll() and ends with network_stop(). A returned string says what failed.
 */
#pragma once

#include "policy/rules/domain.h"

#include <poll.h>

struct network_options {
	const struct network_rules *rules;
	enum network_mode mode;         /* in force, after --network */
	bool own_namespace;             /* false on macOS, under degraded walls, and for `open` */
	bool in_chat;                   /* the command may outlive its caller */
	bool shared;                    /* that namespace is a chat's; see shared.h */
	VECTOR(uint16_t) publish;       /* --publish */
	int question_fd, answer_fd;     /* --ask-fd; -1 if there is nobody to ask */
	const struct path_roots *roots; /* no program in a writable place is run outside */
	const struct filesystem_rules *filesystem;
	const char *program;     /* from network_program() */
	bool program_is_exposed; /* the command could replace it */
};

/* Each is listed once, however often it happened. */
struct network_refusal {
	struct endpoint endpoint;
	const char *reason;  /* a code from event.c's table */
	const char *setting; /* the policy's key that reopens it, or NULL */
	const char *message; /* the whole of it in words, safe for a terminal */
	uint32_t count;
};

struct network_report {
	VECTOR(struct network_refusal) refusals;
	uint32_t unlisted_refusals; /* those past the list's limit */
	VECTOR(uint16_t) published;
	port_numbers refused_ports; /* of a chat's loopback, where nothing listened */
};

struct network;

/* Every descriptor that it opens is close-on-exec. */
const char *network_prepare(struct arena *arena, const struct network_options *options,
                            struct network **result);
/* The proxy's port on 127.0.0.1, or 0. Without a namespace, allow only it and hostPorts. */
uint16_t network_proxy_port(const struct network *network);
/* The proxy program. ssh runs it inside the walls, so it must stay readable there. */
const char *network_program(struct arena *arena);
/* Edits the command's NAME=value list: the host's proxy variables go, and ours come. */
void network_edit_environment(const struct network *network, bool jvms_find_proxy,
                              string_list *environment);

/*
 * In the child, inside the new network namespace, with its capabilities and before Landlock and
 * the filter: brings loopback up and hands sockets to the supervisor. Without a namespace it does
 * nothing. Afterwards the child may close every descriptor.
 */
const char *network_enter(struct network *network);

/*
 * poll() that also serves the network. It may return 0 before the time-out, so call it in a loop.
 * The proxy is a child of the caller's, which network_stop() reaps: don't wait for "any child".
 */
int network_poll(struct network *network, struct pollfd *descriptors, size_t count, int timeout_ms);
/* Takes in all that the keeper and the proxy have said so far. */
const struct network_report *network_catch_up(struct network *network);
/* In a chat: the ports that are open on the host now, and a number that changes when they do. */
port_numbers network_open_ports(struct arena *arena, const struct network *network);
size_t network_port_changes(const struct network *network);
/* Notes that the command tried to reach an address without the proxy. */
void network_note_attempt(struct network *network);
/* Ends the proxy and all its connections. (They also end if the supervisor is killed.) */
const struct network_report *network_stop(struct network *network);
/* For the line after a failed command; NULL if nothing was refused. */
const char *network_hint(struct arena *arena, const struct network_report *report);
