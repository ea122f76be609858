/* $name and every form of ${name…}. */
#include "analyzer/prover/expand.h"
#include "analyzer/prover/match.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

#include <stdlib.h>

/* Longer values are not trimmed exactly, which takes time by the square. */
enum { MAX_TRIMMED = 512 };
enum { TRAITS_OF_EXCERPT = TRAIT_NO_WILDCARD | TRAIT_NO_BLANK };

struct reference {
	struct expansion *expansion;
	const struct part *part;
	const struct parameter *parameter;
	struct argument value;
	bool is_list, is_unset;
};

static const char *plain_text(const struct word *word)
{
	const struct part *part = word->parts;

	return part && !part->next && part->kind == PART_TEXT && part->quoting == QUOTE_NONE
	               ? part->text
	               : "";
}

static void read_all_positional(struct reference *reference)
{
	const argument_list *positional = reference->expansion->world->positional;

	reference->is_list = *reference->parameter->name == '@';
	reference->value.traits = positional ? TRAITS_OF_HASH : 0;
	for (size_t i = 1; positional && i < positional->count; i++)
		reference->value.traits &= value_traits(&positional->items[i]);
}

static void read_positional(struct reference *reference)
{
	const argument_list *positional = reference->expansion->world->positional;
	const unsigned long index = strtoul(reference->parameter->name, NULL, 10);

	/* Shells wrap a larger number round, each at its own size. */
	if (!positional || index > INT16_MAX)
		return;
	for (size_t i = 0; i < positional->count && i <= index; i++) {
		if (positional->items[i].many)
			return;
	}
	reference->is_unset = index >= positional->count;
	if (reference->is_unset)
		reference->value.text = "";
	else
		reference->value = positional->items[index];
}

static void read_elements(struct reference *reference, const struct binding *array)
{
	struct prover *prover = reference->expansion->prover;
	const struct word *subscript = reference->parameter->subscript;
	const char *index = subscript ? plain_text(subscript) : "";
	const string_list elements =
		array ? value_texts(prover->arena, &array->value) : (string_list){0};

	/* Of a variable that is no array here, earlier commands may have left other elements. */
	if (array)
		reference->value = value_blurred(&array->value, TRAITS_OF_PARTS | TRAIT_INTEGER);
	else if (world_variable(reference->expansion->world, reference->parameter->name))
		reference->value = value_blurred(&reference->value, 0);
	if (text_equal(index, "@") || text_equal(index, "*")) {
		reference->is_list = *index == '@';
		reference->value = value_blurred(&reference->value, TRAITS_OF_HASH);
		reference->value.many = true;
		if (reference->is_list)
			reference->value.choices = elements;
		return;
	}
	reference->expansion->unordered = true;
	if (subscript)
		expand_arithmetic(reference->expansion, subscript);
	run_may_abort(prover, reference->expansion->world);
	reference->value.text = NULL;
	VECTOR_EACH(element, elements)
		VECTOR_PUSH(prover->arena, reference->value.choices, *element);
	if (elements.count)
		VECTOR_PUSH(prover->arena, reference->value.choices, "");
}

static void read_value(struct reference *reference)
{
	struct expansion *expansion = reference->expansion;
	const char *name = reference->parameter->name;

	if (text_is_name(name)) {
		const struct binding *binding = world_variable(expansion->world, name);
		reference->value = variable_value(expansion->prover, expansion->world, name,
		                                  reference->part->span);
		if (reference->parameter->subscript || (binding && binding->is_array))
			read_elements(reference, binding && binding->is_array ? binding : NULL);
	} else if (strchr("@*", *name)) {
		read_all_positional(reference);
	} else if (strchr("#?$!", *name)) {
		reference->value.traits = TRAITS_OF_NUMBER | TRAIT_NO_DASH;
	} else if (*name != '-') {
		read_positional(reference);
	}
}

/* An operand is expanded only sometimes, and so are the assignments in it. */
static piece_list operand_pieces(struct reference *reference, const struct word *operand)
{
	struct expansion *expansion = reference->expansion;
	const struct world *before = expansion->world;
	piece_list pieces = {0};

	if (!operand)
		return pieces;
	pieces = expand_pieces(expansion, operand);
	expansion->world = world_join(expansion->prover->arena, before, expansion->world);
	/* Inside double quotes, some forms expand a tilde and others don't. */
	if (operand->parts && operand->parts->kind == PART_TEXT && *operand->parts->text == '~')
		pieces.items[0].value = (struct argument){.span = operand->span};
	return pieces;
}

static struct argument operand_value(struct reference *reference, const struct word *operand)
{
	const piece_list pieces = operand_pieces(reference, operand);
	const struct argument value =
		expand_joined_value(reference->expansion->prover, &pieces, reference->part->span);
	const bool is_plain = (value_traits(&value) & TRAITS_OF_EXCERPT) == TRAITS_OF_EXCERPT;
	bool has_quotes = false;

	VECTOR_EACH(piece, pieces) {
		reference->is_list |= piece->is_list;
		has_quotes |= piece->kind == PIECE_QUOTED;
	}
	/* Unquoted, its own quotes decide where it is split, which a single value can't say. */
	if (reference->part->quoting == QUOTE_NONE &&
	    (!is_plain || (has_quotes && !(value.text && *value.text)))) {
		struct argument blurred = value_blurred(&value, TRAITS_OF_PARTS);
		blurred.many = true;
		return blurred;
	}
	return value.many ? value_blurred(&value, TRAITS_OF_PARTS) : value;
}

/* Whether ${name-word} and its like take the parameter to be missing. */
static enum truth is_missing(const struct reference *reference)
{
	const struct argument *value = &reference->value;

	if (reference->is_unset)
		return TRUTH_YES;
	if (!value->text)
		return TRUTH_MAYBE;
	return reference->parameter->colon && !*value->text ? TRUTH_YES : TRUTH_NO;
}

static struct argument either(struct reference *reference, const struct argument *if_missing,
                              const struct argument *if_present)
{
	const enum truth missing = is_missing(reference);

	if (missing != TRUTH_MAYBE)
		return missing == TRUTH_YES ? *if_missing : *if_present;
	return value_join(reference->expansion->prover->arena, if_missing, if_present);
}

static void assign_fallback(struct reference *reference, struct argument value)
{
	struct expansion *expansion = reference->expansion;
	struct prover *prover = expansion->prover;
	const char *name = reference->parameter->name;

	/* bash may evaluate arithmetic after the words to its right: [[ i -eq ${i:=…} ]]. */
	if (table_get(&prover->counted, name, strlen(name)) &&
	    !(value_traits(&value) & TRAIT_INTEGER))
		prover_unproven(prover, reference->part->span, REASON_RUNS_CODE,
		                "arithmetic can run commands, and may read %s after this", name);
	expansion->world = world_join(
		prover->arena, expansion->world,
		variable_assign(prover, expansion->world, name, &value, reference->part->span));
}

static struct argument with_fallback(struct reference *reference)
{
	struct expansion *expansion = reference->expansion;
	const struct parameter *parameter = reference->parameter;
	const struct argument operand = operand_value(reference, parameter->first);
	const struct argument empty = argument_from("", reference->part->span);

	if (parameter->form == PARAMETER_ALTERNATIVE)
		return either(reference, &empty, &operand);
	const struct argument result = either(reference, &operand, &reference->value);
	if (parameter->form == PARAMETER_DEFAULT || is_missing(reference) == TRUTH_NO)
		return result;
	const bool is_variable = text_is_name(parameter->name) && !parameter->subscript;
	if (parameter->form == PARAMETER_ASSIGN && !is_variable)
		prover_unproven(expansion->prover, reference->part->span, REASON_CONSTRUCT,
		                "shells differ on what this form of ${…} assigns to");
	if (parameter->form == PARAMETER_ERROR || !is_variable) {
		run_may_abort(expansion->prover, expansion->world);
		return reference->value;
	}
	const struct argument kept = value_blurred(&result, TRAITS_OF_PARTS | TRAIT_INTEGER);
	assign_fallback(reference, kept);
	return result;
}

/* NULL if the answer may differ among shells or locales. */
static const char *trimmed(const struct reference *reference, const char *text, const char *pattern)
{
	struct arena *arena = reference->expansion->prover->arena;
	const bool from_start = reference->parameter->form == PARAMETER_TRIM_PREFIX;
	const size_t length = strlen(text);

	if (length > MAX_TRIMMED || strlen(pattern) > MAX_TRIMMED || strstr(text, RANDOM_LETTERS))
		return NULL;
	reference->expansion->prover->steps += length * (length + strlen(pattern)) / 512;
	for (size_t i = 0; i <= length; i++) {
		const size_t cut = reference->parameter->doubled ? length - i : i;
		const char *candidate =
			from_start ? arena_strndup(arena, text, cut) : text + length - cut;
		const enum truth truth = wildcard_match(arena, pattern, candidate, CASE_EXACT);
		if (truth == TRUTH_MAYBE)
			return NULL;
		if (truth == TRUTH_YES)
			return from_start ? text + cut : arena_strndup(arena, text, length - cut);
	}
	return text;
}

static const char *replaced(const struct reference *reference, const char *text,
                            const char *pattern, const char *replacement)
{
	struct buffer out = {.arena = reference->expansion->prover->arena};

	if (!replacement || strpbrk(replacement, "&\\") || !*pattern || strchr("#%", *pattern) ||
	    strchr(pattern, '[') || wildcard_is_present(pattern) || strstr(text, RANDOM_LETTERS) ||
	    strlen(text) + strlen(replacement) > MAX_TRIMMED)
		return NULL;
	const char *wanted = wildcard_unescaped(out.arena, pattern);
	for (const char *at; (at = strstr(text, wanted));) {
		buffer_add(&out, text, (size_t)(at - text));
		buffer_add_text(&out, replacement);
		text = at + strlen(wanted);
		if (!reference->parameter->doubled)
			break;
	}
	buffer_add_text(&out, text);
	return buffer_text(&out);
}

static struct argument edited(struct reference *reference)
{
	struct prover *prover = reference->expansion->prover;
	const piece_list pieces = operand_pieces(reference, reference->parameter->first);
	const char *pattern = expand_pattern(prover, &pieces);
	const bool replaces = reference->parameter->form == PARAMETER_REPLACE;
	const struct argument replacement = operand_value(reference, reference->parameter->second);
	const struct argument unknown =
		value_blurred(&reference->value, TRAITS_OF_EXCERPT & value_traits(&replacement));
	const string_list texts = value_texts(prover->arena, &reference->value);
	string_list results = {0};

	if (!pattern || reference->value.many)
		return unknown;
	VECTOR_EACH(text, texts) {
		const char *result = replaces
		                             ? replaced(reference, *text, pattern, replacement.text)
		                             : trimmed(reference, *text, pattern);
		if (!result || !prover_step(prover, unknown.span))
			return unknown;
		VECTOR_PUSH(prover->arena, results, result);
	}
	return results.count ? value_of_texts(results, unknown.span) : unknown;
}

static struct argument substring(struct reference *reference)
{
	const struct word *operands[] = {reference->parameter->first, reference->parameter->second};

	for (size_t i = 0; i < COUNT_OF(operands); i++)
		if (operands[i])
			expand_arithmetic(reference->expansion, operands[i]);
	/* ${@:0} takes in $0, which the traits leave out. */
	return value_blurred(&reference->value,
	                     strchr("@*", *reference->parameter->name) ? 0 : TRAITS_OF_EXCERPT);
}

static struct argument apply_form(struct reference *reference)
{
	switch (reference->parameter->indirect ? PARAMETER_INVALID : reference->parameter->form) {
	case PARAMETER_PLAIN:
		return reference->value;
	case PARAMETER_LENGTH:
		reference->is_list = false;
		return (struct argument){.traits = TRAITS_OF_NUMBER | TRAIT_NO_DASH};
	case PARAMETER_DEFAULT:
	case PARAMETER_ASSIGN:
	case PARAMETER_ERROR:
	case PARAMETER_ALTERNATIVE:
		return with_fallback(reference);
	case PARAMETER_TRIM_PREFIX:
	case PARAMETER_TRIM_SUFFIX:
	case PARAMETER_REPLACE:
		return edited(reference);
	case PARAMETER_SUBSTRING:
		return substring(reference);
	case PARAMETER_UPPER:
	case PARAMETER_LOWER:
	case PARAMETER_TOGGLE:
		operand_pieces(reference, reference->parameter->first);
		return value_blurred(&reference->value, TRAITS_OF_PARTS);
	default:
		operand_pieces(reference, reference->parameter->first);
		operand_pieces(reference, reference->parameter->second);
		prover_unproven(reference->expansion->prover, reference->part->span,
		                REASON_CONSTRUCT,
		                "this form of ${…} can read any variable, or run what one holds");
		reference->expansion->prover->proof->complete = false;
		return (struct argument){0};
	}
}

/* zsh neither splits nor matches a parameter, but drops it if it is empty. */
static void keep_whole(struct piece *piece)
{
	if (piece->value.text && !*piece->value.text)
		return;
	bool may_be_empty = !value_is_known(&piece->value);
	VECTOR_EACH(choice, piece->value.choices)
		may_be_empty |= !**choice;
	if (piece->value.many && !piece->is_list)
		piece->value = value_blurred(&piece->value, TRAITS_OF_PARTS);
	piece->is_list |= may_be_empty || !value_is_known(&piece->value);
	piece->value.many |= may_be_empty;
	piece->kind = PIECE_QUOTED;
}

/* zsh fails on an open bracket in a pattern; bash 5.2 on a substitution, in a here-document. */
static bool is_simple_pattern(const struct word *word)
{
	for (const struct part *part = word ? word->parts : NULL; part; part = part->next)
		if (part->kind == PART_TEXT
		            ? strpbrk(part->text, "[(") != NULL
		            : part->kind != PART_PARAMETER || part->parameter->first)
			return false;
	return true;
}

/* Only the commonest forms are known to be no error in any shell. */
static bool may_be_error(const struct parameter *parameter)
{
	const bool is_odd = parameter->subscript || strchr("@*#?$!-", *parameter->name);

	switch (parameter->form) {
	case PARAMETER_PLAIN:
		return parameter->subscript != NULL;
	case PARAMETER_LENGTH:
	case PARAMETER_DEFAULT:
	case PARAMETER_ASSIGN:
	case PARAMETER_ERROR: /* with_fallback() knows when */
	case PARAMETER_ALTERNATIVE:
		return is_odd;
	case PARAMETER_TRIM_PREFIX:
	case PARAMETER_TRIM_SUFFIX:
	case PARAMETER_REPLACE:
		return is_odd || !is_simple_pattern(parameter->first) ||
		       !is_simple_pattern(parameter->second);
	default:
		return true;
	}
}

/* The value is taken before the subscript and the operands are expanded, or after, or both. */
static void check_own_value(struct expansion *expansion, const struct part *part,
                            const struct world *before)
{
	const char *name = part->parameter->name;

	if (expansion->world == before || part->parameter->form == PARAMETER_ASSIGN)
		return;
	const struct binding *old = world_variable(before, name),
			     *new = world_variable(expansion->world, name);
	if (new && (!old || !value_equal(&old->value, &new->value)))
		prover_unproven(expansion->prover, part->span, REASON_CONSTRUCT,
		                "this assigns to %s while it is being expanded", name);
}

struct piece expand_parameter(struct expansion *expansion, const struct part *part)
{
	struct reference reference = {
		.expansion = expansion, .part = part, .parameter = part->parameter};
	struct piece piece = {.kind = part->quoting == QUOTE_NONE ? PIECE_EXPANDED : PIECE_QUOTED};
	const struct world *at_start = expansion->world;

	read_value(&reference);
	if (reference.is_unset) /* an error under set -u */
		run_may_abort(expansion->prover, expansion->world);
	const struct world *before = expansion->world;
	piece.value = apply_form(&reference);
	if (part->parameter->subscript)
		expand_check_subscript(expansion, before, part->span);
	check_own_value(expansion, part, at_start);
	if (may_be_error(part->parameter))
		run_may_abort(expansion->prover, expansion->world);
	piece.value.span = part->span;
	piece.is_list = reference.is_list;
	if (piece.is_list && piece.value.text)
		piece.value = value_blurred(&piece.value, TRAITS_OF_PARTS);
	piece.value.many |= piece.is_list;
	/* The wildcards that are typed in an operand do count in zsh. */
	if (expansion->prover->shell == SHELL_ZSH && piece.kind == PIECE_EXPANDED &&
	    (!part->parameter->first || value_is_known(&piece.value)))
		keep_whole(&piece);
	return piece;
}
