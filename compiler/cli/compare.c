/* A change counts as loosening unless it is certain not to, so a clean result can gate a rollout.
 */
#include "compiler/cli/compare.h"

#include "compiler/cli/wrapper_names.h"
#include "policy/rules/domain.h"

static void add_change(struct comparison *comparison, enum direction direction, enum key_id key,
                       const char *text, const struct setting *setting)
{
	VECTOR_PUSH(comparison->arena, comparison->changes,
	            (struct change){direction, policy_keys[key].name, text,
	                            setting ? setting->origin : (struct origin){0}});
}

/* An unset sandbox.enabled lies between false and true. */
static uint64_t rank(const struct setting *setting, enum key_id key)
{
	if (key != KEY_SANDBOX_ENABLED)
		return setting ? setting->number : 0;
	return setting ? setting->number * 2 : 1;
}

static enum direction direction_of(const struct comparison *comparison, enum key_id key,
                                   uint64_t from, uint64_t to)
{
	const struct network_rules *network = &comparison->new.policy->sandbox.network;
	const bool of_undo = key_is_within(policy_keys[key].name, "undo");

	/* Whoever reads the log looks in the old place, and the new one may keep nothing. */
	if (key == KEY_AUDIT_PATH)
		return LOOSENS;
	/* Less undo loses records, and under `deletes: undoable` more lets more be deleted unasked.
	 */
	if (of_undo)
		return to < from || (key != KEY_UNDO_KEEP &&
		                     comparison->new.policy->commands.deletes_undoable)
		               ? LOOSENS
		               : TIGHTENS;
	/* plan starts what is read-only, for which manual asks. */
	if ((key == KEY_MODE || key == KEY_MAX_MODE) && from == MODE_MANUAL)
		return LOOSENS;
	/* With none listed, the package managers name the registries, in this mode alone. */
	if (key == KEY_NETWORK_MODE && from == NETWORK_ALLOWLIST && to == NETWORK_REGISTRIES &&
	    !network->registries.count && !network->managed_domains_only)
		return LOOSENS;
	return key_loosens(key, from, to) ? LOOSENS : TIGHTENS;
}

/* Returns whether it loosens. */
static bool condition_compare_values(struct comparison *comparison, enum key_id key,
                                     const char *label, const struct setting *old,
                                     const struct setting *new)
{
	struct arena *arena = comparison->arena;
	const char *from = old ? setting_text(arena, old) : "unset";
	const char *to = new ? setting_text(arena, new) : "unset";

	if (text_equal(from, to))
		return false;
	const enum direction direction =
		direction_of(comparison, key, rank(old, key), rank(new, key));
	add_change(comparison, direction, key, arena_printf(arena, "%s%s -> %s", label, from, to),
	           (new &&new->origin.file) ? new : old);
	return direction == LOOSENS;
}

/* Dropping or raising a managed value frees the lower layers, even where the value stays. */
static void compare_single(struct comparison *comparison, enum key_id key)
{
	const struct merged *before = comparison->old.merged, *after = comparison->new.merged;
	const struct setting *old = merged_value(before, key), *new = merged_value(after, key);
	const struct setting *old_hold = merged_hold(before, key);
	const struct setting *new_hold = merged_managed_value(after, key);
	const bool loosens = condition_compare_values(comparison, key, "", old, new);

	if (!new_hold && merged_lock(after, key, TIER_USER))
		return;
	if (old_hold && !new_hold && !merged_lock(before, key, TIER_USER))
		add_change(comparison, LOOSENS, key, "no longer held by a managed layer", old_hold);
	else if (old_hold && new_hold && !loosens && (old_hold != old || new_hold != new))
		condition_compare_values(comparison, key, "the managed value, ", old_hold,
		                         new_hold);
	else if (merged_hold(after, key) && !merged_managed_value(before, key) && old &&
	         new->number == old->number && !merged_lock(after, key, TIER_USER))
		add_change(comparison, TIGHTENS, key, "now held by a managed layer", new_hold);
}

static void compare_locks(struct comparison *comparison, enum key_id key)
{
	const struct setting *old = merged_lock(comparison->old.merged, key, TIER_USER);
	const struct setting *new = merged_lock(comparison->new.merged, key, TIER_USER);

	if (old && !new)
		add_change(comparison, LOOSENS, key, "no longer locked", old);
	else if (new && !old &&
	         policy_keys[key].direction == TIGHTENS &&key_shape(key) == SHAPE_LIST)
		add_change(comparison, NEITHER, key,
		           "now locked, so users' own entries don't count", new);
	else if (new && !old)
		add_change(comparison, TIGHTENS, key, "now locked", new);
}

static bool has_read_grants(const struct side *side)
{
	return side->policy->sandbox.filesystem.allow_read.count;
}

/* Whether a list of names, in any of its forms, may hold this one. */
static bool mentions(const struct node *names, const char *name)
{
	if (!names)
		return false;
	VECTOR_EACH(item, names->items)
		if (mentions((*item)->key, name) || mentions(*item, name))
			return true;
	return names->kind == NODE_SCALAR &&
	       (strstr(names->text, name) || strchr(names->text, '*'));
}

/* `timeout *` doesn't allow what timeout starts, nor `make *` a whole line; narrower rules can. */
static bool may_reach_past_its_program(struct arena *arena, const char *command,
                                       const struct side *side)
{
	const char *first = arena_strndup(arena, command, strcspn(command, " \t"));
	const char *name = path_last_name(first);

	VECTOR_EACH(program, side->policy->proofs.programs)
		if (text_equal(program->name, name) ||
		    mentions(node_find(program->description, "aliases"), name) ||
		    mentions(node_find(program->description, "other-names"), name))
			return true;
	return TEXT_IN(name, wrapper_names) || strpbrk(first, "='\"\\") ||
	       (!strchr(command, '*') && strpbrk(command, ";&|<>(`\n"));
}

/* An exact name may lead to a private address, which a wildcard over it may not. */
static bool opens_private(const struct setting *entry)
{
	const struct domain_rule rule = {entry->text, entry->origin, entry->tier == TIER_USER};

	return policy_keys[entry->key].flags & MANAGED_DOMAINS && domain_rule_opens_private(&rule);
}

/* Whether the other side's list already says all that this entry does. */
static bool is_implied(const struct setting *entry, const struct side *other)
{
	/* Among reads the deepest entry decides, so a wider one is no stand-in. */
	if (setting_target_list(entry) == KEY_ALLOW_READ ||
	    (entry->key == KEY_DENY_READ && has_read_grants(other)))
		return false;
	const struct setting *cover = coverage_find(other->coverage, entry->key, entry);
	return cover && (!opens_private(entry) || opens_private(cover));
}

static bool is_idle(const struct comparison *comparison, const struct setting *entry,
                    const struct side *other)
{
	const bool added = other == &comparison->old;
	const enum key_id list = setting_target_list(entry);
	const bool grants_command =
		entry->rule.command && policy_keys[entry->key].direction == LOOSENS;

	if (is_implied(entry, other) &&
	    !(added && grants_command &&
	      may_reach_past_its_program(comparison->arena, entry->rule.command, other)))
		return true;
	/* A grant that a denial beats may still open something: reading, or a secret inside it. */
	if (added && (list == KEY_ALLOW_WRITE || list == KEY_ALLOW_READ))
		return false;
	return coverage_defeater(comparison->new.coverage, entry);
}

static void compare_messages(struct comparison *comparison, const struct setting *old,
                             const struct setting *new)
{
	const char *from = old->rule.message ? old->rule.message : "";
	const char *to = new->rule.message ? new->rule.message : "";

	if (!text_equal(from, to))
		add_change(comparison, NEITHER, new->key,
		           arena_printf(comparison->arena, "the message of %s, '%s' -> '%s'",
		                        new->text, from, to),
		           new);
}

/* The entries that `side` has and `other` lacks, each of which goes in this direction. */
static void compare_entries(struct comparison *comparison, enum key_id key, const struct side *side,
                            const struct side *other, enum direction direction)
{
	const char *verb = side == &comparison->new ? "added" : "removed";

	VECTOR_EACH(entry, side->coverage->lists[key]) {
		const struct setting *same =
			settings_find(&other->coverage->lists[key], entry->text);
		if (same && side == &comparison->new)
			compare_messages(comparison, same, entry->setting);
		if (same &&
		    setting_has_read_authority(same) >=
		            setting_has_read_authority(entry->setting) &&
		    opens_private(same) >= opens_private(entry->setting))
			continue;
		const char *why =
			opens_private(entry->setting) &&
					coverage_find(other->coverage, key, entry->setting)
				? ", which may lead to a private address"
				: "";
		const bool idle = is_idle(comparison, entry->setting, other);
		add_change(comparison, idle ? NEITHER : direction, key,
		           arena_printf(comparison->arena, "%s %s%s", verb, entry->text,
		                        idle ? ", which another rule decides" : why),
		           entry->setting);
	}
}

static void compare_lists(struct comparison *comparison, enum key_id key)
{
	const struct side *old = &comparison->old, *new = &comparison->new;
	const enum direction adding = policy_keys[key].direction;
	enum direction removing = adding == LOOSENS ? TIGHTENS : LOOSENS;

	if (key == KEY_ONLY && old->merged->only_is_set != new->merged->only_is_set) {
		const bool narrows = new->merged->only_is_set;
		add_change(comparison, narrows ? TIGHTENS : LOOSENS, key,
		           narrows ? "every program -> those listed"
		                   : "those listed -> every program",
		           merged_value((narrows ? new : old)->merged, key));
		return;
	}
	if (key == KEY_REGISTRIES && old->merged->settings[key].count &&
	    !new->merged->settings[key].count)
		add_change(comparison, LOOSENS, key, "those listed -> the package managers' own",
		           merged_value(old->merged, key));
	/* A variable may have been a safeguard; a description shows rules what a program does. */
	if (key_shape(key) == SHAPE_NAMED)
		removing = LOOSENS;
	compare_entries(comparison, key, old, new, removing);
	compare_entries(comparison, key, new, old, adding);
}

bool compare_policies(struct job *job, struct comparison *comparison)
{
	syscall_changes calls = {0};

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		if (policy_keys[key].flags & INERT || key == KEY_LOCKED)
			continue;
		if (key_shape(key) == SHAPE_SINGLE)
			compare_single(comparison, key);
		else if (key_shape(key) != SHAPE_OPAQUE)
			compare_lists(comparison, key);
		compare_locks(comparison, key);
	}
	if (!backend_diff_syscalls(job->arena, comparison->old.policy, comparison->new.policy,
	                           &calls, &job->messages))
		return false;
	VECTOR_EACH(call, calls)
		add_change(comparison, call->loosens ? LOOSENS : TIGHTENS, KEY_SYSCALLS, call->text,
		           NULL);
	return true;
}

struct side compare_side_of(struct arena *arena, const struct policy *policy)
{
	return (struct side){policy, policy->merged, coverage_index(arena, policy->merged)};
}
