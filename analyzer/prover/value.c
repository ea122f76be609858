#include "analyzer/prover/value.h"

#include <ctype.h>

/* Two sets of texts that would make a larger one than this give an unknown value, so loops end. */
enum { MAX_JOINED_TEXTS = 4 };

const char value_of_process_substitution[] = "/dev/fd/63";

string_list value_texts(struct arena *arena, const struct argument *value)
{
	if (!value->text)
		return value->choices;
	const char **only = ARENA_NEW(arena, const char *);
	*only = value->text;
	return (string_list){only, 1, 1};
}

bool value_is_known(const struct argument *value)
{
	return value->text || value->choices.count;
}

struct argument value_of_texts(string_list texts, struct span span)
{
	if (texts.count == 1)
		return argument_from(texts.items[0], span);
	return (struct argument){.choices = texts, .span = span};
}

bool text_is_name(const char *text)
{
	if (!isalpha((unsigned char)*text) && *text != '_')
		return false;
	while (isalnum((unsigned char)*text) || *text == '_')
		text++;
	return !*text;
}

unsigned text_traits(const char *text)
{
	const char *digits = text + (*text == '-');
	unsigned traits = TRAITS_OF_PARTS;

	if (strpbrk(text, "*?[\\("))
		traits &= ~(unsigned)TRAIT_NO_WILDCARD;
	if (strpbrk(text, BLANKS))
		traits &= ~(unsigned)TRAIT_NO_BLANK;
	if (*digits && !digits[strspn(digits, "0123456789")])
		traits |= TRAIT_INTEGER;
	for (const char *word = text; *word; word += strspn(word, BLANKS)) {
		const size_t length = strcspn(word, BLANKS);
		if (*word == '-')
			traits &= ~(unsigned)TRAIT_NO_DASH;
		if (memchr(word, '/', length) ||
		    (length && length <= 2 && strspn(word, ".") == length))
			traits &= ~(unsigned)TRAIT_NO_PATH;
		word += length;
	}
	return traits;
}

static unsigned list_traits(const string_list *texts)
{
	unsigned traits = TRAITS_OF_PARTS | TRAIT_INTEGER;

	VECTOR_EACH(text, *texts)
		traits &= text_traits(*text);
	return traits;
}

static unsigned with_implied(unsigned traits)
{
	return traits & TRAIT_INTEGER ? traits | TRAIT_NO_WILDCARD | TRAIT_NO_PATH : traits;
}

unsigned value_traits(const struct argument *value)
{
	if (value->text)
		return text_traits(value->text);
	const unsigned traits =
		value->choices.count ? list_traits(&value->choices) : with_implied(value->traits);
	return traits & ~(unsigned)(TRAIT_FOUND | (value->many ? TRAIT_NO_BLANK : 0));
}

struct argument value_blurred(const struct argument *value, unsigned traits_kept)
{
	return (struct argument){.traits = value_traits(value) & traits_kept, .span = value->span};
}

struct argument value_as_text(const struct argument *value)
{
	return value->text == value_of_process_substitution ? value_blurred(value, TRAITS_OF_PARTS)
	                                                    : *value;
}

bool argument_may_be_option(const struct argument *argument)
{
	if (argument->text)
		return *argument->text == '-';
	VECTOR_EACH(choice, argument->choices)
		if (**choice == '-')
			return true;
	if (argument->choices.count)
		return false;
	if (argument->prefix && *argument->prefix)
		return *argument->prefix == '-';
	return !(argument->traits & TRAIT_NO_DASH);
}

static bool same_or_both_null(const char *left, const char *right)
{
	return left == right || (left && right && text_equal(left, right));
}

static bool same_lists(const string_list *left, const string_list *right)
{
	if (left->count != right->count)
		return false;
	for (size_t i = 0; left->items != right->items && i < left->count; i++)
		if (!text_equal(left->items[i], right->items[i]))
			return false;
	return true;
}

bool value_equal(const struct argument *left, const struct argument *right)
{
	return same_or_both_null(left->text, right->text) && left->many == right->many &&
	       same_or_both_null(left->prefix, right->prefix) && left->traits == right->traits &&
	       same_lists(&left->choices, &right->choices);
}

struct argument value_join(struct arena *arena, const struct argument *left,
                           const struct argument *right)
{
	struct argument joined = {.many = left->many || right->many, .span = left->span};

	if (value_equal(left, right))
		return *left;
	if (value_is_known(left) && value_is_known(right)) {
		const string_list sides[] = {value_texts(arena, left), value_texts(arena, right)};
		for (size_t side = 0; side < COUNT_OF(sides); side++)
			VECTOR_EACH(text, sides[side])
				if (joined.choices.count <= MAX_JOINED_TEXTS &&
				    !text_is_one_of(*text, joined.choices.items,
				                    joined.choices.count))
					VECTOR_PUSH(arena, joined.choices, *text);
		if (joined.choices.count <= MAX_JOINED_TEXTS)
			return joined;
		joined.choices = (string_list){0};
	}
	joined.traits = value_traits(left) & value_traits(right);
	return joined;
}

unsigned stream_traits(const struct stream *stream)
{
	const unsigned traits = stream->kind == STREAM_TEXT ? text_traits(stream->text)
	                        : stream->kind == STREAM_LINES
	                                ? list_traits(&stream->lines) & TRAITS_OF_PARTS
	                                : with_implied(stream->traits);

	/* Lines that a NUL ends run together when a shell captures them. */
	if (stream->kind == STREAM_LINES && stream->terminator != '\n')
		return 0;
	return traits & ~(unsigned)(TRAIT_NO_BLANK | TRAIT_FOUND);
}

struct stream stream_join(const struct stream *left, const struct stream *right)
{
	if (left->kind == right->kind && left->kind != STREAM_UNKNOWN &&
	    same_or_both_null(left->text, right->text) && left->terminator == right->terminator &&
	    same_lists(&left->lines, &right->lines))
		return *left;
	return (struct stream){.traits = stream_traits(left) & stream_traits(right)};
}

struct stream stream_or_nothing(const struct stream *stream)
{
	return stream->kind == STREAM_TEXT ? (struct stream){.traits = stream_traits(stream)}
	                                   : *stream;
}

struct stream stream_mix(const struct stream *left, const struct stream *right)
{
	return (struct stream){.traits = stream_traits(left) & stream_traits(right) &
	                                 TRAITS_OF_PARTS};
}

bool stream_lines(struct arena *arena, const struct stream *stream, char terminator,
                  string_list *lines)
{
	*lines = (string_list){0};
	if (stream->kind == STREAM_LINES && stream->terminator == terminator)
		*lines = stream->lines;
	if (stream->kind != STREAM_TEXT || terminator != '\n' ||
	    !text_ends_with(stream->text, "\n"))
		return lines->count > 0;
	for (const char *line = stream->text; *line;) {
		const size_t length = strcspn(line, "\n");
		VECTOR_PUSH(arena, *lines, arena_strndup(arena, line, length));
		line += length + 1;
	}
	return true;
}
