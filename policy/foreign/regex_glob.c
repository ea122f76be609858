/* Alternatives are written out, and whatever a pattern can't say becomes a star. */
#include "policy/foreign/regex_glob.h"

#include "base/text.h"

#include <ctype.h>

enum { MOST_BYTES = 2048, MOST_ALTERNATIVES = 128, MOST_DEPTH = 16 };

/* Marks inside an alternative. */
#define ANYTHING "\1"
#define END "\2"

struct reader {
	struct arena *arena;
	const char *at;
	bool exact, failed;
};

static string_list only(struct arena *arena, const char *text)
{
	string_list list = {0};

	VECTOR_PUSH(arena, list, text);
	return list;
}

static string_list widened(struct reader *reader, const char *text)
{
	reader->exact = false;
	return only(reader->arena, text);
}

static void add_once(struct reader *reader, string_list *list, const char *text)
{
	if (list->count == MOST_ALTERNATIVES)
		reader->failed = true;
	else if (!text_is_one_of(text, list->items, list->count))
		VECTOR_PUSH(reader->arena, *list, text);
}

/* One character, perhaps escaped. NULL for a class of them, such as \w. */
static const char *take_character(struct reader *reader)
{
	const bool escaped = *reader->at == '\\';
	const char byte = reader->at[escaped];

	reader->failed |= !byte || (escaped && strchr("xpPQ0123456789", byte));
	reader->at += escaped + (byte != '\0');
	if (escaped && byte == 's')
		return " ";
	if (escaped && byte == '\\') {
		/* The JSON's own escape: a quotation mark after it is not the end. */
		reader->at += text_starts_with(reader->at, "\\\"") ? 2 : *reader->at == '"';
		return NULL;
	}
	/* A rule sees words without their quotes. */
	if ((escaped && isalnum((unsigned char)byte)) || iscntrl((unsigned char)byte) ||
	    byte == '\'')
		return NULL;
	return byte == '"' ? END : arena_strndup(reader->arena, &byte, 1);
}

static string_list take_set(struct reader *reader)
{
	const char *const first = reader->at;
	string_list members = {0};
	bool listed = *first != '^';

	while (!reader->failed && (*reader->at != ']' || reader->at == first + (*first == '^'))) {
		const bool is_range =
			*reader->at == '-' && reader->at > first && reader->at[1] != ']';
		reader->failed |= text_starts_with(reader->at, "[:");
		const char *member = take_character(reader);
		listed &= member && !is_range && (unsigned char)*member < 0x80;
		if (listed)
			add_once(reader, &members, member);
	}
	reader->at += !reader->failed;
	return listed ? members : widened(reader, ANYTHING);
}

static string_list take_alternatives(struct reader *reader, unsigned depth);

static string_list take_group(struct reader *reader, unsigned depth)
{
	reader->at += text_starts_with(reader->at, "?:") ? 2 : 0;
	reader->failed |= *reader->at == '?' || depth == MOST_DEPTH;
	const string_list inside = take_alternatives(reader, depth + 1);
	reader->failed |= *reader->at != ')';
	reader->at += !reader->failed;
	return inside;
}

static string_list take_atom(struct reader *reader, unsigned depth)
{
	static const struct {
		const char *written, *meaning;
		bool exact;
	} marks[] = {{".*", ANYTHING, true}, {"[^\"]*", ANYTHING, true}, {".", ANYTHING, false},
	             {"^", "", false},       {"\\b", "", false},         {"\\B", "", false},
	             {"$", END, false}};

	for (size_t i = 0; i < COUNT_OF(marks); i++) {
		if (!text_starts_with(reader->at, marks[i].written))
			continue;
		reader->at += strlen(marks[i].written);
		reader->exact &= marks[i].exact;
		return only(reader->arena, marks[i].meaning);
	}
	/* A repetition of nothing, or of another one. */
	reader->failed |= strchr("?*+{", *reader->at) != NULL;
	if (*reader->at == '(' || *reader->at == '[')
		return *reader->at++ == '(' ? take_group(reader, depth) : take_set(reader);
	uint32_t character;
	const size_t length = utf8_decode(reader->at, strnlen(reader->at, 4), &character);
	if (length > 1) {
		reader->at += length;
		return only(reader->arena,
		            arena_strndup(reader->arena, reader->at - length, length));
	}
	const char *text = take_character(reader);
	return text ? only(reader->arena, text) : widened(reader, ANYTHING);
}

static string_list take_item(struct reader *reader, unsigned depth)
{
	string_list atom = take_atom(reader, depth);
	const char repeat = *reader->at;

	if (!repeat || !strchr("?*+{", repeat))
		return atom;
	reader->at += repeat == '{' ? 1 + strspn(reader->at + 1, "0123456789,}") : 1;
	reader->at += *reader->at == '?';
	/* A rule sees words, so one blank is as good as many. */
	const bool is_blank = atom.count == 1 && text_equal(atom.items[0], " ");
	if (repeat == '{' || (repeat != '?' && !is_blank))
		return widened(reader, ANYTHING);
	if (repeat != '+')
		add_once(reader, &atom, "");
	return atom;
}

static string_list joined(struct reader *reader, const string_list *starts, const char *middle,
                          const string_list *ends)
{
	string_list all = {0};

	VECTOR_EACH(start, *starts)
		for (size_t i = 0; i < ends->count && !reader->failed; i++)
			add_once(reader, &all,
			         arena_printf(reader->arena, "%s%s%s", *start, middle,
			                      ends->items[i]));
	return all;
}

static string_list take_sequence(struct reader *reader, unsigned depth)
{
	const string_list nothing = only(reader->arena, "");
	string_list starts = nothing;
	struct buffer shared = {.arena = reader->arena}; /* not yet added to each of them */

	while (!reader->failed && !strchr("|)", *reader->at)) {
		const string_list item = take_item(reader, depth);
		if (item.count == 1) {
			buffer_add_text(&shared, item.items[0]);
			continue;
		}
		starts = joined(reader, &starts, buffer_text(&shared), &item);
		shared = (struct buffer){.arena = reader->arena};
	}
	return joined(reader, &starts, buffer_text(&shared), &nothing);
}

static string_list take_alternatives(struct reader *reader, unsigned depth)
{
	string_list all = {0};

	for (;; reader->at++) {
		const string_list branch = take_sequence(reader, depth);
		VECTOR_EACH(text, branch)
			add_once(reader, &all, *text);
		if (reader->failed || *reader->at != '|')
			return all;
	}
}

/* An expression that doesn't reach the command's end takes anything after it. */
static const char *as_pattern(struct reader *reader, const char *text)
{
	const char *end = strchr(text, *END);
	struct buffer out = {.arena = reader->arena};

	reader->exact &= !end || (!end[1] && end > text && end[-1] != ' ');
	if (!end)
		text = arena_printf(reader->arena, "%s" ANYTHING, text);
	for (const char *at = text + strspn(text, " "); *at && *at != *END; at++) {
		if (*at == *ANYTHING)
			buffer_add_text(&out, at[1] == *ANYTHING ? "" : "*");
		else if (*at == ':' && at[1] == *ANYTHING) /* a final :* would mean a prefix */
			buffer_add_text(&out, "':'");
		else
			buffer_printf(&out, "%s%c", *at == '*' ? "\\" : "", *at);
	}
	return buffer_text(&out);
}

static bool holds(const string_list *list, const char *text)
{
	return text_is_one_of(text, list->items, list->count);
}

bool regex_to_globs(struct arena *arena, const char *regex, bool to_allow, struct regex_globs *out)
{
	struct reader reader = {arena, regex, .exact = true, .failed = strlen(regex) > MOST_BYTES};
	const string_list alternatives = take_alternatives(&reader, 0);
	string_list patterns = {0};

	*out = (struct regex_globs){0};
	if (reader.failed || *reader.at)
		return false;
	VECTOR_EACH(text, alternatives)
		add_once(&reader, &patterns, as_pattern(&reader, *text));
	VECTOR_EACH(pattern, patterns) {
		const bool needs_argument =
			to_allow && text_ends_with(*pattern, " *") &&
			!holds(&patterns, arena_strndup(arena, *pattern, strlen(*pattern) - 2));
		const char *with_more = arena_printf(arena, "%s *", *pattern);
		if (**pattern && !holds(&patterns, with_more))
			VECTOR_PUSH(arena, out->patterns, needs_argument ? with_more : *pattern);
	}
	out->exact = reader.exact;
	return !reader.failed;
}
