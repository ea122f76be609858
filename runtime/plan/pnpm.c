/*
 * pnpm records its store's path in node_modules, and refuses a project that names another. It picks
 * the store by trying hard links from the project, and those fail between the sandbox's mounts. So
 * it is told which store it would have picked outside.
 */
#include "runtime/plan/caches.h"

#include "base/file.h"
#include "runtime/plan/home.h"

#include <stdlib.h>
#include <sys/stat.h>

enum { SETTINGS_LIMIT = 1 << 20 };

/* A project on another disk than HOME has its store in one of the folders above it. */
const char *plan_find_pnpm_store(struct plan *plan, const char *usual)
{
	struct stat home, project, above;

	if (stat(plan->roots->home, &home) != 0 || stat(plan->roots->workspace, &project) != 0 ||
	    home.st_dev == project.st_dev)
		return usual;
	for (const char *folder = plan->roots->workspace; folder[1];) {
		folder = path_parent(plan->arena, folder);
		const char *store = path_join(plan->arena, folder, ".pnpm-store");
		if (lstat(store, &above) == 0 && S_ISDIR(above.st_mode) &&
		    above.st_dev == project.st_dev)
			return store;
	}
	return usual;
}

/* "" if it isn't there, or the sandbox doesn't show it. */
static const char *settings_text(struct plan *plan, const char *path)
{
	struct buffer text = {.arena = plan->arena};

	VECTOR_EACH(mark, plan->marks)
		if (mark->stand_in && text_equal(mark->path, path))
			return mark->stand_in;
	if (access_to_read(&plan->rules, plan->roots, roots_resolve(plan->arena, path)).outcome ==
	    ACCESS_GRANTED)
		file_read(path, SETTINGS_LIMIT, &text);
	return buffer_text(&text);
}

static bool sets(struct plan *plan, const char *folder, const char *name, const char *key)
{
	return strstr(settings_text(plan, path_join(plan->arena, folder, name)), key);
}

/* The line comes first, so that the user's own settings outrank it. */
static void add_to_settings(struct plan *plan, const char *path, const char *store)
{
	const char *text =
		arena_printf(plan->arena, "store-dir=%s\n%s", store, settings_text(plan, path));

	for (size_t i = 0; i < plan->marks.count; i++)
		if (plan->marks.items[i].stand_in && text_equal(plan->marks.items[i].path, path))
			plan->marks.items[i].stand_in = text;
	plan_mark(plan, (struct step){path, PLACE_FILE, VIEW_EMPTY, .stand_in = text});
}

void plan_keep_pnpm_store(struct plan *plan, const char *store)
{
	struct arena *arena = plan->arena;
	const struct path_roots *roots = plan->roots;
	const char *rc = path_join(arena, roots->config, "pnpm/rc");

	/* From version 11. */
	if (!getenv("pnpm_config_store_dir") &&
	    !sets(plan, roots->config, "pnpm/config.yaml", "storeDir") &&
	    !sets(plan, roots->workspace, "pnpm-workspace.yaml", "storeDir"))
		VECTOR_PUSH(arena, plan->variables,
		            arena_printf(arena, "pnpm_config_store_dir=%s", store));
	/* Older ones share their variables with npm, which warns of this one. So a file is better.
	 */
	if (plan_is_in_emptied_folder(plan, rc) && !access_is_named(&plan->rules, roots, rc) &&
	    !strpbrk(store, "\n\r;#\\$"))
		add_to_settings(plan, rc, store);
	else if (!getenv("npm_config_store_dir") &&
	         !sets(plan, roots->config, "pnpm/rc", "store-dir") &&
	         !sets(plan, roots->home, ".npmrc", "store-dir") &&
	         !sets(plan, roots->workspace, ".npmrc", "store-dir"))
		VECTOR_PUSH(arena, plan->variables,
		            arena_printf(arena, "npm_config_store_dir=%s", store));
}
