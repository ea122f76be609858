/* What the sandbox's first process, the supervisor and the proxy send each other. */
#pragma once

#include "policy/rules/domain.h"

#include <limits.h>

/* The most ports in hostPorts, given to --publish, or published automatically at one time. */
enum { PORT_LIMIT = 64 };

enum wire_kind {
	WIRE_END,
	WIRE_VERSION, /* text */
	/* Listening sockets, with their port as the number. */
	WIRE_PROXY,
	WIRE_HOST_PORT,
	WIRE_PUBLISHED,
	/* Other descriptors. */
	WIRE_NAMESPACE,  /* number: whether to publish automatically */
	WIRE_PORT_TABLE, /* number: its index in struct port_tables */
	WIRE_QUESTIONS,
	WIRE_ANSWERS,
	/* Settings, as numbers. */
	WIRE_MODE,
	WIRE_CEILING,
	WIRE_STRICT,
	WIRE_MANAGED_ONLY,
	/* Patterns; number: enum wire_layer. */
	WIRE_ALLOWED,
	WIRE_DENIED,
	WIRE_REGISTRY,
	WIRE_MANAGER, /* text: a program; number: its row of managers_table */
	/*
	 * After WIRE_END, in a chat (shared.h). The three kinds of listening sockets now carry a
	 * connection instead. These come from the keeper, with a port as the number.
	 */
	WIRE_IS_TAKEN,
	WIRE_PUBLISH,
	WIRE_WITHDRAW,
	WIRE_REFUSED,
	WIRE_REACHED,
};

enum wire_layer { WIRE_OTHER_LAYER, WIRE_MANAGED_LAYER, WIRE_USER_LAYER };

struct wire_record {
	enum wire_kind kind;
	uint32_t number;
	int descriptor; /* -1 if there is none */
	char text[PATH_MAX];
};

/* `text` may be NULL, and `descriptor` -1. */
bool wire_send(int channel, enum wire_kind kind, uint32_t number, const char *text, int descriptor);
/* False at the end of the stream, too. */
bool wire_receive(int channel, struct wire_record *record);

/* These return close-on-exec descriptors, or fail with errno set. */
int socket_open(int family);
bool socket_pair(int pair[2]);
/* A non-blocking listener on 127.0.0.1 or ::1. Port 0 is replaced by the one that was chosen. */
int socket_listen_loopback(int family, uint16_t *port);
/* Whether something else keeps us from listening on this port of 127.0.0.1. */
bool socket_port_is_taken(uint16_t port);
bool socket_connect_loopback(int descriptor, int family, uint16_t port);
bool socket_send_all(int descriptor, const void *bytes, size_t length);
void descriptor_set_blocking(int descriptor, bool blocking);
/* Leaves -1 behind, and errno as it was. */
void descriptor_close(int *descriptor);

int64_t monotonic_ms(void);
