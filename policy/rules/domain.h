/*
 * Host names: their one spelling, and what a policy's network rules say about one. The compiler,
 * the decision table and the proxy all judge names here. Nothing is looked up.
 */
#pragma once

#include "policy/rules/sandbox.h"

enum { DOMAIN_SIZE = 254 }; /* the longest name, and its NUL */

struct endpoint {
	char host[DOMAIN_SIZE]; /* normalised; an IPv6 address has no brackets */
	uint16_t port;          /* 0 if it isn't known */
};

/*
 * Lower case, without a final dot; an address in any spelling (0x7f.1, [::FFFF:7f00:1]) becomes
 * its usual one. False for anything but an ASCII name or an address.
 */
bool domain_normalize(const char *text, size_t length, char host[DOMAIN_SIZE]);
/* Whether a normalised host is an address rather than a name. */
bool domain_is_address(const char *host);
/* A policy's entry ("Name.", "*.name", "*", each perhaps with ":port") as stored; NULL if bad. */
const char *domain_pattern_normalize(struct arena *arena, const char *text);
/* "*.name" matches names under it, not itself. A pattern with a port matches that port only. */
bool domain_pattern_matches(const char *pattern, const struct endpoint *endpoint);

/* 1 to 65535 in decimal digits; 0 for anything else. */
uint16_t port_from_text(const char *text, size_t length);
/* "host", "host:port" or "[address]:port". */
bool endpoint_from_authority(const char *text, size_t length, uint16_t default_port,
                             struct endpoint *endpoint);
/* "scheme://[user@]host[:port]/…". False as well where programs would disagree about the host. */
bool endpoint_from_url(const char *url, struct endpoint *endpoint);
/* "[user@]host:path", as git, scp and rsync read it; the port is 22. */
bool endpoint_from_scp(const char *address, struct endpoint *endpoint);
/* "host:port", with brackets around an IPv6 address and without an unknown port. */
const char *endpoint_text(struct arena *arena, const struct endpoint *endpoint);

enum domain_outcome {
	DOMAIN_ALLOWED,
	DOMAIN_DENIED,   /* by deniedDomains */
	DOMAIN_OFF,      /* the mode is `off` */
	DOMAIN_UNLISTED, /* no list names it, and the policy rules out asking */
	DOMAIN_ASK,      /* no list names it; a yes may let it through */
};

struct domain_verdict {
	enum domain_outcome outcome;
	const struct domain_rule *rule; /* the entry that decided, if one did */
	const char *setting;            /* the key that decided: "sandbox.network.deniedDomains" */
};

/*
 * `mode` is the one in force. `registries` reaches the registries list, and `allowlist` reaches
 * allowedDomains too. An unknown port is caught by every denial of the name.
 */
struct domain_verdict domain_judge(const struct network_rules *rules, enum network_mode mode,
                                   const struct endpoint *endpoint);
/* Whether this entry lets its host be at a private address: exact, and the user's or managed. */
bool domain_rule_opens_private(const struct domain_rule *rule);
/* The entry of allowedDomains or registries that does so for an endpoint, or NULL. */
const struct domain_rule *domain_private_listing(const struct network_rules *rules,
                                                 const struct endpoint *endpoint);
/* `refusal` comes from address.h, for an address of the endpoint. NULL if a listing lifts it. */
const char *domain_address_refusal(const struct network_rules *rules,
                                   const struct endpoint *endpoint, const char *refusal);
/* False if the command may use the host's network as it is: `open`, with no denied name. */
bool network_is_confined(const struct network_rules *rules, enum network_mode mode);
