/* Questions to a merged policy, and policies made without reading a file. */
#include "policy/layers/merge.h"

#include <stdlib.h>

const struct policy *policy_defaults(struct arena *arena)
{
	struct merged *merged = ARENA_NEW(arena, struct merged);

	merge_layers(arena, merged, NULL);
	return policy_settle(arena, merged, (struct folder_trust){0});
}

struct origin policy_origin(const struct policy *policy, const char *key)
{
	const enum key_id id = key_find(key);
	const struct setting *setting = id == KEY_COUNT ? NULL : merged_value(policy->merged, id);

	return setting ? setting->origin : (struct origin){0};
}

bool policy_is_locked(const struct policy *policy, const char *key)
{
	const enum key_id id = key_find(key);

	return id != KEY_COUNT && merged_lock(policy->merged, id, TIER_SAVED);
}

bool policy_takes_saved(const struct policy *policy, const char *key, struct origin *refuser)
{
	const enum key_id id = key_find(key);

	*refuser = (struct origin){0};
	if (id == KEY_COUNT)
		return false;
	const struct setting *cause = policy->commands.automatic
	                                      ? merged_lock(policy->merged, id, TIER_SAVED)
	                                      : merged_value(policy->merged, KEY_AUTOMATIC);
	if (cause)
		*refuser = cause->origin;
	return !cause;
}

enum mode policy_mode_within(const struct policy *policy, enum mode mode)
{
	return mode > policy->max_mode && mode != MODE_MANUAL ? policy->max_mode : mode;
}

/* The same layers merged afresh, perhaps with one more. Their warnings have been given. */
static const struct policy *merge_again(struct arena *arena, const struct policy *policy,
                                        const struct layer *last, bool enforces_all)
{
	struct merged *merged = ARENA_NEW(arena, struct merged);
	struct buffer repeated = {.arena = arena};

	merged->roots = policy->merged->roots;
	merged->portable = policy->merged->portable;
	merged->enforces_all = enforces_all;
	VECTOR_EACH(earlier, policy->merged->layers)
		VECTOR_PUSH(arena, merged->layers, *earlier);
	if (last)
		VECTOR_PUSH(arena, merged->layers, last);
	merge_layers(arena, merged, &(struct report){.messages = &repeated});
	return policy_settle(arena, merged, policy->trust);
}

const struct policy *policy_with_layer(struct arena *arena, const struct policy *policy,
                                       const struct layer *layer)
{
	return merge_again(arena, policy, layer, policy->merged->enforces_all);
}

const struct policy *policy_if_enforced(struct arena *arena, const struct policy *policy)
{
	VECTOR_EACH(layer, policy->merged->layers)
		if ((*layer)->reports_only && !policy->merged->enforces_all)
			return merge_again(arena, policy, NULL, true);
	return NULL;
}

const struct policy *policy_with_saved(struct arena *arena, const struct policy *policy,
                                       const struct saved_setting *saved, size_t count,
                                       struct buffer *messages)
{
	if (!count || !policy->commands.automatic)
		return policy;
	struct layer *layer = ARENA_NEW(arena, struct layer);
	struct report report = {.messages = messages};
	const struct layer_reader reader = {arena, policy->merged->roots, layer, &report};

	*layer = (struct layer){TIER_SAVED, saved->origin.file, .place = {ANCHOR_WORKSPACE, ""}};
	for (size_t i = 0; i < count; i++) {
		const enum key_id key = key_find(saved[i].key);
		if (key == KEY_COUNT || policy_keys[key].flags & MANAGED_ONLY ||
		    key_shape(key) > SHAPE_LIST)
			report_file_error(&report, saved[i].origin.file,
			                  arena_printf(arena, "%s can't be saved", saved[i].key));
		else
			layer_add(&reader, key,
			          node_from_text(arena, saved[i].text, saved[i].origin));
	}
	return report.errors ? NULL
	                     : merge_again(arena, policy, layer, policy->merged->enforces_all);
}

static int compare_entries(const void *left, const void *right)
{
	return strcmp((*(const struct node *const *)left)->key->text,
	              (*(const struct node *const *)right)->key->text);
}

/* One line of flow-style YAML, whatever the layout, quoting and key order of the file. */
static void add_node(struct buffer *out, const struct node *node)
{
	const bool is_mapping = node->kind == NODE_MAPPING;
	const size_t count = node->items.count;

	if (node->kind == NODE_NULL) {
		buffer_add_text(out, "null");
		return;
	}
	if (node->kind == NODE_SCALAR) {
		buffer_add_scalar(out, node->text);
		return;
	}
	const struct node **items = ARENA_ARRAY(out->arena, const struct node *, count + 1);
	for (size_t i = 0; i < count; i++)
		items[i] = node->items.items[i];
	if (is_mapping)
		qsort(items, count, sizeof *items, compare_entries);
	buffer_add_char(out, is_mapping ? '{' : '[');
	for (size_t i = 0; i < count; i++) {
		buffer_add_text(out, i ? ", " : "");
		if (is_mapping) {
			buffer_add_scalar(out, items[i]->key->text);
			buffer_add_text(out, ": ");
		}
		add_node(out, items[i]);
	}
	buffer_add_char(out, is_mapping ? '}' : ']');
}

const char *setting_text(struct arena *arena, const struct setting *setting)
{
	struct buffer out = {.arena = arena};

	if (setting->text && !setting->name)
		return setting->text;
	if (key_shape(setting->key) <= SHAPE_LIST)
		return key_value_text(arena, setting->key, setting->number);
	if (setting->name)
		buffer_printf(&out, "%s=", setting->name);
	if (setting->text)
		buffer_add_text(&out, setting->text);
	else
		add_node(&out, setting->node);
	return buffer_text(&out);
}

static int compare_spellings(const void *left, const void *right)
{
	return strcmp(((const struct sorted_setting *)left)->text,
	              ((const struct sorted_setting *)right)->text);
}

static bool outranks(const struct sorted_setting *one, const struct sorted_setting *other)
{
	if (one->setting->tier != other->setting->tier)
		return one->setting->tier < other->setting->tier;
	return one->place < other->place;
}

sorted_settings settings_sorted(struct arena *arena, const setting_list *settings)
{
	sorted_settings all = {0}, unique = {0};

	VECTOR_EACH(setting, *settings)
		VECTOR_PUSH(arena, all,
		            (struct sorted_setting){setting_text(arena, *setting), *setting,
		                                    all.count});
	if (all.count)
		qsort(all.items, all.count, sizeof *all.items, compare_spellings);
	VECTOR_EACH(entry, all) {
		struct sorted_setting *last = unique.count ? &unique.items[unique.count - 1] : NULL;
		if (!last || !text_equal(last->text, entry->text))
			VECTOR_PUSH(arena, unique, *entry);
		else if (outranks(entry, last))
			*last = *entry;
	}
	return unique;
}

const struct setting *settings_find(const sorted_settings *sorted, const char *text)
{
	const struct sorted_setting wanted = {.text = text};
	const struct sorted_setting *found =
		sorted->count ? bsearch(&wanted, sorted->items, sorted->count, sizeof wanted,
	                                compare_spellings)
			      : NULL;

	return found ? found->setting : NULL;
}

static void add_hashed(struct buffer *out, const char *text)
{
	buffer_add(out, text, strlen(text) + 1);
}

static void add_hashed_key(struct buffer *out, const struct merged *merged, enum key_id key)
{
	const setting_list *settings = &merged->settings[key];

	add_hashed(out, policy_keys[key].name);
	if (key_shape(key) == SHAPE_SINGLE) {
		add_hashed(out, setting_text(out->arena, merged_value(merged, key)));
	} else if (key_shape(key) == SHAPE_OPAQUE) {
		VECTOR_EACH(setting, *settings)
			add_hashed(out, setting_text(out->arena, *setting));
	} else {
		const sorted_settings sorted = settings_sorted(out->arena, settings);
		VECTOR_EACH(entry, sorted) {
			add_hashed(out, entry->text);
			if (setting_has_read_authority(entry->setting))
				add_hashed(out, "managed");
		}
	}
	add_hashed(out, "");
}

const char *policy_hash(struct arena *arena, const struct policy *policy)
{
	const struct merged *merged = policy->merged;
	struct buffer out = {.arena = arena};

	/* Defaults are left out, so that a release with one more key keeps every hash. */
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const struct setting *last = merged_value(merged, key);
		const bool is_default = !last || (key_shape(key) == SHAPE_SINGLE &&
		                                  !(policy_keys[key].flags & OPTIONAL) &&
		                                  last->number == policy_keys[key].initial);
		if (policy_keys[key].flags & INERT)
			continue;
		if (!is_default)
			add_hashed_key(&out, merged, key);
		const struct setting *held =
			key_shape(key) == SHAPE_SINGLE ? merged_hold(merged, key) : NULL;
		if (held && held->tier != TIER_DEFAULT)
			add_hashed(&out,
			           arena_printf(arena, "managed %s: %s", policy_keys[key].name,
			                        setting_text(arena, held)));
	}
	buffer_printf(&out, "%d %d %d %d", merged->only_is_set, !!merged->manual_beside_plan,
	              policy->trust.read_only, policy->sandbox.network.ceiling);
	return digest_hex(arena, sha256(out.bytes, out.length));
}
