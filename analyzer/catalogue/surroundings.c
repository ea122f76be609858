/* What changes a program besides its words: variables, helpers and the project's settings. */
#include "analyzer/catalogue/reading.h"
#include "analyzer/prover/run.h"

#include <fnmatch.h>

static bool lines_are_harmless(struct arena *arena, const char *text, const string_list *entry)
{
	string_list lines = words_split(arena, text, "\r\n");
	VECTOR_EACH(line, lines) {
		bool harmless = false;
		for (size_t i = 1; i < entry->count; i++)
			harmless |= fnmatch(entry->items[i], *line, FNM_NOESCAPE) == 0;
		if (!harmless)
			return false;
	}
	return true;
}

/* `entry` is the file's name, then the patterns of its harmless lines. */
static void check_project_file(struct call *call, const char *title, const string_list *entry)
{
	struct span span = call->invocation->span;
	struct tree *tree = &call->prover->tree;
	const struct resolution here = call->world->cwd
	                                       ? resolve_path(tree, "/", call->world->cwd, true)
	                                       : (struct resolution){0};
	if (here.problem || here.places.count != 1 ||
	    tree_is_moved(tree, here.places.items[0].path)) {
		call_unproven(call, span, REASON_VALUE,
		              "%s obeys a %s in its folder, which isn't known", title,
		              entry->items[0]);
		return;
	}
	for (const char *folder = here.places.items[0].path;;
	     folder = path_parent(call->arena, folder)) {
		struct argument file =
			argument_from(path_join(call->arena, folder, entry->items[0]), span);
		if (!text_equal(folder, call->request->roots->home) &&
		    tree_entry(tree, file.text).kinds != KIND_ABSENT) {
			const char *text = call_file_text(call, &file);
			if (!text || !lines_are_harmless(call->arena, text, entry))
				call_unproven(call, span, REASON_RUNS_CODE,
				              "%s obeys %s, which may make it run other code",
				              title, prover_shown_path(call->prover, file.text));
		}
		if (text_equal(folder, "/"))
			return;
	}
}

void surroundings_check(struct call *call, const struct tables *tables, const struct level *level)
{
	string_list names =
		words_split(call->arena, tables_text(tables, level->command->environment), " ");
	VECTOR_EACH(name, names) {
		const char *text = NULL;
		if (!call_variable(call, *name, &text) || (text && *text))
			call_unproven(call, call->invocation->span, REASON_VARIABLE,
			              "%s may be set, and changes what %s does", *name,
			              level->title);
	}
	string_list helpers =
		words_split(call->arena, tables_text(tables, level->command->starts), " ");
	VECTOR_EACH(helper, helpers) {
		const char *doubt = lookup_doubt(call, *helper);
		if (doubt)
			call_unproven(call, call->invocation->span, REASON_RUNS_CODE,
			              "%s may start %s, and %s", level->title, *helper, doubt);
	}
	string_list files =
		words_split(call->arena, tables_text(tables, level->command->project_files), "\n");
	VECTOR_EACH(file, files) {
		string_list entry = words_split(call->arena, *file, " ");
		check_project_file(call, level->title, &entry);
	}
}
