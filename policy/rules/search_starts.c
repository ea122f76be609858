/* Where the search for secrets starts, and which folders it passes over. */
#include "policy/rules/home.h"
#include "policy/rules/places.h"
#include "policy/rules/search_state.h"

#include <limits.h>
#include <stdlib.h>

static const char *const dependency_folders[] = {"node_modules", "site-packages"};
static const char *const kernel_folders[] = {"/proc", "/sys", "/dev"};

bool search_is_dependency_folder(const char *name)
{
	return TEXT_IN(name, dependency_folders);
}

bool search_is_kernel_folder(const char *path)
{
	return TEXT_IN(path, kernel_folders);
}

static bool lies_in_kernel_folder(const struct search *search, const char *path)
{
	for (size_t i = 0; i < COUNT_OF(kernel_folders); i++)
		if (path_is_within(path, kernel_folders[i]))
			return !path_is_within(path, "/dev/shm") &&
			       !path_is_within(path, search->request->roots->workspace);
	return false;
}

static bool is_among(const struct search *search, const struct place_list *places, const char *path)
{
	for (size_t i = 0; i < places->count; i++)
		if (path_pattern_depth(places->items[i], search->request->roots, path,
		                       CASE_EXACT) >= 0)
			return true;
	return false;
}

static void start_at(struct search *search, const char *path, enum reach reach)
{
	if (!path || lies_in_kernel_folder(search, path))
		return;
	if (reach == REACH_PROJECT && search->request->with_dependencies)
		reach = REACH_WHOLE;
	VECTOR_EACH(start, search->starts) {
		if (start->area != AREA_OWN)
			continue;
		if (text_equal(start->path, path)) {
			start->reach = reach > start->reach ? reach : start->reach;
			return;
		}
		/* A search for names follows the globs too. */
		if (reach == REACH_GLOBS && start->reach >= REACH_PROJECT &&
		    path_is_within(path, start->path))
			return;
	}
	VECTOR_PUSH(search->arena, search->starts, (struct stop){.path = path, .reach = reach});
}

/* Only where no link is on the way: the launcher repeats such a rule for the link's target. */
static void start_at_base(struct search *search, struct path_pattern pattern, enum reach reach)
{
	const char *base = path_pattern_base(search->arena, pattern, search->request->roots);
	char real[PATH_MAX];
	struct stat status;

	if (base && stat(base, &status) == 0 && S_ISDIR(status.st_mode) && realpath(base, real) &&
	    text_equal(real, base))
		start_at(search, base, reach);
}

/* Installed software holds none of the user's secrets, and is large. */
static bool is_software(const struct search *search, const struct path_rule *rule)
{
	const struct search_request *request = search->request;
	const char *base = path_pattern_base(search->arena, rule->pattern, request->roots);

	/* The launcher's own rules, which let toolchains through, come from no file. */
	if (base && !rule->origin.file)
		return !grant_is_covered(&request->rules->grants, (struct grant){GRANT_READ, base});
	return base && is_among(search, &places_software, base);
}

static void add_rules(struct search *search, const path_rules *rules, unsigned tag)
{
	VECTOR_EACH(rule, *rules) {
		struct path_pattern pattern = rule->pattern;
		/* A pattern covers what is below its matches already. */
		while (text_ends_with(pattern.text, "/**"))
			pattern.text = arena_strndup(search->arena, pattern.text,
			                             strlen(pattern.text) - 3);
		if (!path_pattern_is_literal(pattern) && !text_equal(pattern.text, "**"))
			VECTOR_PUSH(search->arena, search->globs,
			            (struct glob){pattern, path_last_name(pattern.text), tag});
		else if (tag == TAG_GRANT && !(rules == &search->request->rules->allow_read &&
		                               is_software(search, rule)))
			start_at_base(search, pattern, REACH_PROJECT);
	}
}

bool search_is_no_project(const struct search *search, const char *folder)
{
	const struct path_roots *roots = search->request->roots;

	return home_closes_by_name(roots, folder) || text_ends_with(folder, "/go/pkg") ||
	       is_among(search, &places_toolchain, folder);
}

static void start_in_area(struct search *search, const char *path, enum search_area area)
{
	VECTOR_EACH(start, search->starts)
		if (text_equal(start->path, path) && start->reach >= REACH_PROJECT &&
		    start->area <= area)
			return;
	if (search->starts.count > SEARCH_START_LIMIT)
		search_give_up(search, path, "too many links lead to other folders");
	else
		VECTOR_PUSH(search->arena, search->starts,
		            (struct stop){.path = path, .reach = REACH_PROJECT, .area = area});
}

static bool is_writable(const struct search *search, const char *path)
{
	struct filesystem_rules widest = *search->request->rules;

	/* An earlier command may have run under looser settings than this one. */
	widest.workspace_read_only = false;
	return access_to_write(&widest, search->request->roots, path).outcome == ACCESS_GRANTED;
}

static void start_nearby(struct search *search, const char *path)
{
	const struct search_request *request = search->request;
	const bool is_home = text_equal(path, request->roots->home);

	if (request->nearby && path[1] && search->starts.count < SEARCH_START_LIMIT &&
	    !path_is_within(path, request->roots->workspace) && !is_writable(search, path) &&
	    !search_is_no_project(search, path) &&
	    (is_home || !is_among(search, &places_software, path)) &&
	    access_to_read(request->rules, request->roots, path).outcome == ACCESS_GRANTED)
		start_in_area(search, path, AREA_NEARBY);
}

static bool passes_skipped_folder(struct arena *arena, const char *path)
{
	for (; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
		const char *name = arena_strndup(arena, path, strcspn(path, "/"));
		if (search_is_dependency_folder(name) || text_equal(name, ".git"))
			return true;
	}
	return false;
}

void search_start_at_link(struct search *search, const char *link)
{
	const struct path_roots *roots = search->request->roots;
	char real[PATH_MAX];
	struct stat status;

	if (!roots->workspace || search_is_dependency_folder(path_last_name(link)) ||
	    stat(link, &status) != 0 || !S_ISDIR(status.st_mode) || !realpath(link, real) ||
	    path_is_within(roots->workspace, real) || lies_in_kernel_folder(search, real))
		return;
	const char *target = arena_strdup(search->arena, real);
	if (path_is_within(target, roots->workspace)) {
		if (passes_skipped_folder(search->arena, target + strlen(roots->workspace)))
			start_in_area(search, target, AREA_LINKED);
	} else if (is_writable(search, target) && !text_equal(target, roots->temp)) {
		start_in_area(search, target, AREA_LINKED);
	} else {
		start_nearby(search, target);
	}
}

void search_add_starts(struct search *search)
{
	const struct search_request *request = search->request;
	const struct filesystem_rules *rules = request->rules;

	start_at(search, request->roots->workspace, REACH_PROJECT);
	add_rules(search, &rules->allow_write, TAG_GRANT);
	add_rules(search, &rules->allow_read, TAG_GRANT);
	add_rules(search, &rules->deny_write, TAG_DENIAL);
	add_rules(search, &rules->deny_read, TAG_DENIAL);
	start_at(search, request->roots->home, REACH_TOP);
	if (rules->shared_temp)
		start_at(search, request->roots->temp, REACH_TOP);
	VECTOR_EACH(glob, search->globs)
		start_at_base(search, glob->pattern, REACH_GLOBS);
	search->policy_starts = search->starts.count;
	VECTOR_EACH(folder, request->whole_folders)
		start_at(search, *folder, REACH_WHOLE);
	if (request->roots->workspace)
		start_nearby(search, path_parent(search->arena, request->roots->workspace));
	start_nearby(search, request->roots->home);
}

void search_start_at_grants(struct search *search, size_t first_finding)
{
	for (size_t i = first_finding; i < search->result.findings.count; i++) {
		const struct finding *found = &search->result.findings.items[i];
		if (found->kind == FOUND_GRANT && found->is_folder &&
		    !path_is_within(found->folder, search->request->roots->workspace))
			start_at(search, path_join(search->arena, found->folder, found->name),
			         REACH_PROJECT);
	}
}
