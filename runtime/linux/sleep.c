/*
 * Evidence that no process of the sandbox ran between two moments. The kernel adds to a thread's
 * run time whenever it leaves a processor. So a thread that is on none now, and has the same run
 * time as before, has not run since, and can't have started another thread either.
 */
#include "base/file.h"
#include "runtime/linux/chat.h"

#include <ctype.h>
#include <dirent.h>
#include <sys/stat.h>

enum {
	THREAD_LIMIT = 100, /* more would cost too much to look at ten times a second */
	/* One listing can miss a process that is born during it, and another that takes a used
	   number. */
	AGREEING_LOOKS = 3,
	LINE_LIMIT = 256,
};

struct look {
	struct buffer text; /* each thread, with its run time */
	size_t threads;
};

static string_list numbered_entries(struct arena *arena, const char *folder)
{
	DIR *listing = opendir(folder);
	string_list paths = {0};

	if (!listing)
		return paths;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (isdigit((unsigned char)*entry->d_name))
			VECTOR_PUSH(arena, paths, path_join(arena, folder, entry->d_name));
	closedir(listing);
	return paths;
}

static bool starts_otherwise(struct buffer *line, const char *thread, const char *file,
                             const char *start)
{
	line->length = 0;
	return file_read(path_join(line->arena, thread, file), LINE_LIMIT, line) == 0 &&
	       line->length && !text_starts_with(buffer_text(line), start);
}

/* Unlike its state, a thread's `syscall` says "running" until it has really left the processor. */
static bool add_thread(struct look *look, const char *thread)
{
	struct buffer line = {.arena = look->text.arena};

	if (++look->threads > THREAD_LIMIT ||
	    !starts_otherwise(&line, thread, "syscall", "running") ||
	    !starts_otherwise(&line, thread, "schedstat", "0 "))
		return false;
	buffer_printf(&look->text, "%s %s", thread, buffer_text(&line));
	return true;
}

static bool add_process(struct look *look, const char *process)
{
	const char *folder = path_join(look->text.arena, process, "task");
	const string_list threads = numbered_entries(look->text.arena, folder);
	struct stat status;

	/* The listing may end early when a thread does. The folder has a link for each. */
	if (stat(folder, &status) != 0 || status.st_nlink != threads.count + 2)
		return false;
	VECTOR_EACH(thread, threads)
		if (!add_thread(look, *thread))
			return false;
	return true;
}

/* Process 1 is the keeper, or the holder of a chat, whose other commands have their own guards. */
static bool is_another(const struct walls *walls, struct arena *arena, const char *process)
{
	struct stat ours, theirs;

	return text_equal(process, "/proc/1") ||
	       (walls->chat && fstat(walls->chat->mounts, &ours) == 0 &&
	        stat(path_join(arena, process, "ns/mnt"), &theirs) == 0 &&
	        theirs.st_ino != ours.st_ino);
}

static struct sleep look_once(const struct walls *walls)
{
	struct arena scratch = {0};
	struct look look = {.text.arena = &scratch};
	const string_list processes = numbered_entries(&scratch, "/proc");
	struct sleep sleep = {.is_known = processes.count > 0};

	VECTOR_EACH(process, processes)
		sleep.is_known = sleep.is_known && (is_another(walls, &scratch, *process) ||
		                                    add_process(&look, *process));
	sleep.threads = sha256(buffer_text(&look.text), look.text.length);
	arena_free(&scratch);
	return sleep;
}

bool sleep_has_lasted(const struct walls *walls, const struct sleep *since)
{
	if (!since->is_known)
		return false;
	const struct sleep now = look_once(walls);
	return now.is_known && memcmp(&now.threads, &since->threads, sizeof now.threads) == 0;
}

struct sleep sleep_find(const struct walls *walls)
{
	struct sleep sleep = look_once(walls);

	for (int looks = 1; looks < AGREEING_LOOKS; looks++)
		sleep.is_known = sleep_has_lasted(walls, &sleep);
	return sleep;
}
