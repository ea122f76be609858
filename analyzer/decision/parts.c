#include "analyzer/decision/parts.h"

#include "analyzer/prover/builtins.h"

enum { MOST_PARTS = 64 };

/* Builtins that leave the shell as it is. */
static const char *const stateless[] = {":",    "[",    "echo", "false", "pwd",
                                        "test", "true", "type", "kill"};

/* zsh's builtins that change the shell, beyond those that the prover knows. */
static const char *const of_zsh[] = {"bye",    "disable",    "float",    "functions", "integer",
                                     "logout", "unfunction", "unsetopt", "limit",     "unlimit"};

/* The shell keeps these itself, so a new shell would give them another value. */
static const char *const shells_own[] = {"!",          "$",          "_",       "DIRSTACK",  "EUID",
                                         "GROUPS",     "OLDPWD",     "OPTARG",  "OPTIND",    "PPID",
                                         "REPLY",      "PIPESTATUS", "SECONDS", "SHELLOPTS", "UID",
                                         "pipestatus", "status",     "MATCH",   "match"};

/* These may be read in any shell, but a value that is assigned to them doesn't stay. */
static const char *const volatile_names[] = {"LINENO", "PWD", "RANDOM", "SHLVL"};

struct survey {
	struct arena *arena;
	struct line_part *part;
	unsigned subshells; /* around what is being looked at */
	bool has_here_document;
	bool needs_one_shell;
};

static void survey_command(struct survey *survey, const struct command *command);

static void note_change(struct survey *survey)
{
	survey->part->shares_more |= !survey->subshells;
}

static bool is_shells_own(const char *name)
{
	return TEXT_IN(name, shells_own) || text_starts_with(name, "BASH");
}

static void note_name(struct survey *survey, const char *name)
{
	if (!name || !text_is_name(name) || is_shells_own(name) || TEXT_IN(name, volatile_names))
		note_change(survey);
	else if (!survey->subshells)
		VECTOR_PUSH(survey->arena, survey->part->names, name);
}

static void survey_subshell(struct survey *survey, const struct command *command)
{
	survey->subshells++;
	survey_command(survey, command);
	survey->subshells--;
}

static void survey_words(struct survey *survey, const struct word *word);

static void survey_parameter(struct survey *survey, const struct parameter *parameter)
{
	const enum parameter_form form = parameter->form;
	const char *name = parameter->name ? parameter->name : "";

	survey->needs_one_shell |=
		parameter->indirect || form == PARAMETER_NAMES || is_shells_own(name);
	survey->part->reads_status |= text_equal(name, "?");
	/* These assign, or hold arithmetic, or end the shell with an error. */
	if (form == PARAMETER_ASSIGN || form == PARAMETER_ERROR || form == PARAMETER_INVALID ||
	    form == PARAMETER_SUBSTRING || parameter->subscript)
		note_change(survey);
	survey_words(survey, parameter->subscript);
	survey_words(survey, parameter->first);
	survey_words(survey, parameter->second);
}

static void survey_words(struct survey *survey, const struct word *word)
{
	for (; word; word = word->next) {
		for (const struct part *part = word->parts; part; part = part->next) {
			if (part->kind == PART_ARITHMETIC || part->kind == PART_ARRAY)
				note_change(survey);
			/* ~- is OLDPWD, and a process that reads >(…) outlives its command. */
			survey->needs_one_shell |=
				part->kind == PART_PROCESS_OUT ||
				(part->kind == PART_TEXT && part->quoting == QUOTE_NONE &&
			         strstr(part->text, "~-"));
			if (part->parameter)
				survey_parameter(survey, part->parameter);
			survey_subshell(survey, part->command);
			survey_words(survey, part->word);
		}
	}
}

static void survey_condition(struct survey *survey, const struct condition *condition)
{
	if (!condition)
		return;
	survey_words(survey, condition->left);
	survey_words(survey, condition->right);
	survey_condition(survey, condition->first);
	survey_condition(survey, condition->second);
}

/* The word up to its first expansion. `whole` says whether that is all of it. */
static const char *leading_text(struct arena *arena, const struct word *word, bool *whole)
{
	struct buffer text = {.arena = arena};
	const struct part *part = word ? word->parts : NULL;

	for (; part && part->kind == PART_TEXT; part = part->next)
		buffer_add(&text, part->text, part->length);
	*whole = !part;
	return buffer_text(&text);
}

/* NULL if an expansion decides what it is. */
static const char *literal(struct arena *arena, const struct word *word)
{
	bool whole;
	const char *text = leading_text(arena, word, &whole);

	return whole && (text_equal(text, "[") || !strpbrk(text, "{*?[")) ? text : NULL;
}

/* The NAME of a word that is NAME or NAME=…; otherwise something that is no name, or NULL. */
static const char *declared_name(struct arena *arena, const struct word *word)
{
	bool whole;
	const char *text = leading_text(arena, word, &whole);

	return whole || strchr(text, '=') ? arena_strndup(arena, text, strcspn(text, "=")) : NULL;
}

/* As "$VENV/bin/python": whatever it expands to, it is no builtin. */
static bool is_path(const struct word *word)
{
	for (const struct part *part = word->parts; part; part = part->next)
		if (part->kind == PART_TEXT && strchr(part->text, '/') && !strchr(part->text, '{'))
			return true;
	return false;
}

static enum setter setter_of(struct arena *arena, const struct command *command)
{
	if (command->kind != COMMAND_SIMPLE)
		return SETS_NOTHING;
	if (!command->words)
		return command->assignments ? SETS_ASSIGNMENT : SETS_NOTHING;
	const char *name = literal(arena, command->words);
	if (!name || command->assignments)
		return SETS_NOTHING;
	return text_equal(name, "cd")       ? SETS_FOLDER
	       : text_equal(name, "export") ? SETS_EXPORT
	       : text_equal(name, "unset")  ? SETS_UNSET
	                                    : SETS_NOTHING;
}

/* `cd -` reads OLDPWD. */
static bool goes_back(struct arena *arena, const struct word *words)
{
	bool is_cd = false;

	for (const struct word *word = words; word; word = word->next) {
		const char *text = literal(arena, word);
		if (text && is_cd && text_equal(text, "-"))
			return true;
		is_cd |= text && (text_equal(text, "cd") || text_equal(text, "pushd"));
	}
	return false;
}

static void survey_program(struct survey *survey, const struct word *words)
{
	const char *name = literal(survey->arena, words);
	const char *second = literal(survey->arena, words->next);
	bool whole;

	if (!name) {
		if (!is_path(words))
			note_change(survey);
	} else if (text_equal(name, "read")) {
		for (const struct word *word = words->next; word; word = word->next) {
			const char *text = literal(survey->arena, word);
			if (!text || !text_equal(text, "-r"))
				note_name(survey, text);
		}
	} else if (text_equal(name, "printf")) {
		const char *format = leading_text(survey->arena, words->next, &whole);
		if (*format == '-' || (!*format && !whole))
			note_change(survey);
	} else if (text_equal(name, "command") && second && text_equal(second, "-v")) {
		return;
	} else if (TEXT_IN(name, of_zsh) || (builtin_find(name) && !TEXT_IN(name, stateless))) {
		note_change(survey);
	}
}

/* All but what the command's name stands for. */
static void survey_expansions(struct survey *survey, const struct command *command)
{
	for (const struct assignment *each = command->assignments; each; each = each->next) {
		if (!command->words)
			note_name(survey, each->subscript ? NULL : each->name);
		survey_words(survey, each->subscript);
		survey_words(survey, each->value);
	}
	for (const struct redirect *each = command->redirects; each; each = each->next) {
		survey->has_here_document |= each->kind == REDIRECT_HERE_DOC;
		survey_words(survey, each->target);
	}
	survey->needs_one_shell |=
		command->kind == COMMAND_SIMPLE && goes_back(survey->arena, command->words);
	survey_words(survey, command->words);
	survey_condition(survey, command->condition);
}

static void survey_command(struct survey *survey, const struct command *command)
{
	if (!command)
		return;
	const enum command_kind kind = command->kind;

	survey->needs_one_shell |= command->background || kind == COMMAND_COPROCESS;
	if (kind == COMMAND_FUNCTION || kind == COMMAND_ARITHMETIC ||
	    kind == COMMAND_ARITHMETIC_FOR || kind == COMMAND_SELECT)
		note_change(survey);
	if (kind == COMMAND_FOR)
		note_name(survey, command->name);
	if (kind == COMMAND_SIMPLE && command->words)
		survey_program(survey, command->words);
	survey_expansions(survey, command);
	survey_command(survey, command->test);
	survey_command(survey, command->otherwise);
	for (const struct case_item *item = command->items; item; item = item->next) {
		survey_words(survey, item->patterns);
		survey_command(survey, item->body);
	}
	/* zsh runs the last stage of a pipeline in the shell itself. */
	for (const struct command *member = command->body; member; member = member->next)
		(kind == COMMAND_SUBSHELL || (kind == COMMAND_PIPELINE && member->next)
		         ? survey_subshell
		         : survey_command)(survey, member);
}

static void survey_part(struct survey *survey, const struct command *command)
{
	struct line_part *part = survey->part;

	part->setter = setter_of(survey->arena, command);
	if (!part->setter) {
		survey_command(survey, command);
		return;
	}
	survey_expansions(survey, command);
	if (part->setter == SETS_EXPORT || part->setter == SETS_UNSET)
		for (const struct word *word = command->words->next; word; word = word->next)
			note_name(survey, declared_name(survey->arena, word));
}

static bool parse_plainly(struct arena *arena, const char *text, struct span span,
                          struct script *script)
{
	const size_t length = span.end - span.start;
	struct syntax_error error;

	return shell_parse(arena, arena_strndup(arena, text + span.start, length), length, script,
	                   &error) &&
	       script->command && !script->doubtful.what;
}

/* A body follows its command's line, so it may lie behind the next part. False if one does. */
static bool take_here_documents(struct arena *arena, const char *text, struct line_part *part,
                                uint32_t next_start, enum joint next_joint)
{
	struct script script;

	if (parse_plainly(arena, text, part->span, &script))
		return true;
	part->span.end = next_start;
	part->shares_more |= part->setter != SETS_NOTHING;
	return next_joint == JOINT_NONE && parse_plainly(arena, text, part->span, &script);
}

typedef VECTOR(const struct command *) command_list;

/* && and || have one precedence, and bind from the left, so a flat list says the same. */
static bool flatten(struct arena *arena, const struct command *command, command_list *members)
{
	if (command->background || members->count == MOST_PARTS)
		return false;
	if (command->kind != COMMAND_LIST && command->kind != COMMAND_AND_OR) {
		VECTOR_PUSH(arena, *members, command);
		return true;
	}
	for (const struct command *member = command->body; member; member = member->next)
		if (!flatten(arena, member, members))
			return false;
	return true;
}

line_parts parts_of_line(struct arena *arena, const char *text, size_t length)
{
	command_list members = {0};
	line_parts parts = {0};
	struct script script;

	if (!parse_plainly(arena, text, (struct span){0, (uint32_t)length}, &script) ||
	    !flatten(arena, script.command, &members) || members.count < 2)
		return parts;
	for (size_t i = 0; i < members.count; i++) {
		const struct command *next = i + 1 < members.count ? members.items[i + 1] : NULL;
		struct line_part part = {.span = members.items[i]->span,
		                         .joint = members.items[i]->joint};
		struct survey survey = {.arena = arena, .part = &part};
		survey_part(&survey, members.items[i]);
		if (survey.needs_one_shell ||
		    (survey.has_here_document &&
		     !take_here_documents(arena, text, &part,
		                          next ? next->span.start : (uint32_t)length,
		                          next ? next->joint : JOINT_NONE)))
			return (line_parts){0};
		VECTOR_PUSH(arena, parts, part);
	}
	return parts;
}
