/* In a chat, a command's other processes go on after its first one has ended. */
#pragma once

#include "runtime/supervise/supervisor.h"

/*
 * Forks a supervisor that stays with them, so that their proxy and published ports keep working.
 * Either way the caller is done with the sandbox and the network. Returns NULL, or why they were
 * ended instead. `signals` is from job_catch_signals(), and `deadline` from monotonic_ms().
 */
const char *background_start(struct launch *launch, struct run *run, struct record *record,
                             int signals, int64_t deadline);
