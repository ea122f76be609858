/* A package whose install script didn't run often fails much later, far from the cause. */
#include "analyzer/decision/installs/skipped.h"

#include "analyzer/decision/installs/managers.h"
#include "base/file.h"
#include "policy/rules/layer_files.h"

#include <glob.h>
#include <jansson.h>

enum { MANIFEST_LIMIT = 1 << 20, MOST_SHOWN = 5 };

/* npm's layout and pnpm's, with and without a scope. */
static const char *const layouts[] = {"node_modules/*", "node_modules/@*/*",
                                      "node_modules/.pnpm/node_modules/*",
                                      "node_modules/.pnpm/node_modules/@*/*"};

/* `prepare` runs only for the project itself. */
static bool has_script(struct arena *arena, const char *folder, const char *const *names)
{
	struct buffer text = {.arena = arena};
	bool found = false;

	if (file_read(path_join(arena, folder, "package.json"), MANIFEST_LIMIT, &text) != 0)
		return false;
	json_t *manifest = json_loads(buffer_text(&text), 0, NULL);
	for (; *names; names++)
		found |= json_is_string(
			json_object_get(json_object_get(manifest, "scripts"), *names));
	json_decref(manifest);
	return found;
}

static void free_matches(void *matches)
{
	globfree(matches);
}

static string_list packages_with_scripts(struct arena *arena, const char *project)
{
	static const char *const scripts[] = {"preinstall", "install", "postinstall", NULL};
	struct buffer quoted = {.arena = arena};
	string_list names = {0};

	for (const char *at = project; *at; at++)
		buffer_printf(&quoted, "%s%c", strchr("*?[\\", *at) ? "\\" : "", *at);
	for (size_t i = 0; i < COUNT_OF(layouts); i++) {
		glob_t *matches = ARENA_NEW(arena, glob_t);
		arena_defer(arena, free_matches, matches);
		glob(path_join(arena, buffer_text(&quoted), layouts[i]), 0, NULL, matches);
		for (size_t k = 0; k < matches->gl_pathc; k++) {
			const char *folder = matches->gl_pathv[k], *name = path_last_name(folder);
			const char *scope = path_last_name(path_parent(arena, folder));
			name = *scope == '@' ? path_join(arena, scope, name)
			                     : arena_strdup(arena, name);
			if ((has_script(arena, folder, scripts) ||
			     layer_file_exists(path_join(arena, folder, "binding.gyp"))) &&
			    !text_is_one_of(name, names.items, names.count))
				VECTOR_PUSH(arena, names, name);
		}
	}
	return names;
}

static const char *notice_for(struct arena *arena, const char *project,
                              const struct manager *manager, const char *program)
{
	static const char *const own_scripts[] = {"preinstall", "install", "postinstall",
	                                          "prepare"};
	const string_list names = packages_with_scripts(arena, project);
	struct buffer whose = {.arena = arena}, how = {.arena = arena};

	for (size_t i = 0; i < names.count && i < MOST_SHOWN; i++)
		buffer_printf(&whose, "%s%s", i ? ", " : "", text_visible(arena, names.items[i]));
	if (names.count > MOST_SHOWN)
		buffer_printf(&whose, " and %zu more", names.count - MOST_SHOWN);
	if (names.count)
		buffer_add_text(&how, manager->rebuild);
	const size_t before = how.length;
	for (size_t i = 0; i < COUNT_OF(own_scripts); i++)
		if (has_script(arena, project, (const char *const[]){own_scripts[i], NULL}))
			buffer_printf(&how, "%s%s run %s", how.length ? " && " : "", program,
			              own_scripts[i]);
	if (how.length > before)
		buffer_add_text(&whose, names.count ? ", and of this project" : "this project");
	return how.length ? arena_printf(arena,
	                                 "the install scripts of %s were skipped. To run them "
	                                 "offline inside the sandbox: %s",
	                                 buffer_text(&whose), buffer_text(&how))
	                  : NULL;
}

const char *install_skipped_scripts(struct arena *arena, const struct checker *checker,
                                    const struct answer *answer)
{
	const string_list *environment = &answer->profile.environment;

	if (!text_is_one_of(*install_environment(ECOSYSTEM_NODE), environment->items,
	                    environment->count))
		return NULL;
	VECTOR_EACH(each, answer->proof->invocations) {
		const struct install_form form = install_form_of(*each);
		if (!form.subcommand || !*form.manager.rebuild)
			continue;
		for (const char *folder = (*each)->cwd;
		     folder && path_is_within(folder, checker->roots.workspace);
		     folder = path_parent(arena, folder))
			if (layer_file_exists(path_join(arena, folder, "node_modules")) ||
			    text_equal(folder, checker->roots.workspace))
				return notice_for(arena, folder, &form.manager, (*each)->name);
	}
	return NULL;
}
