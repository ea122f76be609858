/* The answer to a host's call. The hook and the wrapper both get it here, so they can't differ. */
#pragma once

#include "cmdcheck/hosts/host.h"

/* Both return NULL, or what is wrong, ready to print. */
const char *host_call_open(struct arena *arena, const struct host_call *call,
                           const struct checker **checker);
/* Under the policy and the host's own rules. */
const char *host_call_answer(struct arena *arena, const struct checker *checker,
                             const struct host_call *call, const struct answer **answer);
