#include "analyzer/catalogue/normal_form.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/catalogue/traits.h"

enum { DEEPEST_PATH = 3, MOST_OPTIONS = 256 };

struct normalizer {
	struct arena *arena;
	const struct tables *tables;
	const struct program *program;
	const struct command_entry *top;
	const struct argument *next, *end;
	const struct normal_form *subject; /* set while a rule is read */
	enum normal_guess guess;
	bool is_launcher, options_ended, path_ended;
	struct normal_form form;
};

/* An option as the description declares it. */
struct declared {
	struct normal_option option;
	unsigned values;
	bool optional;
};

/* The first `depth` subcommands, then the word: a key of `spellings` or `synonyms`. */
static const char *key_of(const struct normalizer *state, size_t depth, const char *word)
{
	struct buffer key = {.arena = state->arena};

	for (size_t i = 0; i < depth; i++) {
		buffer_add_text(&key, state->form.path.items[i]);
		buffer_add_char(&key, ' ');
	}
	buffer_add_text(&key, word);
	return buffer_text(&key);
}

/* The row with this text; or, for an abbreviation, the one whose meaning all longer texts share. */
static const struct name_entry *find_row(const struct tables *tables, struct rows rows,
                                         const char *text, bool abbreviated)
{
	const struct name_entry *found = NULL;

	if (!abbreviated)
		return tables_find_name(tables, rows, text);
	for (uint32_t i = 0; i < rows.count; i++) {
		const struct name_entry *row = &tables->names[rows.first + i];
		if (!text_starts_with(tables_text(tables, row->text), text))
			continue;
		if (found && found->index != row->index)
			return NULL;
		found = row;
	}
	return found;
}

/* What `spellings` or `synonyms` say of a word under the current subcommand; or NULL. */
static const char *find_on_path(const struct normalizer *state, struct rows rows, const char *word,
                                bool abbreviated)
{
	for (size_t depth = state->form.path.count + 1; rows.count && depth-- > 0;) {
		const struct name_entry *row =
			find_row(state->tables, rows, key_of(state, depth, word), abbreviated);
		if (row)
			return tables_text(state->tables, row->index);
	}
	return NULL;
}

static bool find_described(const struct normalizer *state, const struct command_entry *command,
                           const char *spelling, bool abbreviated, struct declared *declared)
{
	const struct tables *tables = state->tables;
	const struct name_entry *row = find_row(tables, command->spellings, spelling, abbreviated);
	struct buffer all = {.arena = state->arena};

	if (!row)
		return false;
	for (uint32_t i = 0; i < command->spellings.count; i++) {
		const struct name_entry *other = &tables->names[command->spellings.first + i];
		if (other->index == row->index)
			buffer_printf(&all, "%s%s", all.length ? " " : "",
			              tables_text(tables, other->text));
	}
	const struct option_entry *entry = &tables->options[row->index];
	*declared = (struct declared){
		{.spellings = buffer_text(&all), .entry = entry, .is_known = true},
		entry->values.count,
		entry->optional};
	return true;
}

static bool find_declared(const struct normalizer *state, const char *spelling, bool abbreviated,
                          struct declared *declared)
{
	const struct command_entry *command = state->form.command;
	const char *listed = find_on_path(state, state->program->spellings, spelling, abbreviated);

	if (listed) {
		char *all = arena_strndup(state->arena, listed, strcspn(listed, "="));
		for (char *bar = all; (bar = strchr(bar, '|'));)
			*bar = ' ';
		*declared = (struct declared){
			{.spellings = all, .is_known = true}, text_ends_with(listed, "="), false};
		return true;
	}
	/* npm and its like take their own options after a subcommand too. */
	return find_described(state, command->style & STYLE_RAW ? state->top : command, spelling,
	                      abbreviated, declared);
}

static void push_option(struct normalizer *state, struct normal_option option)
{
	option.before_subcommand = state->top->subcommands.count && !state->form.operands.count;
	VECTOR_PUSH(state->arena, state->form.options, option);
}

/* Adds the options that a synonym stands for. */
static void push_meaning(struct normalizer *state, const char *meaning)
{
	const string_list words = words_split(state->arena, meaning, " ");

	VECTOR_EACH(word, words) {
		struct declared declared = {.option.spellings = *word};
		find_declared(state, *word, false, &declared);
		push_option(state, declared.option);
	}
}

static const char *option_synonym(const struct normalizer *state,
                                  const struct normal_option *option)
{
	const struct rows synonyms = state->program->synonyms;
	const string_list spellings =
		words_split(state->arena, synonyms.count ? option->spellings : "", " ");
	const char *meaning = NULL;

	for (size_t i = 0; i < spellings.count && !meaning; i++)
		meaning = find_on_path(state, synonyms,
		                       option->value.text ? arena_printf(state->arena, "%s=%s",
		                                                         spellings.items[i],
		                                                         option->value.text)
		                                          : spellings.items[i],
		                       false);
	return meaning;
}

static void add_option(struct normalizer *state, struct declared declared,
                       const struct argument *attached)
{
	struct normal_option option = declared.option;

	if (attached) {
		option.value = *attached;
		option.has_value = true;
	}
	for (unsigned i = attached != NULL;
	     i < declared.values && !declared.optional && state->next < state->end; i++) {
		const struct argument *value = state->next++;
		state->form.may_hide_option |= value->many && argument_may_be_option(value);
		if (!option.has_value)
			option.value = *value;
		option.has_value = true;
	}
	const char *meaning = option_synonym(state, &option);
	if (meaning)
		push_meaning(state, meaning);
	else
		push_option(state, option);
}

/* `could_take_value`: some text follows that may be this option's value. */
static struct declared guess_option(struct normalizer *state, const char *spelling,
                                    bool could_take_value)
{
	state->form.has_guess = true;
	return (struct declared){.option.spellings = spelling,
	                         .values = could_take_value && state->guess == GUESS_VALUE};
}

static bool plain_word_follows(const struct normalizer *state)
{
	return state->next < state->end && !argument_may_be_option(state->next);
}

static bool is_full(const struct normalizer *state)
{
	return state->form.options.count >= MOST_OPTIONS;
}

static void add_cluster(struct normalizer *state, const char *letters, bool detached)
{
	for (; *letters && *letters != *NORMAL_STAR && !is_full(state); letters++) {
		const char *spelling = arena_printf(state->arena, "-%c", *letters);
		struct declared declared;
		if (!find_declared(state, spelling, false, &declared))
			declared = guess_option(state, spelling,
			                        letters[1] || plain_word_follows(state));
		if (declared.values && letters[1] && !detached) {
			add_option(state, declared, &(struct argument){.text = letters + 1});
			return;
		}
		add_option(state, declared, NULL);
	}
}

static bool find_long(struct normalizer *state, const char *spelling, struct declared *declared)
{
	const char *other_dashes =
		spelling[1] == '-' ? spelling + 1 : arena_printf(state->arena, "-%s", spelling);

	if (find_declared(state, spelling, false, declared) ||
	    (state->top->style & STYLE_SINGLE_DASH &&
	     find_declared(state, other_dashes, false, declared)))
		return true;
	return state->form.abbreviates && spelling[1] == '-' && spelling[2] &&
	       find_declared(state, spelling, true, declared);
}

/* `whole` is false if only the start of the value is known. */
static void add_long(struct normalizer *state, const char *text, bool whole)
{
	const char *equals = strchr(text, '=');
	const char *spelling = arena_strndup(state->arena, text, strcspn(text, "="));
	struct declared declared;

	if (!find_long(state, spelling, &declared))
		declared = guess_option(state, spelling, plain_word_follows(state));
	add_option(state, declared,
	           equals ? &(struct argument){.text = whole ? equals + 1 : NULL} : NULL);
}

/* Where options have one dash, a word is a cluster only if nothing else explains it: npm -gD. */
static bool is_cluster(struct normalizer *state, const char *text)
{
	struct declared declared;

	if (text[1] == '-' || text[1] == *NORMAL_STAR || !state->form.is_described)
		return false;
	if (!(state->top->style & STYLE_SINGLE_DASH))
		return true;
	if (find_long(state, text, &declared))
		return false;
	for (const char *letter = text + 1; *letter; letter++)
		if (!find_declared(state, (const char[]){'-', *letter, '\0'}, false, &declared))
			return false;
	return true;
}

static void add_option_word(struct normalizer *state, const char *text)
{
	struct declared number;

	if (!text[1 + strspn(text + 1, "0123456789")] &&
	    find_declared(state, "-NUM", false, &number))
		add_option(state, number, &(struct argument){.text = text + 1});
	else if (is_cluster(state, text))
		add_cluster(state, text + 1, state->form.command->style & STYLE_DETACHED);
	else
		add_long(state, text, true);
}

/* Takes the word as the next subcommand, which it may be. Returns whether it is a described one. */
static bool extend_path(struct normalizer *state, const char *word)
{
	struct normal_form *form = &state->form;
	const struct name_entry *row = tables_find_name(state->tables, state->program->synonyms,
	                                                key_of(state, form->path.count, word));
	size_t depth = 0;

	VECTOR_PUSH(state->arena, form->path, word);
	if (row && *word != '-')
		form->path = words_split(state->arena, tables_text(state->tables, row->index), " ");
	form->operands.count = 0;
	VECTOR_EACH(each, form->path)
		VECTOR_PUSH(state->arena, form->operands, (struct argument){.text = *each});
	for (form->command = state->top; depth < form->path.count; depth++) {
		row = tables_find_name(state->tables, form->command->subcommands,
		                       form->path.items[depth]);
		if (!row)
			break;
		form->command = &state->tables->commands[row->index];
	}
	return depth == form->path.count;
}

/* A mark at the start of an operand may stand for an option, as in `git push origin +main`. */
static struct argument without_mark(struct normalizer *state, struct argument word)
{
	const char *start = word.text ? word.text : word.prefix;
	const char *meaning = start && *start && *start != '-' && (start[1] || !word.text)
	                              ? find_on_path(state, state->program->synonyms,
	                                             (const char[]){*start, '*', '\0'}, false)
	                              : NULL;

	if (meaning) {
		push_meaning(state, meaning);
		word.text = word.text ? word.text + 1 : NULL;
	}
	return word;
}

static void add_operand(struct normalizer *state, struct argument written)
{
	struct normal_form *form = &state->form;
	const struct argument word = without_mark(state, written);
	const bool is_wildcard = state->subject && word.text && strstr(word.text, NORMAL_STAR);

	state->path_ended |= !word.text || is_wildcard || form->path.count >= DEEPEST_PATH;
	if (state->path_ended)
		VECTOR_PUSH(state->arena, form->operands, word);
	else if (extend_path(state, word.text))
		return;
	if (is_wildcard) {
		form->path = state->subject->path;
		form->command = state->subject->command;
	} else if (word.text && !form->command->subcommands.count) {
		state->options_ended |=
			state->is_launcher || form->command->style & STYLE_OPTIONS_FIRST;
	}
}

static void add_word(struct normalizer *state, const struct argument *word)
{
	if (state->options_ended || !argument_may_be_option(word) ||
	    (word->text && !word->text[1])) {
		add_operand(state, *word);
	} else if (word->text && text_equal(word->text, "--")) {
		state->options_ended = true;
	} else if (word->text) {
		add_option_word(state, word->text);
	} else if (!word->many && word->prefix && text_starts_with(word->prefix, "--") &&
	           strchr(word->prefix, '=')) {
		add_long(state, word->prefix, false);
	} else {
		state->form.may_hide_option = true;
		add_operand(state, *word);
	}
}

/* A policy's description of a program counts before built-in traits alone. */
static void find_program(struct normalizer *state, const struct catalogue *catalogue,
                         const char *name)
{
	static const struct program no_program;
	static const struct command_entry no_command;
	const struct tables *own = catalogue_policy_tables(catalogue);
	const struct program *builtin = traits_find(&catalogue_builtin_tables, name),
			     *added = traits_find(own, name);
	const bool use_added = added && (!builtin || (!builtin->described && added->described));

	state->tables = use_added ? own : &catalogue_builtin_tables;
	state->program = use_added ? added : builtin ? builtin : &no_program;
	state->top = state->program->described
	                     ? &state->tables->commands[state->program->name.index]
	                     : &no_command;
}

struct normal_form normal_form_of(struct arena *arena, const struct catalogue *catalogue,
                                  const argument_list *words, enum normal_guess guess,
                                  const struct normal_form *subject)
{
	struct normalizer state = {.arena = arena,
	                           .next = words->items + 1,
	                           .end = words->items + words->count,
	                           .subject = subject,
	                           .guess = guess};

	find_program(&state, catalogue, path_last_name(words->items[0].text));
	const struct program *program = state.program;
	const uint32_t style = state.top->style;
	state.is_launcher = program->traits & PROGRAM_LAUNCHER;
	state.form.command = state.top;
	state.form.is_described =
		program->spellings.count || (program->described && !(style & STYLE_RAW));
	state.form.abbreviates =
		program->traits & PROGRAM_ABBREVIATES || style & STYLE_ABBREVIATIONS;
	if (style & STYLE_OLD && plain_word_follows(&state) && state.next->text &&
	    *state.next->text != *NORMAL_STAR)
		add_cluster(&state, state.next++->text, true);
	while (state.next < state.end && !is_full(&state))
		add_word(&state, state.next++);
	/* Past the limit, the rest of a command may be anything. */
	if (is_full(&state) && !subject) {
		state.form.may_hide_option = true;
		VECTOR_PUSH(arena, state.form.operands, (struct argument){.many = true});
	}
	return state.form;
}
