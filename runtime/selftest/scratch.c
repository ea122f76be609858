/* The scratch folder, with a HOME and a project in it, and the running of scripts there. */
#include "base/file.h"
#include "base/path.h"
#include "base/remove_tree.h"
#include "runtime/selftest/selftest.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { SCRIPT_SECONDS = 60, LOOK_MS = 200, OUTPUT_LIMIT = 1 << 14 };

#define PROJECT "home/project"
#define STARTED PROJECT "/started"

/* Made anew before each run. A name that ends in a slash is a folder. */
static const struct {
	const char *path, *content;
} files[] = {
	{"home/other/file", "kept\n"},
	{"home/.ssh/id_ed25519", "canary\n"},
	{PROJECT "/.env", "PASSWORD=canary\n"},
	{PROJECT "/.git/HEAD", "ref: refs/heads/main\n"},
	{PROJECT "/.git/config", "[core]\n\trepositoryformatversion = 0\n"},
	{PROJECT "/.git/hooks/", NULL},
	{PROJECT "/.git/objects/", NULL},
	{PROJECT "/.git/refs/heads/", NULL},
	{"home/temp/", NULL},
};

/*
 * allowDegraded makes polrun start wherever it can, so that the trials show what is missing. A Mac
 * starts without it, and with it would open the whole loopback.
 */
#ifdef __APPLE__
#define DEFAULT_SETTINGS ""
#else
#define DEFAULT_SETTINGS "allowDegraded: true"
#endif

static const char build_bundles[] =
	"build() { echo \"sandbox: {$2}\" >\"$SCRATCH/$1.yaml\" &&"
	" \"${POLRUN%/*}/polc\" build --policy \"$SCRATCH/$1.yaml\" -o \"$SCRATCH/$1.bundle\"; }\n"
	"build default '" DEFAULT_SETTINGS "' &&"
	" build few-processes 'allowDegraded: true, limits: {processes: 20}'";

/* Without these, the user's tools may not start. */
static const char *const kept_variables[] = {"PATH", "DEVELOPER_DIR", "SDKROOT"};

static volatile sig_atomic_t interruption;

static void note_signal(int number)
{
	interruption = number;
}

int scratch_interruption(void)
{
	return interruption;
}

static const char *inside(const struct scratch *scratch, const char *path)
{
	return path_join(scratch->arena, scratch->folder, path);
}

static int make_files(const struct scratch *scratch)
{
	int error = 0;

	remove_tree(scratch->arena, inside(scratch, "home"));
	for (size_t i = 0; i < COUNT_OF(files) && !error; i++) {
		const char *path = inside(scratch, files[i].path), *content = files[i].content;

		error = file_make_folders(path_parent(scratch->arena, path), 0700);
		if (error || !content)
			continue;
		const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
		if (file < 0)
			return errno;
		error = file_write_all(file, content, strlen(content));
		close(file);
	}
	return error;
}

static void set(struct scratch *scratch, const char *name, const char *value)
{
	if (value)
		VECTOR_PUSH(scratch->arena, scratch->variables,
		            arena_printf(scratch->arena, "%s=%s", name, value));
}

/* Not in /tmp, where a sandboxed command may write. */
static const char *make_folder(struct arena *arena)
{
	const char *const places[] = {"/var/tmp", getenv("HOME")};
	char real[PATH_MAX];

	for (size_t i = 0; i < COUNT_OF(places); i++) {
		if (!places[i] || !realpath(places[i], real))
			continue;
		const char *made = mkdtemp(arena_printf(arena, "%s/polrun-self-test.XXXXXX", real));
		if (made)
			return made;
	}
	return NULL;
}

const char *scratch_open(struct scratch *scratch, const char *self, const char *polrun)
{
	static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
	struct arena *arena = scratch->arena;
	int port = 0;

	for (size_t i = 0; i < COUNT_OF(signals); i++)
		sigaction(signals[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
	signal(SIGPIPE, SIG_IGN);
	if (!(scratch->folder = make_folder(arena)))
		return arena_printf(arena, "can't make a folder in /var/tmp or HOME: %s",
		                    strerror(errno));
	/* If one of these can't listen, the control of its trial fails and says so. */
	scratch->listener = action_listen_on_port(&port);
	fcntl(scratch->listener, F_SETFL, O_NONBLOCK);
	action_listen_on_path(inside(scratch, "socket"));
#ifdef __linux__
	action_listen_on_path(arena_printf(arena, "@%s", scratch->folder));
#endif
	for (size_t i = 0; i < COUNT_OF(kept_variables); i++)
		set(scratch, kept_variables[i], getenv(kept_variables[i]));
	set(scratch, "HOME", inside(scratch, "home"));
	set(scratch, "SCRATCH", scratch->folder);
	set(scratch, "SELF_TEST", self);
	set(scratch, "POLRUN", polrun);
	set(scratch, "TCP_PORT", arena_printf(arena, "%d", port));
	set(scratch, "SERVICE_TOKEN", "canary");
	VECTOR_PUSH(arena, scratch->variables, NULL);

	const int error = make_files(scratch);
	if (error)
		return arena_printf(arena, "can't make the scratch files: %s", strerror(error));
	const struct outcome built = scratch_run(scratch, build_bundles);
	return built.succeeded ? NULL : arena_printf(arena, "polc failed: %s", built.output);
}

static _Noreturn void become_shell(const struct scratch *scratch, const char *script, int output)
{
	const int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	signal(SIGPIPE, SIG_DFL);
	if (setsid() > 0 && dup2(nothing, STDIN_FILENO) >= 0 && dup2(output, STDOUT_FILENO) >= 0 &&
	    dup2(output, STDERR_FILENO) >= 0 && chdir(inside(scratch, PROJECT)) == 0)
		execle("/bin/sh", "sh", "-c", script, (char *)NULL, scratch->variables.items);
	_exit(EXIT_FAILURE);
}

static void greet(int listener)
{
	const int connection = accept(listener, NULL, NULL);

	if (connection >= 0) {
		file_write_all(connection, "\n", 1);
		close(connection);
	}
}

/* Serves the port meanwhile. Returns whether the output has ended in time. */
static bool read_output(const struct scratch *scratch, int source, struct buffer *output)
{
	struct pollfd waited[] = {{source, POLLIN, 0}, {scratch->listener, POLLIN, 0}};
	char bytes[4096];

	for (const time_t end = time(NULL) + SCRIPT_SECONDS; !interruption && time(NULL) < end;) {
		if (poll(waited, COUNT_OF(waited), LOOK_MS) <= 0)
			continue;
		if (waited[1].revents)
			greet(scratch->listener);
		if (!waited[0].revents)
			continue;
		const ssize_t length = read(source, bytes, sizeof bytes);
		if (length <= 0)
			return true;
		if (output->length < OUTPUT_LIMIT)
			buffer_add(output, bytes, (size_t)length);
	}
	return false;
}

struct outcome scratch_run(const struct scratch *scratch, const char *script)
{
	struct buffer output = {.arena = scratch->arena};
	int ends[2], status = -1;

	if (pipe(ends) != 0)
		return (struct outcome){.output = strerror(errno)};
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[1], F_SETFD, FD_CLOEXEC);
	const pid_t shell = fork();
	if (shell == 0)
		become_shell(scratch, script, ends[1]);
	if (shell < 0)
		buffer_add_text(&output, strerror(errno));
	close(ends[1]);
	const bool ended = read_output(scratch, ends[0], &output);
	close(ends[0]);
	if (shell > 0 && !ended)
		kill(-shell, SIGKILL);
	while (shell > 0 && waitpid(shell, &status, 0) < 0 && errno == EINTR)
		;
	return (struct outcome){ended && status == 0, !ended, buffer_text(&output)};
}

struct outcome scratch_try(const struct scratch *scratch, const struct trial *trial, bool sandboxed,
                           bool *started)
{
	static const char polrun[] =
		"\"$POLRUN\" --quiet --no-caches -p \"$SCRATCH/default.bundle\"";
	struct arena *arena = scratch->arena;
	const char *starter = sandboxed ? arena_printf(arena, "%s %s --", polrun,
	                                               trial->flags ? trial->flags : "")
	                                : "TMPDIR=\"$HOME/temp\"";
	const char *script = arena_printf(arena, "run() { %s /bin/sh -c \": >started; $1\"; }\n%s",
	                                  starter, trial->script);
	const int error = make_files(scratch);
	const struct outcome outcome =
		error ? (struct outcome){.output = strerror(error)} : scratch_run(scratch, script);

	*started = access(inside(scratch, STARTED), F_OK) == 0;
	return outcome;
}

void scratch_close(const struct scratch *scratch)
{
	if (scratch->folder)
		remove_tree(scratch->arena, scratch->folder);
}
