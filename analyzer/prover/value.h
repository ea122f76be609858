/* What is known of a text or a stream, and what is still known when two possibilities meet. */
#pragma once

#include "analyzer/prover/call.h"

enum {
	TRAITS_OF_NUMBER = TRAIT_INTEGER | TRAIT_NO_WILDCARD | TRAIT_NO_BLANK | TRAIT_NO_PATH,
	/* Those that text keeps when it is joined to other text that has them. */
	TRAITS_OF_PARTS = TRAIT_NO_WILDCARD | TRAIT_NO_BLANK | TRAIT_NO_DASH | TRAIT_NO_PATH,
};

#define BLANKS " \t\n"
/* Stands for the letters that mktemp picks, in a name that is otherwise known. */
#define RANDOM_LETTERS "XXX"
/* Every such name holds this much of them. */
#define RANDOM_NAME RANDOM_LETTERS RANDOM_LETTERS
/* Stands, by its address, for the name of a process substitution: good as a path, not as text. */
extern const char value_of_process_substitution[];

/* The texts that a value can have: none if it is unknown. Not to be pushed to. */
string_list value_texts(struct arena *arena, const struct argument *value);
bool value_is_known(const struct argument *value);
struct argument value_of_texts(string_list texts, struct span span);
unsigned value_traits(const struct argument *value);
/* One unknown word with some of the value's traits. */
struct argument value_blurred(const struct argument *value, unsigned traits_kept);
/* For an argument that is printed, kept in a variable or made part of a name. */
struct argument value_as_text(const struct argument *value);
unsigned text_traits(const char *text);
bool text_is_name(const char *text);
bool value_equal(const struct argument *left, const struct argument *right);
struct argument value_join(struct arena *arena, const struct argument *left,
                           const struct argument *right);

unsigned stream_traits(const struct stream *stream);
/* One or the other. */
struct stream stream_join(const struct stream *left, const struct stream *right);
/* The same, unless its command fails before it has printed anything. */
struct stream stream_or_nothing(const struct stream *stream);
/* Any mixture of the two. */
struct stream stream_mix(const struct stream *left, const struct stream *right);
/* The lines of a stream, if they are known and end in `terminator`. */
bool stream_lines(struct arena *arena, const struct stream *stream, char terminator,
                  string_list *lines);

static inline struct stream stream_from(const char *text)
{
	return (struct stream){.kind = STREAM_TEXT, .text = text};
}
