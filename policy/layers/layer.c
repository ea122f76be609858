/* Walks a document against the key table. An error ends only its own value, so all are found. */
#include "policy/layers/layer.h"

#include "policy/layers/suggest.h"

const char *const tier_names[] = {"managed", "managed", "user", "project", "saved", "default"};

static const char *inside(struct arena *arena, const char *section, const char *name)
{
	return *section ? arena_printf(arena, "%s.%s", section, name) : name;
}

/* The closest key of this section, or else the section where such a key belongs. */
static const char *key_hint(struct arena *arena, const char *section, const char *written)
{
	static const char *const settings_only[] = {
		"additionalDirectories", "autoAllowBashIfSandboxed",
		"defaultMode",           "enableWeakerNestedSandbox",
		"failIfUnavailable",     "hooks",
		"ignoreViolations",      "model",
	};
	struct suggestion here = {.written = written}, elsewhere = {.written = written};

	if (TEXT_IN(written, settings_only))
		return "; polc import turns an agent's whole settings into a policy";
	if (strchr(written, '.'))
		return "; write each part of a dotted key as a mapping inside the one before";
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const char *name = policy_keys[key].name;
		for (size_t start = 0, end; start < strlen(name); start = end + 1) {
			end = start + strcspn(name + start, ".");
			const char *part = arena_strndup(arena, name + start, end - start);
			if (key_is_within(name, section) && start == strlen(section) + !!*section)
				suggest_closest(&here, part);
			else if (suggest_closest(&elsewhere, part))
				elsewhere.best = arena_strndup(arena, name, end);
		}
	}
	return suggest_hint(arena, here.best ? &here : &elsewhere);
}

static void read_entries(const struct layer_reader *reader, enum key_id key,
                         const struct node *node)
{
	const bool is_list = key_shape(key) == SHAPE_LIST;
	const char *name = policy_keys[key].name;

	if (node->kind == (is_list ? NODE_SEQUENCE : NODE_MAPPING)) {
		VECTOR_EACH(entry, node->items)
			layer_add(reader, key, *entry);
	} else if (is_list && node->kind == NODE_SCALAR) {
		report_error(reader->report, node, "%s is a list; put [ ] around the value", name);
	} else {
		report_error(reader->report, node, "%s is a %s, not %s", name,
		             is_list ? "list" : "mapping", node_kind_name(node));
	}
}

/* polc show prints every key, and what it prints must load as any layer. */
static bool says_default(struct arena *arena, enum key_id key, const struct node *node)
{
	return key_shape(key) == SHAPE_SINGLE && node->kind == NODE_SCALAR &&
	       text_equal(node->text, key_value_text(arena, key, policy_keys[key].initial));
}

static void read_key(const struct layer_reader *reader, enum key_id key, const struct node *node)
{
	const enum value_shape shape = key_shape(key);

	/* A written null leaves such a key unset; a forgotten value is still an error. */
	if (policy_keys[key].flags & OPTIONAL && node->kind == NODE_NULL && *node->text)
		return;
	if (shape != SHAPE_SINGLE && node->kind != NODE_SCALAR && !node->items.count)
		return;
	const bool misplaced =
		policy_keys[key].flags & MANAGED_ONLY && reader->layer->tier >= TIER_USER;
	if (misplaced && says_default(reader->arena, key, node))
		return;
	if (misplaced)
		report_error(reader->report, node->key,
		             "only a managed layer can %s%s; try this file with --managed",
		             key == KEY_LOCKED ? "lock keys" : "set ",
		             key == KEY_LOCKED ? "" : policy_keys[key].name);
	else if (shape == SHAPE_SINGLE || shape == SHAPE_OPAQUE)
		layer_add(reader, key, node);
	else
		read_entries(reader, key, node);
}

static void read_section(const struct layer_reader *reader, const char *section,
                         const struct node *node)
{
	if (node->kind == NODE_NULL)
		return;
	if (node->kind != NODE_MAPPING) {
		report_error(reader->report, node, "%s is a mapping of keys to values, not %s",
		             *section ? section : "a policy", node_kind_name(node));
		return;
	}
	VECTOR_EACH(entry, node->items) {
		const char *written = (*entry)->key->text;
		const char *name =
			strchr(written, '.') ? "" : inside(reader->arena, section, written);
		const enum key_id key = key_find(name);
		if (key != KEY_COUNT)
			read_key(reader, key, *entry);
		else if (key_is_section(name))
			read_section(reader, name, *entry);
		else if (!text_equal(name, "$schema") && !text_starts_with(name, "x-"))
			report_error(reader->report, (*entry)->key, "unknown key '%s'%s%s%s",
			             written, *section ? " in " : "", section,
			             report_is_full(reader->report)
			                     ? ""
			                     : key_hint(reader->arena, section, written));
	}
}

void layer_read(const struct layer_reader *reader, const struct document *document)
{
	struct report *report = reader->report;
	const struct node *root =
		document_parse_on(reader->arena, document, report->messages, &report->errors);

	if (root)
		read_section(reader, "", root);
	VECTOR_EACH(setting, reader->layer->settings)
		reader->layer->reports_only |=
			(*setting)->key == KEY_ENFORCE && !(*setting)->number;
}
