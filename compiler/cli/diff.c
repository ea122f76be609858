/*
 * polc diff: what becomes allowed or denied between two versions of a layer. A change counts as
 * loosening unless it is certain not to, so a clean exit can gate a rollout.
 */
#include "compiler/cli/polc.h"
#include "compiler/policy/coverage.h"

struct change {
	enum direction direction;
	const char *key, *text;
	struct origin origin;
};

struct side {
	const struct policy *policy;
	const struct merged *merged;
	const struct coverage *coverage;
};

struct comparison {
	struct arena *arena;
	struct side old, new;
	VECTOR(struct change) changes;
};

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

static void compare_values(struct comparison *comparison, enum key_id key)
{
	struct arena *arena = comparison->arena;
	const struct setting *old = merged_value(comparison->old.merged, key);
	const struct setting *new = merged_value(comparison->new.merged, key);
	const char *from = old ? setting_text(arena, old) : "unset";
	const char *to = new ? setting_text(arena, new) : "unset";

	if (text_equal(from, to))
		return;
	enum direction direction = NEITHER;
	if (policy_keys[key].direction != NEITHER)
		direction = key_loosens(key, rank(old, key), rank(new, key)) ? LOOSENS : TIGHTENS;
	add_change(comparison, direction, key, arena_printf(arena, "%s -> %s", from, to),
	           new &&new->origin.file ? new : old);
}

static bool can_be_loosened(const struct setting *setting)
{
	const struct key *key = &policy_keys[setting->key];

	if (key->flags & FORCED)
		return true;
	if (key->type == TYPE_CHOICE)
		return key->choices[setting->number + 1].word;
	if (key->type == TYPE_BOOLEAN)
		return key_loosens(setting->key, setting->number, !setting->number);
	return setting->number != NO_LIMIT;
}

/* Dropping a lock or a managed value frees the lower layers, even where the value stays. */
static void compare_holds(struct comparison *comparison, enum key_id key)
{
	const struct setting *old = merged_lock(comparison->old.merged, key, TIER_USER);
	const struct setting *new = merged_lock(comparison->new.merged, key, TIER_USER);

	if (old && !new)
		add_change(comparison, LOOSENS, key, "no longer locked", old);
	else if (new && !old)
		add_change(comparison, TIGHTENS, key, "now locked", new);
	if (old || key_shape(key) != SHAPE_SINGLE)
		return;
	old = merged_managed_value(comparison->old.merged, key);
	if (old && can_be_loosened(old) && !merged_managed_value(comparison->new.merged, key))
		add_change(comparison, LOOSENS, key, "no longer held by a managed layer", old);
}

static bool has_read_grants(const struct side *side)
{
	return side->policy->sandbox.filesystem.allow_read.count;
}

/* Whether the other side's list already says all that this entry does. */
static bool is_implied(const struct setting *entry, const struct side *other)
{
	if (entry->also_in_workspace)
		return false;
	/* Among reads the deepest entry decides, so a wider one is no stand-in. */
	if (list_reached(entry) == KEY_ALLOW_READ ||
	    (entry->key == KEY_DENY_READ && has_read_grants(other)))
		return false;
	return coverage_find(other->coverage, entry->key, entry);
}

/* The entries that `side` has and `other` lacks, each of which goes in this direction. */
static void compare_entries(struct comparison *comparison, enum key_id key, const struct side *side,
                            const struct side *other, enum direction direction)
{
	const char *verb = side == &comparison->new ? "added" : "removed";

	VECTOR_EACH(entry, side->coverage->lists[key]) {
		if (spelt_find(&other->coverage->lists[key], entry->text))
			continue;
		const bool idle = is_implied(entry->setting, other) ||
		                  coverage_defeater(comparison->new.coverage, entry->setting);
		add_change(comparison, idle ? NEITHER : direction, key,
		           arena_printf(comparison->arena, "%s %s%s", verb, entry->text,
		                        idle ? ", which another rule decides" : ""),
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
	/* A variable may have been a safeguard; with no registries, the user's own count. */
	if (key == KEY_ENV_SET || (key == KEY_REGISTRIES && !new->merged->settings[key].count))
		removing = LOOSENS;
	compare_entries(comparison, key, old, new, removing);
	compare_entries(comparison, key, new, old, adding);
}

static bool compare(struct job *job, struct comparison *comparison)
{
	syscall_changes calls = {0};

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		if (policy_keys[key].flags & INERT || key == KEY_LOCKED)
			continue;
		if (key_shape(key) == SHAPE_SINGLE)
			compare_values(comparison, key);
		else if (key_shape(key) != SHAPE_OPAQUE)
			compare_lists(comparison, key);
		compare_holds(comparison, key);
	}
	if (!backend_diff_syscalls(job->arena, comparison->old.policy, comparison->new.policy,
	                           &calls, &job->messages))
		return false;
	VECTOR_EACH(call, calls)
		add_change(comparison, call->loosens ? LOOSENS : TIGHTENS, KEY_SYSCALLS, call->text,
		           NULL);
	return true;
}

static string_list *files_of_kind(struct policy_request *layers, const char *kind)
{
	if (text_equal(kind, "managed"))
		return &layers->managed_files;
	if (text_equal(kind, "user"))
		return &layers->user_files;
	return text_equal(kind, "project") ? &layers->project_files : NULL;
}

/* The two files are versions of one, so the relative paths of both start from NEW's folder. */
static bool load_side(struct job *job, const char *file, struct side *side)
{
	struct policy_request layers = job->layers;
	string_list *files = files_of_kind(&layers, job->layer_kind);

	layers.flags_only = layers.portable = true;
	layers.compared = file;
	layers.compared_place = job->operands.items[1];
	VECTOR_PUSH(job->arena, *files, file);
	side->policy = job_load(job, &layers);
	if (!side->policy)
		return false;
	side->merged = side->policy->merged;
	side->coverage = coverage_index(job->arena, side->merged);
	return true;
}

static int print_changes(struct job *job, const struct comparison *comparison)
{
	static const char *const words[] = {
		[NEITHER] = "changes", [LOOSENS] = "loosens", [TIGHTENS] = "tightens"};
	struct arena *arena = job->arena;
	json_t *list = job->json ? json_array() : NULL;
	bool loosens = false;

	VECTOR_EACH(change, comparison->changes) {
		const char *source =
			change->origin.file ? origin_text(arena, change->origin) : NULL;
		loosens |= change->direction == LOOSENS;
		if (job->json) {
			json_array_append_new(
				list,
				json_pack("{ss ss so so?}", "effect", words[change->direction],
			                  "key", change->key, "change",
			                  json_from_text(arena, change->text), "source",
			                  source ? json_from_text(arena, source) : NULL));
			continue;
		}
		buffer_printf(&job->out, "%-8s %s: %s", words[change->direction], change->key,
		              text_visible(arena, change->text));
		if (source)
			buffer_printf(&job->out, " (%s)", text_visible(arena, source));
		buffer_add_char(&job->out, '\n');
	}
	if (job->json)
		job_print_json(job, json_pack("{si sb so}", "version", 1, "loosens", loosens,
		                              "changes", list));
	else if (!comparison->changes.count)
		buffer_add_text(&job->out, "no difference\n");
	return loosens ? EXIT_FINDING : 0;
}

int polc_diff(struct job *job)
{
	const char *old = job->operands.items[0], *new = job->operands.items[1];
	struct comparison comparison = {.arena = job->arena};

	if (!job->layer_kind)
		job->layer_kind = job_file_is_managed(job, old) || job_file_is_managed(job, new)
		                          ? "managed"
		                          : "user";
	if (!files_of_kind(&job->layers, job->layer_kind))
		return job_fail(job, EXIT_USAGE, "--as is managed, user or project, not '%s'",
		                job->layer_kind);
	const bool old_loads = load_side(job, old, &comparison.old);
	if (!load_side(job, new, &comparison.new) || !old_loads || !compare(job, &comparison))
		return EXIT_BAD_POLICY;
	return print_changes(job, &comparison);
}
