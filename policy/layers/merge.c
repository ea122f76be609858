/*
 * The layer rules. Settings are taken in order, the highest authority first, and each is either
 * added or refused with a warning. A later layer can therefore never take an entry away.
 */
#include "policy/layers/merge.h"

#include <stdlib.h>

struct merger {
	struct arena *arena;
	struct merged *merged;
	struct report *report;
};

/* The last value that a layer of this tier or a higher one set. */
static const struct setting *latest(const struct merged *merged, enum key_id key, enum tier tier)
{
	const setting_list *list = &merged->settings[key];

	for (size_t i = list->count; i-- > 0;)
		if (list->items[i]->tier <= tier)
			return list->items[i];
	return NULL;
}

const struct setting *merged_value(const struct merged *merged, enum key_id key)
{
	return latest(merged, key, TIER_DEFAULT);
}

const struct setting *merged_managed_value(const struct merged *merged, enum key_id key)
{
	const struct setting *managed = latest(merged, key, TIER_MANAGED_FLAG);

	return !managed && merged->locks[key] ? merged_value(merged, key) : managed;
}

const struct setting *merged_hold(const struct merged *merged, enum key_id key)
{
	const struct setting *held = merged_managed_value(merged, key);

	return held && key_can_be_loosened(key, held->number) ? held : NULL;
}

static const struct setting *forced_sandbox(const struct merged *merged)
{
	const struct setting *enabled = latest(merged, KEY_SANDBOX_ENABLED, TIER_MANAGED_FLAG);

	return enabled && enabled->number ? enabled : NULL;
}

const struct setting *merged_read_only(const struct merged *merged)
{
	const struct setting *workspace = latest(merged, KEY_WORKSPACE, TIER_MANAGED_FLAG);

	return workspace && !workspace->number ? workspace : NULL;
}

/* Lifting all file walls would remove the managed ones too. */
static const struct setting *file_wall(const struct merged *merged)
{
	const struct setting *lifted = latest(merged, KEY_FILESYSTEM_DISABLED, TIER_MANAGED_FLAG);

	return lifted && lifted->number ? NULL : merged->file_wall;
}

const struct setting *merged_lock(const struct merged *merged, enum key_id key, enum tier tier)
{
	const unsigned flags = policy_keys[key].flags;
	const struct setting *lock = merged->locks[key];

	if (lock && lock->tier < tier)
		return lock;
	lock = flags & LEAVES_SANDBOX ? forced_sandbox(merged) : NULL;
	if (lock && lock->tier < tier)
		return lock;
	lock = flags & LEAVES_SANDBOX ? merged_read_only(merged) : NULL;
	if (lock && lock->tier < tier)
		return lock;
	lock = key == KEY_FILESYSTEM_DISABLED ? file_wall(merged) : NULL;
	if (lock && lock->tier < tier)
		return lock;
	lock = flags & MANAGED_DOMAINS ? merged_value(merged, KEY_MANAGED_DOMAINS_ONLY) : NULL;
	return lock && lock->number && (lock->tier < tier || tier >= TIER_USER) ? lock : NULL;
}

static void refuse(const struct merger *merger, const struct setting *setting,
                   const struct setting *cause, const char *why)
{
	report_warning(merger->report, setting->node, "this is overridden: %s (%s)", why,
	               origin_text(merger->arena, cause->origin));
}

static void refuse_locked(const struct merger *merger, const struct setting *setting,
                          enum key_id key, const struct setting *lock)
{
	const char *by = lock->key == KEY_LOCKED ? "a managed layer" : policy_keys[lock->key].name;

	refuse(merger, setting, lock,
	       arena_printf(merger->arena, "%s is locked by %s", policy_keys[key].name, by));
}

enum key_id setting_target_list(const struct setting *setting)
{
	if (setting->key != KEY_ALLOW || setting->rule.tool == TOOL_BASH)
		return setting->key;
	return setting->rule.tool == TOOL_EDIT ? KEY_ALLOW_WRITE : KEY_ALLOW_READ;
}

bool setting_has_read_authority(const struct setting *setting)
{
	return setting->origin.managed &&
	       (setting->key == KEY_DENY_READ || setting_target_list(setting) == KEY_ALLOW_READ);
}

static bool same_value(const struct setting *left, const struct setting *right)
{
	return left->number == right->number &&
	       (!left->text || text_equal(left->text, right->text));
}

/* Whether it loosens a key that has one of these flags. */
static bool opens(const struct merged *merged, const struct setting *setting, unsigned flags)
{
	const enum key_id key = setting_target_list(setting);

	if (!(policy_keys[key].flags & flags))
		return false;
	return setting->text ||
	       key_loosens(key, merged_value(merged, key)->number, setting->number);
}

static bool is_admitted(const struct merger *merger, const struct setting *setting)
{
	const struct merged *merged = merger->merged;
	const enum key_id keys[] = {setting->key, setting_target_list(setting)};

	for (size_t i = 0; i < COUNT_OF(keys); i++) {
		const struct setting *lock = merged_lock(merged, keys[i], setting->tier);
		if (!lock)
			continue;
		const struct setting *held = merged_value(merged, keys[i]);
		if (key_shape(keys[i]) != SHAPE_SINGLE || !held || !same_value(held, setting))
			refuse_locked(merger, setting, keys[i], lock);
		return false;
	}
	const struct setting *forced = forced_sandbox(merged);
	if (forced && setting->tier == TIER_PROJECT && opens(merged, setting, OPENS_WRITES)) {
		refuse(merger, setting, forced,
		       "a project adds no place to write while a managed layer turns the sandbox on");
		return false;
	}
	const struct setting *read_only = merged_read_only(merged);
	/* Where the user's own log goes is no concern of commands. */
	if (read_only && read_only->tier < setting->tier &&
	    !(setting->key == KEY_AUDIT_PATH && setting->tier <= TIER_USER) &&
	    opens(merged, setting, OPENS_WRITES | ROUND_READ_ONLY)) {
		refuse(merger, setting, read_only, "a managed layer makes commands read-only");
		return false;
	}
	return true;
}

static void take(const struct merger *merger, const struct setting *setting)
{
	VECTOR_PUSH(merger->arena, merger->merged->settings[setting->key], setting);
}

static void take_single(const struct merger *merger, const struct setting *setting)
{
	const struct key *key = &policy_keys[setting->key];
	const struct setting *managed = latest(merger->merged, setting->key, TIER_MANAGED_FLAG);

	if (managed && same_value(managed, setting)) {
		take(merger, managed);
	} else if (managed && (key_loosens(setting->key, managed->number, setting->number) ||
	                       (key->flags & FORCED && managed->tier < setting->tier))) {
		refuse(merger, setting, managed,
		       arena_printf(merger->arena, "a managed layer sets %s to %s", key->name,
		                    setting_text(merger->arena, managed)));
		take(merger, managed);
	} else {
		take(merger, setting);
	}
}

/* Keeps the programs that every layer with a list names. */
static void intersect_only(const struct merger *merger, const setting_list *named)
{
	struct merged *merged = merger->merged;
	setting_list *current = &merged->settings[KEY_ONLY];

	if (!merged->only_is_set) {
		merged->only_is_set = true;
		*current = *named;
		return;
	}
	const sorted_settings earlier = settings_sorted(merger->arena, current);
	*current = (setting_list){0};
	VECTOR_EACH(entry, *named) {
		const struct setting *kept = settings_find(&earlier, (*entry)->text);
		if (kept)
			take(merger, kept);
		else
			report_warning(merger->report, (*entry)->node,
			               "this is overridden: an earlier proofs.only leaves out %s",
			               (*entry)->text);
	}
}

static void add_lock(struct merged *merged, const struct setting *lock)
{
	for (enum key_id key = 0; key < KEY_COUNT; key++)
		if (!merged->locks[key] && key_is_within(policy_keys[key].name, lock->text))
			merged->locks[key] = lock;
}

/* A --managed file is managed, but must not reopen what the machine's own layer denies. */
static const struct setting *without_authority(const struct merger *merger,
                                               const struct setting *setting)
{
	if (setting->tier != TIER_MANAGED_FLAG || setting_target_list(setting) != KEY_ALLOW_READ)
		return setting;
	const setting_list *denials = &merger->merged->settings[KEY_DENY_READ];
	if (!denials->count || denials->items[0]->tier != TIER_MACHINE)
		return setting;
	struct setting *copy = ARENA_NEW(merger->arena, struct setting);
	*copy = *setting;
	copy->origin.managed = false;
	return copy;
}

static bool is_file_wall(const struct setting *setting)
{
	static const char section[] = "sandbox.filesystem";
	const enum key_id key = setting->key;

	if (key == KEY_LOCKED)
		return key_is_within(setting->text, section);
	if (key == KEY_DENY)
		return setting->rule.tool != TOOL_BASH;
	if (!key_is_within(policy_keys[key].name, section) || key == KEY_FILESYSTEM_DISABLED)
		return false;
	return key_shape(key) == SHAPE_SINGLE ? key_can_be_loosened(key, setting->number)
	                                      : policy_keys[key].direction == TIGHTENS;
}

static bool is_set_by_enforced_layer(const struct merged *merged, const struct setting *rival)
{
	VECTOR_EACH(layer, merged->layers) {
		if ((*layer)->reports_only || (*layer)->tier > rival->tier)
			continue;
		VECTOR_EACH(setting, (*layer)->settings)
			if ((*setting)->key == rival->key)
				return true;
	}
	return false;
}

/* A layer that only reports still says where its reports go, unless that is settled already. */
static bool applies(const struct merged *merged, const struct layer *layer,
                    const struct setting *setting)
{
	if (setting->key == KEY_ENFORCE)
		return false;
	return !layer->reports_only || merged->enforces_all ||
	       (key_is_within(policy_keys[setting->key].name, "audit") &&
	        !is_set_by_enforced_layer(merged, setting));
}

static void merge_layer(const struct merger *merger, const struct layer *layer)
{
	struct merged *merged = merger->merged;
	setting_list only = {0};

	VECTOR_EACH(entry, layer->settings) {
		const struct setting *setting = *entry;
		if (!applies(merged, layer, setting) || !is_admitted(merger, setting))
			continue;
		if (setting->key == KEY_LOCKED)
			add_lock(merged, setting);
		if (layer->tier < TIER_USER && !merged->file_wall && is_file_wall(setting))
			merged->file_wall = setting;
		if (setting->key == KEY_MODE && setting->number == MODE_MANUAL)
			merged->manual_beside_plan = setting;
		else if (setting->key == KEY_MODE && merged->manual_beside_plan &&
		         !merged->manual_beside_plan->origin.managed)
			merged->manual_beside_plan = NULL;

		if (setting->key == KEY_ONLY)
			VECTOR_PUSH(merger->arena, only, setting);
		else if (key_shape(setting->key) == SHAPE_SINGLE)
			take_single(merger, setting);
		else
			take(merger, without_authority(merger, setting));
	}
	if (only.count)
		intersect_only(merger, &only);
}

struct placed {
	const struct setting *setting;
	size_t place;
};

static int compare_names(const void *left_item, const void *right_item)
{
	const struct placed *left = left_item, *right = right_item;
	const int order = strcmp(left->setting->name, right->setting->name);

	return order ? order : (left->place > right->place) - (left->place < right->place);
}

/* Of a mapping's entries with one name the last counts, unless a managed one came first. */
static void settle_names(const struct merger *merger, setting_list *list)
{
	const size_t count = list->count;

	if (!count)
		return;
	struct placed *sorted = ARENA_ARRAY(merger->arena, struct placed, count);
	for (size_t i = 0; i < count; i++)
		sorted[i] = (struct placed){list->items[i], i};
	qsort(sorted, count, sizeof *sorted, compare_names);
	list->count = 0;
	for (size_t i = 0; i < count; i++) {
		const struct setting *setting = sorted[i].setting;
		const struct setting *held = list->count ? list->items[list->count - 1] : NULL;
		if (!held || !text_equal(held->name, setting->name))
			list->items[list->count++] = setting;
		else if (held->origin.managed)
			refuse(merger, setting, held, "a managed layer sets the same name");
		else
			list->items[list->count - 1] = setting;
	}
}

/* A value that no layer wrote. It points at the setting that it follows from, if there is one. */
static void imply(const struct merger *merger, enum key_id key, uint64_t number,
                  const struct setting *cause)
{
	struct setting *setting = ARENA_NEW(merger->arena, struct setting);

	*setting = (struct setting){.key = key, .tier = TIER_DEFAULT, .number = number};
	if (cause)
		setting->origin = cause->origin;
	take(merger, setting);
}

/* allowManagedDomainsOnly also holds for what came before it. */
static void keep_managed_domains(const struct merger *merger)
{
	struct merged *merged = merger->merged;

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		if (!(policy_keys[key].flags & MANAGED_DOMAINS))
			continue;
		const setting_list all = merged->settings[key];
		merged->settings[key].count = 0;
		VECTOR_EACH(entry, all)
			if (is_admitted(merger, *entry))
				take(merger, *entry);
	}
	const struct setting *only = merged_value(merged, KEY_MANAGED_DOMAINS_ONLY);
	const struct setting *mode = merged_value(merged, KEY_NETWORK_MODE);
	if (only->number && mode->number == NETWORK_OPEN &&
	    !merged_lock(merged, KEY_NETWORK_MODE, only->tier)) {
		refuse(merger, mode, only, "allowManagedDomainsOnly rules out open");
		imply(merger, KEY_NETWORK_MODE, NETWORK_ALLOWLIST, only);
	}
}

/*
 * What the default of `key` follows: NULL if a layer set `key` itself. A locked key follows only
 * the layers that may set it, or the lock could be passed by way of the other key.
 */
static const struct setting *followed(const struct merged *merged, enum key_id key,
                                      enum key_id other)
{
	if (latest(merged, key, TIER_SAVED))
		return NULL;
	return latest(merged, other, merged->locks[key] ? merged->locks[key]->tier : TIER_DEFAULT);
}

static void derive_approval(const struct merger *merger)
{
	static const enum approval by_mode[] = {
		[MODE_PLAN] = APPROVE_READ_ONLY, [MODE_MANUAL] = APPROVE_NONE,
		[MODE_SMART] = APPROVE_CREATE,   [MODE_AUTO] = APPROVE_CONFINED,
		[MODE_FULL] = APPROVE_CONFINED,
	};
	const struct merged *merged = merger->merged;
	const struct setting *ceiling = merged_value(merged, KEY_MAX_MODE);
	const struct setting *managed_mode =
		ceiling->number == MODE_MANUAL ? ceiling : merged_managed_value(merged, KEY_MODE);
	const struct setting *approve = latest(merged, KEY_APPROVE, TIER_SAVED);

	/* In manual nothing else starts unasked, so raising it would undo the managed mode. */
	if (managed_mode && managed_mode->number == MODE_MANUAL && approve && approve->number &&
	    !latest(merged, KEY_APPROVE, managed_mode->tier)) {
		refuse(merger, approve, managed_mode,
		       arena_printf(merger->arena, "a managed layer sets %s to manual",
		                    policy_keys[managed_mode->key].name));
		imply(merger, KEY_APPROVE, APPROVE_NONE, managed_mode);
	}
	const struct setting *cause = followed(merged, KEY_APPROVE, KEY_MODE);
	if (cause && by_mode[cause->number] != APPROVE_CREATE)
		imply(merger, KEY_APPROVE, by_mode[cause->number], cause);
}

/* `manual` stays under a ceiling of `plan`, as it asks for what that allows. Both then hold. */
static void lower_to_ceiling(const struct merger *merger)
{
	const struct setting *mode = merged_value(merger->merged, KEY_MODE);
	const struct setting *ceiling = merged_value(merger->merged, KEY_MAX_MODE);

	if (mode->number <= ceiling->number || mode->number == MODE_MANUAL)
		return;
	if (mode->node)
		refuse(merger, mode, ceiling,
		       arena_printf(merger->arena, "a managed layer sets maxMode to %s",
		                    setting_text(merger->arena, ceiling)));
	imply(merger, KEY_MODE, ceiling->number, ceiling);
}

static void derive_defaults(const struct merger *merger)
{
	struct merged *merged = merger->merged;
	const struct setting *cause = followed(merged, KEY_MODE, KEY_SANDBOX_ENABLED);

	if (cause && cause->number)
		imply(merger, KEY_MODE, MODE_AUTO, cause);
	lower_to_ceiling(merger);
	if (merged_value(merged, KEY_MODE)->number != MODE_PLAN)
		merged->manual_beside_plan = NULL;
	derive_approval(merger);
	cause = followed(merged, KEY_NETWORK_MODE, KEY_ALLOWED_DOMAINS);
	if (cause)
		imply(merger, KEY_NETWORK_MODE, NETWORK_ALLOWLIST, cause);
}

void merge_layers(struct arena *arena, struct merged *merged, struct report *report)
{
	const struct merger merger = {arena, merged, report};

	for (enum key_id key = 0; key < KEY_COUNT; key++)
		if (key_shape(key) == SHAPE_SINGLE && !(policy_keys[key].flags & OPTIONAL))
			imply(&merger, key, policy_keys[key].initial, NULL);
	VECTOR_EACH(layer, merged->layers)
		merge_layer(&merger, *layer);
	for (enum key_id key = 0; key < KEY_COUNT; key++)
		if (key_shape(key) == SHAPE_NAMED)
			settle_names(&merger, &merged->settings[key]);
	keep_managed_domains(&merger);
	derive_defaults(&merger);
}
