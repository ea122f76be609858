/*
 * Whether a sandbox can start here. The sure way is to have polrun set one up, which costs as much
 * as a launch. A caller that starts the command itself may assume that one can, since polrun
 * refuses a command whose walls are missing. After such a refusal a marker makes later callers
 * probe first.
 */
#include "analyzer/decision/child.h"
#include "base/file.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum { PROBE_SECONDS = 30 };

/* The exit statuses of polrun --probe=machine. */
enum { PROBE_FULL, PROBE_DEGRADED, PROBE_NONE };

struct probing {
	struct arena arena;
	const struct checker *checker;
	bool may_assume;
	enum walls walls;
};

/* A container's seccomp profile is the usual reason for missing namespaces. */
static bool is_filtered(void)
{
#ifdef __linux__
	return prctl(PR_GET_SECCOMP, 0, 0, 0, 0) != 0;
#else
	return false;
#endif
}

static bool namespace_quota_is_zero(struct arena *arena)
{
	struct buffer quota = {.arena = arena};

	return file_read("/proc/sys/user/max_user_namespaces", 64, &quota) == 0 &&
	       text_equal(buffer_text(&quota), "0\n");
}

static enum walls start_probe(struct arena *arena, const struct checker *checker,
                              const char *polrun)
{
	struct child_request request = {.seconds = PROBE_SECONDS, .limit = 1 << 16};
	struct buffer over_quota = {.arena = arena}; /* polrun prints nothing else */

	VECTOR_PUSH(arena, request.arguments, polrun);
	VECTOR_PUSH(arena, request.arguments, "--probe=machine");
	const int status = child_capture(request, &over_quota);
	if (status == PROBE_FULL)
		return WALLS_FULL;
	if (status == PROBE_DEGRADED && checker->policy->sandbox.allow_degraded)
		return WALLS_DEGRADED;
	/* A quota can change at any moment, so it never shows that the machine has no sandbox. */
	return (status == PROBE_DEGRADED || status == PROBE_NONE) && !over_quota.length
	               ? WALLS_NONE
	               : WALLS_BROKEN;
}

static void probe(void *data)
{
	struct probing *probing = data;
	struct arena *arena = &probing->arena;
	const struct checker *checker = probing->checker;
	const char *polrun = child_tool_path(arena, checker, "polrun");
	const char *marker = path_join(arena, checker->roots.state, "cmdcheck/sandbox-failed");

	if (!polrun || access(polrun, X_OK) != 0) {
		probing->walls = WALLS_NONE;
		return;
	}
	if (probing->may_assume && access(marker, F_OK) != 0 && !is_filtered() &&
	    !namespace_quota_is_zero(arena)) {
		probing->walls = WALLS_ASSUMED;
		return;
	}
	probing->walls = start_probe(arena, checker, polrun);
	if (!checker->options.launches)
		return;
	if (probing->walls >= WALLS_DEGRADED)
		unlink(marker);
	else if (file_make_folders(path_parent(arena, marker), 0700) == 0)
		close(open(marker, O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
}

static enum walls find_walls(const struct checker *checker, bool may_assume)
{
	const enum walls known = atomic_load(checker->probe);
	struct probing probing = {.checker = checker,
	                          .may_assume = may_assume && checker->options.launches};

	if (checker->policy->sandbox_enabled == SWITCH_OFF)
		return WALLS_NONE;
	/* The command runs on another machine, where polrun refuses it if the walls are missing. */
	if (checker->roots.no_disk)
		return checker->policy->sandbox.filesystem.disabled ? WALLS_BROKEN : WALLS_FULL;
	if (known != WALLS_UNKNOWN && (known != WALLS_ASSUMED || may_assume))
		return known;
	if (!arena_try(&probing.arena, probe, &probing))
		probing.walls = WALLS_BROKEN;
	arena_free(&probing.arena);
	atomic_store(checker->probe, probing.walls);
	return probing.walls;
}

enum walls checker_walls(const struct checker *checker)
{
	/* With allowDegraded polrun would start the command anyway, so nothing can be assumed. */
	const enum walls walls = find_walls(checker, !checker->policy->sandbox.allow_degraded);

	return walls == WALLS_ASSUMED ? WALLS_FULL : walls;
}

bool checker_sandbox_works(const struct checker *checker)
{
	return find_walls(checker, true) > WALLS_NONE;
}

bool checker_probe_sandbox(const struct checker *checker)
{
	atomic_store(checker->probe, WALLS_UNKNOWN);
	return find_walls(checker, false) > WALLS_NONE;
}
