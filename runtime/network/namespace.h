/*
 * A network namespace, held by a socket that was made inside it. Linux only: elsewhere each of
 * these fails with ENOSYS.
 */
#pragma once

#include "runtime/network/port_tables.h"
#include "runtime/network/wire.h"

enum { PORT_WATCH_MS = 100 };

struct port_set {
	size_t count;
	uint16_t ports[4 *
	               PORT_LIMIT]; /* room for our own listeners as well; the rest are dropped */
};

bool port_set_has(const struct port_set *set, uint16_t port);
void port_set_add(struct port_set *set, uint16_t port);
void port_set_remove(struct port_set *set, uint16_t port);

/* Inside a new namespace: brings loopback up and returns the handle, or -1. */
int namespace_open(void);
/* The TCP ports that something listens on, other than `ours`. It needs the module tcp_diag. */
bool namespace_listeners(int handle, const struct port_set *ours, struct port_set *found);
/* The same, from the tables if any is open. */
bool namespace_find_listeners(int handle, const struct port_tables *tables,
                              const struct port_set *ours, struct port_set *found);
/* Moves the caller, which must have one thread, inside. */
bool namespace_join(int handle);
