/* The search remembers names alone, so each finding is judged afresh here at every launch. */
#include "runtime/plan/findings.h"

#include "policy/rules/search.h"
#include "policy/rules/search_memory.h"
#include "policy/rules/secret_names.h"
#include "runtime/plan/npm_settings.h"

/* Beyond the workspace a larger file is taken for a bundle of certificates, or a presentation. */
enum { LARGEST_NEARBY_KEY = 32 << 10 };

/* macOS denies secrets by their names, and would ask the user about a look into ~/Documents. */
#ifdef __linux__
static const bool searches_nearby = true;
#else
static const bool searches_nearby = false;
#endif

void plan_hide_socket(struct plan *plan, const char *folder, const char *name)
{
	plan_mark(plan, (struct step){.path = path_join(plan->arena, folder, name),
	                              .kind = PLACE_SOCKET,
	                              .view = VIEW_EMPTY,
	                              .setting = "sandbox.network.allowUnixSockets"});
}

static void mark_name(struct plan *plan, const struct finding *found)
{
	const char *path = path_join(plan->arena, found->folder, found->name);

	if (!found->is_folder &&
	    access_to_read(&plan->rules, plan->roots, path).outcome == ACCESS_SECRET)
		plan_hide(plan, found->folder, found->name);
	if (plan->read_only)
		return;
	if (path_name_matches(".git", found->name, CASE_FOLDED))
		plan_mark_repository(plan, found->folder);
	/* The settings that packages ship are nobody's. */
	else if (!found->in_dependency &&
	         access_to_write(&plan->rules, plan->roots, path).outcome == ACCESS_PROTECTED)
		plan_protect(plan, found->folder, found->name);
}

/* Only secrets count in these places, and `files` judges them by the place's own standard. */
static void mark_distant_name(struct plan *plan, struct secret_files *files,
                              const struct finding *found)
{
	const char *path = path_join(plan->arena, found->folder, found->name);
	const struct access access = access_to_read(&plan->rules, plan->roots, path);
	struct stat status;

	if (access.outcome != ACCESS_SECRET || access.builtin->anchor != ANCHOR_ANYWHERE ||
	    lstat(path, &status) != 0)
		return;
	if (found->area == AREA_NEARBY && secret_test_of(access.builtin) == SECRET_IF_KEY &&
	    status.st_size > LARGEST_NEARBY_KEY)
		return;
	if (S_ISDIR(status.st_mode) ||
	    secret_file_judge(files, access.builtin, path) != SECRECY_SECRET)
		return;
	if (S_ISLNK(status.st_mode))
		plan_hide(plan, found->folder, found->name);
	else
		plan_mark(plan, (struct step){path, PLACE_FILE, VIEW_EMPTY,
		                              .setting = "sandbox.filesystem.allowRead"});
}

static void mark_match(struct plan *plan, const struct finding *found)
{
	const struct trail trail = plan_follow(plan, found->folder, found->name);

	if (found->kind == FOUND_GRANT && !trail.links.count)
		plan_grant(plan, &trail, VIEW_JUDGED);
	/* A link that matches a denial is denied as a name; its target answers for itself. */
	else if (found->kind == FOUND_DENIAL && trail.kind != PLACE_ABSENT)
		plan_guard(plan, &trail);
}

static void mark_closed(struct plan *plan, const struct closed_folder *closed, bool partial)
{
	if (closed->can_be_opened && partial) {
		plan->walk_stopped_early = true;
		return;
	}
	plan_mark(plan, (struct step){.path = closed->path, .view = VIEW_EMPTY});
	if (closed->can_be_opened)
		VECTOR_PUSH(plan->arena, plan->warnings,
		            arena_printf(plan->arena,
		                         "%s can't be searched for secrets, so all of it is masked",
		                         closed->path));
}

/* It holds names from other projects, and from folders that the policy denies. */
static void hide_memory(struct plan *plan)
{
	const struct trail store = plan_follow(plan, plan->roots->state, SEARCH_MEMORY_STORE);

	if (store.kind == PLACE_FOLDER)
		plan_mark(plan, (struct step){.path = store.path, .view = VIEW_EMPTY});
}

const char *plan_mark_findings(struct plan *plan, const struct search_options *options)
{
	/* A mask in a dependency folder would keep `npm ci` from clearing it. */
	struct search_request request = {.rules = &plan->rules,
	                                 .roots = plan->roots,
	                                 .nearby = searches_nearby && !options->partial,
	                                 .may_chmod = !plan->read_only,
	                                 .with_dependencies = plan->read_only && !options->partial};
	struct secret_files linked = {plan->arena, plan->roots, .doubts_packages = true};
	struct secret_files nearby = {plan->arena, plan->roots, .trusts_every_index = true};

	plan->partial_search = options->partial;
	if (plan->rules.disabled)
		return NULL;
	VECTOR_EACH(folder, options->folders) {
		const struct trail trail = plan_follow(plan, "/", *folder);
		if (trail.kind == PLACE_FOLDER)
			VECTOR_PUSH(plan->arena, request.whole_folders, trail.path);
	}
	const struct search_result result = search_run(plan->arena, &request);
	plan->walked = result.names_read;
	if (!result.problem)
		plan->searched = result.folders;
	plan->walk_stopped_early |= result.problem != NULL;
	if (result.problem && !options->partial)
		return arena_printf(plan->arena, "%s. To start all the same, give --partial-search",
		                    result.problem);
	VECTOR_EACH(found, result.findings) {
		if (found->kind == FOUND_NAME && found->area != AREA_OWN)
			mark_distant_name(plan, found->area == AREA_NEARBY ? &nearby : &linked,
			                  found);
		else if (found->kind == FOUND_NAME)
			mark_name(plan, found);
		else if (found->kind == FOUND_SOCKET)
			plan_hide_socket(plan, found->folder, found->name);
		else
			mark_match(plan, found);
	}
	VECTOR_EACH(closed, result.closed)
		mark_closed(plan, closed, options->partial);
	hide_memory(plan);
	plan_carry_npm_settings(plan, &result);
	return NULL;
}
