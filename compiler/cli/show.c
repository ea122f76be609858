/* polc show: every key's merged value and who set it, as commented YAML or as JSON. */
#include "compiler/cli/polc.h"
#include "policy/rules/layer_files.h"

enum { COMMENT_COLUMN = 44 };

/* What one key does to another, which no single value shows. */
static string_list consequences(struct arena *arena, const struct policy *policy)
{
	const struct merged *merged = policy->merged;
	const struct network_rules *network = &policy->sandbox.network;
	const char *answers = layer_answers_file(arena, merged->roots);
	string_list notes = {0};

	if (merged->only_is_set && !policy->proofs.only.count)
		VECTOR_PUSH(arena, notes,
		            "the lists of proofs.only share no program: none is proven");
	if (merged->manual_beside_plan)
		VECTOR_PUSH(arena, notes,
		            "mode manual is set as well: the stricter decision holds");
	VECTOR_EACH(layer, merged->layers)
		if ((*layer)->reports_only)
			VECTOR_PUSH(
				arena, notes,
				arena_printf(arena,
			                     "%s says enforce: false, so only its audit keys count",
			                     text_visible(arena, (*layer)->file)));
	if (policy->held_read_only)
		VECTOR_PUSH(arena, notes,
		            "a managed layer makes commands read-only, whatever anyone answers");
	if (policy->trust.read_only)
		VECTOR_PUSH(arena, notes, "this folder is trusted read-only: it can't be written");
	if (!policy->commands.automatic)
		VECTOR_PUSH(arena, notes,
		            "saved answers, installs and the modes auto and full don't count");
	else if (answers && layer_file_exists(answers))
		VECTOR_PUSH(arena, notes, "your saved answers come on top: see cmdcheck rules");
	if (policy->commands.offline)
		VECTOR_PUSH(arena, notes, "offline: the network is off, whatever its mode");
	if (network->ceiling != NETWORK_OPEN)
		VECTOR_PUSH(
			arena, notes,
			arena_printf(arena, "no flag or answer takes the network past %s",
		                     key_value_text(arena, KEY_NETWORK_MODE, network->ceiling)));
	return notes;
}

static void end_line(struct buffer *out, const struct setting *setting, const struct setting *lock)
{
	struct arena *arena = out->arena;
	int column = 0;

	while (column < COMMENT_COLUMN && (size_t)column < out->length &&
	       out->bytes[out->length - (size_t)column - 1] != '\n')
		column++;
	buffer_printf(out, "%*s # ", COMMENT_COLUMN - column, "");
	buffer_add_text(out, tier_names[setting ? setting->tier : TIER_DEFAULT]);
	if (setting && setting->origin.file)
		buffer_printf(out, "%s %s", setting->tier == TIER_DEFAULT ? ", follows" : "",
		              text_visible(arena, origin_text(arena, setting->origin)));
	if (lock)
		buffer_printf(out, "; locked by %s",
		              text_visible(arena, origin_text(arena, lock->origin)));
	buffer_add_char(out, '\n');
}

static void add_entry(struct buffer *out, const struct setting *setting)
{
	const enum value_type type = policy_keys[setting->key].type;
	const char *text = setting_text(out->arena, setting);

	if (setting->name) {
		buffer_add_scalar(out, setting->name);
		buffer_add_text(out, ": ");
		text += strlen(setting->name) + 1;
	} else {
		buffer_add_text(out, type == TYPE_TESTS      ? "- {command: "
		                     : setting->rule.message ? "- {rule: "
		                                             : "- ");
	}
	if (type == TYPE_DESCRIPTIONS || type == TYPE_SYSCALLS)
		buffer_add_text(out, text);
	else
		buffer_add_scalar(out, text);
	if (type == TYPE_TESTS)
		buffer_printf(out, ", decision: %s}", policy_decision_names[setting->number]);
	if (setting->rule.message) {
		buffer_add_text(out, ", message: ");
		buffer_add_scalar(out, setting->rule.message);
		buffer_add_char(out, '}');
	}
}

static void add_key(struct buffer *out, const struct merged *merged, enum key_id key, int indent)
{
	const struct setting *lock = merged_lock(merged, key, TIER_USER);
	const struct setting *value = merged_value(merged, key);

	if (key_shape(key) == SHAPE_SINGLE) {
		buffer_add_char(out, ' ');
		if (value)
			buffer_add_scalar(out, setting_text(out->arena, value));
		else
			buffer_add_text(out, "null");
		end_line(out, value, lock);
		return;
	}
	if (!value) {
		buffer_add_text(out, key_shape(key) == SHAPE_LIST ? " []" : " {}");
		end_line(out, NULL, lock);
		return;
	}
	buffer_add_char(out, '\n');
	VECTOR_EACH(entry, merged->settings[key]) {
		buffer_printf(out, "%*s", indent + 2, "");
		add_entry(out, *entry);
		end_line(out, *entry, lock);
	}
}

static void show_text(struct job *job, const struct policy *policy)
{
	const string_list notes = consequences(job->arena, policy);
	struct buffer *out = &job->out;

	buffer_printf(out, "# hash: %s\n", policy_hash(job->arena, policy));
	VECTOR_EACH(layer, policy->merged->layers)
		buffer_printf(out, "# %s layer: %s\n", tier_names[(*layer)->tier],
		              text_visible(job->arena, (*layer)->file));
	VECTOR_EACH(note, notes)
		buffer_printf(out, "# note: %s\n", *note);
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const char *previous = key ? policy_keys[key - 1].name : "";
		add_key(out, policy->merged, key,
		        job_add_yaml_key(out, previous, policy_keys[key].name));
	}
}

static json_t *node_json(const struct node *node)
{
	if (node->kind == NODE_NULL)
		return json_null();
	if (node->kind == NODE_SCALAR) {
		json_t *typed = node->quoted ? NULL : json_loads(node->text, JSON_DECODE_ANY, NULL);
		return typed ? typed : json_string(node->text);
	}
	json_t *value = node->kind == NODE_MAPPING ? json_object() : json_array();
	VECTOR_EACH(item, node->items) {
		if (node->kind == NODE_MAPPING)
			json_object_set_new(value, (*item)->key->text, node_json(*item));
		else
			json_array_append_new(value, node_json(*item));
	}
	return value;
}

static json_t *value_json(struct arena *arena, const struct setting *setting)
{
	if (!setting)
		return json_null();
	if (setting->number == NO_LIMIT)
		return json_string("none");
	if (setting->rule.message)
		return json_pack("{so so}", "rule", job_json_text(arena, setting->text), "message",
		                 job_json_text(arena, setting->rule.message));
	switch (policy_keys[setting->key].type) {
	case TYPE_BOOLEAN:
		return json_boolean(setting->number);
	case TYPE_CHOICE:
		return json_string(setting_text(arena, setting));
	case TYPE_TESTS:
		return json_pack("{ss ss}", "command", setting->text, "decision",
		                 policy_decision_names[setting->number]);
	case TYPE_DESCRIPTIONS:
	case TYPE_SYSCALLS:
		return node_json(setting->node);
	default:
		return setting->text ? job_json_text(arena, setting->text)
		                     : json_integer((json_int_t)setting->number);
	}
}

static json_t *origin_json(struct arena *arena, const struct setting *setting)
{
	const struct origin origin = setting ? setting->origin : (struct origin){0};

	return json_pack("{so ss so}", "value", value_json(arena, setting), "layer",
	                 tier_names[setting ? setting->tier : TIER_DEFAULT], "source",
	                 job_json_text(arena, origin_text(arena, origin)));
}

static void add_key_json(struct arena *arena, const struct merged *merged, enum key_id key,
                         json_t *values, json_t *origins)
{
	const char *name = policy_keys[key].name;

	if (key_shape(key) == SHAPE_SINGLE) {
		job_json_set(arena, values, name, value_json(arena, merged_value(merged, key)));
		json_object_set_new(origins, name, origin_json(arena, merged_value(merged, key)));
		return;
	}
	json_t *value = key_shape(key) == SHAPE_NAMED ? json_object() : json_array();
	json_t *entries = json_array();
	VECTOR_EACH(entry, merged->settings[key]) {
		const char *entry_name = (*entry)->name;
		json_t *origin = origin_json(arena, *entry);
		if (entry_name) {
			json_object_set_new(value, entry_name, value_json(arena, *entry));
			json_object_set_new(origin, "name", json_string(entry_name));
		} else {
			json_array_append_new(value, value_json(arena, *entry));
		}
		json_array_append_new(entries, origin);
	}
	job_json_set(arena, values, name, value);
	json_object_set_new(origins, name, entries);
}

static void show_json(struct job *job, const struct policy *policy)
{
	const string_list notes = consequences(job->arena, policy);
	json_t *values = json_object(), *origins = json_object();
	json_t *layers = json_array(), *locked = json_array(), *texts = json_array();

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		add_key_json(job->arena, policy->merged, key, values, origins);
		if (merged_lock(policy->merged, key, TIER_USER))
			json_array_append_new(locked, json_string(policy_keys[key].name));
	}
	VECTOR_EACH(layer, policy->merged->layers)
		json_array_append_new(layers,
		                      json_pack("{ss so}", "layer", tier_names[(*layer)->tier],
		                                "file", job_json_text(job->arena, (*layer)->file)));
	VECTOR_EACH(note, notes)
		json_array_append_new(texts, json_string(*note));
	job_print_json(job,
	               json_pack("{si ss so so so so so}", "version", 1, "hash",
	                         policy_hash(job->arena, policy), "layers", layers, "policy",
	                         values, "origins", origins, "lockedKeys", locked, "notes", texts));
}

int polc_show(struct job *job)
{
	const struct policy *policy = job_load(job, &job->layers);

	if (!policy)
		return EXIT_BAD_POLICY;
	if (job->json)
		show_json(job, policy);
	else
		show_text(job, policy);
	return 0;
}
