/* Claude Code's settings: rules, its sandbox, and the locks of a managed file. */
#include "compiler/cli/claude_keys.h"
#include "compiler/cli/export/exporter.h"

static const char *list_of(struct arena *arena, enum decision decision)
{
	return arena_printf(arena, "permissions.%s", policy_decision_names[decision]);
}

static void add_rules(struct exporter *exporter, json_t *root)
{
	struct arena *arena = exporter->arena;

	VECTOR_EACH(command, exporter->commands)
		export_append(arena, root, list_of(arena, command->decision),
		              command->form == FORM_EVERYTHING
		                      ? "Bash"
		                      : arena_printf(arena, "Bash(%s)", command->pattern));
	VECTOR_EACH(path, exporter->paths)
		export_append(
			arena, root, list_of(arena, path->decision),
			arena_printf(arena, "%s(%s)",
		                     path->rule->tool == TOOL_READ ? "Read" : "Edit",
		                     export_path_text(exporter, path->rule->path, "//", "./")));
}

/* Its walls hold only while its sandbox is on, where a policy's hold unless that is off. */
static bool wants_sandbox(const struct exporter *exporter)
{
	const struct policy *policy = exporter->policy;
	bool has_walls = policy->commands.offline;

	for (enum key_id key = 0; key < KEY_COUNT; key++)
		has_walls |= key_is_within(policy_keys[key].name, "sandbox") &&
		             export_layer_value(exporter, key);
	VECTOR_EACH(path, exporter->paths)
		has_walls |= path->decision == DECISION_DENY;
	return has_walls && policy->sandbox_enabled != SWITCH_OFF;
}

static void add_entry(struct exporter *exporter, json_t *root, enum key_id list,
                      const struct setting *entry)
{
	struct path_pattern path = entry->rule.path;
	const char *text = entry->text;

	if (list == KEY_DENY_WRITE &&
	    (path.anchor == ANCHOR_ANYWHERE || !path_pattern_is_literal(path)))
		export_remark(exporter, REMARK_LOOSER, entry,
		              "on Linux, its sandbox protects only a path without wildcards");
	if (path.anchor == ANCHOR_ANYWHERE && entry->key == KEY_PROTECT)
		export_append(exporter->arena, root, policy_keys[list].name,
		              arena_printf(exporter->arena, "./%s", path.text));
	if (policy_keys[list].type == TYPE_PATHS)
		text = export_path_text(exporter, path, "/", "./");
	export_append(exporter->arena, root, policy_keys[list].name, text);
}

static void add_shared_key(struct exporter *exporter, json_t *root, enum key_id key)
{
	const struct setting *value = export_layer_value(exporter, key);
	const enum network_mode network = exporter->policy->sandbox.network.mode;

	if (key_shape(key) == SHAPE_SINGLE && value)
		job_json_set(exporter->arena, root, policy_keys[key].name,
		             json_boolean(value->number));
	if (key_shape(key) == SHAPE_LIST &&
	    (key != KEY_ALLOWED_DOMAINS || network >= NETWORK_ALLOWLIST))
		VECTOR_EACH(entry, exporter->policy->merged->settings[key])
			add_entry(exporter, root, key, *entry);
	exporter->written[key] = true;
}

static void add_dropped_variables(struct exporter *exporter, json_t *root)
{
	json_t *list = json_hold(exporter->arena, json_array());

	VECTOR_EACH(entry, exporter->policy->merged->settings[KEY_ENV_DROP]) {
		if (strpbrk((*entry)->text, "*?"))
			export_remark(exporter, REMARK_LOOSER, *entry,
			              "Claude Code takes only whole names");
		else
			json_array_append_new(
				list, json_pack("{ss ss}", "name", (*entry)->text, "mode", "deny"));
	}
	if (json_array_size(list))
		job_json_set(exporter->arena, root, "sandbox.credentials.envVars",
		             json_incref(list));
	exporter->written[KEY_ENV_DROP] = true;
}

static void add_sandbox(struct exporter *exporter, json_t *root)
{
	struct arena *arena = exporter->arena;
	const struct policy *policy = exporter->policy;

	job_json_set(arena, root, "sandbox.enabled", json_true());
	if (policy->sandbox_enabled == SWITCH_ON)
		job_json_set(arena, root, "sandbox.failIfUnavailable", json_true());
	job_json_set(arena, root, "sandbox.autoAllowBashIfSandboxed", json_false());
	if (policy->mode >= MODE_AUTO)
		export_remark(
			exporter, REMARK_STRICTER, merged_value(policy->merged, KEY_MODE),
			"autoAllowBashIfSandboxed stays off, as it would also start deletions");
	for (size_t i = 0; i < COUNT_OF(claude_shared_keys); i++)
		if (!exporter->written[claude_shared_keys[i]])
			add_shared_key(exporter, root, claude_shared_keys[i]);
	VECTOR_EACH(entry, policy->merged->settings[KEY_PROTECT])
		add_entry(exporter, root, KEY_DENY_WRITE, *entry);
	add_dropped_variables(exporter, root);
	/* Its sandbox has a temp folder of its own, and asks about each name that isn't listed. */
	exporter->written[KEY_PROTECT] = exporter->written[KEY_SHARED_TEMP] = true;
	exporter->written[KEY_NETWORK_MODE] = !merged_hold(policy->merged, KEY_NETWORK_MODE);
}

static bool has_lock(const struct policy *policy, const struct claude_lock *lock)
{
	return lock->key == KEY_MAX_MODE
	               ? export_mode_ceiling(policy) <= lock->ceiling
	               : merged_lock(policy->merged, lock->key, TIER_USER) != NULL;
}

static void add_locks(struct exporter *exporter, json_t *root)
{
	struct arena *arena = exporter->arena;
	bool written[KEY_COUNT] = {0};

	for (size_t i = 0; i < COUNT_OF(claude_locks); i++) {
		const struct claude_lock *lock = &claude_locks[i];
		written[lock->key] = true;
		if (has_lock(exporter->policy, lock))
			job_json_set(
				arena, root, arena_printf(arena, "%s%s", lock->section, lock->name),
				lock->key == KEY_MAX_MODE ? json_string("disable") : json_true());
	}
	VECTOR_EACH(entry, exporter->policy->merged->settings[KEY_LOCKED]) {
		const enum key_id key = key_find((*entry)->text);
		if (key == KEY_COUNT ? !text_equal((*entry)->text, "permissions") : !written[key])
			export_remark(exporter, REMARK_LOOSER, *entry,
			              "Claude Code has no such lock");
	}
	exporter->written[KEY_LOCKED] = exporter->written[KEY_MAX_MODE] =
		exporter->written[KEY_MODE] = true;
}

static void write_settings(struct exporter *exporter, struct job *job)
{
	json_t *root = json_hold(exporter->arena, json_pack("{s{}}", "permissions"));

	add_rules(exporter, root);
	if (exporter->policy->mode == MODE_PLAN)
		job_json_set(exporter->arena, root, "permissions.defaultMode", json_string("plan"));
	if (wants_sandbox(exporter))
		add_sandbox(exporter, root);
	else if (json_object_get(json_object_get(root, "permissions"), "allow") &&
	         exporter->policy->sandbox_enabled == SWITCH_UNSET)
		export_remark(
			exporter, REMARK_NOTE, NULL,
			"Claude Code runs what an allow rule covers outside any sandbox, unless its own is on");
	add_locks(exporter, root);
	job_print_json(job, json_incref(root));
}

const struct export_host export_claude = {
	.name = "claude",
	.title = "Claude Code",
	.place =
		"a project's .claude/settings.json or, for locks to hold, in managed-settings.json",
	.forms = FORM_EXACT | FORM_PREFIX | FORM_GLOB | FORM_EVERYTHING,
	.wildcards = "",
	.asks = true,
	.has_paths = true,
	.has_sandbox = true,
	.write = write_settings,
};
