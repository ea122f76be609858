#include "analyzer/decision/pattern.h"

static bool ends_with(const symbols *text, uint16_t symbol)
{
	return text->count && text->items[text->count - 1] == symbol;
}

symbols pattern_read(struct arena *arena, const char *text)
{
	symbols pattern = {ARENA_ARRAY(arena, uint16_t, strlen(text) + 1), 0, strlen(text) + 1};
	bool pending_break = false, started = false;

	for (char quote = 0; *text; text++) {
		uint16_t symbol = (unsigned char)*text;
		if (!quote && strchr(" \t\n", *text)) {
			pending_break = started;
			continue;
		}
		if (pending_break)
			pattern.items[pattern.count++] = SYMBOL_BREAK;
		pending_break = false;
		started = true;
		if (quote ? *text == quote
		          : (*text == '\'' || *text == '"') && strchr(text + 1, *text)) {
			quote = (char)(quote ? 0 : *text);
			continue;
		}
		if (*text == '\\' && text[1] && quote != '\'' &&
		    (!quote || strchr("\"\\$`*", text[1])))
			symbol = (unsigned char)*++text;
		else if (*text == '*' && quote != '\'')
			symbol = SYMBOL_STAR;
		pattern.items[pattern.count++] = symbol;
	}
	return pattern;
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

void subject_add(struct arena *arena, symbols *subject, const char *word)
{
	if (subject->count)
		VECTOR_PUSH(arena, *subject, SYMBOL_BREAK);
	if (!word)
		VECTOR_PUSH(arena, *subject, SYMBOL_UNKNOWN);
	for (; word && *word; word++)
		VECTOR_PUSH(arena, *subject, (unsigned char)*word);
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
