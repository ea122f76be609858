/* polc schema: the key table as a JSON Schema for editors, and as the manual's table. */
#include "compiler/cli/polc.h"

#define LIMIT(units)                                                                               \
	"{\"type\": [\"integer\", \"string\"], \"minimum\": 1,"                                    \
	" \"pattern\": \"^(none|0*[1-9][0-9]*" units ")$\"}"
#define TEXT "{\"type\": \"string\", \"minLength\": 1}"
#define RULE "{\"type\": \"string\", \"pattern\": \"^(Bash$|(Bash|Read|Edit)[(])\"}"
#define RULE_WITH_MESSAGE                                                                          \
	"{\"type\": \"object\", \"required\": [\"rule\"], \"additionalProperties\": false,"        \
	" \"properties\": {\"rule\": " RULE ", \"message\": {\"type\": \"string\"}}}"

/* For a list or a mapping, the schema is that of one entry. */
static const struct {
	const char *name, *schema;
} types[] = {
	[TYPE_VERSION] = {"`1`", "{\"enum\": [1]}"},
	[TYPE_BOOLEAN] = {"boolean", "{\"enum\": [true, false, \"yes\", \"no\", \"on\", \"off\"]}"},
	[TYPE_CHOICE] = {NULL, "{\"enum\": []}"},
	[TYPE_SECONDS] = {"time", LIMIT(" ?(s|sec|m|min|h|d)?")},
	[TYPE_BYTES] = {"size", LIMIT(" ?([KMGTkmgt]i?)?[Bb]?")},
	[TYPE_COUNT] = {"number", LIMIT("")},
	[TYPE_FILE] = {"path", TEXT},
	[TYPE_KEYS] = {"keys", "{\"enum\": []}"},
	[TYPE_PROGRAMS] = {"program names", TEXT},
	[TYPE_RULES] = {"rules", RULE},
	[TYPE_COMMANDS] = {"commands", TEXT},
	[TYPE_PATHS] = {"paths", TEXT},
	[TYPE_DOMAINS] = {"domains", TEXT},
	[TYPE_PORTS] = {"ports", "{\"type\": \"integer\", \"minimum\": 1, \"maximum\": 65535}"},
	[TYPE_VARIABLES] = {"variable names", TEXT},
	[TYPE_TESTS] = {"tests",
                        "{\"type\": \"object\", \"required\": [\"command\", \"decision\"],"
                        " \"additionalProperties\": false, \"properties\": {\"command\": " TEXT ","
                        " \"decision\": {\"enum\": [\"allow\", \"sandbox\", \"ask\", \"deny\"]}}}"},
	[TYPE_ASSIGNMENTS] = {"name: value", "{\"type\": [\"string\", \"number\", \"boolean\"]}"},
	[TYPE_DESCRIPTIONS] = {"name: description", "{\"type\": \"object\"}"},
	[TYPE_SYSCALLS] = {"mapping", "{\"type\": [\"object\", \"null\"]}"},
};

static json_t *section_schema(void)
{
	return json_pack("{s[ss] sb s{}}", "type", "object", "null", "additionalProperties", false,
	                 "properties");
}

static json_t *key_schema(struct arena *arena, enum key_id id, json_t *lockable)
{
	const struct key *key = &policy_keys[id];
	json_t *schema = json_loads(types[key->type].schema, 0, NULL);

	for (const struct key_choice *choice = key->choices; choice && choice->word; choice++) {
		json_array_append_new(json_object_get(schema, "enum"), json_string(choice->word));
		if (text_equal(choice->word, "off"))
			json_array_append_new(json_object_get(schema, "enum"), json_false());
	}
	if (key->type == TYPE_RULES && key->direction == TIGHTENS)
		schema = json_pack("{s[oo]}", "anyOf", schema,
		                   json_loads(RULE_WITH_MESSAGE, 0, NULL));
	if (key->type == TYPE_KEYS)
		json_object_set(schema, "enum", lockable);
	if (key_shape(id) == SHAPE_LIST)
		schema = json_pack("{s[ss] so}", "type", "array", "null", "items", schema);
	if (key_shape(id) == SHAPE_NAMED)
		schema = json_pack("{s[ss] so}", "type", "object", "null", "additionalProperties",
		                   schema);
	if (key->flags & OPTIONAL)
		schema = json_pack("{s[o{ss}]}", "anyOf", schema, "type", "null");
	json_object_set_new(schema, "description", json_string(key->summary));
	if (key->type == TYPE_BOOLEAN && !(key->flags & OPTIONAL))
		json_object_set_new(schema, "default", json_boolean(key->initial));
	if (key->type == TYPE_CHOICE)
		json_object_set_new(schema, "default",
		                    json_string(key_value_text(arena, id, key->initial)));
	return schema;
}

static void print_schema(struct job *job)
{
	json_t *root =
		json_pack("{ss ss s{s{}}}", "$schema", "http://json-schema.org/draft-07/schema#",
	                  "title", "cmdcheck policy", "patternProperties", "^(x-|[$]schema$)");
	json_t *lockable = json_array();

	json_object_update_new(root, section_schema());
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const char *name = policy_keys[key].name, *part = name;
		json_t *properties = json_object_get(root, "properties");
		for (const char *dot; (dot = strchr(part, '.')); part = dot + 1) {
			const char *section = arena_strndup(job->arena, part, (size_t)(dot - part));
			if (!json_object_get(properties, section)) {
				json_object_set_new(properties, section, section_schema());
				json_array_append_new(lockable,
				                      json_stringn(name, (size_t)(dot - name)));
			}
			properties =
				json_object_get(json_object_get(properties, section), "properties");
		}
		json_array_append_new(lockable, json_string(name));
		json_object_set_new(properties, part, key_schema(job->arena, key, lockable));
	}
	json_decref(lockable);
	job_print_json(job, root);
}

static void print_table(struct job *job)
{
	struct buffer *out = &job->out;

	buffer_add_text(out, "| key | value | default | meaning |\n| --- | --- | --- | --- |\n");
	for (enum key_id id = 0; id < KEY_COUNT; id++) {
		const struct key *key = &policy_keys[id];
		buffer_printf(out, "| `%s` | %s", key->name,
		              key->choices ? "" : types[key->type].name);
		for (const struct key_choice *choice = key->choices; choice && choice->word;
		     choice++)
			buffer_printf(out, "%s`%s`", choice == key->choices ? "" : ", ",
			              choice->word);
		if (key_shape(id) != SHAPE_SINGLE)
			buffer_add_text(out, " | empty");
		else if (key->flags & OPTIONAL)
			buffer_add_text(out, " | unset");
		else
			buffer_printf(out, " | `%s`", key_value_text(job->arena, id, key->initial));
		buffer_printf(out, " | %s |\n", key->summary);
	}
}

int polc_schema(struct job *job)
{
	if (job->markdown)
		print_table(job);
	else
		print_schema(job);
	return 0;
}
