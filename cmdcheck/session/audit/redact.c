/* Walks a command's tree for the words that are a file's content, a script or a credential. */
#include "analyzer/catalogue/traits.h"
#include "base/path.h"
#include "cmdcheck/session/audit/cuts.h"
#include "grammar/shell.h"

#include <stdlib.h>

enum { LONGEST_WORD = 200, MOST_NESTING = 8 };

struct redaction {
	struct cuts cuts;
	unsigned nesting;
};

/* What the words so far say about the next. */
struct line_state {
	VECTOR(const struct program *) programs; /* those whose descriptions have `redact` */
	enum redaction_kind awaited;
	bool heuristic_names_secret, sets, prints, edits_in_place, is_sed;
};

static const char *redact(struct arena *arena, const char *text, unsigned nesting);
static void walk_command(struct redaction *redaction, const struct command *command, bool stored);

/* The word's text if it has no expansions, else NULL. */
static const char *plain_text(struct arena *arena, const struct word *word)
{
	struct buffer text = {.arena = arena};

	for (const struct part *part = word->parts; part; part = part->next) {
		if (part->kind != PART_TEXT)
			return NULL;
		buffer_add(&text, part->text, part->length);
	}
	return buffer_text(&text);
}

static void walk_word(struct redaction *redaction, const struct word *word)
{
	if (!word)
		return;
	const size_t length = word->span.end - word->span.start;
	if (length > LONGEST_WORD || memchr(redaction->cuts.text + word->span.start, '\n', length))
		cut(&redaction->cuts, word->span, REDACTED);
	redact_named_secrets(&redaction->cuts, word->span);
	for (const struct part *part = word->parts; part; part = part->next) {
		walk_command(redaction, part->command, true);
		for (const struct word *inner = part->word; inner; inner = inner->next)
			walk_word(redaction, inner);
		if (!part->parameter)
			continue;
		walk_word(redaction, part->parameter->subscript);
		walk_word(redaction, part->parameter->first);
		walk_word(redaction, part->parameter->second);
	}
}

static void add_program(struct arena *arena, struct line_state *state, const char *name)
{
	const struct program *program = traits_redacting_program(name);

	VECTOR_EACH(earlier, state->programs)
		if (*earlier == program)
			return;
	if (program)
		VECTOR_PUSH(arena, state->programs, program);
}

static void cut_value(struct redaction *redaction, const struct word *word, const char *text,
                      enum redaction_kind kind)
{
	struct arena *arena = redaction->cuts.arena;

	if (kind == REDACT_SHELL && text && redaction->nesting < MOST_NESTING) {
		const char *redacted = redact(arena, text, redaction->nesting + 1);
		if (redacted != text)
			cut(&redaction->cuts, word->span, text_shell_quoted(arena, redacted));
	} else {
		cut(&redaction->cuts, word->span,
		    kind == REDACT_LOGIN ? REDACTED ":" REDACTED : REDACTED);
	}
}

/* `flag` is the word as written: it may carry its value, as -psecret and --data=text do. */
static void take_flag(struct redaction *redaction, struct line_state *state, struct span span)
{
	const char *flag = redaction->cuts.text + span.start;
	const size_t length = span.end - span.start, name = strcspn(flag, "= \t\n");
	const size_t attached = flag[1] == '-' ? name : 2;

	state->heuristic_names_secret = name >= length && redact_names_credential(flag, length);
	state->edits_in_place |= state->is_sed && memchr(flag, 'i', length);
	VECTOR_EACH(program, state->programs) {
		struct arena *arena = redaction->cuts.arena;
		const enum redaction_kind kind =
			traits_redaction(*program, arena_strndup(arena, flag, length));
		if (kind)
			state->awaited = kind;
		else if (attached < length &&
		         traits_redaction(*program, arena_strndup(arena, flag, attached)))
			cut(&redaction->cuts,
			    (struct span){span.start + (uint32_t)attached + (flag[1] == '-'),
			                  span.end},
			    REDACTED);
	}
}

/* Any word may be the program: wrappers such as sudo and env come first. */
static void take_operand(struct redaction *redaction, struct line_state *state,
                         const struct word *word, const char *text, bool stored)
{
	static const char *const setters[] = {"set", "config", "setx", "add"};
	const char *name = text ? traits_main_name(NULL, path_last_name(text)) : "";

	if (state->prints)
		cut(&redaction->cuts, word->span, REDACTED);
	if (state->edits_in_place && text && *text && strpbrk(text, "/|#\\ ,@") &&
	    strchr("saic/$0123456789", *text) && (*text != 's' || strchr("/|#,@", text[1])))
		cut(&redaction->cuts, word->span, "s/" REDACTED "//");
	VECTOR_EACH(program, state->programs) {
		const enum redaction_kind kind = traits_redaction(*program, "operands");
		if (kind)
			cut_value(redaction, word, text, kind);
	}
	add_program(redaction->cuts.arena, state, name);
	state->heuristic_names_secret =
		state->sets && redact_names_credential(name, strlen(name)) && !strchr(name, '=');
	state->sets |= TEXT_IN(name, setters);
	state->prints |= stored && (text_equal(name, "echo") || text_equal(name, "printf"));
	state->is_sed |= text_equal(name, "sed");
}

static void walk_simple(struct redaction *redaction, const struct command *command, bool stored)
{
	struct line_state state = {0};

	for (const struct word *word = command->words; word; word = word->next) {
		const char *text = plain_text(redaction->cuts.arena, word);
		const bool is_flag = redaction->cuts.text[word->span.start] == '-';
		const enum redaction_kind awaited = state.awaited;
		const bool is_secret = state.heuristic_names_secret && !is_flag;

		state.awaited = REDACT_NOTHING;
		state.heuristic_names_secret = false;
		if (awaited || is_secret)
			cut_value(redaction, word, text, awaited ? awaited : REDACT_VALUE);
		else if (is_flag && !state.prints)
			take_flag(redaction, &state, word->span);
		else
			take_operand(redaction, &state, word, text, stored);
	}
}

/* Returns whether standard output goes to a file. */
static bool walk_redirects(struct redaction *redaction, const struct command *command)
{
	bool stores = false;

	for (const struct redirect *each = command->redirects; each; each = each->next) {
		const struct span target = each->target->span;
		const char *written = plain_text(redaction->cuts.arena, each->target);
		if (each->kind == REDIRECT_HERE_STRING)
			cut(&redaction->cuts, target, REDACTED);
		else if (each->kind == REDIRECT_HERE_DOC)
			cut(&redaction->cuts, target,
			    target.end > target.start ? REDACTED "\n" : "");
		else
			walk_word(redaction, each->target);
		if (each->kind != REDIRECT_READ && each->kind < REDIRECT_HERE_DOC &&
		    each->descriptor <= 1)
			stores |= !written ||
			          !text_equal(written,
			                      each->kind == REDIRECT_DUP_WRITE ? "2" : "/dev/null");
	}
	return stores;
}

static void walk_condition(struct redaction *redaction, const struct condition *condition)
{
	if (!condition)
		return;
	walk_word(redaction, condition->left);
	walk_word(redaction, condition->right);
	walk_condition(redaction, condition->first);
	walk_condition(redaction, condition->second);
}

/* `stored`: what the command prints goes to a file or to another program. */
static void walk_command(struct redaction *redaction, const struct command *command, bool stored)
{
	for (; command; command = command->next) {
		const bool piped = command->next && command->next->joint >= JOINT_PIPE;
		const bool output_stored = walk_redirects(redaction, command) || stored || piped;

		for (const struct assignment *each = command->assignments; each;
		     each = each->next) {
			redact_named_secrets(&redaction->cuts, each->span);
			walk_word(redaction, each->value);
		}
		if (command->kind == COMMAND_SIMPLE)
			walk_simple(redaction, command, output_stored);
		for (const struct word *word = command->words; word; word = word->next)
			walk_word(redaction, word);
		for (const struct case_item *item = command->items; item; item = item->next)
			walk_command(redaction, item->body, output_stored);
		walk_condition(redaction, command->condition);
		walk_command(redaction, command->test, output_stored);
		walk_command(redaction, command->body,
		             output_stored || command->kind == COMMAND_FUNCTION);
		walk_command(redaction, command->otherwise, output_stored);
	}
}

/* By start; of two that start together the longer, and then the one with more to say, is first. */
static int by_place(const void *left, const void *right)
{
	const struct cut *first = left, *second = right;

	if (first->span.start != second->span.start)
		return first->span.start < second->span.start ? -1 : 1;
	if (first->span.end != second->span.end)
		return first->span.end > second->span.end ? -1 : 1;
	return (int)strlen(second->replacement) - (int)strlen(first->replacement);
}

static const char *apply(const struct cuts *cuts)
{
	struct buffer out = {.arena = cuts->arena};
	uint32_t done = 0;

	qsort(cuts->list.items, cuts->list.count, sizeof *cuts->list.items, by_place);
	VECTOR_EACH(each, cuts->list) {
		if (each->span.end <= done)
			continue;
		if (each->span.start > done)
			buffer_add(&out, cuts->text + done, each->span.start - done);
		buffer_add_text(&out, each->replacement);
		done = each->span.end;
	}
	buffer_add_text(&out, cuts->text + done);
	return buffer_text(&out);
}

static const char *redact(struct arena *arena, const char *text, unsigned nesting)
{
	struct redaction redaction = {.cuts = {.arena = arena, .text = text}, .nesting = nesting};
	struct syntax_error error;
	struct script script;

	/* Without a tree that can be trusted, nothing tells content from the rest. */
	if (!shell_parse(arena, text, strlen(text), &script, &error) || script.doubtful.what)
		return REDACTED " (";
	walk_command(&redaction, script.command, false);
	redact_bare_secrets(&redaction.cuts);
	return redaction.cuts.list.count ? apply(&redaction.cuts) : text;
}

const char *redact_command(struct arena *arena, const char *text)
{
	return redact(arena, text, 0);
}
