/* Gives each option's value and each operand its role, and reports the effects. */
#include "analyzer/catalogue/reading.h"

#include <fnmatch.h>

struct reporter {
	struct call *call;
	const struct reading *reading;
	const struct level *level;
	struct walk_filter filter;
	struct sources *sources;
};

/* The role after the changes that the given options bring. */
static struct role settle(const struct reporter *reporter, const struct role *declared)
{
	struct role role = *declared;
	for (uint32_t i = 0; i < role.changes.count; i++) {
		const struct role *change =
			&reporter->reading->tables->roles[role.changes.first + i];
		if (!reading_has_any(reporter->reading, &reporter->level->options, change->when))
			continue;
		if (change->kinds) {
			role.kinds = change->kinds;
			role.pattern = change->pattern;
		}
		if (change->fallback)
			role.fallback = change->fallback;
		role.modifiers = (role.modifiers | change->modifiers) & ~change->cleared;
	}
	return role;
}

/* Of a word that is known only by its start, only a pattern that ends in * can be sure. */
static bool text_matches(const string_list *patterns, const char *text, bool only_start)
{
	bool matches = false;
	VECTOR_EACH(pattern, *patterns) {
		if (**pattern != '!')
			matches |= (!only_start || text_ends_with(*pattern, "*")) &&
			           fnmatch(*pattern, text, FNM_NOESCAPE) == 0;
		else if (only_start || fnmatch(*pattern + 1, text, FNM_NOESCAPE) == 0)
			return false;
	}
	return matches;
}

static bool word_matches(const string_list *patterns, const struct argument *word)
{
	if (word->text)
		return text_matches(patterns, word->text, false);
	VECTOR_EACH(choice, word->choices)
		if (!text_matches(patterns, *choice, false))
			return false;
	return word->choices.count ||
	       (word->prefix && !word->many && text_matches(patterns, word->prefix, true));
}

static void check_pattern(const struct reporter *reporter, pooled pattern,
                          const struct argument *word)
{
	const char *written = tables_text(reporter->reading->tables, pattern);
	string_list patterns = words_split(reporter->call->arena, written, "|");
	if (!word_matches(&patterns, word))
		call_unproven(reporter->call, word->span, word->text ? REASON_OPTION : REASON_VALUE,
		              "%s is proven only with a value like %s here", reporter->level->title,
		              written);
}

static bool is_name(const struct argument *word)
{
	if (word->text)
		return !strchr(word->text, '/');
	VECTOR_EACH(choice, word->choices)
		if (strchr(*choice, '/'))
			return false;
	return word->choices.count || word->traits & TRAIT_NO_PATH;
}

/* tail, sort, od and others take an operand such as +2 for an option. */
static bool is_surely_file(const char *text)
{
	return *text != '+' && !text_equal(text, "-");
}

static void note_source(struct sources *sources, const struct argument *word)
{
	bool is_file = word->text ? is_surely_file(word->text) : word->choices.count > 0;
	VECTOR_EACH(choice, word->choices)
		is_file &= is_surely_file(*choice);
	sources->standard_input |= !is_file;
	sources->file_for_input |= is_file && !word->many;
}

static void report_paths(const struct reporter *reporter, const struct role *role,
                         const struct argument *word)
{
	struct call *call = reporter->call;
	unsigned flags = role->modifiers & ~(unsigned)MODIFIER_STDIO;
	struct walk_filter filter = reporter->filter;
	if (role->only_files)
		filter.only_files = words_split(
			call->arena, tables_text(reporter->reading->tables, role->only_files), "|");
	for (enum effect_kind kind = EFFECT_INSPECT; kind <= EFFECT_DELETE; kind++)
		if (role->kinds & 1U << kind)
			call_walk(call, word, kind, flags, &filter);
}

static void report(const struct reporter *reporter, const struct role *role,
                   const struct argument *word)
{
	struct call *call = reporter->call;
	const char *title = reporter->level->title;
	/* Even "-" brings names, headers and totals into the output. */
	reporter->sources->others |= role->kinds != ROLE_TEXT;
	if (role->modifiers & MODIFIER_STDIO && role->kinds & ROLE_READ)
		note_source(reporter->sources, word);
	if (role->modifiers & MODIFIER_STDIO && word->text && text_equal(word->text, "-"))
		return;

	report_paths(reporter, role, word);
	if (role->pattern)
		check_pattern(reporter, role->pattern, word);
	if (role->kinds & ROLE_NAME && !is_name(word))
		call_unproven(call, word->span, REASON_VALUE,
		              "%s is proven only with a name here, not a path", title);
	if (role->kinds & ROLE_SCRIPT) {
		call_touch(call, word, EFFECT_READ, 0);
		call_unproven(call, word->span, REASON_RUNS_CODE, "%s runs the code in this file",
		              title);
	}
	if (role->kinds & ROLE_REST && !reporter->level->command->handler)
		call_unproven(call, word->span, REASON_OPTION,
		              "what %s does with this isn't described", title);
	if (role->kinds & ROLE_CONNECT)
		call_connect(call, word->text, word->span);
	if (role->kinds & ROLE_FOLDER)
		*call = call_in_folder(call, word);
}

void call_touch_unless_dash(struct call *call, const struct argument *path, enum effect_kind kind)
{
	if (!path->text || !text_equal(path->text, "-"))
		call_touch(call, path, kind, 0);
}

void call_connect(struct call *call, const char *address, struct span span)
{
	call_note(call, EFFECT_CONNECT, address, span);
	call_unproven(call, span, REASON_NETWORK, "%s connects to %s", call->invocation->name,
	              address ? address : "an address that isn't known");
}

void roles_report_options(struct call *call, const struct reading *reading,
                          const struct level *level, struct sources *sources)
{
	struct reporter reporter = {
		.call = call, .reading = reading, .level = level, .sources = sources};
	VECTOR_EACH(option, level->options) {
		struct rows values = option->entry->values;
		for (uint32_t i = 0; option->has_value && i < values.count; i++) {
			struct role role =
				settle(&reporter, &reading->tables->roles[values.first + i]);
			report(&reporter, &role, i == 0 ? &option->value : &option->second);
		}
	}
}

/* The positions that exist under the given options: `head`, one that repeats, then `tail`. */
struct positions {
	VECTOR(struct role) roles;
	size_t head, tail;
	bool repeats;
};

static struct positions find_positions(const struct reporter *reporter)
{
	const struct reading *reading = reporter->reading;
	const given_options *options = &reporter->level->options;
	struct rows operands = reporter->level->command->operands;
	struct positions positions = {0};
	for (uint32_t i = 0; i < operands.count; i++) {
		const struct role *role = &reading->tables->roles[operands.first + i];
		if ((role->when && !reading_has_any(reading, options, role->when)) ||
		    reading_has_any(reading, options, role->unless))
			continue;
		VECTOR_PUSH(reading->arena, positions.roles, settle(reporter, role));
		if (role->repeats)
			positions.repeats = true;
		else if (positions.repeats)
			positions.tail++;
		else
			positions.head++;
	}
	return positions;
}

/* How many words may lie on one side of a word: `least`, or if `open` any more. */
struct distance {
	size_t least;
	bool open;
};

static bool may_equal(struct distance distance, size_t count)
{
	return distance.open ? count >= distance.least : count == distance.least;
}

static bool may_reach(struct distance distance, size_t count)
{
	return distance.open || distance.least >= count;
}

static bool may_fill(const struct positions *positions, size_t position, struct distance before,
                     struct distance after)
{
	if (position < positions->head)
		return may_equal(before, position);
	if (!may_reach(before, positions->head))
		return false;
	if (position == positions->head)
		return may_reach(after, positions->tail);
	return may_equal(after, positions->roles.count - 1 - position);
}

static void report_extra_operand(const struct reporter *reporter, const struct argument *operand)
{
	const struct level *level = reporter->level;
	if (level->command->subcommands.count && operand->text)
		call_unproven(reporter->call, operand->span, REASON_PROGRAM,
		              "%s %s is not described", level->title, operand->text);
	else
		call_unproven(reporter->call, operand->span,
		              operand->text ? REASON_OPTION : REASON_VALUE,
		              "%s may get more operands than are described", level->title);
}

static void start_command(const struct reporter *reporter, const struct argument *first)
{
	const argument_list *operands = &reporter->reading->line.operands;
	reporter->sources->others = reporter->sources->standard_input = true;
	call_start(reporter->call, first, operands->count - (size_t)(first - operands->items));
}

static void report_fallbacks(const struct reporter *reporter, const struct positions *positions,
                             size_t certain)
{
	for (size_t i = 0; i < positions->roles.count; i++) {
		const struct role *role = &positions->roles.items[i];
		size_t needed = i < positions->head ? i + 1
		                : i == positions->head
		                        ? positions->roles.count
		                        : positions->head + positions->roles.count - i;
		if (!role->fallback || certain >= needed)
			continue;
		struct argument fallback =
			argument_from(tables_text(reporter->reading->tables, role->fallback),
		                      reporter->call->invocation->span);
		report(reporter, role, &fallback);
	}
}

void roles_report_operands(struct call *call, const struct reading *reading,
                           struct sources *sources)
{
	struct reporter reporter = {call, reading, reading_last(reading), reading->line.filter,
	                            sources};
	const argument_list *operands = &reading->line.operands;
	struct positions positions = find_positions(&reporter);
	size_t certain = 0, runs = 0;
	VECTOR_EACH(operand, *operands)
		operand->many ? runs++ : certain++;
	bool has_command =
		positions.repeats && positions.roles.items[positions.head].kinds & ROLE_COMMAND;

	struct distance before = {0}, after = {.least = certain};
	VECTOR_EACH(operand, *operands) {
		if (has_command && before.least == positions.head) {
			start_command(&reporter, operand);
			return;
		}
		before.open |= operand->many;
		after.open = runs > 0;
		operand->many ? runs-- : after.least--;
		for (size_t i = 0; i < positions.roles.count; i++)
			if (may_fill(&positions, i, before, after))
				report(&reporter, &positions.roles.items[i], operand);
		if ((!positions.repeats || has_command) && may_reach(before, positions.head)) {
			report_extra_operand(&reporter, operand);
			break;
		}
		before.least += !operand->many;
	}
	report_fallbacks(&reporter, &positions, certain);
}
