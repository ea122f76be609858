#include "runtime/plan/npm_settings.h"

#include "base/file.h"
#include "policy/rules/home.h"
#include "policy/rules/settings_copy.h"
#include "runtime/plan/home.h"

#include <stdlib.h>

enum { SETTINGS_LIMIT = 1 << 20 };

/*
 * A command can write a project's file, and tools trust the user's more. So only settings that
 * name no program or file are carried: switches, numbers, registries, and these.
 */
static const char *const plain_keys[] = {
	"save-prefix",
	"before",
	"tag",
	"omit",
	"omit[]",
	"include",
	"include[]",
	"install-strategy",
	"node-linker",
	"hoist-pattern[]",
	"public-hoist-pattern[]",
	"resolution-mode",
	"audit-level",
	"loglevel",
	"access",
};

static bool is_plain(struct arena *arena, const char *line)
{
	const char *key = arena_strndup(arena, line, strcspn(line, " \t="));
	const char *value = line + strlen(key);

	value += strspn(value, " \t=\"'");
	value = arena_strndup(arena, value, strcspn(value, " \t\"';#"));
	if (*key == '#' || *key == '[' || strchr(line, '$'))
		return false;
	return !value[strspn(value, "0123456789")] || text_equal(value, "true") ||
	       text_equal(value, "false") || text_ends_with(key, "registry") ||
	       TEXT_IN(key, plain_keys);
}

static void add_project_settings(struct plan *plan, const char *path, struct buffer *out)
{
	struct buffer text = {.arena = plan->arena};

	if (secret_file_access(&plan->secret_files, access_to_read, &plan->rules, path).outcome !=
	            ACCESS_SECRET ||
	    file_read(path, SETTINGS_LIMIT, &text) != 0)
		return;
	for (const char *at = settings_copy(plan->arena, SETTINGS_LINES, &text, true);
	     *(at += strspn(at, " \t\r\n")); at += strcspn(at, "\r\n")) {
		const char *line = arena_strndup(plan->arena, at, strcspn(at, "\r\n"));
		if (is_plain(plan->arena, line))
			buffer_printf(out, "%s\n", line);
	}
}

/* As the sandbox shows them. */
static const char *users_settings(struct plan *plan)
{
	const char *moved = getenv("npm_config_userconfig");
	struct buffer text = {.arena = plan->arena};

	moved = moved ? moved : getenv("NPM_CONFIG_USERCONFIG");
	const struct trail file = plan_follow(plan, plan->roots->home, moved ? moved : ".npmrc");
	if (file.kind != PLACE_FILE)
		return "";
	const struct home_copy *copy = home_copy_at(plan->rules.home_guard->view, file.path);
	if (copy)
		return copy->text;
	if (access_to_read(&plan->rules, plan->roots, file.path).outcome == ACCESS_GRANTED)
		file_read(file.path, SETTINGS_LIMIT, &text);
	return buffer_text(&text);
}

void plan_carry_npm_settings(struct plan *plan, const struct search_result *found)
{
	struct buffer carried = {.arena = plan->arena};

	/* The last value of a key counts, and the search found the workspace's own file first. */
	for (size_t i = found->findings.count; i--;) {
		const struct finding *each = &found->findings.items[i];
		if (each->kind == FOUND_NAME && !each->in_dependency && each->area == AREA_OWN &&
		    text_equal(each->name, ".npmrc") &&
		    path_is_within(each->folder, plan->roots->workspace) &&
		    !text_equal(each->folder, plan->roots->home))
			add_project_settings(plan, path_join(plan->arena, each->folder, each->name),
			                     &carried);
	}
	if (carried.length)
		plan_show_npm_settings(plan,
		                       arena_printf(plan->arena, "%s\n%s", users_settings(plan),
		                                    buffer_text(&carried)));
}
