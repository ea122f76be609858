#include "cmdcheck/hosts/script_regex.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>

enum { MOST_SIZE = 4096, MOST_DEPTH = 32, ANCHOR_SIZE = 128 };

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

/*
 * The C library writes each repetition out, and its time and memory grow exponentially with nested
 * repetitions and with anchors. So the size is estimated first.
 */
static bool is_affordable(const char *at)
{
	size_t sizes[MOST_DEPTH + 1] = {0}, depth = 0, last = 0;

	for (; *at; at++) {
		size_t size = 1;

		if (*at == '(') {
			if (depth == MOST_DEPTH)
				return false;
			sizes[++depth] = last = 0;
			continue;
		}
		if (strchr("*+?{", *at)) {
			/* RE2 refuses a repetition of a repetition too. */
			if (!last)
				return false;
			size += last * (strchr("+{", *at) ? take_copies(&at) - 1 : 0);
			last = 0;
		} else {
			if (*at == ')' && depth)
				size += sizes[depth--];
			else if (*at == '[')
				at = end_of_set(at);
			else if (*at == '\\' ? strchr("bB", *++at) : strchr("^$", *at))
				size = ANCHOR_SIZE;
			last = size;
		}
		if ((sizes[depth] += size) > MOST_SIZE)
			return false;
	}
	return true;
}

static void free_pattern(void *pattern)
{
	regfree(pattern);
}

const regex_t *script_regex_compile(struct arena *arena, const char *written)
{
	const char *posix = as_posix(arena, written);
	regex_t *pattern = ARENA_NEW(arena, regex_t);

	if (!posix || !is_affordable(posix) ||
	    regcomp(pattern, posix, REG_EXTENDED | REG_NOSUB) != 0)
		return NULL;
	arena_defer(arena, free_pattern, pattern);
	return pattern;
}
