#include "policy/foreign/settings_file.h"

#include "base/file.h"
#include "base/path.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

enum { SETTINGS_LIMIT = 8 << 20 };

const char *settings_read_text(struct arena *arena, const char *path, const char **text)
{
	struct buffer content = {.arena = arena};
	const int error = file_read(path, SETTINGS_LIMIT, &content);

	*text = NULL;
	if (error == ENOENT || error == ENOTDIR)
		return NULL;
	if (error == EFBIG)
		return arena_printf(arena, "%s: larger than the limit of %d MiB", path,
		                    SETTINGS_LIMIT >> 20);
	if (error)
		return arena_printf(arena, "%s: %s", path, strerror(error));
	if (strlen(buffer_text(&content)) != content.length)
		return arena_printf(arena, "%s: holds a NUL byte; save it as UTF-8", path);
	*text = buffer_text(&content);
	if (text_starts_with(*text, "\xef\xbb\xbf"))
		*text += 3;
	return NULL;
}

const char *settings_parse(struct arena *arena, const char *path, const char *text,
                           json_t **settings)
{
	const bool blank = !text[strspn(text, " \t\r\n")];
	json_error_t error;

	*settings = json_hold(arena, json_loads(blank ? "{}" : text, 0, &error));
	if (!*settings)
		return arena_printf(arena, "%s:%d: not JSON: %s", path, error.line, error.text);
	return json_is_object(*settings) ? NULL : arena_printf(arena, "%s: not an object", path);
}

const char *settings_without_comments(struct arena *arena, const char *text)
{
	char *copy = arena_strdup(arena, text);
	bool in_string = false;

	for (char *at = copy; *at; at++) {
		if (in_string && *at == '\\' && at[1])
			at++;
		else if (*at == '"')
			in_string = !in_string;
		if (in_string || *at != '/' || (at[1] != '/' && at[1] != '*'))
			continue;
		const char *closer = at[1] == '/' ? "\n" : "*/", *close = strstr(at + 2, closer);
		const char *end = close ? close + strlen(closer) : strchr(at, '\0');
		for (char *inside = at; inside < end; inside++)
			if (*inside != '\n')
				*inside = ' ';
	}
	return copy;
}

const char *settings_read(struct arena *arena, const char *path, const char **text,
                          json_t **settings)
{
	const char *problem = settings_read_text(arena, path, text);

	*settings = NULL;
	if (problem || !*text)
		return problem;
	return settings_parse(arena, path, settings_without_comments(arena, *text), settings);
}

static void close_folder(void *listing)
{
	closedir(listing);
}

static int by_name(const void *left, const void *right)
{
	return strcmp(*(const char *const *)left, *(const char *const *)right);
}

const char *settings_list(struct arena *arena, const char *folder, const char *ending,
                          string_list *files)
{
	const size_t first = files->count;
	DIR *listing = opendir(folder);

	if (!listing)
		return errno == ENOENT || errno == ENOTDIR
		               ? NULL
		               : arena_printf(arena, "%s: %s", folder, strerror(errno));
	arena_defer(arena, close_folder, listing);
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (text_ends_with(entry->d_name, ending) && !path_name_is_dots(entry->d_name))
			VECTOR_PUSH(arena, *files, path_join(arena, folder, entry->d_name));
	if (files->count > first)
		qsort(files->items + first, files->count - first, sizeof *files->items, by_name);
	return NULL;
}

struct origin settings_origin(const char *path, const char *text, const char *value)
{
	const char *found = strstr(text, value);
	struct origin origin = {.file = path, .line = 1};

	for (const char *at = text; found && (at = memchr(at, '\n', (size_t)(found - at))); at++)
		origin.line++;
	return origin;
}
