/* The company proxy that the caller's environment names. */
#pragma once

#include "policy/rules/domain.h"

struct upstream {
	bool used;
	const char *problem; /* why it can't be; nothing then goes around it */
	struct endpoint endpoint;
	const char *headers; /* its Proxy-Authorization line, or "" */
};

struct upstreams {
	struct upstream plain, tunnels;
	string_list exceptions; /* NO_PROXY */
};

void upstreams_from_environment(struct arena *arena, struct upstreams *upstreams);
/* NULL for a direct connection. */
const struct upstream *upstreams_choose(const struct upstreams *upstreams,
                                        const struct endpoint *endpoint, bool tunnel);
