/* From merged settings to struct policy: each key to its field, then what keys imply for others. */
#include "policy/layers/merge.h"

#include <limits.h>
#include <stdlib.h>

struct settler {
	struct arena *arena;
	const struct merged *merged;
	struct policy *policy;
};

typedef VECTOR(struct path_pattern) pattern_list;

/* Paths are judged with their links resolved, so a denial that names a link needs its target. */
static bool through_links(const struct settler *settler, struct path_pattern pattern,
                          struct path_pattern *target)
{
	struct arena *arena = settler->arena;
	const char *base = path_pattern_base(arena, pattern, settler->merged->roots);
	char real[PATH_MAX];

	if (!base || settler->merged->roots->no_disk)
		return false;
	/* A name that isn't there yet may still lie below a link. */
	const char *existing = base;
	while (!realpath(existing, real)) {
		if (!existing[1])
			return false;
		existing = path_parent(arena, existing);
	}
	if (text_equal(real, existing))
		return false;

	const char *wildcards = path_pattern_is_literal(pattern) ? "" : pattern.text;
	for (const char *at = wildcards; *at && !strchr("*?[", *at); at++) {
		at += *at == '\\' && at[1];
		if (*at == '/')
			wildcards = at + 1;
	}
	const char *folder =
		path_clean(arena, real, arena_printf(arena, ".%s", base + strlen(existing)));
	*target = path_pattern_of(arena, folder);
	target->text = *target->text ? path_join(arena, target->text, wildcards) : wildcards;
	return true;
}

static pattern_list patterns_of(const struct settler *settler, const struct setting *setting)
{
	pattern_list patterns = {0};
	struct path_pattern other = setting->rule.path;

	VECTOR_PUSH(settler->arena, patterns, other);
	if (policy_keys[setting->key].direction == TIGHTENS && !settler->merged->portable &&
	    through_links(settler, setting->rule.path, &other))
		VECTOR_PUSH(settler->arena, patterns, other);
	return patterns;
}

static void add_path(const struct settler *settler, const struct setting *setting, path_rules *list)
{
	const pattern_list patterns = patterns_of(settler, setting);

	VECTOR_EACH(pattern, patterns)
		VECTOR_PUSH(
			settler->arena, *list,
			(struct path_rule){*pattern, setting->node->text, setting->origin, false});
}

static void add_rule(const struct settler *settler, const struct setting *setting,
                     permission_rules *list)
{
	struct filesystem_rules *files = &settler->policy->sandbox.filesystem;
	struct permission_rule rule = setting->rule;
	const bool denies = setting->key == KEY_DENY, reads = rule.tool == TOOL_READ;

	if (rule.tool == TOOL_BASH) {
		VECTOR_PUSH(settler->arena, *list, rule);
		return;
	}
	path_rules *const walls[2][2] = {{&files->allow_write, &files->allow_read},
	                                 {&files->deny_write, &files->deny_read}};
	const pattern_list patterns = patterns_of(settler, setting);
	VECTOR_EACH(pattern, patterns) {
		rule.path = *pattern;
		VECTOR_PUSH(settler->arena, *list, rule);
		if (setting->key != KEY_ASK)
			VECTOR_PUSH(settler->arena, *walls[denies][reads],
			            (struct path_rule){*pattern, rule.written, setting->origin,
			                               denies});
	}
}

static void store_entry(const struct settler *settler, const struct setting *setting, void *field)
{
	struct arena *arena = settler->arena;
	struct policy *policy = settler->policy;

	switch (policy_keys[setting->key].type) {
	case TYPE_RULES:
	case TYPE_COMMANDS:
		add_rule(settler, setting, field);
		break;
	case TYPE_PATHS:
		add_path(settler, setting, field);
		break;
	case TYPE_DOMAINS:
		VECTOR_PUSH(arena, *(domain_rules *)field,
		            (struct domain_rule){setting->text, setting->origin,
		                                 setting->tier == TIER_USER});
		break;
	case TYPE_PORTS:
		VECTOR_PUSH(arena, *(port_numbers *)field, (uint16_t)setting->number);
		break;
	case TYPE_TESTS:
		VECTOR_PUSH(arena, policy->tests,
		            (struct policy_test){setting->text, (enum decision)setting->number,
		                                 setting->origin});
		break;
	case TYPE_DESCRIPTIONS:
		VECTOR_PUSH(arena, policy->proofs.programs,
		            (struct program_source){setting->name, setting->node, setting->origin});
		break;
	case TYPE_SYSCALLS:
		VECTOR_PUSH(arena, policy->syscalls,
		            (struct syscall_source){setting->node, setting->origin});
		break;
	default:
		VECTOR_PUSH(arena, *(string_list *)field, setting_text(arena, setting));
	}
}

static void store_single(const struct settler *settler, const struct setting *setting, void *field)
{
	const struct key *key = &policy_keys[setting->key];
	const uint64_t number =
		key->choices ? key->choices[setting->number].stored : setting->number;

	if (key->type == TYPE_FILE)
		*(const char **)field = path_pattern_base(settler->arena, setting->rule.path,
		                                          settler->merged->roots);
	else
		sandbox_key_set(key, field, number == NO_LIMIT ? 0 : number);
}

static void settle_modes(const struct merged *merged, struct policy *policy)
{
	const struct setting *managed = merged_managed_value(merged, KEY_MODE);
	const struct setting *enabled = merged_value(merged, KEY_SANDBOX_ENABLED);

	policy->has_managed_mode = managed;
	policy->managed_mode = managed ? (enum mode)managed->number : policy->mode;
	policy->managed_mode = policy_mode_within(policy, policy->managed_mode);
	if (merged->manual_beside_plan && policy->managed_mode == MODE_PLAN)
		policy->mode = MODE_MANUAL;
	if (enabled)
		policy->sandbox_enabled = enabled->number ? SWITCH_ON : SWITCH_OFF;
	policy->proofs.only_is_set = merged->only_is_set;
	policy->proofs.approve_is_set = merged->locks[KEY_APPROVE];
	VECTOR_EACH(approve, merged->settings[KEY_APPROVE])
		policy->proofs.approve_is_set |= (*approve)->tier != TIER_DEFAULT;
}

static void settle_network(const struct merged *merged, struct policy *policy)
{
	struct network_rules *network = &policy->sandbox.network;
	const struct setting *managed = merged_managed_value(merged, KEY_NETWORK_MODE);
	const struct setting *offline = merged_managed_value(merged, KEY_OFFLINE);

	network->ceiling = managed ? (enum network_mode)managed->number : NETWORK_OPEN;
	if (network->managed_domains_only && network->ceiling == NETWORK_OPEN)
		network->ceiling = NETWORK_ALLOWLIST;
	if (offline && offline->number)
		network->ceiling = NETWORK_OFF;
	if (network->mode > network->ceiling)
		network->mode = network->ceiling;
	if (policy->commands.offline)
		network->mode = NETWORK_OFF;
	if (network->ceiling == NETWORK_OFF)
		policy->commands.package_installs = false;
}

struct policy *policy_settle(struct arena *arena, const struct merged *merged,
                             struct folder_trust trust)
{
	struct policy *policy = ARENA_NEW(arena, struct policy);
	const struct settler settler = {arena, merged, policy};

	policy->merged = merged;
	policy->trust = trust;
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		void *field = (char *)policy + policy_keys[key].offset;
		if (!policy_keys[key].size || !merged->settings[key].count)
			continue;
		if (key_shape(key) == SHAPE_SINGLE)
			store_single(&settler, merged_value(merged, key), field);
		else
			VECTOR_EACH(setting, merged->settings[key])
				store_entry(&settler, *setting, field);
	}
	settle_modes(merged, policy);
	settle_network(merged, policy);
	policy->held_read_only = merged_read_only(merged);
	if (policy->held_read_only)
		policy->sandbox.filesystem.disabled = false;
	policy->sandbox.filesystem.workspace_read_only |= trust.read_only;
	return policy;
}
