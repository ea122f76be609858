/*
 * The walls for names that change while a command runs. They are kept by the keeper.
 *
 * Every call of the sandbox that could make a name waits for the keeper, which refuses it if the
 * name is guarded (calls.c). That check alone is no wall: another thread can change the path after
 * it was read. So the keeper also watches the folders (folders.c), and knows which calls are under
 * way (guard.c). A guarded name that appears while a call that could have made it is under way is
 * moved aside. Any other name came from outside, and gets a wall.
 *
 * Waiting for the keeper would slow down every new file, so open() does that only in a command
 * that keeps running or may write .git. In the others it counts as under way, except while they
 * sleep (sleep.c).
 */
#pragma once

#include "base/sha256.h"
#include "runtime/linux/walls.h"
#include "runtime/supervise/names.h"
#include "runtime/supervise/watch.h"

#include <poll.h>

/* What a call can do, as bits. */
enum {
	MAKES_FILE = 1 << 0,
	MAKES_FOLDER = 1 << 1,
	RENAMES = 1 << 2,
	OPENS_UNHEARD = 1 << 3, /* an open() that the keeper doesn't hear */
	MAKES_ANY = (1 << 4) - 1,
};

struct call {
	uint64_t id;
	pid_t thread;
	pid_t inner_thread; /* its number in the command's /proc, which differs in a chat */
	int number;
	unsigned effect;
	uint64_t arguments[6];
};

/* A call that was let through, and isn't known to have returned. */
struct open_call {
	struct call call;
	bool fresh;      /* made since the last tick */
	long first_time; /* the thread's user time when it was first seen running; -1 before */
};

/* A moment at which every thread of the sandbox was asleep. */
struct sleep {
	bool is_known;
	struct digest threads;
};

struct guard {
	const struct walls *walls;
	struct plan *plan;
	struct names *names; /* NULL until they are needed */
	int listener;        /* -1 where none can be had */
	int timer, changes;
	int tick_ms;
	unsigned unheard;   /* OPENS_UNHEARD, or 0 */
	struct sleep sleep; /* from before every change that is still unread */
	VECTOR(struct open_call) open_calls;
	unsigned under_way;  /* the effects of the calls whose changes may still be unread */
	unsigned since_scan; /* the effects of all calls since every folder was last read */
	bool watching, ended;
	bool blind;          /* some folder isn't watched */
	string_list folders; /* by watch descriptor */
	string_list adopted; /* made outside after the launch, and given a wall */
	moved_names refusals;
};

enum { GUARD_WAITS = 2 };

/* guard.c */
void guard_begin(struct guard *guard, const struct walls *walls, int listener);
/* Fills in GUARD_WAITS entries for poll(), which guard_serve() then takes. */
void guard_wait_for(const struct guard *guard, struct pollfd *waited);
void guard_serve(struct guard *guard, const struct pollfd *waited);
/* Answers a call that could make a name. */
void guard_answer(struct guard *guard, const struct call *call);
/* The last look before the command's status is reported. */
void guard_end(struct guard *guard);
/* Just before the keeper exits. */
void guard_close(struct guard *guard);

/* calls.c */
/* Which calls the keeper hears, as bits. With neither, the listener still shows the last exit. */
enum { HEAR_NAMES = 1 << 0, HEAR_NETWORK = 1 << 1, HEAR_OPENS = 1 << 2, HEAR_OWNERS = 1 << 3 };
/* In the command's process: loads the filter. Returns its listener, or -1. */
int calls_intercept(unsigned heard);
/* Not under another listener. It leaves a filter in the caller that allows everything. */
bool calls_can_be_intercepted(void);
void calls_prefer_same_processor(int listener);
bool calls_receive(int listener, struct call *call);
/* The guarded name that the call would make, or NULL. */
const char *calls_guarded_name(const struct guard *guard, struct arena *arena,
                               const struct call *call);
/* Fails the call with `error`, or lets it go on if that is 0. */
void calls_answer(int listener, const struct call *call, int error);
/* Ends the call, which the keeper has made in its place. */
void calls_finish(int listener, const struct call *call, int error);
/* The same for a call that has a result. */
void calls_return(int listener, const struct call *call, int64_t value);
bool calls_is_waiting(int listener, const struct call *call);
/* Reads from the address in an argument. Returns how many bytes could be read. */
size_t calls_read_memory(const struct call *call, int argument, void *bytes, size_t size);
bool calls_write_memory(const struct call *call, int argument, void *bytes, size_t size);
bool calls_has_returned(struct open_call *open_call);

/* owners.c */
enum { OWNERS_MOST_CALLS = 5 };
/* The numbers of the calls that it answers, and then -1. */
int owners_call(size_t index);
/* Whether the call was one of those. If so, it has been answered. */
bool owners_answer(int listener, const struct call *call);

/* folders.c. `suspects` are the effects that the sandbox may have had meanwhile. */
/* Watches and reads every folder that matters. */
void folders_scan(struct guard *guard, unsigned suspects);
/* The same for the first time, when the launch's search answers for the unchanged folders. */
void folders_scan_since_launch(struct guard *guard);
/* Returns whether there were any. */
bool folders_read_changes(struct guard *guard);

/* sleep.c. Whatever can't be told counts as awake. */
struct sleep sleep_find(const struct walls *walls);
bool sleep_has_lasted(const struct walls *walls, const struct sleep *since);
