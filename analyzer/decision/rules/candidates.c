#include "analyzer/decision/rules/candidates.h"

#include "analyzer/catalogue/normal_form.h"
#include "analyzer/catalogue/traits.h"
#include "analyzer/prover/value.h"
#include "base/table.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { MOST_CHOICES = 64, MOST_GUESSES = 256, WORDS_A_GUESS = 256, MOST_LETTERS = 16 };

/* Stand for a glob: all of its matches in a row, or unknown text. Other numbers pick one match. */
enum { ALL_CHOICES = -1, NO_CHOICE = -2 };

/* A program that a pattern starts with. */
struct ruled_program {
	const char *written, *main_name;
};

struct speller {
	struct evaluation *eval;
	struct arena *arena;
	const pattern_list *patterns;
	VECTOR(struct ruled_program) programs;
	const struct invocation *command;
	rule_candidates all;
	size_t guesses;
	struct table searched; /* assignments */
	struct table listed;   /* programs */
};

/* A program's name, then `count` words. */
struct cut {
	struct argument program;
	const struct argument *words;
	size_t count;
	enum match weight;
};

static struct cut cut_at(const argument_list *words, size_t first, enum match weight)
{
	return (struct cut){words->items[first], words->items + first + 1, words->count - first - 1,
	                    weight};
}

static void push_word(struct arena *arena, struct rule_candidate *candidate,
                      const struct argument *word, const char *text)
{
	pattern_subject_add(arena, &candidate->subject, text);
	VECTOR_PUSH(arena, candidate->words, text ? (struct argument){.text = text} : *word);
}

static void add_word(struct arena *arena, struct rule_candidate *candidate,
                     const struct argument *word, int choice, bool is_program)
{
	const size_t count = word->text || choice == NO_CHOICE ? 0 : word->choices.count;

	candidate->has_unknown |= !word->text && count == 0;
	if (count == 0)
		push_word(arena, candidate, word,
		          word->text && is_program ? path_last_name(word->text) : word->text);
	for (size_t k = 0; k < count; k++)
		if (choice == ALL_CHOICES || k == (size_t)choice % count)
			push_word(arena, candidate, word,
			          is_program ? path_last_name(word->choices.items[k])
			                     : word->choices.items[k]);
}

static const char *main_name_of(const struct speller *speller, const char *program)
{
	return traits_main_name(speller->eval->request->catalogue, path_last_name(program));
}

static void list_ruled_programs(struct speller *speller)
{
	VECTOR_EACH(pattern, *speller->patterns) {
		struct buffer name = {.arena = speller->arena};
		for (size_t i = 0; i < pattern->count && pattern->items[i] < SYMBOL_BREAK; i++)
			buffer_add_char(&name, (char)pattern->items[i]);
		const char *written = buffer_text(&name);
		void **seen = table_slot(speller->arena, &speller->listed, written, name.length);
		if (!*seen)
			VECTOR_PUSH(
				speller->arena, speller->programs,
				(struct ruled_program){written, main_name_of(speller, written)});
		*seen = speller;
	}
}

/* Also under each other name by which a rule knows the program: gsed is sed. */
static void push_candidate(struct speller *speller, struct rule_candidate candidate)
{
	const char *program = candidate.words.count ? candidate.words.items[0].text : NULL;

	VECTOR_PUSH(speller->arena, speller->all, candidate);
	if (!program)
		return;
	const char *main_name = main_name_of(speller, program);
	VECTOR_EACH(ruled, speller->programs) {
		if (!text_equal(ruled->main_name, main_name) || text_equal(ruled->written, program))
			continue;
		struct rule_candidate renamed = {.weight = candidate.weight,
		                                 .has_unknown = candidate.has_unknown,
		                                 .command = candidate.command};
		VECTOR_EACH(word, candidate.words)
			push_word(speller->arena, &renamed, word,
			          word == candidate.words.items ? ruled->written : word->text);
		VECTOR_PUSH(speller->arena, speller->all, renamed);
	}
}

static void add_candidate(struct speller *speller, struct cut cut, int choice)
{
	struct rule_candidate candidate = {.weight = cut.weight, .command = speller->command};

	add_word(speller->arena, &candidate, &cut.program, choice, true);
	for (size_t i = 0; i < cut.count; i++)
		add_word(speller->arena, &candidate, &cut.words[i], choice, false);
	push_candidate(speller, candidate);
}

static void add_cut(struct speller *speller, struct cut cut)
{
	size_t most = 0, globs = 0;

	for (size_t i = 0; i <= cut.count; i++) {
		const struct argument *word = i < cut.count ? &cut.words[i] : &cut.program;
		const size_t count = word->text ? 0 : word->choices.count;
		globs += count > 1;
		most = count > most ? count : most;
	}
	add_candidate(speller, cut, ALL_CHOICES);
	if (most > MOST_CHOICES || globs > 1)
		add_candidate(speller, cut, NO_CHOICE);
	for (size_t k = 0; most > 1 && most <= MOST_CHOICES && k < most; k++)
		add_candidate(speller, cut, (int)k);
}

static bool starts_some_pattern(const struct speller *speller, const char *word)
{
	VECTOR_EACH(pattern, *speller->patterns)
		if (pattern_may_start_with(pattern, path_last_name(word)))
			return true;
	const char *main_name = main_name_of(speller, word);
	VECTOR_EACH(ruled, speller->programs)
		if (text_equal(ruled->main_name, main_name))
			return true;
	return false;
}

/* Past the limit, anything at all may run here. */
static void add_guess(struct speller *speller, struct cut cut)
{
	if (speller->guesses > MOST_GUESSES ||
	    (cut.program.text && !starts_some_pattern(speller, cut.program.text)))
		return;
	speller->guesses += 1 + cut.count / WORDS_A_GUESS;
	add_cut(speller, speller->guesses <= MOST_GUESSES ? cut : (struct cut){0});
}

static void add_under_name(struct speller *speller, const char *name, enum match weight)
{
	struct cut cut = cut_at(&speller->command->arguments, 0, weight);

	cut.program.text = name;
	add_guess(speller, cut);
}

/* A link's target; the name in lower case, which some volumes take; git for git-push. */
static void add_other_names(struct speller *speller)
{
	const struct invocation *command = speller->command;
	const char *written = invocation_word(command, 0);
	char *lower = arena_strdup(speller->arena, path_last_name(written));
	char real[PATH_MAX];

	if (strchr(written, '/') && command->cwd && !speller->eval->checker->roots.no_disk &&
	    realpath(path_clean(speller->arena, command->cwd, written), real))
		add_under_name(speller, arena_strdup(speller->arena, real), MATCH_CERTAIN);
	for (char *letter = lower; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	if (!text_equal(lower, path_last_name(written)))
		add_under_name(speller, lower, MATCH_POSSIBLE);
	if (text_starts_with(lower, "git-"))
		add_under_name(speller, arena_printf(speller->arena, "git %s", lower + 4),
		               MATCH_CERTAIN);
}

/* With its variables and redirections, for rules such as `FOO=1 make` and `echo $TOKEN`. */
static void add_as_written(struct speller *speller)
{
	const struct span span = speller->command->span;
	const char *text =
		arena_strndup(speller->arena, speller->eval->request->command + span.start,
	                      span.end - span.start);

	VECTOR_PUSH(speller->arena, speller->all,
	            (struct rule_candidate){pattern_subject_read(speller->arena, text),
	                                    MATCH_CERTAIN,
	                                    false,
	                                    speller->command,
	                                    {0}});
}

static void add_with_variable(struct speller *speller, const char *assignment)
{
	struct rule_candidate candidate = {.weight = MATCH_CERTAIN, .command = speller->command};

	pattern_subject_add(speller->arena, &candidate.subject, assignment);
	VECTOR_EACH(word, speller->command->arguments)
		pattern_subject_add(speller->arena, &candidate.subject, word->text);
	VECTOR_PUSH(speller->arena, speller->all, candidate);
}

/* The clean path that a word seems to be, or NULL. */
static const char *path_in(const struct speller *speller, const char *word, bool is_program)
{
	struct stat status;

	if (!word || !*word || *word == '-' || !speller->command->cwd || strstr(word, "://"))
		return NULL;
	const char *path = path_clean(speller->arena, speller->command->cwd, word);
	const bool may_exist = speller->eval->checker->roots.no_disk || lstat(path, &status) == 0;
	return strchr(word, '/') || (!is_program && may_exist) ? path : NULL;
}

/* Paths as a rule would name them: from the workspace, with and without "./"; else from the root.
 */
static void add_with_clean_paths(struct speller *speller)
{
	const struct invocation *command = speller->command;
	struct rule_candidate bare = {.weight = MATCH_CERTAIN, .command = command}, dotted = bare;

	VECTOR_EACH(word, command->arguments) {
		const char *path = path_in(speller, word->text, word == command->arguments.items);
		const char *shown = path ? evaluation_shown_path(speller->eval, path) : word->text;
		if (path && *shown == '/' &&
		    path_is_within(path, speller->eval->checker->roots.workspace))
			shown = ".";
		push_word(speller->arena, &bare, word, shown);
		push_word(speller->arena, &dotted, word,
		          path && *shown != '/' ? path_join(speller->arena, ".", shown) : shown);
	}
	push_candidate(speller, bare);
	push_candidate(speller, dotted);
}

/* Whether the description says that this word of the command is an option's value. */
static bool is_known_value(const struct normal_form *form, const struct argument *word)
{
	VECTOR_EACH(option, form->options)
		if (option->is_known && word->text && option->value.text == word->text)
			return true;
	return false;
}

/* `npm --prefix x publish` is `npm publish`. For other programs than git, this is a guess. */
static void add_without_leading_options(struct speller *speller)
{
	const struct invocation *command = speller->command;
	const size_t subcommand = git_subcommand_index(command), count = command->arguments.count;
	struct cut cut =
		cut_at(&command->arguments, 0, subcommand ? MATCH_CERTAIN : MATCH_POSSIBLE);
	struct normal_form form = {0};

	if (command->name && *invocation_word(command, 1) == '-' &&
	    starts_some_pattern(speller, command->name))
		form = normal_form_of(speller->arena, speller->eval->request->catalogue,
		                      &command->arguments, GUESS_FLAG, NULL);
	for (size_t i = 2; i < count; i++) {
		const bool follows_option = *invocation_word(command, i - 1) == '-';
		if (!follows_option && (i == 2 || *invocation_word(command, i - 2) != '-'))
			return;
		cut.words = command->arguments.items + i;
		cut.count = count - i;
		if (subcommand ? i == subcommand
		               : evaluation_reason_bits(speller->eval, command) &&
		                         speller->guesses <= MOST_GUESSES &&
		                         !is_known_value(&form, cut.words))
			add_guess(speller, cut);
		if (i <= subcommand && strstr(invocation_word(command, i), "alias."))
			add_guess(speller,
			          (struct cut){cut.program, &(struct argument){0}, 1, cut.weight});
	}
}

static bool may_be_option(const struct argument *word)
{
	return word->text && *word->text == '-';
}

/* Also without what may be its leading options, and their values. */
static void add_hidden(struct speller *speller, struct cut cut)
{
	add_guess(speller, cut);
	if (!cut.program.text || !starts_some_pattern(speller, cut.program.text))
		return;
	for (size_t i = 1; i < cut.count && speller->guesses <= MOST_GUESSES; i++) {
		if (!may_be_option(&cut.words[i - 1]) &&
		    (i == 1 || !may_be_option(&cut.words[i - 2])))
			break;
		add_guess(speller,
		          (struct cut){cut.program, cut.words + i, cut.count - i, MATCH_POSSIBLE});
	}
	/* It puts its commands together from words that stand apart. */
	if (traits_has(speller->eval->request->catalogue, speller->command->name,
	               PROGRAM_ASSEMBLES_COMMANDS))
		add_guess(speller,
		          (struct cut){cut.program, &(struct argument){0}, 1, MATCH_POSSIBLE});
}

static void add_lines_in(struct speller *speller, const char *text, bool is_shell,
                         enum match weight)
{
	const piece_list pieces = hidden_commands_split(speller->arena, text, is_shell);

	VECTOR_EACH(piece, pieces)
		for (size_t k = 0; k < (is_shell ? piece->count : 1); k++)
			add_hidden(speller, cut_at(piece, k, k ? MATCH_POSSIBLE : weight));
}

/* A value is taken for a line even if it is one word. */
static void add_lines_in_value(struct speller *speller, const char *before)
{
	if (before)
		add_lines_in(speller, arena_printf(speller->arena, "%s ", before + 1), false,
		             MATCH_POSSIBLE);
}

/* In -nO'LINE', any of the letters may be the option that takes the rest. */
static void add_lines_in_cluster(struct speller *speller, const char *letters)
{
	add_lines_in_value(speller, letters);
	for (size_t i = 1; i < MOST_LETTERS && isalnum((unsigned char)letters[i - 1]) &&
	                   isalnum((unsigned char)letters[i]);
	     i++)
		add_lines_in_value(speller, letters + i);
}

/* GIT_SSH_COMMAND, PS4 and their like. Every later command has it too, so once is enough. */
static void add_lines_in_variable(struct speller *speller, const char *assignment)
{
	void **seen =
		table_slot(speller->arena, &speller->searched, assignment, strlen(assignment));

	if (!*seen)
		add_lines_in_value(speller, strchr(assignment, '='));
	*seen = speller;
}

/* A program that the prover couldn't follow may start any tail of its words, or a line in one. */
static void add_hidden_commands(struct speller *speller, bool launches)
{
	const argument_list *words = &speller->command->arguments;
	const enum match weight = launches ? MATCH_CERTAIN : MATCH_POSSIBLE;

	for (size_t i = 0; i < words->count; i++) {
		const char *text = invocation_word(speller->command, i);
		if (i > 0 && (launches || (*text && (*text == '/' || !strchr(text, '/')))))
			add_hidden(speller, cut_at(words, i, weight));
		add_lines_in(speller, text, launches, weight);
		/* --command=LINE, and -cLINE. */
		if (launches && *text == '-')
			add_lines_in_value(speller, strchr(text, text[1] == '-' ? '=' : 'c'));
		else if (*text == '-' && text[1] && strchr(text, ' '))
			add_lines_in_cluster(speller, text + 1);
	}
}

/* Without the disk, a wildcard stays as it is written, and {} stands for what a search finds. */
static void add_with_unknown_names(struct speller *speller)
{
	argument_list words = {0};

	VECTOR_EACH(word, speller->command->arguments) {
		const string_list texts = value_texts(speller->arena, word);
		bool stands_in = false;
		VECTOR_EACH(text, texts)
			stands_in |= strpbrk(*text, "*?[") || strstr(*text, "{}");
		VECTOR_PUSH(speller->arena, words,
		            stands_in ? (struct argument){.many = true, .span = word->span}
		                      : *word);
	}
	if (words.count)
		add_cut(speller, cut_at(&words, 0, MATCH_POSSIBLE));
}

rule_candidates rule_candidates_of(struct evaluation *eval, const pattern_list *patterns)
{
	struct speller speller = {.eval = eval, .arena = eval->arena, .patterns = patterns};

	list_ruled_programs(&speller);
	VECTOR_EACH(each, eval->proof->invocations) {
		const struct invocation *command = speller.command = *each;
		const enum hiding hiding = hidden_command_in(eval, each);
		add_cut(&speller, cut_at(&command->arguments, 0, MATCH_CERTAIN));
		add_other_names(&speller);
		if (eval->proof->guessed)
			add_with_unknown_names(&speller);
		if (!command->wrapper)
			add_as_written(&speller);
		VECTOR_EACH(assignment, command->assigned) {
			if (starts_some_pattern(&speller, *assignment))
				add_with_variable(&speller, *assignment);
			if (evaluation_reason_bits(eval, command) & REASON_BIT(VARIABLE))
				add_lines_in_variable(&speller, *assignment);
		}
		if (strchr(invocation_word(command, 0), '/') ||
		    starts_some_pattern(&speller, invocation_word(command, 0)))
			add_with_clean_paths(&speller);
		add_without_leading_options(&speller);
		if (hiding != HIDES_NOTHING)
			add_hidden_commands(&speller, hiding == HIDES_A_COMMAND);
	}
	return speller.all;
}

static bool has_own_text(const struct invocation *invocation, const struct argument *word)
{
	const struct span whole = invocation->span;

	return word->span.start >= whole.start && word->span.end <= whole.end &&
	       word->span.end - word->span.start < whole.end - whole.start;
}

const char *rule_candidate_text(struct arena *arena, const struct invocation *invocation,
                                const char *command, enum source_text source)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(argument, invocation->arguments) {
		const char *text =
			!out.length && invocation->name ? invocation->name : argument->text;
		if (out.length)
			buffer_add_char(&out, ' ');
		if (text)
			buffer_add_text(&out, text);
		else if (source == OWN_TEXT && !has_own_text(invocation, argument))
			buffer_add_text(&out, "$_");
		else
			buffer_add(&out, command + argument->span.start,
			           argument->span.end - argument->span.start);
	}
	return buffer_text(&out);
}
