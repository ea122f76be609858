/*
 * The text of a Bash() rule against the words of one command. A pattern is read as the shell would
 * quote it; a bare * spans words, and a final " *" also matches no word at all.
 */
#pragma once

#include "analyzer/prover/proof.h"

/* Bytes, and the marks below. */
typedef VECTOR(uint16_t) symbols;

enum {
	SYMBOL_BREAK = 256, /* between two words */
	SYMBOL_STAR,        /* in a pattern */
	SYMBOL_UNKNOWN,     /* in a command: text that isn't known */
};

enum reading {
	READ_STRICTLY,  /* for allow rules: only a star stands for unknown text */
	READ_LOOSELY,   /* for deny rules: a space inside a word is also a break */
	READ_FEARFULLY, /* the same, and unknown text may be anything */
};

/* ~ and $HOME stand for the home folder, as they would in a command. */
symbols pattern_read(struct arena *arena, const char *text);
/* A command's text, read in the same way; but a star is only a star. */
symbols pattern_subject_read(struct arena *arena, const char *text);
/* False only if no command of this name can match. */
bool pattern_may_start_with(const symbols *pattern, const char *name);
/* Whether the word at this place is just this text. */
bool pattern_has_word(const symbols *pattern, size_t index, const char *text);
bool pattern_has_operator(const symbols *pattern);
/* Whether a star follows a slash, and so stands for names in one folder. */
bool pattern_has_star_in_folder(const symbols *pattern);
bool pattern_holds_parent_folder(const symbols *text);
/* Without the breaks between words; perhaps between two stars. */
symbols pattern_joined(struct arena *arena, symbols text, bool between_stars);
/* How many whole words stand before the first star; SIZE_MAX if there is none. */
size_t pattern_fixed_words(const symbols *pattern);
/* The same pattern with its program named without a folder. */
symbols pattern_without_folder(symbols pattern);

/* Adds a word to a command; NULL for one that isn't known. */
void pattern_subject_add(struct arena *arena, symbols *subject, const char *word);
bool pattern_matches(struct arena *arena, const symbols *pattern, const symbols *subject,
                     enum reading reading);
