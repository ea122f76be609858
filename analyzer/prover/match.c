#include "analyzer/prover/match.h"

#include "analyzer/prover/value.h"

#include <ctype.h>
#include <limits.h>

static bool is_ascii(const char *text)
{
	for (; *text; text++)
		if (*text & 0x80)
			return false;
	return true;
}

/* An unescaped [ that something could close. */
static const char *first_set(const char *pattern)
{
	for (; *pattern; pattern++) {
		if (*pattern == '\\' && pattern[1])
			pattern++;
		else if (*pattern == '[')
			return strchr(pattern, ']') ? pattern : NULL;
	}
	return NULL;
}

bool wildcard_is_present(const char *pattern)
{
	for (const char *at = pattern; *at; at++) {
		if (*at == '\\' && at[1])
			at++;
		else if (*at == '*' || *at == '?')
			return true;
	}
	return first_set(pattern) != NULL;
}

const char *wildcard_unescaped(struct arena *arena, const char *pattern)
{
	struct buffer out = {.arena = arena};

	for (; *pattern; pattern++) {
		pattern += *pattern == '\\' && pattern[1];
		buffer_add_char(&out, *pattern);
	}
	return buffer_text(&out);
}

enum set_reading { SETS_EXACT, SETS_UP_TO_CASE, SETS_VARY };

/* A range of letters takes in the other case in some locales; classes and ^ differ among shells. */
static enum set_reading how_sets_read(const char *set)
{
	enum set_reading reading = SETS_EXACT;

	if (strchr(set, '\\') || strchr(set, '^') || strstr(set, "[]") || strstr(set, "[!]") ||
	    !is_ascii(set))
		return SETS_VARY;
	for (bool inside = false; *set; set++) {
		if (inside && *set == '[')
			return SETS_VARY;
		inside = *set == '[' || (inside && *set != ']');
		if (!inside || *set != '-' || set[-1] == '[' || set[1] == ']')
			continue;
		const int low = (unsigned char)set[-1], high = (unsigned char)set[1];
		if (low > high)
			return SETS_VARY;
		if ((islower(low) && islower(high)) || (isupper(low) && isupper(high)))
			reading = SETS_UP_TO_CASE;
		else if (!isdigit(low) || !isdigit(high))
			return SETS_VARY;
	}
	return reading;
}

/* A pattern that matches at least as much: a star for each ?, and for all from the first set on. */
static const char *loosened(struct arena *arena, const char *pattern, const char *set)
{
	struct buffer out = {.arena = arena};

	for (; *pattern; pattern++) {
		if (pattern == set) {
			buffer_add_char(&out, '*');
			pattern = strrchr(set, ']');
		} else if (*pattern == '\\' && pattern[1]) {
			buffer_add(&out, pattern++, 2);
		} else {
			buffer_add(&out, *pattern == '?' ? "*" : pattern, 1);
		}
	}
	return buffer_text(&out);
}

static enum truth maybe_if(bool possible)
{
	return possible ? TRUTH_MAYBE : TRUTH_NO;
}

enum truth wildcard_match(struct arena *arena, const char *pattern, const char *name,
                          enum path_case folding)
{
	/* A walk may match thousands of names. */
	if (strnlen(pattern, PATH_MAX / 4) == PATH_MAX / 4)
		return TRUTH_MAYBE;
	const char *set = first_set(pattern);
	const enum set_reading reading = set ? how_sets_read(set) : SETS_EXACT;
	const bool plain = is_ascii(name) && is_ascii(pattern);

	if (strstr(name, RANDOM_LETTERS) || strstr(pattern, RANDOM_NAME) ||
	    (!plain && folding == CASE_FOLDED))
		return TRUTH_MAYBE;
	if (reading == SETS_VARY || (!plain && (set || strchr(pattern, '?'))))
		return maybe_if(path_name_matches(loosened(arena, pattern, set), name, folding));
	if (reading == SETS_UP_TO_CASE || (set && folding == CASE_FOLDED))
		return maybe_if(path_name_matches(pattern, name, CASE_FOLDED));
	return path_name_matches(pattern, name, folding) ? TRUTH_YES : TRUTH_NO;
}
