/* Which addresses the proxy may connect to. Pure functions: nothing here touches the network. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>

/* NULL for a public address; otherwise its kind, as in "a loopback address". */
const char *address_refusal(const struct sockaddr *address);
/* The same for a normalised host. A name has none, unless it is reserved for loopback. */
const char *address_refusal_of_host(const char *host);
/* Whether a refusal is the one that an exact listing lifts; see domain_address_refusal(). */
bool address_refusal_is_private(const char *refusal);
bool address_is_loopback(const char *host);
/* Whether a normalised host is an address inside a range such as "10.0.0.0/8". */
bool address_is_within(const char *host, const char *range);
