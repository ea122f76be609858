/* The parts of a word: tildes, substitutions, and the way from there to arguments. */
#include "analyzer/prover/expand.h"

#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

static bool is_typed(const struct part *part)
{
	return part && part->kind == PART_TEXT && part->quoting == QUOTE_NONE;
}

static struct argument captured(struct arena *arena, const struct stream *output, struct span span)
{
	if (output->kind == STREAM_LINES && output->terminator == '\n' && output->lines.count)
		return (struct argument){.choices = output->lines,
		                         .many = true,
		                         .traits = output->traits & TRAIT_FOUND,
		                         .span = span};
	if (output->kind != STREAM_TEXT)
		return (struct argument){.traits = stream_traits(output), .span = span};
	size_t length = strlen(output->text);
	while (length && output->text[length - 1] == '\n')
		length--;
	return argument_from(arena_strndup(arena, output->text, length), span);
}

static struct argument substitute_command(struct expansion *expansion, const struct part *part)
{
	struct prover *prover = expansion->prover;
	const world_set worlds = worlds_of(prover->arena, expansion->world);
	const bool output_used = prover->output_used;
	const size_t revision = prover->tree.revision;
	struct input *const input = prover->input, rest = {.is_pipe = input->is_pipe};

	/* The one that really comes first may have read a part of the input. */
	if (expansion->unordered)
		prover->input = &rest;
	prover->output_used = true;
	const struct stream output = run_subshell(prover, part->command, &worlds);
	prover->input = input;
	if (rest.being_read || rest.was_lost)
		input_lose(input);
	prover->output_used = output_used;
	prover->has_background |= expansion->unordered && revision != prover->tree.revision;
	return captured(prover->arena, &output, part->span);
}

static struct argument substitute_process(struct expansion *expansion, const struct part *part)
{
	const world_set worlds = worlds_of(expansion->prover->arena, expansion->world);

	run_in_background(expansion->prover, part->command, &worlds);
	return (struct argument){.traits = TRAIT_NO_WILDCARD | TRAIT_NO_BLANK | TRAIT_NO_DASH,
	                         .span = part->span};
}

static struct piece expand_part(struct expansion *expansion, const struct part *part)
{
	struct piece piece = {.kind = part->quoting == QUOTE_NONE ? PIECE_EXPANDED : PIECE_QUOTED,
	                      .value.span = part->span};

	switch (part->kind) {
	case PART_TEXT:
		piece.kind = is_typed(part) ? PIECE_TYPED : PIECE_QUOTED;
		piece.value.text = part->text;
		break;
	case PART_PARAMETER:
		piece = expand_parameter(expansion, part);
		break;
	case PART_COMMAND:
		piece.value = substitute_command(expansion, part);
		break;
	case PART_ARITHMETIC:
		piece = (struct piece){PIECE_QUOTED, expand_arithmetic(expansion, part->word),
		                       false};
		break;
	case PART_PROCESS_IN:
	case PART_PROCESS_OUT:
		piece = (struct piece){PIECE_QUOTED, substitute_process(expansion, part), false};
		break;
	case PART_EXTGLOB:
	case PART_ARRAY:
		for (const struct word *word = part->word; word; word = word->next)
			expand_pieces(expansion, word);
		if (part->kind == PART_ARRAY)
			prover_unproven(expansion->prover, part->span, REASON_CONSTRUCT,
			                "an array is followed only in a plain assignment");
		break;
	}
	if (part->quoting == QUOTE_LOCALE)
		prover_unproven(expansion->prover, part->span, REASON_CONSTRUCT,
		                "$\"…\" is replaced by its translation");
	expansion->prover->unknown_values += !value_is_known(&piece.value);
	prover_weigh(expansion->prover, &piece.value);
	return piece;
}

/* The length of NAME= at the start of a word, or 0. */
static size_t assignment_length(const struct word *word)
{
	static const char name_letters[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
	const size_t length = is_typed(word->parts) ? strspn(word->parts->text, name_letters) : 0;

	return length && word->parts->text[length] == '=' ? length + 1 : 0;
}

/* A ~ or = that some shells expand, or whose folder isn't known: ~user, a=~, a:~. */
static bool has_doubtful_tilde(const struct prover *prover, const struct word *word, bool is_value)
{
	const bool in_zsh = prover->shell == SHELL_ZSH;
	const bool assigns =
		is_value || (is_typed(word->parts) && *word->parts->text != '-' &&
	                     (assignment_length(word) || strpbrk(word->parts->text, "[+")));
	bool leading = true;

	for (const struct part *part = word->parts; part; part = part->next) {
		if (is_typed(part)) {
			const char *text = part->text;
			const bool is_home = part == word->parts &&
			                     (text[1] == '/' || (!text[1] && !part->next));
			if (leading && *text == '~' && !is_home && (in_zsh || part == word->parts))
				return true;
			if (leading && in_zsh && *text == '=' && (text[1] || part->next))
				return true;
			if (assigns && (strstr(text, ":~") || strstr(text, "=~")))
				return true;
		}
		leading &= part->kind != PART_TEXT || !part->length;
	}
	return false;
}

static piece_list pieces_of(struct expansion *expansion, const struct word *word, bool is_value)
{
	struct prover *prover = expansion->prover;
	piece_list pieces = {0};

	if (has_doubtful_tilde(prover, word, is_value)) {
		VECTOR_PUSH(prover->arena, pieces, (struct piece){.value.span = word->span});
		if (prover->shell == SHELL_ZSH)
			run_may_abort(prover, expansion->world);
	}
	for (const struct part *part = word->parts; part && !prover->exhausted; part = part->next) {
		struct piece piece = expand_part(expansion, part);
		if (!pieces.count && is_typed(part) && *part->text == '~') {
			VECTOR_PUSH(prover->arena, pieces,
			            (struct piece){.value = variable_home(prover, expansion->world,
			                                                  part->span)});
			piece.value.text++;
		}
		VECTOR_PUSH(prover->arena, pieces, piece);
	}
	return pieces;
}

piece_list expand_pieces(struct expansion *expansion, const struct word *word)
{
	return pieces_of(expansion, word, true);
}

struct argument expand_value(struct expansion *expansion, const struct word *word)
{
	const piece_list pieces = expand_pieces(expansion, word);

	return expand_joined_value(expansion->prover, &pieces, word->span);
}

static void add_fields(struct expansion *expansion, piece_list pieces, struct span span,
                       argument_list *out)
{
	/* Lines that are captured and then quoted are one word. */
	VECTOR_EACH(piece, pieces)
		if (piece->value.many && piece->kind == PIECE_QUOTED && !piece->is_list)
			piece->value = value_blurred(&piece->value, TRAITS_OF_PARTS);
	expand_fields(expansion, &pieces, span, out);
}

static bool add_positional(struct expansion *expansion, const struct part *part, argument_list *out)
{
	const struct parameter *parameter = part->parameter;
	const argument_list *positional = expansion->world->positional;

	if (!positional || part->quoting != QUOTE_DOUBLE || !text_equal(parameter->name, "@") ||
	    parameter->form != PARAMETER_PLAIN || parameter->indirect)
		return false;
	/* The first is $0. */
	for (size_t i = 1; i < positional->count && prover_step(expansion->prover, part->span);
	     i++) {
		VECTOR_PUSH(expansion->prover->arena, *out, positional->items[i]);
		out->items[out->count - 1].span = part->span;
	}
	return true;
}

/* Words of one part that need no joining: nearly all that people type. */
static bool add_lone_part(struct expansion *expansion, const struct word *word, argument_list *out)
{
	const struct part *part = word->parts;
	const char *text = value_of_process_substitution;

	if (!part || part->next || part->quoting == QUOTE_LOCALE)
		return false;
	if (part->kind == PART_PARAMETER)
		return add_positional(expansion, part, out);
	if (part->kind == PART_PROCESS_IN || part->kind == PART_PROCESS_OUT)
		substitute_process(expansion, part);
	else if (part->kind != PART_TEXT ||
	         (is_typed(part) && (strpbrk(part->text, "{*?[~") || *part->text == '=')))
		return false;
	else
		text = part->text;
	VECTOR_PUSH(expansion->prover->arena, *out, argument_from(text, word->span));
	prover_weigh(expansion->prover, &out->items[out->count - 1]);
	return true;
}

static void expand_to_arguments(struct expansion *expansion, const struct word *word,
                                bool also_whole, argument_list *out)
{
	struct prover *prover = expansion->prover;

	if (add_lone_part(expansion, word, out))
		return;
	const word_list words = expand_braces(prover, word);
	for (size_t i = 0; i < words.count && !prover->exhausted; i++) {
		const piece_list pieces = pieces_of(expansion, words.items[i], false);
		add_fields(expansion, pieces, word->span, out);
		if (!also_whole)
			continue;
		const struct argument whole = expand_joined_value(prover, &pieces, word->span);
		if (!out->count || !value_equal(&whole, &out->items[out->count - 1]))
			VECTOR_PUSH(prover->arena, *out,
			            whole.many ? value_blurred(&whole, 0) : whole);
	}
}

void expand_word(struct expansion *expansion, const struct word *word, argument_list *out)
{
	expand_to_arguments(expansion, word, false, out);
}

void expand_target(struct expansion *expansion, const struct word *word, argument_list *out)
{
	expand_to_arguments(expansion, word, true, out);
}

void expand_declaration(struct expansion *expansion, const struct word *word, argument_list *out)
{
	struct prover *prover = expansion->prover;
	const size_t length = assignment_length(word);

	if (!length) {
		expand_word(expansion, word, out);
		return;
	}
	if (expand_braces(prover, word).items[0] != word)
		prover_unproven(prover, word->span, REASON_CONSTRUCT,
		                "shells differ on braces in a declaration");
	struct part rest = *word->parts;
	rest.text += length;
	rest.length -= length;
	const struct word value = {word->span, rest.length ? &rest : rest.next, NULL};
	const piece_list after = expand_pieces(expansion, &value);
	piece_list pieces = {0};

	VECTOR_PUSH(prover->arena, pieces,
	            (struct piece){
			    .value.text = arena_strndup(prover->arena, word->parts->text, length)});
	VECTOR_EACH(piece, after)
		VECTOR_PUSH(prover->arena, pieces, *piece);
	VECTOR_PUSH(prover->arena, *out, expand_joined_value(prover, &pieces, word->span));
}
