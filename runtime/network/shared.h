/*
 * The network of a command that shares its namespace with the rest of a chat. Nothing of ours
 * listens inside. The keeper tells the supervisor what the command does, and the supervisor listens
 * on the host and hands each connection to the proxy.
 */
#pragma once

#include "runtime/network/namespace.h"
#include "runtime/network/network.h"

/* For the keeper, after network_enter(). */

/* The one descriptor that these need. */
int shared_channel(const struct network *network);
/* Whether the port is the proxy's, or one of the host's that this command may reach. */
bool shared_is_granted(const struct network *network, uint16_t port);
bool shared_pass_connection(struct network *network, uint16_t port, int connection);
/* Whether the port would be published, but is in use on the host. */
bool shared_is_taken(struct network *network, uint16_t port);
/* Returns whether the port is now open on the host. */
bool shared_publish(struct network *network, uint16_t port);
void shared_withdraw(struct network *network, uint16_t port);
/* Whether the command's last connection to this port of the loopback was refused. */
void shared_note_port(struct network *network, uint16_t port, bool refused);
