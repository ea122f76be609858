/*
 * The bundle denies protected names and secrets' names everywhere. Packages and tests make such
 * names harmlessly, so they are set free in the places where Linux lets them be made. What is
 * there already keeps the wall that the plan gives it.
 */
#include "policy/rules/caches.h"
#include "runtime/darwin/rules.h"
#include "runtime/supervise/names.h"

static void add_filter(struct buffer *out, const char *filter)
{
	if (filter)
		buffer_printf(out, "\n  %s", filter);
}

/* What lies in a folder such as node_modules, at any depth. */
static const char *regex_of_scratch_folders(struct arena *arena)
{
	struct buffer out = {.arena = arena};

	for (size_t i = 0; names_scratch_folders[i]; i++) {
		buffer_add_text(&out, i ? "|" : "(/[^/]+)*/(");
		for (const char *at = names_scratch_folders[i]; *at; at++)
			if (*at == '?' || *at == '*')
				buffer_add_text(&out, *at == '*' ? "[^/]*" : "[^/]");
			else
				buffer_printf(&out, *at == '.' ? "\\%c" : "%c", *at);
	}
	buffer_add_text(&out, ")/");
	return buffer_text(&out);
}

static void add_cache(struct buffer *out, struct plan *plan, const char *path)
{
	const struct trail trail = plan_follow(plan, "/", path);

	if (trail.path && !plan_distrusts(plan, &trail) &&
	    plan_view(plan, trail.path) == VIEW_WRITABLE &&
	    !path_is_within(plan->roots->home, trail.path) &&
	    !path_is_within(plan->roots->workspace, trail.path))
		add_filter(out, filter_below(out->arena, trail.path, "/"));
}

static void add_caches(struct buffer *out, struct plan *plan)
{
	struct arena *arena = out->arena;

	add_cache(out, plan,
	          cache_substitutes(arena, plan->roots, cache_store(arena, plan->roots)));
	for (size_t i = 0; i < cache_count && plan->rules.caches == CACHES_SHARED; i++)
		if (caches[i].traits & CACHE_SHARABLE)
			add_cache(out, plan, cache_path(arena, plan->roots, &caches[i]));
}

static void define_scratch(struct buffer *out, struct plan *plan, const struct temp *temp)
{
	struct arena *arena = out->arena;
	const char *in_scratch_folder = regex_of_scratch_folders(arena);

	buffer_add_text(out, "\n(define " SBPL_SCRATCH " (require-any");
	add_filter(out, filter_of_path(arena, "subpath", temp->tmpdir));
	if (!plan->read_only)
		add_filter(out, filter_in_shared(arena, plan->roots->temp, in_scratch_folder));
	if (!plan->read_only && plan->roots->workspace) {
		add_filter(out, filter_below(arena, plan->roots->workspace, in_scratch_folder));
		add_caches(out, plan);
	}
	VECTOR_EACH(repository, plan->new_repositories)
		add_filter(out, filter_below(arena, *repository, "/"));
}

/*
 * A profile can't tell mkdir from renaming a folder, and `mkdir .github` has to work. So the
 * supervisor watches for .github/hooks.
 */
static string_list find_movable_folders(const struct plan *plan)
{
	string_list folders = {0};

	VECTOR_EACH(absent, plan->absent_names) {
		const char *folder = path_parent(plan->arena, absent->path);
		if (plan->roots->workspace &&
		    text_equal(path_parent(plan->arena, folder), plan->roots->workspace) &&
		    access_to_write(&plan->rules, plan->roots, absent->path).outcome ==
		            ACCESS_PROTECTED &&
		    access_to_write(&plan->rules, plan->roots, folder).outcome == ACCESS_GRANTED)
			VECTOR_PUSH(plan->arena, folders, folder);
	}
	return folders;
}

string_list scratch_define(struct buffer *out, struct launch *launch, const struct temp *temp)
{
	struct plan *plan = &launch->plan;
	const string_list movable = find_movable_folders(plan);

	define_scratch(out, plan, temp);
	add_filter(out, temp_filter_of_mktemp(launch, temp));
	buffer_add_text(out, "))\n(define " SBPL_UNPROTECTED " (require-any " SBPL_SCRATCH);
	add_filter(out, filter_in_shared(out->arena, plan->roots->temp, "/[^/]+/"));
	VECTOR_EACH(folder, movable)
		add_filter(out, arena_printf(out->arena, "(require-all (vnode-type DIRECTORY) %s)",
		                             filter_of_path(out->arena, "literal", *folder)));
	buffer_add_text(out, "))");
	return movable;
}

/* The watch can't tell who made a name, so it would move the user's own .vscode aside. */
void scratch_watch_only(struct plan *plan, const string_list *folders)
{
	size_t kept = 0;

	if (plan->rules.disabled)
		return;
	VECTOR_EACH(absent, plan->absent_names)
		if (text_is_one_of(path_parent(plan->arena, absent->path), folders->items,
		                   folders->count))
			plan->absent_names.items[kept++] = *absent;
	plan->absent_names.count = kept;
}
