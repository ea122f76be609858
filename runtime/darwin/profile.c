/*
 * The bundle's rules match by name. The plan adds what only the disk can tell: caches, the targets
 * of links, a linked worktree's folders, and the parents of nested repositories.
 */
#include "runtime/darwin/profile.h"

#include "base/file.h"
#include "policy/rules/home.h"
#include "runtime/darwin/rules.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

/* No path lies below a device, so rules for a workspace that isn't there match nothing. */
#define NO_WORKSPACE "/dev/null/workspace"

void profile_set(struct arena *arena, struct profile *profile, const char *name, const char *value)
{
	if (!value)
		return;
	VECTOR_PUSH(arena, profile->parameters, name);
	VECTOR_PUSH(arena, profile->parameters, value);
}

static void set_root(struct arena *arena, struct profile *profile, const char *name,
                     const char *folder)
{
	unsigned depth = 0;

	for (const char *at = folder; *at; at++)
		depth += at[0] == '/' && at[1];
	profile_set(arena, profile, name, folder);
	profile_set(arena, profile, arena_printf(arena, "%s_DEPTH", name),
	            arena_printf(arena, "%u", depth));
}

static const char *terminal_name(struct arena *arena)
{
	for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++) {
		const char *name = ttyname(descriptor);
		if (name)
			return arena_strdup(arena, name);
	}
	return NULL;
}

static void set_parameters(const struct launch *launch, const char *temp, struct profile *profile)
{
	struct arena *arena = launch->arena;
	const struct path_roots *roots = &launch->roots;
	const struct network_rules *network = &launch->bundle.rules.network;
	const uint16_t port = network_proxy_port(launch->network);
	const size_t nest = access_agent_nest_length(roots);

	set_root(arena, profile, "WORKSPACE", roots->workspace ? roots->workspace : NO_WORKSPACE);
	set_root(arena, profile, "HOME", roots->home);
	set_root(arena, profile, "CONFIG", roots->config);
	set_root(arena, profile, "STATE", roots->state);
	profile_set(arena, profile, "TEMP", roots->temp);
	profile_set(arena, profile, "TMPDIR", temp);
	profile_set(arena, profile, "NEST",
	            nest ? arena_strndup(arena, roots->workspace, nest) : NULL);
	profile_set(arena, profile, "TERMINAL", terminal_name(arena));
	profile_set(arena, profile, "READ_ONLY", launch->options.read_only ? "yes" : NULL);
	profile_set(arena, profile, "NO_SOCKETS", launch->options.no_sockets ? "yes" : NULL);
	profile_set(arena, profile, "PROXY_PORT", port ? arena_printf(arena, "%u", port) : NULL);
	profile_set(arena, profile, "NETWORK",
	            network_is_confined(network, network->mode) ? "closed" : "direct");
}

static void add_step(struct buffer *out, const struct step *step)
{
	char stored[PATH_MAX];

	if (step->kind == PLACE_LINK || step->view == VIEW_PRIVATE)
		return;
	/*
	 * A volume takes any case and Unicode form of a name, but profiles see the stored one.
	 * Grants aren't resolved again: a link made since the plan would redirect them.
	 */
	const bool tightens = step->view > step->outer;
	const char *path = tightens && realpath(step->path, stored) ? stored : step->path;
	if (step->view == VIEW_EMPTY || step->outer >= VIEW_EMPTY)
		rule_add_path(out,
		              step->view == VIEW_EMPTY ? "deny " SBPL_READ : "allow " SBPL_READ,
		              "subpath", path);
	rule_add_path(out, step->view == VIEW_WRITABLE ? "allow " SBPL_WRITE : "deny " SBPL_WRITE,
	              "subpath", path);
}

/*
 * The plan opens two things that the bundle denies by name: a repository's folders under
 * `git: commits`, with the steps inside them, and a secret's name that git tracks.
 */
static void add_exemption(struct buffer *out, const struct plan *plan, const struct step *mark)
{
	const bool secret_file =
		mark->kind == PLACE_FILE &&
		access_to_read(&plan->rules, plan->roots, mark->path).outcome == ACCESS_SECRET;

	if (!secret_file && mark->view != VIEW_WRITABLE)
		return;
	const enum view view = plan_view(plan, mark->path);
	if (secret_file && view < VIEW_EMPTY)
		rule_add_path(out, "allow " SBPL_READ, "literal", mark->path);
	if (view != VIEW_WRITABLE)
		return;
	rule_add_path(out, "allow " SBPL_WRITE, secret_file ? "literal" : "subpath", mark->path);
	VECTOR_EACH(step, plan->steps)
		if (path_is_within(step->path, mark->path))
			add_step(out, step);
}

/* The bundle denies secrets and protected names by name, so a grant has to follow those rules. */
static void add_grant(struct buffer *out, const struct plan *plan, const struct grant *grant)
{
	struct filesystem_rules without = plan->rules;

	without.grants.count = 0;
	const struct access usual = (grant->kind == GRANT_WRITE ? access_to_write : access_to_read)(
		&without, plan->roots, grant->value);
	if (usual.outcome == ACCESS_GRANTED || usual.outcome == ACCESS_OUTSIDE)
		return;
	add_step(out, &(struct step){.path = grant->value,
	                             .outer = VIEW_EMPTY,
	                             .view = grant->kind == GRANT_WRITE ? VIEW_WRITABLE
	                                                                : VIEW_READ_ONLY});
	VECTOR_EACH(step, plan->steps)
		if (path_is_within(step->path, grant->value))
			add_step(out, step);
}

/* No copy can stand in for these settings, but one that leaves nothing out isn't needed. */
static void open_harmless_settings(struct buffer *out, const struct plan *plan)
{
	if (!plan->rules.home_guard)
		return;
	VECTOR_EACH(copy, plan->rules.home_guard->view->copies) {
		struct buffer original = {.arena = out->arena};
		if (!*copy->variables &&
		    file_read(copy->path, strlen(copy->text), &original) == 0 &&
		    original.length == strlen(copy->text) &&
		    text_equal(buffer_text(&original), copy->text))
			rule_add_path(out, "allow " SBPL_READ, "literal", copy->path);
	}
}

static void pin_with_ancestors(struct buffer *out, const char *path)
{
	for (; path && path[1]; path = path_parent(out->arena, path))
		rule_add_path(out, "deny " SBPL_REPLACE, "literal", path);
}

/* On Linux a step is a mount, which can't be renamed; here that takes a rule. */
static void add_pins(struct buffer *out, const struct plan *plan)
{
	VECTOR_EACH(pin, plan->pins)
		rule_add_path(out, "deny " SBPL_REPLACE, "literal", *pin);
	VECTOR_EACH(step, plan->steps)
		if (step->view == VIEW_WRITABLE)
			rule_add_path(out, "deny " SBPL_REPLACE, "literal", step->path);
	VECTOR_EACH(absent_name, plan->absent_names)
		rule_add_path(out, "deny " SBPL_WRITE, "subpath", absent_name->path);
	pin_with_ancestors(out, plan->roots->workspace);
	pin_with_ancestors(out, plan->roots->home);
	pin_with_ancestors(out, plan->roots->config);
	pin_with_ancestors(out, plan->roots->state);
}

/* The bundle closes its dot-names by a pattern, so HOME itself can stay open. */
static bool is_guarded_home(const struct plan *plan, const struct step *step)
{
	return plan->rules.home == HOME_GUARDED && step->view == VIEW_EMPTY &&
	       step->outer == VIEW_READ_ONLY && text_equal(step->path, plan->roots->home);
}

bool profile_complete(struct launch *launch, const struct temp *temp, struct profile *profile)
{
	const char *text = launch->bundle.sbpl, *denials = strstr(text, SBPL_GRANTS_MARK);
	const char *helper = network_proxy_port(launch->network) ? launch->proxy_program : NULL;
	struct buffer out = {.arena = launch->arena};

	if (!denials)
		return false;
	*profile = (struct profile){.mark = arena_printf(launch->arena, "cmdcheck.%d.%s", getpid(),
	                                                 path_last_name(temp->own))};
	set_parameters(launch, temp->tmpdir, profile);
	buffer_add(&out, text, (size_t)(denials - text));
	temp_add_shared_rules(&out, launch, temp);
	/* Steps come outermost first, and the last match wins. */
	VECTOR_EACH(step, launch->plan.steps)
		if (!is_guarded_home(&launch->plan, step))
			add_step(&out, step);
	temp_add_own_rules(&out, launch, temp);
	sockets_add_rules(&out, launch);
	const string_list movable = scratch_define(&out, launch, temp);
	if (helper)
		rule_add_path(&out, "allow " SBPL_READ, "literal", helper);
	rule_add_path(&out, "allow mach-lookup", "global-name", profile->mark);
	buffer_add_text(&out, denials);
	VECTOR_EACH(mark, launch->plan.marks)
		add_exemption(&out, &launch->plan, mark);
	VECTOR_EACH(grant, launch->plan.rules.grants)
		add_grant(&out, &launch->plan, grant);
	open_harmless_settings(&out, &launch->plan);
	add_pins(&out, &launch->plan);
	scratch_watch_only(&launch->plan, &movable);
	profile->text = buffer_text(&out);
	return true;
}
