/* A chat's sandbox, as cmdcheck sees it. polrun starts its holder, and lists what keeps running. */
#pragma once

#include "analyzer/decision/checker.h"

#include <sys/types.h>
#include <time.h>

/* A command that keeps running. */
struct chat_command {
	pid_t id; /* of its supervisor, outside the sandbox */
	const char *chat, *workspace, *folder, *command;
	time_t started;
	port_numbers ports; /* published on the host */
	const char *record; /* its file */
};

typedef VECTOR(struct chat_command) chat_commands;

#define CHAT_TIGHTENED "the policy has become stricter, so this chat's running commands were ended"

/*
 * Before a command of the checker's chat starts: ends the chat's holder if the policy has become
 * stricter since the last command. Returns whether that ended a command. TMPDIR stays.
 */
bool chat_enter(struct arena *arena, const struct checker *checker);

/*
 * Ends the checker's chat in all its workspaces: its processes, its temporary files and its saved
 * answers. The checker need only be located. Returns NULL, or what failed.
 */
const char *chat_end(struct arena *arena, const struct checker *checker);

/* What runs in one chat, or with NULL in all, oldest first. Returns 0 or an errno value. */
int chat_list(struct arena *arena, const struct path_roots *roots, const char *id,
              chat_commands *commands);
/* Sends SIGTERM, and later SIGKILL. Returns whether all of them have ended. */
bool chat_stop(const chat_commands *commands);

/* Whether it runs a program that asks which process has a socket or a file open. */
bool chat_looks_for_owners(const struct answer *answer);
/* After a command that asks which process has a file open: why it can't know. Or NULL. */
const char *chat_blind_spot(struct arena *arena, const struct checker *checker,
                            const struct answer *answer);

/* For a question about a command that starts something in the background: how long that runs. */
const char *chat_lifetime_text(const struct checker *checker, const struct answer *answer,
                               bool in_background);
