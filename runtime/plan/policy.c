/* Marks the places that can be named without a search: the policy's and the built-in ones. */
#include "runtime/plan/plan.h"

#include "policy/rules/moved_secrets.h"
#include "policy/rules/places.h"
#include "policy/rules/shared_folders.h"
#include "runtime/plan/home.h"

#include <dirent.h>
#include <stdlib.h>

static const char *anchor_folder(const struct plan *plan, enum path_anchor anchor)
{
	return anchor == ANCHOR_ANYWHERE ? NULL : path_anchor_folder(anchor, plan->roots);
}

/* The part of a pattern from its first component with a wildcard. */
static const char *wild_part(struct path_pattern pattern)
{
	const char *component = pattern.text;

	for (const char *at = pattern.text; *at; at++) {
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '/')
			component = at + 1;
		else if (strchr("*?[", *at))
			return component;
	}
	return "";
}

/* Rules match resolved paths, so one that is spelled through a link is repeated for its target. */
static void repeat_rule(struct plan *plan, path_rules *list, struct path_rule rule,
                        const char *target)
{
	plan_add_rule(plan, list, target);
	struct path_rule *added = &list->items[list->count - 1];
	const char *start = added->pattern.text, *rest = wild_part(rule.pattern);
	rule.pattern = (struct path_pattern){ANCHOR_ROOT,
	                                     *start ? path_join(plan->arena, start, rest) : rest};
	*added = rule;
}

static void mark_rules(struct plan *plan, path_rules *list, bool grants)
{
	for (size_t i = 0, count = list->count; i < count; i++) {
		const struct path_rule rule = list->items[i];
		const char *base = path_pattern_base(plan->arena, rule.pattern, plan->roots);
		if (!base)
			continue;
		const struct trail trail = plan_follow(plan, "/", base);
		if (grants && plan_distrusts(plan, &trail)) {
			VECTOR_PUSH(
				plan->arena, plan->warnings,
				arena_printf(
					plan->arena,
					"%s is not granted: it leads through a link that a command could have made; name the real place in %s",
					rule.written, origin_text(plan->arena, rule.origin)));
			continue;
		}
		if (trail.links.count && trail.path)
			repeat_rule(plan, list, rule, trail.path);
		if (grants)
			plan_grant(plan, &trail, VIEW_JUDGED);
		else if (trail.kind != PLACE_ABSENT ||
		         path_pattern_depth(rule.pattern, plan->roots, base, CASE_FOLDED) >= 0)
			plan_guard(plan, &trail);
	}
}

static void protect_link(struct plan *plan, const char *folder, const char *name)
{
	plan_protect(plan, folder, name);
}

/* Dotfile managers link the files inside a settings folder as often as the folder itself. */
static void protect_with_contents(struct plan *plan, const char *folder, const char *name)
{
	const struct trail trail = plan_protect(plan, folder, name);

	if (trail.kind == PLACE_FOLDER)
		plan_list(plan, trail.path, DT_LNK, protect_link);
}

static void protect_names_in(struct plan *plan, const char *folder)
{
	const struct path_pattern *place;

	for (size_t i = 0; (place = access_protected_place(&plan->rules, i)); i++)
		if (place->anchor == ANCHOR_ANYWHERE && !strpbrk(place->text, "*?[\\"))
			protect_with_contents(plan, folder, place->text);
}

static void protect_policy_places(struct plan *plan)
{
	VECTOR_EACH(rule, plan->rules.protect) {
		const char *path = path_pattern_base(plan->arena, rule->pattern, plan->roots);
		if (path)
			protect_with_contents(plan, "/", path + 1);
	}
}

static bool is_own(const struct path_pattern *place)
{
	return place->anchor != ANCHOR_ANYWHERE && strstr(place->text, "cmdcheck");
}

/*
 * Moving a name aside comes a moment too late for this product's own state, which the next check
 * reads at once. So where a command could make one of these folders, polrun makes it first.
 */
static void protect_own_state(struct plan *plan, const char *folder, const char *name)
{
	const struct trail trail = plan_follow(plan, folder, name);
	const char *setting;

	if (trail.kind == PLACE_ABSENT && trail.path) {
		struct trail above = trail;
		while (above.kind == PLACE_ABSENT && above.path)
			above = plan_follow(plan, "/", path_parent(plan->arena, above.path));
		if (above.path &&
		    plan_judge(plan, above.path, above.kind, &setting) == VIEW_WRITABLE &&
		    !plan_make_folders(plan, trail.path))
			/* A file is in the way, or a closed folder: that stays as it is instead. */
			plan_mark(plan, (struct step){.path = above.path,
			                              .kind = above.kind,
			                              .view = VIEW_READ_ONLY});
	}
	protect_with_contents(plan, folder, name);
}

static void mark_builtin_places(struct plan *plan)
{
	static const char *const variables[] = {"HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME"};

	for (size_t i = 0; i < places_protected.count && !plan->read_only; i++) {
		const struct path_pattern *place = &places_protected.items[i];
		const char *folder = anchor_folder(plan, place->anchor);
		if (is_own(place))
			protect_own_state(plan, folder, place->text);
		else if (folder && !plan->rules.disabled)
			protect_with_contents(plan, folder, place->text);
	}
	for (size_t i = 0; i < places_secret.count; i++) {
		const struct path_pattern *place = &places_secret.items[i];
		const char *folder = anchor_folder(plan, place->anchor);
		if (!folder || (plan->rules.disabled && !is_own(place)))
			continue;
		/* An absent name matters only where a command could make it. */
		if (!plan->read_only || !plan_knows_absent(plan, folder, place->text))
			plan_hide(plan, folder, place->text);
	}
	/* The roots are resolved, but the next program finds them through these spellings again. */
	for (size_t i = 0; i < COUNT_OF(variables); i++) {
		const char *value = getenv(variables[i]);
		if (value && *value == '/') {
			struct trail trail = plan_follow(plan, "/", value);
			trail.path = NULL;
			plan_guard(plan, &trail);
		}
	}
}

static void hide_moved_secret(struct plan *plan, const char *folder, const char *name)
{
	const char *path = path_clean(plan->arena, "/", path_join(plan->arena, folder, name));
	const struct trail trail = plan_follow(plan, "/", path);

	if (trail.kind == PLACE_ABSENT || path_is_within(plan->roots->home, trail.path) ||
	    (plan->roots->workspace && path_is_within(plan->roots->workspace, trail.path)) ||
	    secret_file_is_committed(&plan->secret_files, trail.path))
		return;
	VECTOR_EACH(rule, plan->rules.allow_read)
		if (path_pattern_is_literal(rule->pattern) &&
		    path_pattern_depth(rule->pattern, plan->roots, trail.path, CASE_EXACT) >= 0 &&
		    path_is_within(path_pattern_base(plan->arena, rule->pattern, plan->roots),
		                   trail.path))
			return;
	plan_add_rule(plan, &plan->rules.deny_read, trail.path);
	plan_guard(plan, &trail);
}

static void hide_moved_secrets(struct plan *plan)
{
	for (size_t i = 0; i < moved_secret_count; i++) {
		const char *value =
			moved_secrets[i].variable ? getenv(moved_secrets[i].variable) : "/";
		for (size_t length; value && *value; value += length + (value[length] == ':')) {
			length = strcspn(value, ":");
			if (*value == '/')
				hide_moved_secret(plan, arena_strndup(plan->arena, value, length),
				                  moved_secrets[i].below);
		}
	}
	/* Many tools ignore XDG_CONFIG_HOME. */
	const char *usual = path_join(plan->arena, plan->roots->home, ".config");
	for (size_t i = 0; i < places_secret.count && !text_equal(usual, plan->roots->config); i++)
		if (places_secret.items[i].anchor == ANCHOR_CONFIG)
			hide_moved_secret(plan, usual, places_secret.items[i].text);
}

static void grant_toolchains(struct plan *plan)
{
	for (size_t i = 0; i < places_toolchain.count; i++) {
		const struct path_pattern *place = &places_toolchain.items[i];
		const struct trail trail =
			plan_follow(plan, anchor_folder(plan, place->anchor), place->text);
		if (trail.kind == PLACE_ABSENT || plan_distrusts(plan, &trail))
			continue;
		if (trail.links.count &&
		    access_to_read(&plan->rules, plan->roots, trail.path).outcome == ACCESS_OUTSIDE)
			plan_add_rule(plan, &plan->rules.allow_read, trail.path);
		plan_grant(plan, &trail, VIEW_JUDGED);
	}
}

static void mark_roots(struct plan *plan)
{
	const struct path_roots *roots = plan->roots;
	const bool private_temp =
		!plan->rules.shared_temp && !path_is_within(roots->temp, roots->workspace);
	const struct trail home = plan_follow(plan, "/", roots->home);

	plan_mark(plan, (struct step){.path = roots->temp,
	                              .view = private_temp ? VIEW_PRIVATE : VIEW_JUDGED,
	                              .grant = true});
	plan_grant(plan, &home, VIEW_JUDGED);
	if (roots->workspace)
		plan_mark(plan, (struct step){.path = roots->workspace, .grant = true});
}

/* People work in all of these, so protected names count there at any depth. */
static void list_projects(struct plan *plan, const string_list *writable)
{
	if (!plan->roots->workspace)
		return;
	VECTOR_PUSH(plan->arena, plan->projects, plan->roots->workspace);
	const shared_folders others = plan->read_only || !plan->rules.allow_write.count
	                                      ? (shared_folders){0}
	                                      : shared_folders_list(plan->arena, plan->roots);
	VECTOR_EACH(other, others)
		if (text_is_one_of(other->path, writable->items, writable->count) &&
		    !path_is_within(other->path, plan->roots->workspace))
			VECTOR_PUSH(plan->arena, plan->projects, other->path);
}

void plan_mark_policy(struct plan *plan)
{
	struct filesystem_rules *rules = &plan->rules;

	if (rules->disabled) {
		*rules = (struct filesystem_rules){.disabled = true, .shared_temp = true};
		plan_add_rule(plan, &rules->allow_write, "/");
		mark_roots(plan);
		mark_builtin_places(plan);
		return;
	}
	/* Not the temp folder, which often holds more names than are looked for in it. */
	const char *const roots[] = {plan->roots->home, plan->roots->config,
	                             plan->read_only ? NULL : plan->roots->workspace};
	for (size_t i = 0; i < COUNT_OF(roots); i++)
		if (roots[i])
			plan_list_root(plan, roots[i]);
	mark_roots(plan);
	mark_rules(plan, &rules->allow_write, true);
	mark_rules(plan, &rules->allow_read, true);
	mark_rules(plan, &rules->deny_write, false);
	mark_rules(plan, &rules->deny_read, false);
	plan_mark_home(plan);
	if (rules->home == HOME_HIDDEN)
		grant_toolchains(plan);

	string_list folders = {0};
	VECTOR_EACH(mark, plan->marks)
		if (mark->grant && mark->kind == PLACE_FOLDER && mark->view == VIEW_JUDGED &&
		    (text_equal(mark->path, plan->roots->home) ||
		     (!plan->read_only &&
		      access_to_write(rules, plan->roots, mark->path).outcome == ACCESS_GRANTED)))
			VECTOR_PUSH(plan->arena, folders, mark->path);
	list_projects(plan, &folders);
	if (plan->roots->workspace)
		plan_mark_repository(plan, plan->roots->workspace);
	/* With nothing writable, nothing needs protecting. */
	if (!plan->read_only) {
		VECTOR_EACH(folder, folders)
			protect_names_in(plan, *folder);
		protect_policy_places(plan);
	}
	mark_builtin_places(plan);
	hide_moved_secrets(plan);
}
