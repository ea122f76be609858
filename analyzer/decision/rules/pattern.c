#include "analyzer/decision/rules/pattern.h"

#include <stdlib.h>

static bool ends_with(const symbols *text, uint16_t symbol)
{
	return text->count && text->items[text->count - 1] == symbol;
}

/* The length of a ~ or $HOME at the start of the text; 0 if there is none. */
static size_t home_length(const char *text, char quote, bool starts_word)
{
	static const char *const candidates[] = {"~", "$HOME", "${HOME}"};

	for (size_t i = quote || !starts_word; quote != '\'' && i < COUNT_OF(candidates); i++)
		if (*text == *candidates[i] && text_starts_with(text, candidates[i]) &&
		    strchr("/ \t\"*", text[strlen(candidates[i])]))
			return strlen(candidates[i]);
	return 0;
}

static void add_text(struct arena *arena, symbols *out, const char *text)
{
	for (; *text; text++)
		VECTOR_PUSH(arena, *out, (unsigned char)*text);
}

static symbols read_words(struct arena *arena, const char *text, uint16_t star)
{
	symbols words = {ARENA_ARRAY(arena, uint16_t, strlen(text) + 1), 0, strlen(text) + 1};
	bool pending_break = false, started = false;

	for (char quote = 0; *text; text++) {
		uint16_t symbol = (unsigned char)*text;
		if (!quote && strchr(" \t\n", *text)) {
			pending_break = started;
			continue;
		}
		const size_t home = home_length(text, quote, pending_break || !started);
		if (pending_break)
			VECTOR_PUSH(arena, words, SYMBOL_BREAK);
		pending_break = false;
		started = true;
		const char *folder = home ? getenv("HOME") : NULL;
		if (folder) {
			add_text(arena, &words, folder);
			text += home - 1;
			continue;
		}
		if (quote ? *text == quote
		          : (*text == '\'' || *text == '"') && strchr(text + 1, *text)) {
			quote = (char)(quote ? 0 : *text);
			continue;
		}
		if (*text == '\\' && text[1] && quote != '\'' &&
		    (!quote || strchr("\"\\$`*", text[1])))
			symbol = (unsigned char)*++text;
		else if (*text == '*' && quote != '\'')
			symbol = star;
		VECTOR_PUSH(arena, words, symbol);
	}
	return words;
}

symbols pattern_read(struct arena *arena, const char *text)
{
	return read_words(arena, text, SYMBOL_STAR);
}

symbols pattern_subject_read(struct arena *arena, const char *text)
{
	return read_words(arena, text, '*');
}

bool pattern_may_start_with(const symbols *pattern, const char *name)
{
	VECTOR_EACH(symbol, *pattern) {
		if (*symbol >= SYMBOL_BREAK)
			return *symbol == SYMBOL_STAR || !*name || *name == ' ';
		if (*symbol != (unsigned char)*name++)
			return false;
	}
	return !*name;
}

bool pattern_has_word(const symbols *pattern, size_t index, const char *text)
{
	size_t at = 0;

	for (; index && at < pattern->count; at++)
		index -= pattern->items[at] == SYMBOL_BREAK;
	for (; at < pattern->count && pattern->items[at] != SYMBOL_BREAK; at++)
		if (pattern->items[at] != (unsigned char)*text++)
			return false;
	return !*text;
}

bool pattern_has_operator(const symbols *pattern)
{
	VECTOR_EACH(symbol, *pattern)
		if (*symbol < SYMBOL_BREAK && strchr("|&;<>", *symbol))
			return true;
	return false;
}

static bool holds(const symbols *text, const uint16_t *part, size_t length)
{
	for (size_t i = 0; i + length <= text->count; i++)
		if (memcmp(text->items + i, part, length * sizeof *part) == 0)
			return true;
	return false;
}

bool pattern_has_star_in_folder(const symbols *pattern)
{
	return holds(pattern, (const uint16_t[]){'/', SYMBOL_STAR}, 2);
}

bool pattern_holds_parent_folder(const symbols *text)
{
	return holds(text, (const uint16_t[]){'/', '.', '.'}, 3);
}

symbols pattern_joined(struct arena *arena, symbols text, bool between_stars)
{
	symbols joined = {0};

	if (between_stars)
		VECTOR_PUSH(arena, joined, SYMBOL_STAR);
	VECTOR_EACH(symbol, text)
		if (*symbol != SYMBOL_BREAK && *symbol != ' ')
			VECTOR_PUSH(arena, joined, *symbol);
	if (between_stars)
		VECTOR_PUSH(arena, joined, SYMBOL_STAR);
	return joined;
}

size_t pattern_fixed_words(const symbols *pattern)
{
	size_t words = 0;

	VECTOR_EACH(symbol, *pattern) {
		if (*symbol == SYMBOL_STAR)
			return words;
		words += *symbol == SYMBOL_BREAK;
	}
	return SIZE_MAX;
}

symbols pattern_without_folder(symbols pattern)
{
	size_t start = 0;

	for (size_t i = 0; i < pattern.count && pattern.items[i] != SYMBOL_BREAK; i++) {
		if (pattern.items[i] == SYMBOL_STAR)
			return pattern;
		if (pattern.items[i] == '/')
			start = i + 1;
	}
	return (symbols){pattern.items + start, pattern.count - start, 0};
}

void pattern_subject_add(struct arena *arena, symbols *subject, const char *word)
{
	if (subject->count)
		VECTOR_PUSH(arena, *subject, SYMBOL_BREAK);
	if (word)
		add_text(arena, subject, word);
	else
		VECTOR_PUSH(arena, *subject, SYMBOL_UNKNOWN);
}

/* Unknown text may be no word at all, so the breaks beside it are left for it to stand for. */
static bool is_absorbed(const symbols *subject, size_t at)
{
	return subject->items[at] == SYMBOL_BREAK &&
	       ((at > 0 && subject->items[at - 1] == SYMBOL_UNKNOWN) ||
	        (at + 1 < subject->count && subject->items[at + 1] == SYMBOL_UNKNOWN));
}

static bool same(uint16_t wanted, uint16_t given, enum reading reading)
{
	const bool blanks = (wanted == SYMBOL_BREAK || wanted == ' ') &&
	                    (given == SYMBOL_BREAK || given == ' ');

	return wanted == given || (reading != READ_STRICTLY && blanks);
}

/* Moves the set of reached places in the pattern over one symbol; false once it is empty. */
static bool advance(const symbols *pattern, bool *reached, uint16_t given, enum reading reading)
{
	bool any = false;

	for (size_t i = pattern->count + 1; i-- > 0;) {
		const bool stays =
			reached[i] && i < pattern->count && pattern->items[i] == SYMBOL_STAR;
		reached[i] = stays ||
		             (i && reached[i - 1] && same(pattern->items[i - 1], given, reading));
		any |= reached[i];
	}
	return any;
}

static void pass_stars(const symbols *pattern, bool *reached, bool everything)
{
	for (size_t i = 0; i < pattern->count; i++)
		reached[i + 1] |= reached[i] && (everything || pattern->items[i] == SYMBOL_STAR);
}

bool pattern_matches(struct arena *arena, const symbols *pattern, const symbols *subject,
                     enum reading reading)
{
	if (pattern->count && subject->count && pattern->items[0] < SYMBOL_BREAK &&
	    subject->items[0] < SYMBOL_BREAK && pattern->items[0] != subject->items[0])
		return false;

	bool *reached = ARENA_ARRAY(arena, bool, pattern->count + 1);
	reached[0] = true;
	pass_stars(pattern, reached, false);
	for (size_t at = 0; at < subject->count; at++) {
		const bool anything =
			reading == READ_FEARFULLY && subject->items[at] == SYMBOL_UNKNOWN;
		if (reading == READ_FEARFULLY && is_absorbed(subject, at))
			continue;
		if (!anything && !advance(pattern, reached, subject->items[at], reading))
			return false;
		pass_stars(pattern, reached, anything);
	}
	const bool open_ended = pattern->count > 2 && ends_with(pattern, SYMBOL_STAR) &&
	                        pattern->items[pattern->count - 2] == SYMBOL_BREAK;
	return reached[pattern->count] || (open_ended && reached[pattern->count - 2]);
}
