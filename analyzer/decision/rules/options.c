/*
 * Both the rule and the command are brought into normal form. The rule matches if the command has
 * each of its options, and the operands match in order.
 */
#include "analyzer/decision/rules/options.h"

#include "analyzer/catalogue/normal_form.h"
#include "analyzer/catalogue/tables.h"

static enum match weaker(enum match left, enum match right)
{
	return left < right ? left : right;
}

static enum match stronger(enum match left, enum match right)
{
	return left > right ? left : right;
}

static void add_rule_word(struct arena *arena, argument_list *words, const char *text)
{
	/* In `git push *--force*`, the first star is meant for the words before the option. */
	if (text_starts_with(text, NORMAL_STAR "--") && text[3]) {
		VECTOR_PUSH(arena, *words, (struct argument){.text = NORMAL_STAR});
		text++;
	}
	VECTOR_PUSH(arena, *words, (struct argument){.text = text});
}

argument_list rule_options_words(struct arena *arena, const symbols *pattern)
{
	argument_list words = {0};
	struct buffer word = {.arena = arena};

	if (pattern_fixed_words(pattern) == 0)
		return words;
	for (size_t i = 0; i <= pattern->count; i++) {
		const uint16_t symbol = i < pattern->count ? pattern->items[i] : SYMBOL_BREAK;
		if (symbol == SYMBOL_BREAK) {
			add_rule_word(arena, &words, buffer_text(&word));
			word = (struct buffer){.arena = arena};
		} else {
			buffer_add_char(&word,
			                (char)(symbol == SYMBOL_STAR ? *NORMAL_STAR : symbol));
		}
	}
	return words;
}

static void add_to_pattern(struct arena *arena, symbols *pattern, const char *word)
{
	const size_t start = pattern->count;

	pattern_subject_add(arena, pattern, word);
	for (size_t i = start; i < pattern->count; i++)
		if (pattern->items[i] == *NORMAL_STAR)
			pattern->items[i] = SYMBOL_STAR;
}

static enum match match_symbols(struct arena *arena, const symbols *pattern, const symbols *subject)
{
	if (pattern_matches(arena, pattern, subject, READ_LOOSELY))
		return MATCH_CERTAIN;
	return pattern_matches(arena, pattern, subject, READ_FEARFULLY) ? MATCH_POSSIBLE
	                                                                : MATCH_NONE;
}

/* `given` is NULL if it isn't known. */
static enum match match_word(struct arena *arena, const char *wanted, const char *given)
{
	symbols pattern = {0}, subject = {0};

	add_to_pattern(arena, &pattern, wanted);
	pattern_subject_add(arena, &subject, given);
	return match_symbols(arena, &pattern, &subject);
}

static enum match match_name(struct arena *arena, const struct normal_option *wanted,
                             const struct normal_option *given, bool abbreviates)
{
	if (strstr(wanted->spellings, NORMAL_STAR)) {
		const string_list spellings = words_split(arena, given->spellings, " ");
		VECTOR_EACH(spelling, spellings)
			if (match_word(arena, wanted->spellings, *spelling))
				return MATCH_CERTAIN;
		return MATCH_NONE;
	}
	if (wanted->entry == given->entry && text_equal(wanted->spellings, given->spellings))
		return MATCH_CERTAIN;
	/* This may be short for the rule's option, or be another that the description lacks. */
	return abbreviates && !wanted->is_known && !given->is_known &&
	                       text_starts_with(given->spellings, "--") &&
	                       text_starts_with(wanted->spellings, given->spellings)
	               ? MATCH_POSSIBLE
	               : MATCH_NONE;
}

static enum match match_option(struct arena *arena, const struct normal_option *wanted,
                               const struct normal_option *given, bool abbreviates)
{
	const enum match name = match_name(arena, wanted, given, abbreviates);

	if (!name || !wanted->has_value)
		return name;
	return weaker(name, match_word(arena, wanted->value.text,
	                               given->has_value ? given->value.text : ""));
}

static enum match has_wanted_options(struct arena *arena, const struct normal_form *rule,
                                     const struct normal_form *command)
{
	enum match all = MATCH_CERTAIN;

	VECTOR_EACH(wanted, rule->options) {
		enum match best = command->may_hide_option ? MATCH_POSSIBLE : MATCH_NONE;
		VECTOR_EACH(given, command->options)
			best = stronger(best,
			                match_option(arena, wanted, given, command->abbreviates));
		all = weaker(all, best);
	}
	return all;
}

/* A rule without a wildcard names all the options, but for those of `git -C x push`. */
static bool has_other_option(struct arena *arena, const struct normal_form *rule,
                             const struct normal_form *command)
{
	VECTOR_EACH(given, command->options) {
		bool named = given->before_subcommand && command->operands.count;
		VECTOR_EACH(wanted, rule->options)
			named |= match_option(arena, wanted, given, command->abbreviates) !=
			         MATCH_NONE;
		if (!named)
			return true;
	}
	return false;
}

/* With `skip_stars`, a star between two operands stands for options alone. */
static enum match match_operands(struct arena *arena, const argument_list *wanted,
                                 const argument_list *given, bool skip_stars)
{
	symbols pattern = {0}, subject = {0};

	/* A word in front makes a final star match no operand at all, too. */
	add_to_pattern(arena, &pattern, "program");
	pattern_subject_add(arena, &subject, "program");
	for (size_t i = 0; i < wanted->count; i++) {
		const bool is_spare =
			text_equal(wanted->items[i].text, NORMAL_STAR) && i + 1 < wanted->count &&
			(skip_stars || text_equal(wanted->items[i + 1].text, NORMAL_STAR));
		if (!is_spare)
			add_to_pattern(arena, &pattern, wanted->items[i].text);
	}
	VECTOR_EACH(word, *given)
		pattern_subject_add(arena, &subject, word->text);
	return match_symbols(arena, &pattern, &subject);
}

static bool has_wildcard(const argument_list *rule)
{
	VECTOR_EACH(word, *rule)
		if (strstr(word->text, NORMAL_STAR))
			return true;
	return false;
}

/* Whether the rule's last word ends in a star that an option took: `curl -d *`, `rm -r*`. */
static bool ends_in_open_option(const argument_list *words, const struct normal_form *rule)
{
	const argument_list *operands = &rule->operands;
	const char *last = words->items[words->count - 1].text;

	return text_ends_with(last, NORMAL_STAR) &&
	       !(operands->count &&
	         text_ends_with(operands->items[operands->count - 1].text, NORMAL_STAR));
}

static enum match match_with_guess(struct evaluation *eval, const argument_list *rule_words,
                                   const argument_list *words, enum normal_guess guess,
                                   bool *guessed)
{
	struct arena *arena = eval->arena;
	const struct catalogue *catalogue = eval->request->catalogue;
	const struct normal_form command = normal_form_of(arena, catalogue, words, guess, NULL);
	struct normal_form rule = normal_form_of(arena, catalogue, rule_words, guess, &command);

	*guessed = command.has_guess || rule.has_guess;
	if (ends_in_open_option(rule_words, &rule))
		VECTOR_PUSH(arena, rule.operands, (struct argument){.text = NORMAL_STAR});
	if (!has_wildcard(rule_words) && has_other_option(arena, &rule, &command))
		return MATCH_NONE;
	enum match match = match_operands(arena, &rule.operands, &command.operands, false);
	if (rule.options.count)
		match = stronger(match,
		                 match_operands(arena, &rule.operands, &command.operands, true));
	if (match)
		match = weaker(match, has_wanted_options(arena, &rule, &command));
	/* A rule for a subcommand alone says nothing of the options that come before it. */
	if (!rule.options.count && command.options.count &&
	    command.options.items[0].before_subcommand)
		match = weaker(match, MATCH_POSSIBLE);
	return command.is_described ? match : weaker(match, MATCH_POSSIBLE);
}

enum match rule_options_match(struct evaluation *eval, const argument_list *rule,
                              const argument_list *command)
{
	bool guessed = false;

	if (!rule->count || !command->count || !command->items[0].text ||
	    !text_equal(rule->items[0].text, path_last_name(command->items[0].text)))
		return MATCH_NONE;
	const enum match first = match_with_guess(eval, rule, command, GUESS_FLAG, &guessed);
	if (!guessed)
		return first;
	/* The match is certain only if it holds whether or not unknown options take a value. */
	return first == match_with_guess(eval, rule, command, GUESS_VALUE, &guessed)
	               ? first
	               : MATCH_POSSIBLE;
}
