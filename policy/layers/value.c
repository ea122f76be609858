/* One reader for each type of value in the key table. Each returns NULL, or what is wrong. */
#include "policy/layers/layer.h"
#include "policy/layers/suggest.h"
#include "policy/rules/domain.h"

#include <ctype.h>
#include <strings.h>

typedef const char *value_reader(const struct layer_reader *reader, struct setting *setting);

/* Returned for an entry that has had its own message and is left out. */
static const char skipped[] = "";

static const char *read_version(const struct layer_reader *reader, struct setting *setting)
{
	setting->number = POLICY_VERSION;
	if (text_equal(setting->node->text, "1") || text_equal(setting->node->text, "1.0"))
		return NULL;
	return arena_printf(reader->arena, "this release reads policies of version %d, not '%s'",
	                    POLICY_VERSION, setting->node->text);
}

static const char *read_boolean(const struct layer_reader *reader, struct setting *setting)
{
	struct suggestion guess = {.written = setting->node->text};
	bool value;

	if (node_boolean(setting->node, &value)) {
		setting->number = value;
		return NULL;
	}
	suggest_closest(&guess, "true");
	suggest_closest(&guess, "false");
	return arena_printf(reader->arena, "%s is true or false, not '%s'%s",
	                    policy_keys[setting->key].name, guess.written,
	                    suggest_hint(reader->arena, &guess));
}

static const char *read_word(struct arena *arena, const char *what,
                             const struct key_choice *choices, const struct node *node,
                             uint64_t *place)
{
	struct suggestion guess = {.written = node->text};
	struct buffer words = {.arena = arena};
	bool truth;
	/* A YAML 1.1 tool that has read `off` writes it back as `false`. */
	const char *word = node_boolean(node, &truth) && !truth ? "off" : node->text;

	for (*place = 0; choices[*place].word; ++*place)
		if (text_equal(choices[*place].word, word))
			return NULL;
	for (const struct key_choice *choice = choices; choice->word; choice++) {
		const char *separator = choice[1].word ? ", " : " or ";
		buffer_printf(&words, "%s%s", choice == choices ? "" : separator, choice->word);
		suggest_closest(&guess, choice->word);
	}
	return arena_printf(arena, "%s is %s, not '%s'%s", what, buffer_text(&words), node->text,
	                    suggest_hint(arena, &guess));
}

static const char *read_choice(const struct layer_reader *reader, struct setting *setting)
{
	const struct key *key = &policy_keys[setting->key];

	return read_word(reader->arena, key->name, key->choices, setting->node, &setting->number);
}

static uint64_t unit_factor(enum value_type type, const char *name)
{
	static const struct {
		enum value_type type;
		uint64_t factor;
		const char *names[4];
	} units[] = {
		{TYPE_SECONDS, 1, {"s", "sec"}},
		{TYPE_SECONDS, 60, {"m", "min"}},
		{TYPE_SECONDS, 3600, {"h"}},
		{TYPE_SECONDS, 86400, {"d"}},
		{TYPE_BYTES, 1, {"B"}},
		{TYPE_BYTES, 1ULL << 10, {"K", "KB", "Ki", "KiB"}},
		{TYPE_BYTES, 1ULL << 20, {"M", "MB", "Mi", "MiB"}},
		{TYPE_BYTES, 1ULL << 30, {"G", "GB", "Gi", "GiB"}},
		{TYPE_BYTES, 1ULL << 40, {"T", "TB", "Ti", "TiB"}},
	};

	for (size_t i = 0; i < COUNT_OF(units); i++)
		for (size_t j = 0; j < COUNT_OF(units[i].names) && units[i].names[j]; j++)
			if (units[i].type == type && strcasecmp(units[i].names[j], name) == 0)
				return units[i].factor;
	return *name ? 0 : 1;
}

static const char *read_quantity(const struct layer_reader *reader, struct setting *setting)
{
	static const char *const examples[] = {[TYPE_SECONDS] = "90, 90s, 10m or 2h",
	                                       [TYPE_BYTES] = "4096, 512M or 2G",
	                                       [TYPE_COUNT] = "256"};
	const struct key *key = &policy_keys[setting->key];
	const uint64_t most = key->type == TYPE_BYTES ? 1ULL << 52 : INT32_MAX;
	const char *text = setting->node->text, *at = text;
	uint64_t number = 0;

	setting->number = NO_LIMIT;
	if (text_equal(text, "none"))
		return NULL;
	for (; isdigit((unsigned char)*at); at++)
		if (number <= most)
			number = number * 10 + (uint64_t)(*at - '0');
	const uint64_t factor = unit_factor(key->type, at + (*at == ' '));
	if (!number || !factor)
		return arena_printf(reader->arena,
		                    "%s is a whole number above 0, such as %s, or none; not '%s'",
		                    key->name, examples[key->type], text);
	if (number > most / factor)
		return arena_printf(reader->arena, "%s is too large; for no limit, write none",
		                    text);
	setting->number = number * factor;
	return NULL;
}

static const char *read_path(const struct layer_reader *reader, struct setting *setting)
{
	const char *problem =
		(policy_keys[setting->key].flags & BARE_NAMES ? rule_name_parse : rule_path_parse)(
			reader, setting->node->text, &setting->rule.path);

	if (problem)
		return problem;
	setting->text = rule_path_text(reader->arena, setting->rule.path);
	return NULL;
}

static const char *read_file_name(const struct layer_reader *reader, struct setting *setting)
{
	const char *problem = read_path(reader, setting);

	if (problem)
		return problem;
	if (!path_pattern_is_literal(setting->rule.path))
		return "this names one file, so it can't hold a wildcard";
	return NULL;
}

static const char *read_key_name(const struct layer_reader *reader, struct setting *setting)
{
	struct suggestion guess = {.written = setting->node->text};

	setting->text = setting->node->text;
	if (key_find(setting->text) != KEY_COUNT || key_is_section(setting->text))
		return NULL;
	for (enum key_id key = 0; key < KEY_COUNT && !report_is_full(reader->report); key++) {
		const char *name = policy_keys[key].name;
		for (const char *dot = name; (dot = strchr(dot, '.')); dot++) {
			suggest_closest(&guess,
			                arena_strndup(reader->arena, name, (size_t)(dot - name)));
			if (suggest_closest(&guess, dot + 1))
				guess.best = name;
		}
		suggest_closest(&guess, name);
	}
	return arena_printf(reader->arena, "there is no key '%s' to lock%s", setting->text,
	                    suggest_hint(reader->arena, &guess));
}

static bool is_program_name(const char *name)
{
	return *name && !strpbrk(name, "/ \t\n*(");
}

static const char *read_program(const struct layer_reader *reader, struct setting *setting)
{
	setting->text = setting->node->text;
	if (is_program_name(setting->text))
		return NULL;
	return arena_printf(reader->arena, "'%s' is not a program's name, such as grep",
	                    setting->text);
}

/* Reports the keys of a mapping that has room for just these two. */
static void check_pair(const struct layer_reader *reader, const struct node *mapping,
                       const char *what, const char *first, const char *second)
{
	VECTOR_EACH(entry, mapping->items) {
		struct suggestion guess = {.written = (*entry)->key->text};
		if (text_equal(guess.written, first) || text_equal(guess.written, second))
			continue;
		suggest_closest(&guess, first);
		suggest_closest(&guess, second);
		report_error(reader->report, (*entry)->key, "unknown key '%s' in %s%s%s",
		             guess.written, what, suggest_hint(reader->arena, &guess),
		             (*entry)->kind == NODE_NULL ? "; put text that holds ',' in quotes"
		                                         : "");
	}
}

/* A message is shown inside other lines, however the file wraps it. */
static const char *one_line(struct arena *arena, const char *text)
{
	static const char blanks[] = " \t\r\n";
	struct buffer line = {.arena = arena};

	while (*(text += strspn(text, blanks))) {
		const size_t length = strcspn(text, blanks);
		buffer_add_text(&line, line.length ? " " : "");
		buffer_add(&line, text, length);
		text += length;
	}
	return line.length ? buffer_text(&line) : NULL;
}

/* {rule: RULE, message: TEXT}. From here on, the setting's node is that of the rule. */
static const char *read_message(const struct layer_reader *reader, struct setting *setting)
{
	const struct node *rule = node_find(setting->node, "rule");
	const struct node *message = node_find(setting->node, "message");

	check_pair(reader, setting->node, "a rule", "rule", "message");
	if (!rule || rule->kind != NODE_SCALAR || (message && message->kind != NODE_SCALAR))
		return "a rule with advice is {rule: RULE, message: TEXT}";
	if (message && setting->key == KEY_ALLOW)
		return "only an ask or deny rule can carry a message";
	if (message && strlen(message->text) > RULE_MESSAGE_LIMIT)
		return arena_printf(reader->arena, "a message is past the limit of %d bytes",
		                    RULE_MESSAGE_LIMIT);
	setting->node = rule;
	setting->rule.message = message ? one_line(reader->arena, message->text) : NULL;
	return NULL;
}

static const char *read_rule(const struct layer_reader *reader, struct setting *setting)
{
	const char *problem =
		setting->node->kind == NODE_MAPPING ? read_message(reader, setting) : NULL;
	const char *written = setting->node->text;

	if (problem)
		return problem;
	if (rule_is_for_other_tool(written)) {
		report_warning(reader->report, setting->node,
		               "this rule can never match: only Bash(), Read() and Edit() count%s",
		               text_starts_with(written, "Write") ? "; Edit() covers writing" : "");
		return skipped;
	}
	problem = rule_parse(reader, written, &setting->rule);
	if (problem)
		return problem;
	setting->text = rule_text(reader->arena, &setting->rule);
	return NULL;
}

static const char *read_command(const struct layer_reader *reader, struct setting *setting)
{
	const char *written = setting->node->text;
	const char *as_rule = written;

	/* A bare name means the program, whatever its arguments. */
	if (!text_starts_with(written, "Bash("))
		as_rule = arena_printf(reader->arena, "Bash(%s%s)", written,
		                       *written && !strpbrk(written, " *") ? " *" : "");
	const char *problem = rule_parse(reader, as_rule, &setting->rule);
	setting->rule.written = written;
	setting->text = setting->rule.command;
	return problem;
}

static const char *read_domain(const struct layer_reader *reader, struct setting *setting)
{
	const char *written = setting->node->text;
	struct endpoint endpoint;

	setting->text = domain_pattern_normalize(reader->arena, written);
	if (setting->text)
		return NULL;
	if (endpoint_from_url(written, &endpoint))
		return arena_printf(reader->arena,
		                    "this takes a name, not a URL; did you mean '%s'?",
		                    endpoint.host);
	return arena_printf(reader->arena,
	                    "'%s' is not a domain: write example.org or *.example.org, in ASCII "
	                    "(xn--), perhaps with :PORT",
	                    written);
}

static const char *read_port(const struct layer_reader *reader, struct setting *setting)
{
	const char *text = setting->node->text;

	setting->number = port_from_text(text, strlen(text));
	return setting->number
	               ? NULL
	               : arena_printf(reader->arena, "a port is 1 to 65535, not '%s'", text);
}

static const char *check_variable(struct arena *arena, const char *name, const char *wildcards)
{
	bool valid = *name && !isdigit((unsigned char)*name);

	for (const char *at = name; *at; at++)
		valid &= isalnum((unsigned char)*at) || *at == '_' || strchr(wildcards, *at);
	return valid ? NULL : arena_printf(arena, "'%s' is not a variable's name", name);
}

static const char *read_variable(const struct layer_reader *reader, struct setting *setting)
{
	setting->text = setting->node->text;
	return check_variable(reader->arena, setting->text, "*?");
}

static const char *read_assignment(const struct layer_reader *reader, struct setting *setting)
{
	setting->name = setting->node->key->text;
	setting->text = setting->node->text;
	return check_variable(reader->arena, setting->name, "");
}

static const char *read_description(const struct layer_reader *reader, struct setting *setting)
{
	setting->name = setting->node->key->text;
	if (!is_program_name(setting->name))
		return arena_printf(reader->arena, "'%s' is not a program's name", setting->name);
	return NULL;
}

static const char *read_test(const struct layer_reader *reader, struct setting *setting)
{
	static const struct key_choice decisions[] = {{"allow", DECISION_ALLOW},
	                                              {"ask", DECISION_ASK},
	                                              {"deny", DECISION_DENY},
	                                              {"sandbox", DECISION_SANDBOX},
	                                              {0}};
	const struct node *command = node_find(setting->node, "command");
	const struct node *decision = node_find(setting->node, "decision");

	check_pair(reader, setting->node, "a test", "command", "decision");
	if (!command || command->kind != NODE_SCALAR || !decision)
		return "a test is {command: COMMAND, decision: DECISION}";
	setting->text = command->text;
	const char *problem =
		read_word(reader->arena, "a decision", decisions, decision, &setting->number);
	if (problem)
		setting->node = decision;
	return problem;
}

static const struct {
	value_reader *read; /* NULL if another part reads it */
	enum node_kind kind;
	const char *expected;
} types[] = {
	[TYPE_VERSION] = {read_version, NODE_SCALAR, "a number"},
	[TYPE_BOOLEAN] = {read_boolean, NODE_SCALAR, "true or false"},
	[TYPE_CHOICE] = {read_choice, NODE_SCALAR, "one word"},
	[TYPE_SECONDS] = {read_quantity, NODE_SCALAR, "a time"},
	[TYPE_BYTES] = {read_quantity, NODE_SCALAR, "a size"},
	[TYPE_COUNT] = {read_quantity, NODE_SCALAR, "a number"},
	[TYPE_FILE] = {read_file_name, NODE_SCALAR, "a path"},
	[TYPE_KEYS] = {read_key_name, NODE_SCALAR, "a dotted key"},
	[TYPE_PROGRAMS] = {read_program, NODE_SCALAR, "a program's name"},
	[TYPE_RULES] = {read_rule, NODE_SCALAR, "a rule"},
	[TYPE_COMMANDS] = {read_command, NODE_SCALAR, "a command"},
	[TYPE_PATHS] = {read_path, NODE_SCALAR, "a path"},
	[TYPE_DOMAINS] = {read_domain, NODE_SCALAR, "a domain"},
	[TYPE_PORTS] = {read_port, NODE_SCALAR, "a port"},
	[TYPE_VARIABLES] = {read_variable, NODE_SCALAR, "a variable's name"},
	[TYPE_TESTS] = {read_test, NODE_MAPPING, "{command: COMMAND, decision: DECISION}"},
	[TYPE_ASSIGNMENTS] = {read_assignment, NODE_SCALAR, "text"},
	[TYPE_DESCRIPTIONS] = {read_description, NODE_MAPPING, "a program's description"},
	[TYPE_SYSCALLS] = {NULL, NODE_MAPPING, "a mapping"},
};

static const char *wrong_kind(struct arena *arena, enum key_id key, const struct node *node)
{
	const enum value_type type = policy_keys[key].type;

	/* YAML reads a bare ~ as nothing; among paths it can only mean HOME. */
	if (node->kind == types[type].kind || (type == TYPE_PATHS && text_equal(node->text, "~")))
		return NULL;
	if (type == TYPE_RULES && node->kind == NODE_MAPPING &&
	    (node_find(node, "rule") || node_find(node, "message")))
		return NULL;
	const bool stray_colon = node->kind == NODE_MAPPING && key_shape(key) == SHAPE_LIST;
	return arena_printf(arena, "%s needs %s here, not %s%s", policy_keys[key].name,
	                    types[type].expected, node_kind_name(node),
	                    stray_colon ? "; put text that holds ': ' in quotes" : "");
}

/* A denial that starts with ** is meant for the projects, wherever its file lies. */
static void repeat_in_workspace(const struct layer_reader *reader, const struct setting *setting)
{
	const struct path_pattern path = setting->rule.path;
	const char *stars = path.text ? strstr(path.text, "**") : NULL;

	if (!stars || path.anchor == ANCHOR_WORKSPACE || path.anchor == ANCHOR_ANYWHERE ||
	    policy_keys[setting->key].direction != TIGHTENS ||
	    !text_starts_with(setting_written_path(setting), "**/"))
		return;
	struct setting *copy = ARENA_NEW(reader->arena, struct setting);
	*copy = *setting;
	copy->rule.path = (struct path_pattern){ANCHOR_WORKSPACE, stars};
	copy->text = policy_keys[copy->key].type == TYPE_RULES
	                     ? rule_text(reader->arena, &copy->rule)
	                     : rule_path_text(reader->arena, copy->rule.path);
	VECTOR_PUSH(reader->arena, reader->layer->settings, copy);
}

const char *layer_add(const struct layer_reader *reader, enum key_id key, const struct node *node)
{
	struct layer *layer = reader->layer;
	struct setting *setting = ARENA_NEW(reader->arena, struct setting);
	value_reader *read = types[policy_keys[key].type].read;
	const uint32_t line = node->key ? node->key->line : node->line;

	*setting = (struct setting){.key = key, .tier = layer->tier, .node = node};
	setting->origin = (struct origin){node->document->file, line, layer->tier < TIER_USER};
	setting->rule.origin = setting->origin;
	const char *problem = wrong_kind(reader->arena, key, node);
	if (!problem && read)
		problem = read(reader, setting);
	if (!problem) {
		VECTOR_PUSH(reader->arena, layer->settings, setting);
		repeat_in_workspace(reader, setting);
	} else if (problem != skipped) {
		report_error(reader->report, setting->node, "%s", problem);
	}
	return problem == skipped ? NULL : problem;
}
