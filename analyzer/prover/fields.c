/* Joins the pieces of a word: into one value, or into fields that are split and matched. */
#include "analyzer/prover/expand.h"
#include "analyzer/prover/match.h"
#include "analyzer/prover/run.h"

/* One text for each piece. */
struct spelling {
	const piece_list *pieces;
	size_t index; /* which of all the combinations of choices */
};

struct splitter {
	struct expansion *expansion;
	struct span span;
	argument_list *out;
	struct buffer pattern;
	bool started;
};

static size_t choice_count(const struct piece *piece)
{
	return piece->value.text ? 1 : piece->value.choices.count;
}

/* 0 if a piece is unknown, or if there are too many. */
static size_t count_spellings(const piece_list *pieces)
{
	size_t count = 1;

	VECTOR_EACH(piece, *pieces) {
		count *= piece->value.many && pieces->count > 1 ? 0 : choice_count(piece);
		if (count > MAX_WORDS)
			return 0;
	}
	return count;
}

static const char *next_text(struct spelling *spelling, const struct piece *piece)
{
	if (piece->value.text)
		return piece->value.text;
	const size_t index = spelling->index % piece->value.choices.count;
	spelling->index /= piece->value.choices.count;
	return piece->value.choices.items[index];
}

/* zsh splits what a substitution gives, but sees no wildcards in it. */
static bool is_literal(const struct prover *prover, const struct piece *piece)
{
	return piece->kind == PIECE_QUOTED ||
	       (piece->kind == PIECE_EXPANDED && prover->shell == SHELL_ZSH);
}

static void add_to_pattern(struct buffer *pattern, char byte, bool quoted)
{
	if (quoted && strchr("*?[]\\!^-", byte))
		buffer_add_char(pattern, '\\');
	buffer_add_char(pattern, byte);
}

/* Whether a backslash or an extended pattern counts depends on the shell's version and options. */
static bool has_doubtful_wildcard(const char *pattern)
{
	for (const char *at = pattern; (at = strchr(at, '(')); at++)
		if (at > pattern && strchr("@+!*?", at[-1]))
			return true;
	return strchr(pattern, '\\') != NULL;
}

const char *expand_pattern(struct prover *prover, const piece_list *pieces)
{
	struct buffer pattern = {.arena = prover->arena};

	VECTOR_EACH(piece, *pieces) {
		const char *text = piece->value.text;
		const bool quoted = is_literal(prover, piece);
		if (!text || (!quoted && strpbrk(text, "(\\")))
			return NULL;
		for (; *text; text++)
			add_to_pattern(&pattern, *text, quoted);
	}
	return buffer_text(&pattern);
}

static struct argument unknown_of_pieces(struct arena *arena, const piece_list *pieces,
                                         struct span span)
{
	struct argument joined = {
		.traits = TRAITS_OF_PARTS | (pieces->count == 1 ? TRAIT_INTEGER : 0), .span = span};
	struct buffer prefix = {.arena = arena};
	bool leading = true;

	VECTOR_EACH(piece, *pieces) {
		unsigned traits = value_traits(&piece->value);
		/* A dash after the start of a word makes no option. */
		if (prefix.length && (joined.traits & traits & TRAIT_NO_BLANK))
			traits |= TRAIT_NO_DASH;
		joined.traits &= traits;
		leading &= piece->value.text != NULL;
		if (leading)
			buffer_add_text(&prefix, piece->value.text);
	}
	joined.prefix = prefix.length ? buffer_text(&prefix) : NULL;
	return joined;
}

static bool fits(struct prover *prover, size_t length, struct span span)
{
	if (length > MAX_TEXT)
		prover_give_up(prover, span, "bytes in one value", MAX_TEXT);
	return !prover->exhausted;
}

struct argument expand_joined_value(struct prover *prover, const piece_list *pieces,
                                    struct span span)
{
	const size_t count = count_spellings(pieces);
	string_list texts = {0};
	size_t total = 0;

	if (pieces->count == 1 && !pieces->items[0].is_list) {
		struct argument only = pieces->items[0].value;
		only.span = span;
		return only;
	}
	if (!count || (pieces->count == 1 && pieces->items[0].is_list))
		return unknown_of_pieces(prover->arena, pieces, span);
	for (size_t i = 0; i < count; i++) {
		struct spelling spelling = {pieces, i};
		struct buffer text = {.arena = prover->arena};
		VECTOR_EACH(piece, *pieces) {
			buffer_add_text(&text, next_text(&spelling, piece));
			if (!fits(prover, total + text.length, span))
				return (struct argument){.span = span};
		}
		total += text.length;
		VECTOR_PUSH(prover->arena, texts, buffer_text(&text));
	}
	return value_of_texts(texts, span);
}

/* To other shells a slash ends the set, and the bracket is then an ordinary character. */
static bool may_have_slash_in_set(const char *pattern)
{
	for (; *pattern && *pattern != '['; pattern++)
		pattern += *pattern == '\\' && pattern[1];
	const char *slash = strchr(pattern, '/');
	return slash && strchr(slash, ']');
}

static void end_field(struct splitter *splitter)
{
	struct prover *prover = splitter->expansion->prover;
	const char *pattern = buffer_text(&splitter->pattern);

	if (!splitter->started)
		return;
	if (prover->shell == SHELL_ZSH && may_have_slash_in_set(pattern)) {
		prover_unproven(prover, splitter->span, REASON_CONSTRUCT,
		                "in zsh, a set in a wildcard may hold a slash");
		VECTOR_PUSH(prover->arena, *splitter->out,
		            (struct argument){.many = true, .span = splitter->span});
	} else if (wildcard_is_present(pattern)) {
		const struct argument matches =
			expand_wildcards(splitter->expansion, pattern, splitter->span);
		VECTOR_PUSH(prover->arena, *splitter->out, matches);
	} else {
		if (prover->shell == SHELL_ZSH && strchr(pattern, '['))
			run_may_abort(prover, splitter->expansion->world);
		VECTOR_PUSH(
			prover->arena, *splitter->out,
			argument_from(wildcard_unescaped(prover->arena, pattern), splitter->span));
	}
	splitter->pattern = (struct buffer){.arena = prover->arena};
	splitter->started = false;
}

static void split(struct expansion *expansion, struct spelling spelling, struct span span,
                  argument_list *out)
{
	struct prover *prover = expansion->prover;
	struct splitter splitter = {expansion, span, out, {.arena = prover->arena}, false};

	VECTOR_EACH(piece, *spelling.pieces) {
		const char *text = next_text(&spelling, piece);
		if (!fits(prover, splitter.pattern.length, span))
			return;
		if (piece->kind == PIECE_EXPANDED && (has_doubtful_wildcard(text) || *text == '('))
			prover_unproven(
				prover, span, REASON_CONSTRUCT,
				"shells differ on whether this unquoted value is a wildcard");
		splitter.started |= piece->kind == PIECE_QUOTED;
		for (; *text; text++) {
			if (piece->kind == PIECE_EXPANDED && strchr(BLANKS, *text)) {
				end_field(&splitter);
				continue;
			}
			add_to_pattern(&splitter.pattern, *text,
			               is_literal(prover, piece) || *text == '\\');
			splitter.started = true;
		}
	}
	end_field(&splitter);
}

static struct argument unknown_field(struct prover *prover, const piece_list *pieces,
                                     struct span span)
{
	struct argument field = unknown_of_pieces(prover->arena, pieces, span);
	bool splits = false, matches = false, may_vanish = true;

	VECTOR_EACH(piece, *pieces) {
		const unsigned traits = value_traits(&piece->value);
		splits |= piece->is_list ||
		          (piece->kind == PIECE_EXPANDED && !(traits & TRAIT_NO_BLANK));
		matches |= piece->kind != PIECE_QUOTED && !(traits & TRAIT_NO_WILDCARD);
		may_vanish &= piece->kind == PIECE_EXPANDED;
	}
	if (matches) {
		prover_unproven(
			prover, span, REASON_VALUE,
			"this isn't known until the command runs, and unquoted it may list any folder");
		return (struct argument){.many = true, .span = span};
	}
	field.many = splits || may_vanish;
	field.prefix = field.many ? NULL : field.prefix;
	return field;
}

/* The fields of all spellings as one argument, since which of them holds isn't known. */
static void add_any_spelling(struct expansion *expansion, const piece_list *pieces, size_t count,
                             struct span span, argument_list *out)
{
	struct prover *prover = expansion->prover;
	const struct argument *first = &pieces->items[0].value;
	struct argument any = {
		.many = first->many, .traits = first->traits & TRAIT_FOUND, .span = span};
	bool known = true;

	for (size_t i = 0; i < count && known; i++) {
		argument_list fields = {0};
		split(expansion, (struct spelling){pieces, i}, span, &fields);
		any.many |= fields.count != 1;
		VECTOR_EACH(field, fields) {
			const string_list texts = value_texts(prover->arena, field);
			prover_weigh(prover, field);
			any.many |= field->many;
			known &= texts.count > 0;
			VECTOR_EACH(text, texts)
				VECTOR_PUSH(prover->arena, any.choices, *text);
		}
		known &= prover_step(prover, span);
	}
	if (!known)
		any = (struct argument){.many = true, .span = span};
	if (!known || any.choices.count)
		VECTOR_PUSH(prover->arena, *out, any);
}

void expand_fields(struct expansion *expansion, const piece_list *pieces, struct span span,
                   argument_list *out)
{
	struct prover *prover = expansion->prover;
	const size_t count = count_spellings(pieces);

	if (!count)
		VECTOR_PUSH(prover->arena, *out, unknown_field(prover, pieces, span));
	else if (count == 1 && !(pieces->count == 1 && pieces->items[0].value.many))
		split(expansion, (struct spelling){pieces, 0}, span, out);
	else
		add_any_spelling(expansion, pieces, count, span, out);
}
