/*
 * Building the walls, in two steps. The user, network, PID and IPC namespaces say nothing about one
 * command, so a chat's commands share them. The mounts and the Landlock ruleset are one command's
 * own.
 */
#include "runtime/linux/walls.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

static bool write_setting(const char *path, const char *text)
{
	const int file = open(path, O_WRONLY | O_CLOEXEC);

	return file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0;
}

/* The command is the same user inside; every other user looks like nobody. */
bool walls_map_user(struct arena *arena, uid_t user, gid_t group)
{
	return write_setting("/proc/self/uid_map", arena_printf(arena, "%u %u 1", user, user)) &&
	       write_setting("/proc/self/setgroups", "deny") &&
	       write_setting("/proc/self/gid_map", arena_printf(arena, "%u %u 1", group, group));
}

void walls_set_up_namespaces(const struct walls *walls, uid_t user, gid_t group)
{
	if (!walls_map_user(walls->launch->arena, user, group))
		notice_give_up_if(walls, NOTICE_NO_NAMESPACES,
		                  walls_failure(walls, "map the user", NULL));
	if (walls->own_network && unshare(CLONE_NEWNET) != 0)
		notice_give_up_if(walls, NOTICE_NO_NAMESPACES,
		                  walls_failure(walls, "make one for the network", NULL));
}

static void build_mounts(struct walls *walls)
{
	const struct launch *launch = walls->launch;
	struct mounts *mounts;

	notice_give_up_if(walls, walls->chat ? NOTICE_FAILED : NOTICE_NO_NAMESPACES,
	                  mounts_begin(walls, &mounts));
	if (!walls->has_own_proc) {
		notice_send(walls, NOTICE_NO_PROC, 0, "");
		if (!launch->bundle.rules.allow_degraded)
			_exit(EXIT_OWN_FAILURE);
	}
	notice_give_up_if(walls, NOTICE_FAILED, mounts_follow_plan(mounts));
	/* The working folder is still on the mount that it was on, beneath all the new ones. */
	if (chdir(launch->options.action == ACTION_RUN ? launch->folder : "/") != 0)
		notice_give_up_if(walls, NOTICE_FAILED,
		                  walls_failure(walls, "start in a folder that the sandbox hides,",
		                                launch->folder));
}

void walls_build(struct walls *walls)
{
	walls->built_at = time(NULL);
	if (walls->namespaces)
		build_mounts(walls);
	if (walls->own_network)
		notice_give_up_if(walls, NOTICE_FAILED, network_enter(walls->launch->network));
	if (walls->landlock)
		notice_give_up_if(walls, NOTICE_FAILED, landlock_build(walls, &walls->ruleset));
}
