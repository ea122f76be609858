/* Sorts words into options, subcommands and operands, as the program's own parser would. */
#include "analyzer/catalogue/reading.h"

struct parser {
	struct reading *reading;
	struct level level;
	const struct argument *next, *end;
	bool stop_early;
};

static void doubt(struct parser *parser, struct span span, enum reason_code code,
                  const char *format, ...) PRINTF_LIKE(4, 5);

static void doubt(struct parser *parser, struct span span, enum reason_code code,
                  const char *format, ...)
{
	struct reading *reading = parser->reading;
	va_list values;
	va_start(values, format);
	const char *message = arena_vprintf(reading->arena, format, values);
	va_end(values);
	VECTOR_PUSH(reading->arena, reading->doubts, (struct doubt){code, message, span});
	reading->line.doubtful = true;
}

static void doubt_option(struct parser *parser, struct span span, const char *spelling)
{
	doubt(parser, span, REASON_OPTION, "%s is not a known option of %s", spelling,
	      parser->level.title);
}

static const struct option_entry *find_option(const struct parser *parser, const char *spelling)
{
	const struct tables *tables = parser->reading->tables;
	const struct name_entry *name =
		tables_find_name(tables, parser->level.command->spellings, spelling);
	return name ? &tables->options[name->index] : NULL;
}

/* A real option that the description lacks can only make the program reject the abbreviation. */
static const struct option_entry *find_abbreviated(const struct parser *parser, const char *start)
{
	const struct tables *tables = parser->reading->tables;
	struct rows spellings = parser->level.command->spellings;
	const struct option_entry *found = NULL;
	if (!(parser->level.command->style & STYLE_ABBREVIATIONS) || start[1] != '-' || !start[2])
		return NULL;
	for (uint32_t i = 0; i < spellings.count; i++) {
		const struct name_entry *name = &tables->names[spellings.first + i];
		if (!text_starts_with(tables_text(tables, name->text), start))
			continue;
		if (found && found != &tables->options[name->index])
			return NULL;
		found = &tables->options[name->index];
	}
	return found;
}

static bool may_be_option(const struct argument *word)
{
	return word->text ? word->text[0] == '-' && word->text[1] : argument_may_be_option(word);
}

static bool take_value(struct parser *parser, struct given_option *given, struct argument *value)
{
	if (parser->next == parser->end) {
		doubt(parser, given->span, REASON_OPTION, "%s %s lacks its value",
		      parser->level.title, given->name);
		return false;
	}
	*value = *parser->next++;
	if (value->many)
		doubt(parser, value->span, REASON_VALUE,
		      "the value of %s %s may be several words, or none", parser->level.title,
		      given->name);
	else if (!(parser->level.command->style & STYLE_GREEDY) && may_be_option(value))
		doubt(parser, value->span, REASON_OPTION,
		      "%s may take the value of %s for an option", parser->level.title,
		      given->name);
	if (value->span.end > given->span.end)
		given->span.end = value->span.end;
	return true;
}

static void take_rest(struct parser *parser, struct given_option *given,
                      const struct argument *attached)
{
	struct reading *reading = parser->reading;

	given->value.span = given->span;
	if (attached) {
		doubt(parser, given->span, REASON_OPTION,
		      "%s may read the words after this as its own", parser->level.title);
		VECTOR_PUSH(reading->arena, reading->line.rest, *attached);
	}
	while (parser->next < parser->end)
		VECTOR_PUSH(reading->arena, reading->line.rest, *parser->next++);
}

static void add_option(struct parser *parser, const struct option_entry *entry, struct span span,
                       const struct argument *attached)
{
	struct reading *reading = parser->reading;
	struct given_option given = {
		.name = tables_text(reading->tables, entry->name),
		.has_value = attached || (entry->values.count && !entry->optional),
		.attached = attached != NULL,
		.operands_before = reading->line.operands.count,
		.span = span,
		.entry = entry,
	};
	if (given.has_value && reading->tables->roles[entry->values.first].kinds & ROLE_REST)
		take_rest(parser, &given, attached);
	else if (attached)
		given.value = *attached;
	else if (given.has_value && !take_value(parser, &given, &given.value))
		return;
	if (given.has_value && entry->values.count > 1 &&
	    !take_value(parser, &given, &given.second))
		return;
	VECTOR_PUSH(reading->arena, parser->level.options, given);
}

/* Given -f=name or --file==name, getopt opens "=name" and many other parsers open "name". */
static void add_attached(struct parser *parser, const struct option_entry *entry,
                         const struct argument *value)
{
	const struct role *role = &parser->reading->tables->roles[entry->values.first];
	const char *start = value->text ? value->text : value->prefix;

	if (start && *start == '=' && !(parser->level.command->style & STYLE_GNU) &&
	    (role->kinds != ROLE_TEXT || role->pattern))
		doubt(parser, value->span, REASON_OPTION,
		      "the = after %s may or may not be part of its value",
		      tables_text(parser->reading->tables, entry->name));
	add_option(parser, entry, value->span, value);
}

/* --name or --name=value. In the second form the word may be known only up to the value. */
static void parse_long(struct parser *parser, const struct argument *word)
{
	const char *text = word->text ? word->text : word->prefix;
	const char *equals = strchr(text, '=');
	const char *spelling =
		equals ? arena_strndup(parser->reading->arena, text, (size_t)(equals - text))
		       : text;
	const struct option_entry *entry = find_option(parser, spelling);
	if (!entry)
		entry = find_abbreviated(parser, spelling);
	if (!entry) {
		doubt_option(parser, word->span, spelling);
	} else if (!equals) {
		add_option(parser, entry, word->span, NULL);
	} else if (!entry->values.count) {
		doubt(parser, word->span, REASON_OPTION, "%s %s is not known to take a value",
		      parser->level.title, spelling);
	} else {
		struct argument value = {.span = word->span};
		if (word->text)
			value.text = equals + 1;
		else if (equals[1])
			value.prefix = equals + 1;
		add_attached(parser, entry, &value);
	}
}

static void parse_cluster(struct parser *parser, const char *letters, struct span span,
                          bool detached)
{
	for (; *letters; letters++) {
		const char spelling[] = {'-', *letters, '\0'};
		const struct option_entry *entry = find_option(parser, spelling);
		if (!entry) {
			doubt_option(parser, span, spelling);
		} else if (!entry->values.count || !letters[1] || detached) {
			add_option(parser, entry, span, NULL);
		} else {
			struct argument value = argument_from(letters + 1, span);
			add_attached(parser, entry, &value);
			return;
		}
	}
}

static void parse_option(struct parser *parser, const struct argument *word)
{
	uint32_t style = parser->level.command->style;
	const char *rest = word->text + 1;
	const struct option_entry *number =
		rest[strspn(rest, "0123456789")] ? NULL : find_option(parser, "-NUM");
	if (number) {
		struct argument digits = argument_from(rest, word->span);
		add_option(parser, number, word->span, &digits);
	} else if (*rest == '-' || (style & STYLE_SINGLE_DASH && !text_equal(rest, "NUM"))) {
		parse_long(parser, word);
	} else {
		parse_cluster(parser, rest, word->span, style & STYLE_DETACHED);
	}
}

/* False if the word is an operand, or has to be taken for one. */
static bool parse_if_option(struct parser *parser, const struct argument *word)
{
	if (!may_be_option(word))
		return false;
	if (word->text) {
		parse_option(parser, word);
		return true;
	}
	if (!word->many && word->prefix && text_starts_with(word->prefix, "--") &&
	    strchr(word->prefix, '=')) {
		parse_long(parser, word);
		return true;
	}
	doubt(parser, word->span, REASON_VALUE, "this may expand to an option of %s",
	      parser->level.title);
	return false;
}

static void parse_old_style(struct parser *parser)
{
	const struct argument *word = parser->next;
	if (word == parser->end || may_be_option(word))
		return;
	parser->next++;
	if (word->text)
		parse_cluster(parser, word->text, word->span, true);
	else
		doubt(parser, word->span, REASON_VALUE, "%s takes this unknown word for options",
		      parser->level.title);
}

/* If the word names a subcommand, makes that the level being parsed. */
static bool enter_subcommand(struct parser *parser, const struct argument *word)
{
	struct reading *reading = parser->reading;
	struct rows names = parser->level.command->subcommands;
	if (!names.count)
		return false;
	if (!word->text) {
		doubt(parser, word->span, REASON_VALUE, "the subcommand of %s isn't known",
		      parser->level.title);
		return false;
	}
	const struct name_entry *name = tables_find_name(reading->tables, names, word->text);
	if (!name)
		name = tables_find_name(reading->tables, names, "*");
	if (!name)
		return false;

	const struct command_entry *command = &reading->tables->commands[name->index];
	const char *own = tables_text(reading->tables, command->name);
	struct command_line *line = &reading->line;
	line->subcommand = line->subcommand
	                           ? arena_printf(reading->arena, "%s %s", line->subcommand, own)
	                           : own;
	if (text_equal(tables_text(reading->tables, name->text), "*"))
		VECTOR_PUSH(reading->arena, line->operands, *word);
	VECTOR_EACH(option, parser->level.options)
		VECTOR_PUSH(reading->arena, line->outer_options, *option);
	VECTOR_PUSH(reading->arena, reading->levels, parser->level);
	parser->level = (struct level){
		.command = command,
		.title = arena_printf(reading->arena, "%s %s", parser->level.title, word->text),
	};
	return true;
}

static bool operands_end_options(const struct parser *parser)
{
	uint32_t style = parser->level.command->style;
	return style & STYLE_OPTIONS_FIRST || (parser->stop_early && !(style & STYLE_ANYWHERE));
}

/* Operands that may be no words at all leave the next word to be read as an option. */
static void doubt_option_after_nothing(struct parser *parser, const struct argument *word)
{
	while (word->many && ++word < parser->end)
		if (may_be_option(word))
			doubt(parser, word->span, REASON_VALUE,
			      "this may be an option of %s, or an operand", parser->level.title);
}

/* Stops at the end, or where only operands can follow. True if that was at a "--". */
static bool parse_words(struct parser *parser)
{
	struct reading *reading = parser->reading;
	while (parser->next < parser->end && !(parser->level.command->style & STYLE_RAW)) {
		const struct argument *word = parser->next++;
		bool after_operand = reading->line.operands.count > 0;
		if (after_operand && may_be_option(word) &&
		    !(parser->level.command->style & STYLE_ANYWHERE))
			reading->order_matters = true;
		if (word->text && text_equal(word->text, "--")) {
			if (!after_operand && parser->level.command->subcommands.count &&
			    parser->next < parser->end)
				doubt(parser, word->span, REASON_OPTION,
				      "%s may take the word after -- for a subcommand",
				      parser->level.title);
			return true;
		}
		if (parse_if_option(parser, word) ||
		    (!after_operand && enter_subcommand(parser, word)))
			continue;
		VECTOR_PUSH(reading->arena, reading->line.operands, *word);
		if (operands_end_options(parser)) {
			doubt_option_after_nothing(parser, word);
			break;
		}
	}
	return false;
}

struct reading reading_parse(struct arena *arena, const struct tables *tables,
                             const struct program *program, const struct argument *words,
                             size_t count, bool stop_early)
{
	struct reading reading = {.arena = arena, .tables = tables};
	struct parser parser = {
		.reading = &reading,
		.level = {.command = &tables->commands[program->name.index],
	                  .title = tables_text(tables, program->name.text)},
		.next = words,
		.end = words + count,
		.stop_early = stop_early,
	};
	if (parser.level.command->style & STYLE_OLD)
		parse_old_style(&parser);
	struct command_line *line = &reading.line;

	line->separated = parse_words(&parser);
	line->operands_before_separator =
		line->operands.count + (line->separated ? 0 : (size_t)(parser.end - parser.next));
	while (parser.next < parser.end)
		VECTOR_PUSH(arena, line->operands, *parser.next++);
	line->options = parser.level.options;
	line->filter = reading_walk_filter(&reading);
	VECTOR_PUSH(arena, reading.levels, parser.level);
	return reading;
}

bool reading_has_any(const struct reading *reading, const given_options *options, pooled names)
{
	VECTOR_EACH(option, *options)
		if (words_contain(tables_text(reading->tables, names), option->name))
			return true;
	return false;
}

const struct given_option *command_line_option(const struct command_line *line, const char *name)
{
	for (size_t i = line->options.count; i-- > 0;)
		if (text_equal(line->options.items[i].name, name))
			return &line->options.items[i];
	return NULL;
}

bool command_line_has_only(const struct command_line *line, const char *names)
{
	VECTOR_EACH(option, line->options)
		if (!words_contain(names, option->name))
			return false;
	return !line->doubtful;
}
