/* Answers the sandbox's calls, and keeps track of those that are under way. See guard.h. */
#include "runtime/linux/guard.h"
#include "runtime/network/wire.h"

#include <errno.h>
#include <sys/inotify.h>
#include <sys/timerfd.h>
#include <unistd.h>

enum {
	/* Most commands end sooner, and never pay for the watch. */
	FIRST_TICK_MS = 30,
	BUSY_TICK_MS = 2,
	SLEEP_TICK_MS = 64, /* while it matters whether the sandbox sleeps */
	SLOWEST_TICK_MS = 2048,
};

/* 0 stops the ticks. */
static void tick_every(struct guard *guard, int milliseconds)
{
	const struct timespec period = {milliseconds / 1000, milliseconds % 1000 * 1000000L};

	if (guard->tick_ms != milliseconds)
		timerfd_settime(guard->timer, 0, &(struct itimerspec){period, period}, NULL);
	guard->tick_ms = milliseconds;
}

void guard_begin(struct guard *guard, const struct walls *walls, int listener)
{
	*guard =
		(struct guard){.walls = walls,
	                       .plan = &walls->launch->plan,
	                       .listener = listener,
	                       .timer = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC),
	                       .changes = -1,
	                       .unheard = listener < 0 || walls->hears_opens ? 0 : OPENS_UNHEARD};
	guard->under_way = guard->since_scan = guard->unheard;
	if (listener >= 0)
		guard->names = names_new(guard->plan);
	if (walls->namespaces)
		tick_every(guard, FIRST_TICK_MS);
}

/* It comes before the first call is let through. */
static void begin_watch(struct guard *guard)
{
	if (guard->watching)
		return;
	guard->watching = true;
	if (!guard->names)
		guard->names = names_new(guard->plan);
	guard->changes = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
	folders_scan_since_launch(guard);
}

static void note_open(struct guard *guard, const struct call *call)
{
	const struct open_call opened = {*call, true, -1};

	/* What has appeared so far is not this call's doing. */
	if (call->effect & ~guard->under_way)
		folders_read_changes(guard);
	guard->under_way |= call->effect;
	guard->since_scan |= call->effect;
	tick_every(guard, BUSY_TICK_MS);
	/* A thread's new call shows that its last one has returned. */
	VECTOR_EACH(old, guard->open_calls)
		if (old->call.thread == call->thread) {
			*old = opened;
			return;
		}
	VECTOR_PUSH(guard->plan->arena, guard->open_calls, opened);
}

void guard_answer(struct guard *guard, const struct call *call)
{
	struct arena scratch = {0};

	begin_watch(guard);
	const char *guarded = calls_guarded_name(guard, &scratch, call);
	if (guarded)
		watch_record(guard->plan->arena, &guard->refusals,
		             (struct moved_name){.path = guarded, .refused = true});
	else
		note_open(guard, call);
	/* The same error as from a protected name that exists. */
	calls_answer(guard->listener, call, guarded ? EROFS : 0);
	arena_free(&scratch);
}

/* The order matters: a suspect is cleared only after its changes have been read. */
static void tick(struct guard *guard)
{
	unsigned still = 0;
	size_t kept = 0;
	bool busy = false;

	begin_watch(guard);
	VECTOR_EACH(open_call, guard->open_calls) {
		if (!open_call->fresh && calls_has_returned(open_call))
			continue;
		busy |= open_call->fresh;
		open_call->fresh = false;
		still |= open_call->call.effect;
		guard->open_calls.items[kept++] = *open_call;
	}
	guard->open_calls.count = kept;
	const bool looks_for_sleep = guard->unheard && !busy && !guard->blind &&
	                             guard->tick_ms != BUSY_TICK_MS &&
	                             !sleep_has_lasted(guard->walls, &guard->sleep);
	const struct sleep sleep = looks_for_sleep ? sleep_find(guard->walls) : guard->sleep;
	busy |= folders_read_changes(guard) && guard->unheard && guard->tick_ms == BUSY_TICK_MS;
	guard->sleep = sleep;
	guard->under_way = still | guard->unheard;
	if (guard->blind && guard->tick_ms >= SLOWEST_TICK_MS)
		folders_scan(guard, guard->since_scan);
	const int slowest = guard->unheard && !guard->blind ? SLEEP_TICK_MS : SLOWEST_TICK_MS;
	if (!guard->under_way && !guard->blind)
		tick_every(guard, 0);
	else if (!busy)
		tick_every(guard, 2 * guard->tick_ms < slowest ? 2 * guard->tick_ms : slowest);
}

void guard_wait_for(const struct guard *guard, struct pollfd *waited)
{
	/* While the sandbox makes many files, waking for each change would cost it time. */
	const bool batched = guard->tick_ms == BUSY_TICK_MS;

	waited[0] = (struct pollfd){guard->timer, POLLIN, 0};
	waited[1] = (struct pollfd){batched ? -1 : guard->changes, POLLIN, 0};
}

void guard_serve(struct guard *guard, const struct pollfd *waited)
{
	uint64_t ticks;

	if (waited[0].revents && read(guard->timer, &ticks, sizeof ticks) > 0)
		tick(guard);
	if (waited[1].revents && folders_read_changes(guard) && guard->unheard && !guard->blind)
		tick_every(guard, BUSY_TICK_MS);
}

void guard_end(struct guard *guard)
{
	guard->ended = true;
	if (guard->under_way && guard->watching)
		folders_read_changes(guard);
	else if (guard->under_way)
		folders_scan_since_launch(guard);
	if (guard->blind && guard->since_scan)
		folders_scan(guard, guard->since_scan);
	guard->ended = false;
}

/*
 * The last close of an inotify descriptor sleeps for some ten milliseconds, and polrun's caller
 * would wait too. So it goes into a socket that only that socket's own queue refers to, and the
 * kernel closes both when it collects such garbage.
 */
void guard_close(struct guard *guard)
{
	int ends[2];

	if (guard->changes < 0 || !socket_pair(ends))
		return;
	wire_send(ends[0], WIRE_END, 0, NULL, guard->changes);
	wire_send(ends[0], WIRE_END, 0, NULL, ends[1]);
	descriptor_close(&guard->changes);
	close(ends[1]);
	close(ends[0]);
}
