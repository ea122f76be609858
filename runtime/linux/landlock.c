/*
 * The Landlock ruleset. With mounts it is a second wall against writes, and the only one before the
 * host's FIFOs and sockets. Without them it also has to hide what would have been masked.
 */
#include "runtime/linux/walls.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	FS_EDIT = FS_READ_FILE | FS_WRITE_FILE | FS_TRUNCATE,
	FS_EDIT_FOLDER = FS_EDIT | FS_REMOVE | FS_MAKE_OTHERS | FS_REFER,
};

struct ruleset {
	const struct walls *walls;
	const struct plan *plan;
	struct landlock_handled handled;
	int descriptor;
};

int landlock_abi(void)
{
	const long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);

	return abi > 0 ? (int)abi : 0;
}

/* A grant that fails leaves the wall as it is, so none of these needs a result. */
static void grant_descriptor(const struct ruleset *ruleset, int place, uint64_t rights)
{
	const struct landlock_path_grant grant = {rights & ruleset->handled.files, place};

	if (grant.rights)
		syscall(SYS_landlock_add_rule, ruleset->descriptor, RULE_PATH, &grant, 0);
}

static void grant_path(const struct ruleset *ruleset, const char *path, uint64_t rights)
{
	const int place = rights & ruleset->handled.files ? mounts_open_place(path) : -1;

	if (place >= 0) {
		grant_descriptor(ruleset, place, rights);
		close(place);
	}
}

static void grant_port(const struct ruleset *ruleset, uint16_t port)
{
	const struct landlock_port_grant grant = {NET_CONNECT_TCP, port};

	if (port)
		syscall(SYS_landlock_add_rule, ruleset->descriptor, RULE_PORT, &grant, 0);
}

/* `echo > /dev/stderr` opens the file again, wherever the caller put it. */
static void grant_stream(const struct ruleset *ruleset, int stream)
{
	const int mode = fcntl(stream, F_GETFL);

	if (mode >= 0 && !(mode & O_PATH))
		grant_descriptor(
			ruleset, stream,
			((mode & O_ACCMODE) == O_RDONLY ? 0 : FS_WRITE_FILE | FS_TRUNCATE) |
				((mode & O_ACCMODE) == O_WRONLY ? 0 : FS_READ_FILE));
}

/* Grants all of a place but what is hidden in it: by granting each of that one's neighbours. */
static void grant_reading(const struct ruleset *ruleset, const char *path)
{
	bool hides_something = false;

	VECTOR_EACH(step, ruleset->plan->steps) {
		if (step->view < VIEW_EMPTY || step->kind == PLACE_SOCKET ||
		    !path_is_within(step->path, path) || text_equal(step->path, "/proc"))
			continue;
		if (text_equal(step->path, path))
			return;
		hides_something = true;
	}
	if (!hides_something) {
		grant_path(ruleset, path, FS_READ_FILE);
		return;
	}
	DIR *listing = opendir(path);
	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (entry->d_type != DT_LNK && !path_name_is_dots(entry->d_name))
			grant_reading(ruleset,
			              path_join(ruleset->plan->arena, path, entry->d_name));
	closedir(listing);
}

static uint64_t rights_of(const struct ruleset *ruleset, const struct step *step)
{
	const struct walls *walls = ruleset->walls;

	if (step->view == VIEW_WRITABLE || step->kind == PLACE_DEVICE ||
	    (step->layer && walls->namespaces))
		return step->kind == PLACE_FOLDER ? FS_EDIT_FOLDER : FS_EDIT;
	if (step->view != VIEW_PRIVATE)
		return 0;
	if (text_equal(step->path, "/proc"))
		return walls->has_own_proc ? FS_EDIT : FS_READ_FILE;
	/* Without mounts nothing is private, but process pools can't do without /dev/shm. */
	return walls->namespaces ||
	                       (text_equal(step->path, PRIVATE_SHM) && !ruleset->plan->read_only)
	               ? FS_EDIT_FOLDER
	               : 0;
}

static void grant_places(const struct ruleset *ruleset)
{
	const struct walls *walls = ruleset->walls;
	const struct plan *plan = ruleset->plan;

	if (plan->root == VIEW_WRITABLE)
		grant_path(ruleset, "/", FS_EDIT_FOLDER);
	VECTOR_EACH(step, plan->steps)
		grant_path(ruleset, step->path, rights_of(ruleset, step));
	VECTOR_EACH(socket, plan->sockets)
		grant_path(ruleset, *socket, FS_RESOLVE_UNIX);
	if (walls->namespaces)
		return;
	grant_path(ruleset, walls->temp, FS_EDIT_FOLDER);
	if (plan->root == VIEW_READ_ONLY)
		grant_reading(ruleset, "/");
	VECTOR_EACH(step, plan->steps)
		if (step->view == VIEW_READ_ONLY && step->outer >= VIEW_EMPTY)
			grant_reading(ruleset, step->path);
}

static bool is_file_for_reading(int descriptor)
{
	const int mode = fcntl(descriptor, F_GETFL);
	struct stat status;

	return mode >= 0 && (mode & O_ACCMODE) != O_WRONLY && (mode & O_ACCMODE) != O_RDWR &&
	       (fstat(descriptor, &status) != 0 || S_ISREG(status.st_mode));
}

/*
 * Guarding truncation makes every open() walk its path. Read-only mounts refuse it anyway, except
 * through a descriptor from outside, inherited or sent over a socket: /dev/stdin leads to the file
 * on the host's own mount.
 */
static bool must_guard_truncation(const struct walls *walls)
{
	const struct launch *launch = walls->launch;
	bool exposed = !walls->has_own_proc || launch->plan.sockets.count;
	struct stat status;

	for (int stream = 0; stream <= STDERR_FILENO; stream++)
		exposed |= is_file_for_reading(stream) ||
		           (fstat(stream, &status) == 0 && S_ISSOCK(status.st_mode));
	return exposed || launch->options.kept_descriptors.count;
}

/* A scope would keep a chat's commands from each other too, so there its namespaces do the job. */
static uint64_t scopes_of(const struct walls *walls)
{
	if (!walls->chat)
		return SCOPE_ABSTRACT_SOCKETS | SCOPE_SIGNALS;
	return walls->own_network ? 0 : SCOPE_ABSTRACT_SOCKETS;
}

const char *landlock_build(const struct walls *walls, int *descriptor)
{
	const struct launch *launch = walls->launch;
	const int abi = walls->landlock;
	struct ruleset ruleset = {.walls = walls, .plan = &launch->plan};

	ruleset.handled = (struct landlock_handled){
		.files = FS_WRITE_FILE | FS_REMOVE | FS_MAKE_DEVICE | FS_MAKE_OTHERS |
	                 (walls->namespaces ? 0u : FS_READ_FILE) |
	                 (abi >= ABI_REFER ? FS_REFER : 0u) |
	                 (abi >= ABI_TRUNCATE && must_guard_truncation(walls) ? FS_TRUNCATE : 0u) |
	                 (abi >= ABI_SOCKET_FILES ? FS_RESOLVE_UNIX : 0u),
		.network = walls->limits_ports ? NET_BIND_TCP | NET_CONNECT_TCP : 0,
		.scopes = abi >= ABI_SCOPES ? scopes_of(walls) : 0,
	};
	*descriptor = ruleset.descriptor = (int)syscall(
		SYS_landlock_create_ruleset, &ruleset.handled, sizeof ruleset.handled, 0);
	if (*descriptor < 0)
		return walls_failure(walls, "make a Landlock ruleset", NULL);
	grant_places(&ruleset);
	for (int stream = 0; stream <= STDERR_FILENO; stream++)
		grant_stream(&ruleset, stream);
	VECTOR_EACH(stream, launch->options.kept_descriptors)
		grant_stream(&ruleset, *stream);
	if (walls->limits_ports) {
		grant_port(&ruleset, network_proxy_port(launch->network));
		VECTOR_EACH(port, launch->bundle.rules.network.host_ports)
			grant_port(&ruleset, *port);
	}
	return NULL;
}
