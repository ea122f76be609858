/* The survey's looks at the disk. A folder's listing answers for all the names that it lacks. */
#include "policy/rules/home_survey.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LINK_LIMIT = 40 }; /* as in the kernel */

struct listed {
	string_list paths;
	bool whole;
};

static unsigned char remember_type(struct survey *survey, const char *path, unsigned char type)
{
	unsigned char *kept = ARENA_NEW(survey->arena, unsigned char);
	struct stat status;

	*kept = type == DT_UNKNOWN && lstat(path, &status) == 0
	                ? (unsigned char)IFTODT(status.st_mode)
	                : type;
	*table_slot(survey->arena, &survey->types, path, strlen(path)) = kept;
	return *kept;
}

const string_list *survey_list(struct survey *survey, const char *folder)
{
	struct listed *listed = table_get(&survey->listings, folder, strlen(folder));

	if (listed)
		return &listed->paths;
	listed = ARENA_NEW(survey->arena, struct listed);
	*table_slot(survey->arena, &survey->listings, folder, strlen(folder)) = listed;
	DIR *stream = opendir(folder);
	if (!stream)
		return &listed->paths;
	for (const struct dirent *entry; (entry = readdir(stream));) {
		if (path_name_is_dots(entry->d_name))
			continue;
		const char *path = path_join(survey->arena, folder, entry->d_name);
		remember_type(survey, path, entry->d_type);
		VECTOR_PUSH(survey->arena, listed->paths, path);
	}
	closedir(stream);
	listed->whole = true;
	return &listed->paths;
}

unsigned char survey_type(struct survey *survey, const char *path)
{
	const unsigned char *kept = table_get(&survey->types, path, strlen(path));

	if (kept)
		return *kept;
	/* The roots are resolved already. */
	if (path_is_within(survey->roots->home, path))
		return DT_DIR;
	const struct listed *listed =
		table_get(&survey->listings, path, (size_t)(strrchr(path, '/') - path));
	return listed && listed->whole ? DT_UNKNOWN : remember_type(survey, path, DT_UNKNOWN);
}

bool survey_is_writable(const struct survey *survey, const char *path)
{
	return access_to_write(&survey->rules, survey->roots, path).outcome == ACCESS_GRANTED;
}

struct survey_end survey_follow(struct survey *survey, const char *path)
{
	struct arena *arena = survey->arena;
	struct survey_end end = {*path == '/' ? "/" : survey->roots->home, DT_DIR, {0}};
	char target[PATH_MAX];

	while (*(path += strspn(path, "/"))) {
		const size_t length = strcspn(path, "/");
		const char *name = arena_strndup(arena, path, length);
		const char *next =
			(path_name_is_dots(name) ? path_clean : path_join)(arena, end.path, name);
		path += length;
		end.type = survey_type(survey, next);
		if (end.type == DT_UNKNOWN)
			return (struct survey_end){0};
		if (end.type != DT_LNK) {
			end.path = next;
			continue;
		}
		const ssize_t size = readlink(next, target, sizeof target);
		if (size <= 0 || end.links.count == LINK_LIMIT || survey_is_writable(survey, next))
			return (struct survey_end){0};
		VECTOR_PUSH(arena, end.links, next);
		path = arena_printf(arena, "%.*s%s", (int)size, target, path);
		end.path = *path == '/' ? "/" : end.path;
		end.type = DT_DIR;
	}
	return end;
}

bool survey_is_shared(const struct survey *survey, const char *folder)
{
	VECTOR_EACH(shared, survey->view->shared)
		if (path_is_within(*shared, folder))
			return true;
	return false;
}

static void add_once(struct arena *arena, string_list *list, const char *path)
{
	if (!text_is_one_of(path, list->items, list->count))
		VECTOR_PUSH(arena, *list, path);
}

void survey_open(struct survey *survey, const struct survey_end *end)
{
	if (!end->path || survey_is_shared(survey, end->path))
		return;
	VECTOR_EACH(link, end->links)
		add_once(survey->arena, &survey->view->links, *link);
	if (end->type == DT_DIR || end->type == DT_REG)
		add_once(survey->arena, &survey->view->opened, end->path);
}

const char *survey_variable(const char *name)
{
	const char *value = name ? getenv(name) : NULL;

	return value && *value == '/' ? value : NULL;
}

string_list survey_spellings(struct survey *survey, const char *name)
{
	static const struct {
		const char *usual, *variable;
	} moved[] = {
		{".config", "XDG_CONFIG_HOME"},     {".local/share", "XDG_DATA_HOME"},
		{".local/state", "XDG_STATE_HOME"}, {".cache", "XDG_CACHE_HOME"},
		{".cargo", "CARGO_HOME"},           {".gradle", "GRADLE_USER_HOME"},
	};
	string_list spellings = {0};

	VECTOR_PUSH(survey->arena, spellings, name);
	for (size_t i = 0; i < COUNT_OF(moved); i++) {
		const size_t length = strlen(moved[i].usual);
		const bool is_below =
			text_starts_with(name, moved[i].usual) && strchr("/", name[length]);
		const char *folder = is_below ? survey_variable(moved[i].variable) : NULL;
		if (folder)
			VECTOR_PUSH(survey->arena, spellings,
			            arena_printf(survey->arena, "%s%s", folder, name + length));
	}
	return spellings;
}
