#include "cmdcheck/hosts/claude_skill.h"

#include "base/file.h"
#include "cmdcheck/hosts/settings.h"

#include <ctype.h>
#include <errno.h>

enum { SKILL_LIMIT = 8 << 20 };

/* A skill's file is `depth` folders below `top`, with its name between `before` and `after`. */
static const struct place {
	const char *top;
	unsigned depth;
	const char *before, *after;
} places[] = {
	{"skills", 0, "", "/SKILL.md"},
	{"commands", 0, "", ".md"},
	{"commands", 1, "", ".md"},
	{"plugins/cache", 3, "skills/", "/SKILL.md"},
	{"plugins/cache", 3, "commands/", ".md"},
};

/* A file that can't be read may hold some. */
static bool has_commands(struct arena *arena, const char *path)
{
	struct buffer text = {.arena = arena};
	const int error = file_read(path, SKILL_LIMIT, &text);

	if (error)
		return error != ENOENT && error != ENOTDIR;
	/* The first form needs a space before it, which tells it from the code span `!`. */
	for (const char *at = buffer_text(&text); (at = strstr(at, "!`")); at++)
		if (at == text.bytes || isspace((unsigned char)at[-1]))
			return true;
	return strlen(buffer_text(&text)) != text.length || strstr(buffer_text(&text), "```!");
}

static const char *search(struct arena *arena, const char *folder, unsigned depth, const char *file)
{
	const char *path = path_join(arena, folder, file), *found = NULL;
	string_list inside = {0};

	if (!depth)
		return has_commands(arena, path) ? path : NULL;
	settings_list(arena, folder, "", &inside);
	for (size_t i = 0; i < inside.count && !found; i++)
		found = search(arena, inside.items[i], depth - 1, file);
	return found;
}

const char *claude_skill_with_commands(struct arena *arena, string_list folders, const char *skill)
{
	const char *name = path_last_name(strrchr(skill, ':') ? strrchr(skill, ':') + 1 : skill);
	const char *found = NULL;

	VECTOR_EACH(folder, folders)
		for (const struct place *at = places; at < places + COUNT_OF(places) && !found;
		     at++)
			found = search(arena, path_join(arena, *folder, at->top), at->depth,
			               arena_printf(arena, "%s%s%s", at->before, name, at->after));
	return found;
}
