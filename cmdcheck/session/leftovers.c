#include "cmdcheck/session/leftovers.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/steps.h"
#include "cmdcheck/session/chat.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Many tools leave a helper that ends by itself a moment later. */
enum { PATIENCE_MS = 2000, LOOK_MS = 20 };

static string_list path_folders(struct arena *arena, const char *cwd)
{
	string_list folders = {0};
	char real[PATH_MAX];

	for (const char *at = getenv("PATH"); at;
	     at = strchr(at, ':') ? strchr(at, ':') + 1 : NULL) {
		const char *entry = arena_strndup(arena, at, strcspn(at, ":"));
		VECTOR_PUSH(arena, folders, path_clean(arena, cwd, entry));
		/* Commands may be able to change a link on the way, or the folder that it leads to.
		 */
		if (realpath(folders.items[folders.count - 1], real) &&
		    !text_equal(real, folders.items[folders.count - 1]))
			VECTOR_PUSH(arena, folders, arena_strdup(arena, real));
	}
	return folders;
}

static bool stands_in(struct arena *arena, const string_list *installed, const char *name)
{
	/* git looks for these on PATH, and goes on without some of them. */
	bool found = text_starts_with(name, "git-");

	VECTOR_EACH(folder, *installed)
		found = found || access(path_join(arena, *folder, name), X_OK) == 0;
	return found && !path_name_is_dots(name);
}

/* A command can set every time of a file but this one. */
static void add_identity(struct buffer *out, const char *path,
                         int (*look)(const char *, struct stat *))
{
	struct stat status = {0};

	look(path, &status);
#ifdef __APPLE__
	const struct timespec changed = status.st_ctimespec;
#else
	const struct timespec changed = status.st_ctim;
#endif
	buffer_printf(out, "%ju %jd.%ld ", (uintmax_t)status.st_ino, (intmax_t)changed.tv_sec,
	              changed.tv_nsec);
}

/* "IDENTITY PATH" for each file in a writable folder of PATH that has an installed program's name.
 */
static string_list stand_ins(struct arena *arena, const struct checker *checker, const char *cwd)
{
	const string_list folders = path_folders(arena, cwd);
	string_list installed = {0}, found = {0};

	for (size_t i = folders.count; i-- > 0;) {
		const char *folder = folders.items[i];
		if (!child_path_is_writable(checker, path_join(arena, folder, "program"))) {
			VECTOR_PUSH(arena, installed, folder);
			continue;
		}
		DIR *listing = opendir(folder);
		/* Programs can be started from a folder that can't be listed. */
		if (!listing && access(folder, X_OK) == 0)
			VECTOR_PUSH(arena, found, folder);
		for (const struct dirent *entry; listing && (entry = readdir(listing));) {
			struct buffer text = {.arena = arena};
			if (!stands_in(arena, &installed, entry->d_name))
				continue;
			const char *path = path_join(arena, folder, entry->d_name);
			add_identity(&text, path, lstat);
			add_identity(&text, path, stat);
			buffer_add_text(&text, path);
			VECTOR_PUSH(arena, found, buffer_text(&text));
		}
		if (listing)
			closedir(listing);
	}
	return found;
}

struct leftovers leftovers_begin(struct arena *arena, const struct checker *checker,
                                 const char *folder)
{
	return (struct leftovers){.began = time(NULL),
	                          .programs = stand_ins(arena, checker, folder)};
}

void leftovers_add_step(struct arena *arena, struct leftovers *leftovers,
                        const struct answer *answer, bool left_process)
{
	if (answer->proof->verdict != VERDICT_READ_ONLY)
		VECTOR_PUSH(arena, leftovers->steps,
		            (struct earlier_step){answer->profile, left_process});
}

static bool process_goes_on(struct arena *arena, const struct checker *checker, time_t since)
{
	for (int waited = 0; waited < PATIENCE_MS; waited += LOOK_MS) {
		chat_commands commands = {0};
		if (chat_list(arena, &checker->roots, checker->options.chat, &commands) != 0)
			return true;
		if (!commands.count || commands.items[commands.count - 1].started < since)
			return false;
		poll(NULL, 0, LOOK_MS);
	}
	return true;
}

static bool gains_on(struct arena *arena, const struct checker *checker,
                     const struct profile *profile, const struct earlier_step *step)
{
	return !profile_covers(&step->profile, profile) &&
	       !step_profile_is_usual(arena, checker, profile);
}

const char *leftovers_await_processes(struct arena *arena, const struct checker *checker,
                                      const struct leftovers *leftovers,
                                      const struct profile *profile)
{
	VECTOR_EACH(step, leftovers->steps)
		if (step->left_process && gains_on(arena, checker, profile, step) &&
		    process_goes_on(arena, checker, leftovers->began))
			return "an earlier step has left a process running, which could make use of this step's wider profile (see `cmdcheck ps`)";
	return NULL;
}

const char *leftovers_check_path(struct arena *arena, const struct checker *checker,
                                 const struct leftovers *leftovers, const struct answer *answer)
{
	bool gains = false;

	VECTOR_EACH(step, leftovers->steps)
		gains |= gains_on(arena, checker, &answer->profile, step);
	const string_list programs =
		gains ? stand_ins(arena, checker, answer->cwd) : (string_list){0};
	VECTOR_EACH(program, programs)
		if (!text_is_one_of(*program, leftovers->programs.items, leftovers->programs.count))
			return arena_printf(
				arena,
				"an earlier step has changed %s, which is on PATH ahead of the installed programs, and could be started with this step's wider profile",
				text_visible(arena, strchr(*program, '/')));
	return NULL;
}
