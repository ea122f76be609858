/* A shell command's tree as JSON. Members that are absent, empty or false are left out. */
#include "cmdcheck/cli/parse_tree.h"

#include "base/json_text.h"

static const char *const part_kinds[] = {
	[PART_TEXT] = "text",
	[PART_PARAMETER] = "parameter",
	[PART_COMMAND] = "substitution",
	[PART_ARITHMETIC] = "arithmetic",
	[PART_PROCESS_IN] = "process-in",
	[PART_PROCESS_OUT] = "process-out",
	[PART_EXTGLOB] = "extglob",
	[PART_ARRAY] = "array",
};

static const char *const quotings[] = {
	[QUOTE_BACKSLASH] = "backslash", [QUOTE_SINGLE] = "single", [QUOTE_DOUBLE] = "double",
	[QUOTE_ANSI_C] = "ansi-c",       [QUOTE_LOCALE] = "locale",
};

static const char *const parameter_forms[] = {
	[PARAMETER_LENGTH] = "length",
	[PARAMETER_DEFAULT] = "default",
	[PARAMETER_ASSIGN] = "assign",
	[PARAMETER_ERROR] = "error",
	[PARAMETER_ALTERNATIVE] = "alternative",
	[PARAMETER_TRIM_PREFIX] = "trim-prefix",
	[PARAMETER_TRIM_SUFFIX] = "trim-suffix",
	[PARAMETER_REPLACE] = "replace",
	[PARAMETER_SUBSTRING] = "substring",
	[PARAMETER_UPPER] = "upper",
	[PARAMETER_LOWER] = "lower",
	[PARAMETER_TOGGLE] = "toggle",
	[PARAMETER_TRANSFORM] = "transform",
	[PARAMETER_NAMES] = "names",
	[PARAMETER_INVALID] = "invalid",
};

static const char *const redirect_kinds[] = {
	[REDIRECT_READ] = "<",       [REDIRECT_WRITE] = ">",         [REDIRECT_CLOBBER] = ">|",
	[REDIRECT_APPEND] = ">>",    [REDIRECT_READ_WRITE] = "<>",   [REDIRECT_DUP_READ] = "<&",
	[REDIRECT_DUP_WRITE] = ">&", [REDIRECT_BOTH] = "&>",         [REDIRECT_BOTH_APPEND] = "&>>",
	[REDIRECT_HERE_DOC] = "<<",  [REDIRECT_HERE_STRING] = "<<<",
};

static const char *const condition_kinds[] = {
	[CONDITION_WORD] = "word", [CONDITION_UNARY] = "unary", [CONDITION_BINARY] = "binary",
	[CONDITION_NOT] = "not",   [CONDITION_AND] = "and",     [CONDITION_OR] = "or",
};

static const char *const case_endings[] = {
	[CASE_BREAK] = ";;", [CASE_FALL_THROUGH] = ";&", [CASE_TEST_NEXT] = ";;&"};

static const char *const joints[] = {
	[JOINT_AND] = "&&", [JOINT_OR] = "||", [JOINT_PIPE] = "|", [JOINT_PIPE_BOTH] = "|&"};

static const char *const command_kinds[] = {
	[COMMAND_SIMPLE] = "simple",
	[COMMAND_LIST] = "list",
	[COMMAND_AND_OR] = "and-or",
	[COMMAND_PIPELINE] = "pipeline",
	[COMMAND_SUBSHELL] = "subshell",
	[COMMAND_GROUP] = "group",
	[COMMAND_IF] = "if",
	[COMMAND_WHILE] = "while",
	[COMMAND_UNTIL] = "until",
	[COMMAND_FOR] = "for",
	[COMMAND_SELECT] = "select",
	[COMMAND_ARITHMETIC_FOR] = "arithmetic-for",
	[COMMAND_CASE] = "case",
	[COMMAND_FUNCTION] = "function",
	[COMMAND_CONDITION] = "condition",
	[COMMAND_ARITHMETIC] = "arithmetic",
	[COMMAND_COPROCESS] = "coprocess",
};

static void add_command(struct buffer *out, const struct command *command);
static void add_word(struct buffer *out, const struct word *word);

static void add_key(struct buffer *out, const char *key)
{
	buffer_add_text(out, ",\"");
	buffer_add_text(out, key);
	buffer_add_text(out, "\":");
}

/* A member for a node, and for a list of nodes; nothing if there is none. */
#define ADD_NODE(out, key, node, add)                                                              \
	do {                                                                                       \
		if (node) {                                                                        \
			add_key(out, key);                                                         \
			add(out, node);                                                            \
		}                                                                                  \
	} while (0)

#define ADD_LIST(out, key, first, add)                                                             \
	do {                                                                                       \
		for (__typeof__(*(first)) *each = (first); each; each = each->next) {              \
			if (each == (first))                                                       \
				add_key(out, key);                                                 \
			buffer_add_char(out, each == (first) ? '[' : ',');                         \
			add(out, each);                                                            \
			if (!each->next)                                                           \
				buffer_add_char(out, ']');                                         \
		}                                                                                  \
	} while (0)

static void add_text(struct buffer *out, const char *key, const char *text)
{
	ADD_NODE(out, key, text, buffer_add_json);
}

static void add_flag(struct buffer *out, const char *key, bool set)
{
	if (set)
		buffer_printf(out, ",\"%s\":true", key);
}

void parse_tree_add_span(struct buffer *out, struct span span)
{
	buffer_add_text(out, ",\"span\":[");
	buffer_add_number(out, span.start);
	buffer_add_char(out, ',');
	buffer_add_number(out, span.end);
	buffer_add_char(out, ']');
}

static void open_node(struct buffer *out, const char *kind, struct span span)
{
	buffer_add_text(out, "{\"kind\":");
	buffer_add_json(out, kind);
	parse_tree_add_span(out, span);
}

static void add_parameter_members(struct buffer *out, const struct parameter *parameter)
{
	add_text(out, "name", parameter->name);
	add_text(out, "form", parameter_forms[parameter->form]);
	add_flag(out, "braced", parameter->braced);
	add_flag(out, "indirect", parameter->indirect);
	add_flag(out, "colon", parameter->colon);
	add_flag(out, "doubled", parameter->doubled);
	ADD_NODE(out, "subscript", parameter->subscript, add_word);
	ADD_NODE(out, "first", parameter->first, add_word);
	ADD_NODE(out, "second", parameter->second, add_word);
}

static void add_part(struct buffer *out, const struct part *part)
{
	open_node(out, part_kinds[part->kind], part->span);
	add_text(out, "quoting", quotings[part->quoting]);
	add_text(out, "text", part->text);
	if (part->parameter)
		add_parameter_members(out, part->parameter);
	ADD_NODE(out, "command", part->command, add_command);
	ADD_LIST(out, "words", part->word, add_word);
	buffer_add_char(out, '}');
}

static void add_word(struct buffer *out, const struct word *word)
{
	open_node(out, "word", word->span);
	ADD_LIST(out, "parts", word->parts, add_part);
	buffer_add_char(out, '}');
}

static void add_assignment(struct buffer *out, const struct assignment *assignment)
{
	open_node(out, "assignment", assignment->span);
	add_text(out, "name", assignment->name);
	ADD_NODE(out, "subscript", assignment->subscript, add_word);
	add_flag(out, "append", assignment->append);
	ADD_NODE(out, "value", assignment->value, add_word);
	buffer_add_char(out, '}');
}

static void add_redirect(struct buffer *out, const struct redirect *redirect)
{
	open_node(out, "redirect", redirect->span);
	add_text(out, "operator", redirect_kinds[redirect->kind]);
	if (redirect->descriptor >= 0)
		buffer_printf(out, ",\"descriptor\":%d", redirect->descriptor);
	add_text(out, "variable", redirect->variable);
	ADD_NODE(out, "target", redirect->target, add_word);
	buffer_add_char(out, '}');
}

static void add_condition(struct buffer *out, const struct condition *condition)
{
	open_node(out, condition_kinds[condition->kind], condition->span);
	add_text(out, "test", condition->test);
	ADD_NODE(out, "left", condition->left, add_word);
	ADD_NODE(out, "right", condition->right, add_word);
	ADD_NODE(out, "first", condition->first, add_condition);
	ADD_NODE(out, "second", condition->second, add_condition);
	buffer_add_char(out, '}');
}

static void add_item(struct buffer *out, const struct case_item *item)
{
	open_node(out, "item", item->span);
	ADD_LIST(out, "patterns", item->patterns, add_word);
	ADD_NODE(out, "body", item->body, add_command);
	add_text(out, "ending", case_endings[item->ending]);
	buffer_add_char(out, '}');
}

static void add_command(struct buffer *out, const struct command *command)
{
	const bool has_members = command->kind == COMMAND_LIST || command->kind == COMMAND_AND_OR ||
	                         command->kind == COMMAND_PIPELINE;

	open_node(out, command_kinds[command->kind], command->span);
	add_text(out, "joint", joints[command->joint]);
	add_flag(out, "background", command->background);
	add_flag(out, "negated", command->negated);
	add_flag(out, "timed", command->timed);
	add_text(out, "name", command->name);
	add_flag(out, "in", command->has_in);
	ADD_LIST(out, "assignments", command->assignments, add_assignment);
	ADD_LIST(out, "words", command->words, add_word);
	ADD_NODE(out, "condition", command->condition, add_condition);
	ADD_NODE(out, "test", command->test, add_command);
	if (has_members)
		ADD_LIST(out, "members", command->body, add_command);
	else
		ADD_NODE(out, "body", command->body, add_command);
	ADD_NODE(out, "otherwise", command->otherwise, add_command);
	ADD_LIST(out, "items", command->items, add_item);
	ADD_LIST(out, "redirects", command->redirects, add_redirect);
	buffer_add_char(out, '}');
}

static void add_note(struct buffer *out, const char *key, struct dialect_note note)
{
	if (!note.what)
		return;
	add_key(out, key);
	buffer_add_text(out, "{\"what\":");
	buffer_add_json(out, note.what);
	parse_tree_add_span(out, note.span);
	buffer_add_char(out, '}');
}

void parse_tree_add(struct buffer *out, const struct script *script)
{
	add_note(out, "doubtful", script->doubtful);
	add_note(out, "notPosix", script->not_posix);
	add_note(out, "notZsh", script->not_zsh);
	add_key(out, "tree");
	if (script->command)
		add_command(out, script->command);
	else
		buffer_add_text(out, "null");
}
