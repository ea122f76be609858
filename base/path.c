#include "base/path.h"

bool path_is_within(const char *path, const char *folder)
{
	if (!folder)
		return false;
	const size_t length = strlen(folder);
	return length == 1 ||
	       (strncmp(path, folder, length) == 0 && (path[length] == '/' || !path[length]));
}

int path_depth(const char *path)
{
	int depth = 0;

	for (; *path; path++)
		depth += *path == '/' && path[1];
	return depth;
}

const char *path_join(struct arena *arena, const char *folder, const char *name)
{
	if (!*name)
		return folder;
	const size_t tail = strlen(name) + 1;
	size_t head = strlen(folder);
	if (head && folder[head - 1] == '/')
		head--;
	char *path = arena_alloc(arena, head + 1 + tail, 1);
	memcpy(path, folder, head); /* NOLINT(bugprone-not-null-terminated-result): name follows */
	path[head] = '/';
	memcpy(path + head + 1, name, tail);
	return path;
}

const char *path_parent(struct arena *arena, const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash && slash != path ? arena_strndup(arena, path, (size_t)(slash - path)) : "/";
}

const char *path_last_name(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

bool path_name_is_dots(const char *name)
{
	return *name == '.' && (!name[1] || text_equal(name, ".."));
}

const char *path_clean(struct arena *arena, const char *folder, const char *path)
{
	struct buffer out = {.arena = arena};

	if (*path != '/' && folder[1])
		buffer_add_text(&out, folder);
	while (*path) {
		const size_t length = strcspn(path, "/");
		if (length == 2 && path[0] == '.' && path[1] == '.') {
			while (out.length && out.bytes[--out.length] != '/')
				;
		} else if (length && !(length == 1 && path[0] == '.')) {
			buffer_add_char(&out, '/');
			buffer_add(&out, path, length);
		}
		path += length + (path[length] == '/');
	}
	return out.length ? buffer_text(&out) : "/";
}
