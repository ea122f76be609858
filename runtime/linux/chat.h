/*
 * A chat's sandbox. Its commands share the user, PID, network and IPC namespaces of one holder,
 * which is their process 1 (holder.c). Each still has its own mounts, Landlock domain and filter.
 *
 * Commands of a chat can signal each other, so a command's keeper stays outside the PID namespace,
 * where none can name it (chat.c). It knows its command's processes by their mount namespace, and
 * its seccomp listener hangs up when the last one has gone (members.c).
 *
 * No port of the shared loopback belongs to a grant. The keeper hears its own command's calls, and
 * makes the connections that this command was granted (ports.c).
 */
#pragma once

#include "runtime/linux/guard.h"

/* The holder's descriptor to which keepers send their lifelines. Only pidfd_getfd() reaches it. */
enum { HOLDER_INBOX = 4 };

/* One command's place in a chat. */
struct chat {
	int holder;    /* a pidfd */
	int inbox;     /* a copy of HOLDER_INBOX */
	int lifeline;  /* if it closes without a farewell, the holder ends the command */
	int host_proc; /* the keeper's own /proc, since the command's doesn't list it */
	int mounts;    /* the command's mount namespace */
	int listener;  /* of the command's filter */
	pid_t last_thread, last_inner_thread, last_process; /* see chat_identify() */
	struct ports *ports;                                /* NULL without the chat's network */
};

/* holder.c */
/* Returns NULL once a holder runs, or why none can. */
const char *holder_start(const struct launch *launch);

/* holder_mounts.c: in the holder's own mount namespace, before any command. NULL, or what failed.
 */
const char *holder_mount_all(const struct launch *launch);

/* chat.c. Those that return text return NULL, or what failed. */
/* In the supervisor: finds the chat's holder, or starts one. */
const char *chat_find(const struct launch *launch, struct chat **result);
/* In the keeper: joins the holder's namespaces, and makes a mount namespace of its own. */
const char *chat_join(const struct walls *walls);
/*
 * Detached copies of the mounts that holder_mount_all() made at these paths, for the command's own
 * namespace. It leaves the keeper in /.
 */
const char *chat_copy_mounts(const struct walls *walls, const char *const *paths, size_t count,
                             int *copies);
/* Lets the holder see the command's end too. */
void chat_announce(struct chat *chat, int listener);
/* Ends what is left of the command, and tells the holder. */
void chat_leave(const struct chat *chat);
/* Sets last_inner_thread (as the command's /proc numbers it) and last_process. */
void chat_identify(struct chat *chat, pid_t thread);

/* members.c: a command's processes. The caller's /proc is the chat's. */
/* Returns how many it found. */
size_t members_signal(int mounts, int number);
bool members_are_gone(int listener, int patience_ms);
/* False if some are left after a long time. `listener` may be -1. */
bool members_end(int mounts, int listener);

/* ports.c */
struct ports *ports_begin(const struct walls *walls);
/* Whether the call was one for the network. If so, it has been answered. */
bool ports_answer(struct ports *ports, const struct call *call);
/* Fills in one entry for poll(), which ports_serve() then takes. Returns the time-out. */
int ports_wait_for(const struct ports *ports, struct pollfd *waited);
void ports_serve(struct ports *ports, const struct pollfd *waited);
/* Whether the command tried to reach an address without the proxy. */
bool ports_saw_attempt(const struct ports *ports);

/* listeners.c: what listens in the caller's network namespace. */
/* `diag` is a socket from namespace_open(). */
bool listeners_have_port(int diag, uint16_t port);
/* The inode of the socket that is bound to the file that a descriptor names, or 0. */
ino_t listeners_socket_at(int diag, int file);
/* A descriptor that becomes readable when a TCP listener is closed, or -1. */
int listeners_watch_closing(void);
