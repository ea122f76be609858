/*
 * Arithmetic. A shell evaluates the text of each variable in it as arithmetic again, and runs the
 * substitutions in a subscript, so every variable must be known to hold an integer.
 */
#include "analyzer/prover/expand.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

/* Stands for an integer that isn't known. The parser lets no command hold this byte. */
#define SOME_INTEGER "\1"
#define DIGITS "0123456789"
#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS

struct calculation {
	struct expansion *expansion;
	struct span span;
	const char *at;
	size_t depth;
	bool exact;
};

static bool holds_integer(const struct argument *value)
{
	return (value->text && !*value->text) || (value_traits(value) & TRAIT_INTEGER);
}

static struct argument some_integer(struct span span)
{
	return (struct argument){.traits = TRAITS_OF_NUMBER, .span = span};
}

static void refuse(struct calculation *calculation, const char *what)
{
	struct prover *prover = calculation->expansion->prover;

	prover_unproven(prover, calculation->span, REASON_RUNS_CODE,
	                "arithmetic can run commands, and %.60s isn't known to be an integer",
	                what);
	prover->proof->complete = false;
}

static const char *skip_blanks(const char *text)
{
	return text + strspn(text, BLANKS);
}

/* Without a leading zero, which shells read differently. */
static bool read_decimal(const char *text, size_t length, long long *number)
{
	const char *digits = text + (*text == '-');
	const size_t count = length - (size_t)(digits - text);

	*number = strtoll(text, NULL, 10);
	return count && count <= 18 && strspn(digits, DIGITS) >= count &&
	       (*digits != '0' || count == 1);
}

static long long calculate_sum(struct calculation *calculation);

static long long calculate_word(struct calculation *calculation)
{
	struct expansion *expansion = calculation->expansion;
	size_t length = strspn(calculation->at, NAME_LETTERS);
	const char *text = arena_strndup(expansion->prover->arena, calculation->at, length);
	long long number = 0;

	calculation->at += length;
	if (text_is_name(text)) {
		text = variable_value(expansion->prover, expansion->world, text, calculation->span)
		               .text;
		length = text ? strlen(text) : 0;
	}
	calculation->exact &= text && read_decimal(text, length, &number);
	return calculation->exact ? number : 0;
}

static long long calculate_factor(struct calculation *calculation)
{
	long long number = 0;

	calculation->at = skip_blanks(calculation->at);
	const char first = *calculation->at;
	if (first != '-' && first != '(')
		return calculate_word(calculation);
	calculation->at++;
	calculation->exact &= ++calculation->depth < MAX_NESTING;
	if (calculation->exact && first == '-') {
		calculation->exact &=
			!__builtin_sub_overflow(0, calculate_factor(calculation), &number);
	} else if (calculation->exact) {
		number = calculate_sum(calculation);
		calculation->exact &= *calculation->at == ')';
		calculation->at += calculation->exact;
	}
	calculation->depth--;
	return number;
}

static long long calculate_product(struct calculation *calculation)
{
	long long number = calculate_factor(calculation);

	for (;;) {
		calculation->at = skip_blanks(calculation->at);
		const char sign = *calculation->at;
		if (!calculation->exact || !sign || !strchr("*/%", sign))
			return number;
		calculation->at++;
		const long long other = calculate_factor(calculation);
		if (sign == '*')
			calculation->exact &= !__builtin_mul_overflow(number, other, &number);
		else if (other > 0)
			number = sign == '/' ? number / other : number % other;
		else
			calculation->exact = false;
	}
}

static long long calculate_sum(struct calculation *calculation)
{
	long long number = calculate_product(calculation);

	while (calculation->exact && (*calculation->at == '+' || *calculation->at == '-')) {
		const bool adds = *calculation->at++ == '+';
		const long long other = calculate_product(calculation);
		calculation->exact &= adds ? !__builtin_add_overflow(number, other, &number)
		                           : !__builtin_sub_overflow(number, other, &number);
	}
	return number;
}

static bool may_assign(const char *text)
{
	for (const char *at = text; (at = strchr(at, '=')); at++) {
		const bool shifts = at - text >= 2 && at[-1] == at[-2];
		if (at[1] == '=')
			at++;
		else if (at == text || !strchr("!<>", at[-1]) || shifts)
			return true;
	}
	/* An integer that turns out empty or negative can complete ++ or --. */
	return strstr(text, "++") || strstr(text, "--") || strchr(text, *SOME_INTEGER);
}

static bool is_number(const char *word)
{
	if (text_starts_with(word, "0x"))
		return !word[2 + strspn(word + 2, DIGITS "abcdefABCDEF")];
	word += text_starts_with(word, "10#") ? 3 : 0;
	return !word[strspn(word, DIGITS SOME_INTEGER)];
}

static const struct world *with_integer(struct calculation *calculation, const char *name)
{
	struct expansion *expansion = calculation->expansion;
	const struct binding *before = world_variable(expansion->world, name);
	const struct argument integer = some_integer(calculation->span);

	if (expansion->prover->shell == SHELL_ZSH && !(before && value_traits(&before->value)))
		prover_unproven(
			expansion->prover, calculation->span, REASON_VARIABLE,
			"if %s isn't set yet, zsh evaluates all that is later assigned to it",
			name);
	return variable_assign(expansion->prover, expansion->world, name, &integer,
	                       calculation->span);
}

static void check_variable(struct calculation *calculation, const char *name, const char *after,
                           bool assigns)
{
	struct expansion *expansion = calculation->expansion;
	struct prover *prover = expansion->prover;

	after = skip_blanks(after);
	if (after[0] != '=' || after[1 + strspn(after + 1, SOME_INTEGER)] == '=') {
		*table_slot(prover->arena, &prover->counted, name, strlen(name)) = prover;
		const struct argument value =
			variable_value(prover, expansion->world, name, calculation->span);
		if (!holds_integer(&value))
			refuse(calculation, name);
	}
	if (assigns)
		expansion->world = world_join(prover->arena, expansion->world,
		                              with_integer(calculation, name));
}

static void check_words(struct calculation *calculation, const char *text)
{
	struct prover *prover = calculation->expansion->prover;
	const bool assigns = may_assign(text);
	const char *unknown = strchr(text, *SOME_INTEGER);

	for (const char *at = text; prover_step(prover, calculation->span);) {
		const char *signs = at;
		at += strspn(at, BLANKS "+-*/%<>=!&|^~?:,;()");
		if (!*at)
			return;
		const char *word =
			arena_strndup(prover->arena, at, strspn(at, NAME_LETTERS SOME_INTEGER "#"));
		/* ++name=1 reads the variable before it fails, also across an empty integer. */
		const bool stepped = (unknown && unknown < at) ||
		                     memchr(signs, '+', (size_t)(at - signs)) ||
		                     memchr(signs, '-', (size_t)(at - signs));
		if (!*word || (!text_is_name(word) && !is_number(word))) {
			refuse(calculation, at);
			return;
		}
		at += strlen(word);
		if (text_is_name(word))
			check_variable(calculation, word, stepped ? "" : at, assigns);
	}
}

static const char *text_of_pieces(struct calculation *calculation, const piece_list *pieces)
{
	struct buffer text = {.arena = calculation->expansion->prover->arena};

	VECTOR_EACH(piece, *pieces) {
		if (!piece->value.text && !holds_integer(&piece->value))
			refuse(calculation, "a value in it");
		buffer_add_text(&text, piece->value.text ? piece->value.text : SOME_INTEGER);
	}
	return buffer_text(&text);
}

static struct argument evaluate_text(struct calculation *calculation, const char *text)
{
	struct expansion *expansion = calculation->expansion;

	check_words(calculation, text);
	calculation->at = text;
	calculation->exact = !may_assign(text);
	const long long number = calculate_sum(calculation);
	if (calculation->exact && !*calculation->at)
		return argument_from(arena_printf(expansion->prover->arena, "%lld", number),
		                     calculation->span);
	run_may_abort(expansion->prover, expansion->world);
	return some_integer(calculation->span);
}

struct argument expand_evaluate(struct expansion *expansion, const piece_list *pieces,
                                struct span span)
{
	struct calculation calculation = {.expansion = expansion, .span = span};

	return evaluate_text(&calculation, text_of_pieces(&calculation, pieces));
}

/* A leading ~ is an operator here, but is refused as if it were HOME: no loss worth code. */
struct argument expand_arithmetic(struct expansion *expansion, const struct word *word)
{
	const piece_list pieces = expand_pieces(expansion, word);

	return expand_evaluate(expansion, &pieces, word->span);
}

/* False unless the text is NAME=NUMBER, which can't fail. */
static bool assign_number(struct calculation *calculation, const char *text)
{
	struct expansion *expansion = calculation->expansion;
	const char *at = skip_blanks(text);
	const char *name = arena_strndup(expansion->prover->arena, at, strspn(at, NAME_LETTERS));
	long long number;

	at = skip_blanks(at + strlen(name));
	if (!text_is_name(name) || *at != '=')
		return false;
	at = skip_blanks(at + 1);
	const char *end = skip_blanks(at + strspn(at, DIGITS));
	if (!read_decimal(at, strspn(at, DIGITS), &number) || *end)
		return false;
	expansion->world = with_integer(calculation, name);
	return true;
}

void expand_arithmetic_command(struct expansion *expansion, const struct word *word)
{
	struct calculation calculation = {.expansion = expansion, .span = word->span};
	const piece_list pieces = expand_pieces(expansion, word);
	const char *text = text_of_pieces(&calculation, &pieces);

	if (!assign_number(&calculation, text))
		evaluate_text(&calculation, text);
}

void expand_check_subscript(struct expansion *expansion, const struct world *before,
                            struct span span)
{
	if (expansion->world != before)
		prover_unproven(expansion->prover, span, REASON_RUNS_CODE,
		                "a subscript can run commands, and may be read after this assigns");
}
