/*
 * The Linux back end. The supervisor starts a keeper in new namespaces, where it is process 1. The
 * keeper makes the mounts and a Landlock ruleset, then starts the command, which gives up its
 * capabilities, enters the ruleset and loads the filters before it executes anything.
 */
#pragma once

#include "runtime/linux/landlock_abi.h"
#include "runtime/platform.h"

#include <limits.h>

/* Repeats a call that a signal has interrupted. */
#define UNINTERRUPTED(call)                                                                        \
	__extension__({                                                                            \
		long result;                                                                       \
		while ((result = (call)) < 0 && errno == EINTR)                                    \
			continue;                                                                  \
		result;                                                                            \
	})

#define PRIVATE_SHM "/dev/shm"
#define PRIVATE_TEMP PRIVATE_SHM "/tmp"

/* How this launch is held, on this kernel. */
struct walls {
	struct launch *launch;
	struct chat *chat; /* NULL unless the command joins one; see chat.h */
	int landlock;      /* its ABI; 0 if there is none */
	bool namespaces, own_network;
	bool limits_ports; /* Landlock stands in for a network namespace */
	bool filters[FILTER_KIND_COUNT];
	const char *temp;
	int cache_slot;         /* -1 if the plan has no private layers */
	uint64_t failed_caches; /* set by the supervisor after NOTICE_NO_LAYERS */
	int channel;            /* the keeper's end */
	bool has_own_proc;      /* set by mounts_begin() */
	bool guards_names; /* set by start_command(): the listener hears the calls that make names
	                    */
	bool hears_opens;  /* and open() among them */
	int store;         /* set by mounts_begin(): the tmpfs that masks come from */
	int64_t built_at;  /* set by walls_build(): seconds of the real-time clock */
	int ruleset;       /* set by walls_build(), if there is Landlock */
};

enum notice_kind {
	NOTICE_NO_NAMESPACES, /* they were made, but nothing can be done in them */
	NOTICE_NO_PROC,       /* the host's /proc has to stay */
	NOTICE_NO_LAYERS,     /* for some caches */
	NOTICE_FAILED,
	/* The status of the next one says whether the keeper guards new names. */
	NOTICE_STARTED,          /* from the command itself, so that the kernel adds its number */
	NOTICE_TRIED_TO_CONNECT, /* just before the status of a failed command */
	NOTICE_REFUSAL,          /* of a protected name, just before the status */
	NOTICE_STATUS,
	/* These two carry the status too. After the second, a NOTICE_STATUS is still to come. */
	NOTICE_OTHERS_ENDED,
	NOTICE_OTHERS_GO_ON,
};

/* From the keeper to the supervisor. The other way go only a byte and the end of the stream. */
struct notice {
	enum notice_kind kind;
	int status; /* as from waitpid(); of a refusal, why the name is still there */
	char text[PATH_MAX];
	char new_name[NAME_MAX + 1]; /* of a name that was moved aside */
	bool refused;                /* the name was never made */
	uint64_t caches;             /* those that can't have a layer */
};

/* Those that return text return NULL, or what failed. */

/* keeper.c */
_Noreturn void keeper_run(struct walls *walls, uid_t user, gid_t group);

/* walls.c and start.c. On a failure, these tell the supervisor and end the keeper. */
/* For the first process of new user, PID and IPC namespaces: maps the user, and adds a network. */
void walls_set_up_namespaces(const struct walls *walls, uid_t user, gid_t group);
/* One command's walls. With namespaces, the caller has a mount namespace of its own. */
void walls_build(struct walls *walls);
bool walls_map_user(struct arena *arena, uid_t user, gid_t group);
/* `listener` gets the calls that the keeper hears, or is -1. A chat's command always has one. */
pid_t start_command(struct walls *walls, int *listener);

/* notice.c */
bool notice_send(const struct walls *walls, enum notice_kind kind, int status, const char *text);
bool notice_send_refusal(const struct walls *walls, const struct moved_name *name);
/* If there is a problem, sends it and ends the keeper. */
void notice_give_up_if(const struct walls *walls, enum notice_kind kind, const char *problem);
/* If there are any, asks for a plan without these caches' layers, and ends the keeper. */
void notice_give_up_on_caches(const struct walls *walls, uint64_t failed);
/* "can't WHAT: " and errno in words. */
const char *walls_failure(const struct walls *walls, const char *what, const char *path);

/* mounts.c */
struct mounts;
/* What fails only where the namespaces are of no use. */
const char *mounts_begin(struct walls *walls, struct mounts **result);
const char *mounts_follow_plan(struct mounts *mounts);
/* An O_PATH descriptor, or -1. A link that has appeared on the way since the plan is an error. */
int mounts_open_place(const char *path);
/* A detached copy of the mounts at and below a place, or -1. */
int mounts_copy_place(const char *path);
/* Adds a mask or a read-only wall while the command runs. A name that has gone needs none. */
bool mounts_add_wall(const struct walls *walls, const struct step *step);

/* overlays.c: sets copies[i] to a detached mount for each step i that has a layer. */
const char *overlays_copy(const struct walls *walls, int *copies);

/* landlock.c */
int landlock_abi(void);
const char *landlock_build(const struct walls *walls, int *descriptor);

/* sockets.c: marks the host's sockets that are listed and, for older kernels, those that aren't. */
void sockets_mark(struct launch *launch);
