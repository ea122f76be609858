#include "policy/foreign/script_regex.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_SIZE = 4096, MOST_DEPTH = 32, ANCHOR_SIZE = 128, EMPTY_LOOP_SIZE = 256 };

static bool add_escape(struct buffer *out, char letter, bool in_set)
{
	static const struct {
		char letter;
		const char *members;
	} classes[] = {{'d', "0-9"}, {'s', "[:space:]"}, {'w', "[:alnum:]_"}};

	for (size_t i = 0; i < COUNT_OF(classes); i++) {
		if (tolower((unsigned char)letter) != classes[i].letter)
			continue;
		const bool negated = letter != classes[i].letter;
		if (in_set)
			buffer_add_text(out, classes[i].members);
		else
			buffer_printf(out, "[%s%s]", negated ? "^" : "", classes[i].members);
		return !(in_set && negated);
	}
	if (!in_set && strchr(".[]()*+?{}|^$\\bB", letter))
		buffer_add_char(out, '\\');
	buffer_add_char(out, letter);
	return !isalnum((unsigned char)letter) || (!in_set && strchr("bB", letter));
}

/* POSIX has no escapes in a set: ] must come first, - last, and ^ anywhere but first. */
static const char *add_set(struct buffer *out, const char *at)
{
	const bool negated = *at == '^';
	const char *const first = at + negated;
	struct buffer plain = {.arena = out->arena};
	bool bracket = false, caret = false, dash = false;

	for (at = first; *at != ']' || at == first; at++) {
		const bool escaped = *at == '\\', at_edge = at == first || (*at && at[1] == ']');
		if (!*(at += escaped) || (!escaped && text_starts_with(at, "[:")))
			return NULL;
		if (strchr("]^", *at) || (*at == '-' && (escaped || at_edge))) {
			/* As the end of a range it could not be moved. */
			if ((at[1] == '-' && at[2] != ']') ||
			    text_ends_with(buffer_text(&plain), "-"))
				return NULL;
			*(*at == ']' ? &bracket : *at == '^' ? &caret : &dash) = true;
		} else if (!escaped) {
			buffer_add_char(&plain, *at);
		} else if (!add_escape(&plain, *at, true)) {
			return NULL;
		}
	}
	if (caret && !negated && !bracket && !plain.length)
		buffer_add_text(out, dash ? "[-^]" : "\\^");
	else
		buffer_printf(out, "[%s%s%s%s%s]", negated ? "^" : "", bracket ? "]" : "",
		              buffer_text(&plain), caret ? "^" : "", dash ? "-" : "");
	return at;
}

/* The usual RE2 syntax as a POSIX extended expression; NULL if it uses more. */
static const char *as_posix(struct arena *arena, const char *at)
{
	struct buffer out = {.arena = arena};

	for (; *at; at++) {
		if (*at == '\\') {
			if (!*++at || !add_escape(&out, *at, false))
				return NULL;
			continue;
		}
		if (*at == '[') {
			if (!(at = add_set(&out, at + 1)))
				return NULL;
			continue;
		}
		buffer_add_char(&out, *at);
		if (text_starts_with(at, "(?:"))
			at += 2;
		else if (text_starts_with(at, "(?"))
			return NULL;
		else if (strchr("*+?}", *at) && at[1] == '?')
			at++;
	}
	return buffer_text(&out);
}

/* The ] of a set that add_set() or add_escape() wrote. */
static const char *end_of_set(const char *at)
{
	at += at[1] == '^' ? 2 : 1;
	for (const char *first = at; at[1] && (*at != ']' || at == first); at++)
		if (text_starts_with(at, "[:") && strstr(at, ":]"))
			at = strstr(at, ":]") + 1;
	return at;
}

/* The greatest number in {2,5}; 2 for +, which is written out as xx*. Moves `at` to its end. */
static size_t take_copies(const char **at)
{
	size_t most = 1;

	if (**at == '+')
		return 2;
	for (char *end; **at != '}' && (*at)[1] && strchr("0123456789,}", (*at)[1]);) {
		if (!isdigit((unsigned char)*++*at))
			continue;
		const size_t count = strtoul(*at, &end, 10);
		most = count > MOST_SIZE ? MOST_SIZE : count >= most ? count + 1 : most;
		*at = end - 1;
	}
	return most;
}

struct part {
	size_t size;
	bool has_anchor, may_be_empty;
};

static const char *measure_group(const char *at, unsigned depth, struct part *group);

/* These return where they stopped, or NULL if the expression is too costly. */
static const char *measure_item(const char *at, unsigned depth, struct part *item)
{
	*item = (struct part){.size = 1};
	if (*at == '(')
		at = depth < MOST_DEPTH ? measure_group(at + 1, depth + 1, item) : NULL;
	else if (*at == '[')
		at = end_of_set(at);
	else if (*at == '\\' ? strchr("bB", *++at) : strchr("^$", *at))
		*item = (struct part){ANCHOR_SIZE, true, true};
	if (!at || !*at)
		return NULL;
	while (*++at && strchr("*+?{", *at)) {
		const bool loops_over_nothing = item->may_be_empty && *at != '?';

		if (loops_over_nothing && item->has_anchor)
			return NULL;
		item->size += loops_over_nothing ? EMPTY_LOOP_SIZE : 1;
		item->may_be_empty |= *at == '{' ? !strtoul(at + 1, NULL, 10) : *at != '+';
		item->size *= strchr("+{", *at) ? take_copies(&at) : 1;
		if (item->size > MOST_SIZE)
			return NULL;
	}
	return at;
}

/*
 * The C library writes each repetition out, and its time and memory grow exponentially with nested
 * repetitions, anchors and loops that can match nothing. So the size is estimated first.
 */
static const char *measure_group(const char *at, unsigned depth, struct part *group)
{
	bool branch_may_be_empty = true;
	struct part item;

	while (*at && (*at != ')' || !depth)) {
		if (*at == '|') {
			group->may_be_empty |= branch_may_be_empty;
			branch_may_be_empty = true;
			group->size++;
			at++;
		} else if ((at = measure_item(at, depth, &item))) {
			group->size += item.size;
			group->has_anchor |= item.has_anchor;
			branch_may_be_empty &= item.may_be_empty;
		}
		if (!at || group->size > MOST_SIZE)
			return NULL;
	}
	group->may_be_empty |= branch_may_be_empty;
	return at;
}

static void free_pattern(void *pattern)
{
	regfree(pattern);
}

const regex_t *script_regex_compile(struct arena *arena, const char *written)
{
	const char *posix = as_posix(arena, written);
	regex_t *pattern = ARENA_NEW(arena, regex_t);

	if (!posix || !measure_group(posix, 0, &(struct part){0}) ||
	    regcomp(pattern, posix, REG_EXTENDED | REG_NOSUB) != 0)
		return NULL;
	arena_defer(arena, free_pattern, pattern);
	return pattern;
}
