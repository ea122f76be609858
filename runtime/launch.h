/* One run of polrun: what is known before the command starts, and the steps that all platforms
 * share. */
#pragma once

#include "runtime/network/network.h"
#include "runtime/options.h"
#include "runtime/plan/plan.h"

#include <signal.h>

struct launch {
	struct arena *arena;
	struct options options;
	struct bundle bundle; /* with the flags applied */
	struct path_roots roots;
	const char *folder;       /* where the command starts */
	const char *program_name; /* safe for a terminal */
	bool caps_processes; /* at the default, where that can be held; limits.processes is then 0
	                      */
	struct plan plan, before_caches;
	uint64_t unlayered_caches; /* a bit for each that can't have a private layer here */
	const char *proxy_program; /* NULL under --no-sockets */
	bool shares_network;       /* with the rest of a chat */
	struct network *network;
	uint16_t jvm_proxy_port; /* what the plan tries to tell JVMs; or 0 */
	bool jvms_find_proxy;
	string_list environment;

	pid_t caller;
	sigset_t signal_mask; /* the caller's; polrun blocks every signal while it sets up */
	int terminal;         /* the controlling terminal, or -1 */
	bool takes_terminal;  /* the command starts in its foreground */
};

/* launch.c. Each returns NULL, or what is wrong. */
const char *launch_prepare(struct launch *launch);
/* It may be called again, once more caches are known to be unlayered. */
void launch_finish_plan(struct launch *launch);
/* Makes launch->network and launch->environment. It may be called again, for other walls. */
const char *launch_connect(struct launch *launch, const char *temp, bool own_network);

/* temp.c: removes a TMPDIR that is on the disk, whatever modes the command left in it. */
void temp_remove(struct arena *arena, const char *folder);

/* environment.c */
string_list launch_environment(const struct launch *launch, const char *temp);

/* command.c: in the command's own process. Nothing here allocates, so that it may follow vfork. */

/* Its own process group, the terminal and the limits; returns what failed, and sets errno. */
const char *command_enter(const struct launch *launch, uint64_t other_processes);
typedef void command_starter(const char *path, char *const *arguments, char *const *environment,
                             const void *data);
/* Finds the program as a shell would and has `start` execute it, or exits with 126 or 127. */
_Noreturn void command_execute(const struct launch *launch, command_starter *start,
                               const void *data);
