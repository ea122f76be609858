/*
 * Where a chat's sandbox keeps its things. cmdcheck and polrun both work the paths out from here.
 *
 * A chat's folder is in protected state, where no sandboxed command can read or write. Whoever runs
 * holds a POSIX lock on a file there, so a file that a killed process left behind means nothing.
 */
#pragma once

#include "policy/rules/roots.h"
#include "policy/rules/sandbox.h"

#include <sys/types.h>

/* In a chat's folder. */
#define CHAT_HOLDER_FILE "holder"
#define CHAT_COMMANDS_FOLDER "commands" /* a JSON file for each command that keeps running */

/* The bytes of a file that are locked. */
enum chat_lock {
	CHAT_LOCK_RUNNING,
	CHAT_LOCK_TURN,   /* of the holder's file: to start a holder, or to count servers */
	CHAT_LOCK_SERVER, /* of a command's file: it counts against limits.servers */
};

/* Whether a chat gets one sandbox under these rules. */
bool chat_is_wanted(const struct sandbox_rules *rules);
/* On macOS, a chat shares its TMPDIR and keeps its processes, but its ports are the host's. */
bool chat_has_own_loopback(void);

/* The names of the folders of one chat id start with this. It has one for each workspace. */
const char *chat_name_prefix(struct arena *arena, const char *id);
const char *chat_folder(struct arena *arena, const struct path_roots *roots, const char *id);
/* The folder that holds the temp folders of all this user's chats. */
const char *chat_temp_parent(struct arena *arena, const char *state);
/* A chat's TMPDIR. The path is short, because a unix socket's path has to be. */
const char *chat_temp(struct arena *arena, const char *folder);

/* Makes the chat's folder and its TMPDIR if they aren't there. Returns NULL, or what failed. */
const char *chat_make_folders(struct arena *arena, const char *folder);
void chat_remove_folders(struct arena *arena, const char *folder);

/* The lock lasts until the process closes any descriptor of the file. */
bool chat_lock(int file, enum chat_lock lock, bool wait);
void chat_unlock(int file, enum chat_lock lock);
/* The process that holds a lock: 0 if none does, -1 if it is in another PID namespace. */
pid_t chat_lock_owner(int file, enum chat_lock lock);
