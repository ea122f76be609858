/* What the supervisor needs from an operating system: runtime/linux/ or runtime/darwin/. */
#pragma once

#include "runtime/launch.h"
#include "runtime/supervise/watch.h"

/* What a sandbox holds. report.c has their names. */
enum wall {
	WALL_WRITES,       /* no content changes outside the writable places */
	WALL_METADATA,     /* nor any mode, time or attribute */
	WALL_PROTECTED,    /* protected paths and denyWrite, inside a writable place */
	WALL_SECRETS,      /* secrets and denyRead, inside a writable place too */
	WALL_PRIVATE_TEMP, /* TMPDIR and /dev/shm are nobody else's */
	WALL_NETWORK,
	WALL_LOOPBACK, /* the command has one of its own */
	WALL_HOST_SOCKETS,
	WALL_HIDDEN_PROCESSES,
	WALL_SIGNALS,
	WALL_SPECIAL_FILES, /* no writing to the host's FIFOs */
	WALL_PROCESS_LIMIT,
	WALL_SYSCALLS,
	WALL_COUNT,
};

#define WALL_BIT(wall) (1u << (wall))

struct capability {
	const char *name;
	const char *value; /* as JSON */
};

/* Filled in as far as platform_start() got. */
struct sandbox {
	pid_t command;     /* as the supervisor sees it; it leads a process group */
	int events;        /* becomes readable when platform_next_event() has something */
	pid_t keeper;      /* the platform's own process, if it has one */
	bool guards_names; /* it refuses new protected names itself, so no sweep is needed */

	bool in_chat;        /* it shares the namespaces of options.chat */
	const char *no_chat; /* why not, if that was asked for */

	unsigned missing;        /* WALL_BITs that don't hold; any needs allowDegraded */
	unsigned absent;         /* WALL_BITs that this platform never has, and no policy needs */
	const char *cause, *fix; /* why not, and what to do about it */
	bool over_quota;         /* the cause is a quota on namespaces */
	VECTOR(struct capability) capabilities;
	string_list limits; /* what can't be held here whatever the policy says, for --probe */
};

/* What became of the processes that were still running when the command ended. */
enum others { OTHERS_NONE, OTHERS_ENDED, OTHERS_GO_ON };

enum event_kind { EVENT_ENDED, EVENT_STOPPED, EVENT_FAILED, EVENT_REFUSAL };

struct event {
	enum event_kind kind;
	int status; /* as from waitpid() */
	enum others
		others; /* of EVENT_ENDED. If they go on, another follows when they have ended */
	const char *problem;    /* of EVENT_FAILED: the command never ran */
	struct moved_name name; /* of EVENT_REFUSAL */
};

/* Adds the platform's own places to the plan, before it is finished. */
void platform_mark_places(struct launch *launch);
/*
 * Calls launch_connect(), builds the walls and starts the command; for a probe, the command's
 * process exits with 0 just before it would execute. If walls are missing and the policy lacks
 * allowDegraded, it starts nothing and returns sandbox->cause. Returns NULL, or what failed.
 */
const char *platform_start(struct launch *launch, struct sandbox *sandbox);
struct event platform_next_event(struct launch *launch, struct sandbox *sandbox);
/* Starts to end every process inside. Any process that has `events` may call it. */
void platform_kill(const struct sandbox *sandbox);
/* In a chat, sends SIGTERM to every process of the command. */
void platform_terminate(const struct sandbox *sandbox);
/* Ends every process inside and waits until they are gone. */
void platform_finish(struct sandbox *sandbox);

/* polrun --hold: is a chat's holder until the chat ends. Returns NULL, or what is wrong. */
const char *platform_hold(struct arena *arena, const char *folder);

/* A descriptor that becomes readable when the process ends; -1 if it can't be watched. */
int platform_watch_process(pid_t process);
/* Renames within a folder, never onto an existing name; returns 0 or an errno value. */
int platform_rename_new(int folder, const char *from, const char *to);
