/*
 * In a shared folder, any name may have been taken by someone who wants to read, change or block
 * this user's records. So a file counts only by its owner, and a taken name is passed over.
 */
#include "cmdcheck/session/audit/place.h"

#include "base/path.h"
#include "cmdcheck/session/audit/audit.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define DIGITS "0123456789"

enum { RANDOM_DIGITS = 12 };

static bool is_shared(struct arena *arena, const char *path)
{
	struct stat folder;

	return stat(path_parent(arena, path), &folder) == 0 &&
	       (folder.st_mode & S_IWOTH ||
	        (folder.st_mode & S_IWGRP && folder.st_uid != geteuid()));
}

/* A second name could be another user's link to any file of ours. */
static bool is_own(const struct stat *status)
{
	return S_ISREG(status->st_mode) && status->st_uid == geteuid() && status->st_nlink == 1;
}

/* An administrator can offer one file to everybody, by making it writable for them. */
static bool is_offered(const struct stat *status)
{
	return status->st_uid == 0 && status->st_nlink == 1 &&
	       (S_ISREG(status->st_mode) || S_ISCHR(status->st_mode)) &&
	       status->st_mode & (S_IWGRP | S_IWOTH);
}

bool audit_place_is_safe(struct arena *arena, const char *path, const struct stat *status)
{
	return is_own(status) || is_offered(status) || !is_shared(arena, path);
}

static string_list names_beside(struct arena *arena, const char *path)
{
	DIR *folder = opendir(path_parent(arena, path));
	const char *name = path_last_name(path);
	const size_t stem = strcspn(name, ".");
	string_list found = {0};

	if (!folder)
		return found;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (strncmp(entry->d_name, name, stem) == 0)
			VECTOR_PUSH(arena, found,
			            path_join(arena, path_parent(arena, path), entry->d_name));
	closedir(folder);
	return found;
}

/* audit.jsonl becomes audit-1001.jsonl, so that a collector's *.jsonl still finds it. */
struct own_name {
	const char *start, *ending;
};

static struct own_name own_name_for(struct arena *arena, const char *path)
{
	const char *dot = strrchr(path_last_name(path) + 1, '.');
	const char *ending = dot ? dot : "";

	return (struct own_name){arena_printf(arena, "%.*s-%u",
	                                      (int)(strlen(path) - strlen(ending)), path,
	                                      (unsigned)geteuid()),
	                         ending};
}

/* Our files whose names have the user's number, perhaps with random digits after it. */
static string_list own_files(struct arena *arena, const char *path)
{
	const struct own_name name = own_name_for(arena, path);
	const string_list beside = names_beside(arena, path);
	string_list found = {0};
	struct stat status;

	VECTOR_EACH(file, beside) {
		if (!text_starts_with(*file, name.start))
			continue;
		const char *rest = *file + strlen(name.start);
		if (*rest == '-' && strspn(rest + 1, DIGITS "abcdef") == RANDOM_DIGITS)
			rest += 1 + RANDOM_DIGITS;
		if (text_equal(rest, name.ending) && lstat(*file, &status) == 0 &&
		    S_ISREG(status.st_mode) && status.st_uid == geteuid())
			VECTOR_PUSH(arena, found, *file);
	}
	return found;
}

const char *audit_place_choose(struct arena *arena, const char *path)
{
	struct stat status;

	if (!is_shared(arena, path))
		return path;
	const bool is_free = lstat(path, &status) != 0;
	if (!is_free && (is_own(&status) || (is_offered(&status) && access(path, W_OK) == 0)))
		return path;

	const struct own_name name = own_name_for(arena, path);
	const char *usual = arena_printf(arena, "%s%s", name.start, name.ending);
	const bool usual_is_free = lstat(usual, &status) != 0;
	if (!usual_is_free && is_own(&status))
		return usual;
	const string_list earlier = own_files(arena, path);
	VECTOR_EACH(file, earlier)
		if (lstat(*file, &status) == 0 && is_own(&status))
			return *file;
	if (is_free || usual_is_free)
		return is_free ? path : usual;
	const char *random = audit_new_id(arena);
	return random ? arena_printf(arena, "%s-%.*s%s", name.start, RANDOM_DIGITS, random,
	                             name.ending)
	              : usual;
}

static int compare_parts(const void *left, const void *right)
{
	const unsigned long one = ((const struct audit_part *)left)->number;
	const unsigned long other = ((const struct audit_part *)right)->number;

	return (one > other) - (one < other);
}

static bool holds_our_records(const struct stat *status)
{
	return S_ISREG(status->st_mode) && (status->st_uid == geteuid() || is_offered(status));
}

audit_parts audit_place_parts(struct arena *arena, const char *log)
{
	const string_list beside = names_beside(arena, log);
	const size_t length = strlen(log);
	audit_parts parts = {0};
	struct stat status;

	VECTOR_EACH(file, beside) {
		if (!text_starts_with(*file, log) || (*file)[length] != '.')
			continue;
		const char *number = *file + length + 1;
		if (*number > '0' && !number[strspn(number, DIGITS)] &&
		    lstat(*file, &status) == 0 && holds_our_records(&status))
			VECTOR_PUSH(arena, parts,
			            (struct audit_part){*file, strtoul(number, NULL, 10)});
	}
	if (parts.count)
		qsort(parts.items, parts.count, sizeof *parts.items, compare_parts);
	return parts;
}

string_list audit_place_files(struct arena *arena, const char *path)
{
	const bool shared = is_shared(arena, path);
	const char *current = audit_place_choose(arena, path);
	string_list candidates = shared ? own_files(arena, path) : (string_list){0};
	string_list logs = {0}, files = {0};
	struct stat status;

	VECTOR_PUSH(arena, candidates, path);
	VECTOR_EACH(log, candidates)
		if (!text_equal(*log, current))
			VECTOR_PUSH(arena, logs, *log);
	VECTOR_PUSH(arena, logs, current);
	VECTOR_EACH(log, logs) {
		const audit_parts parts = audit_place_parts(arena, *log);
		for (size_t i = parts.count; i-- > 0;)
			VECTOR_PUSH(arena, files, parts.items[i].path);
		if (lstat(*log, &status) == 0 ? !shared || holds_our_records(&status)
		                              : errno != ENOENT)
			VECTOR_PUSH(arena, files, *log);
	}
	return files;
}
