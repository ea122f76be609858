#include "compiler/sbpl/pattern.h"

#include "policy/rules/sbpl_text.h"

#include <ctype.h>

/* Whether a regex counts bytes or characters isn't known, so only denials match these. */
#define NOT_ASCII "[^ -~]+"

/* Spellings multiply with a run's length, so a longer one matches any run of its letters. */
enum { LONGEST_SPELT_RUN = 4 };

/* Single characters that a case-insensitive volume takes for these letters. */
static const struct {
	const char *letters, *twin;
} foldings[] = {
	{"ffi", "\ufb03"}, {"ffl", "\ufb04"}, {"ff", "\ufb00"}, {"fi", "\ufb01"},
	{"fl", "\ufb02"},  {"ss", "\u00df"},  {"ss", "\u1e9e"}, {"st", "\ufb05"},
	{"st", "\ufb06"},  {"s", "\u017f"},   {"k", "\u212a"},
};

static bool is_double_star(const char *component)
{
	return text_equal(component, "**");
}

struct shape sbpl_shape_of(struct arena *arena, struct path_pattern pattern)
{
	struct shape shape = {.anchor = pattern.anchor};
	string_list *components = &shape.components;

	if (pattern.anchor == ANCHOR_ANYWHERE) {
		shape.anchor = ANCHOR_ROOT;
		VECTOR_PUSH(arena, *components, "**");
	}
	for (const char *at = pattern.text; *at;) {
		const size_t length = strcspn(at, "/");
		VECTOR_PUSH(arena, *components, arena_strndup(arena, at, length));
		at += length + (at[length] == '/');
	}
	while (components->count && is_double_star(components->items[components->count - 1]))
		components->count--;
	VECTOR_EACH(component, *components)
		shape.stars += is_double_star(*component);
	return shape;
}

const char *sbpl_anchor_parameter(enum path_anchor anchor)
{
	static const char *const parameters[ANCHOR_ANYWHERE + 1] = {
		[ANCHOR_HOME] = "HOME",
		[ANCHOR_WORKSPACE] = "WORKSPACE",
		[ANCHOR_CONFIG] = "CONFIG",
		[ANCHOR_STATE] = "STATE",
	};

	return parameters[anchor];
}

static bool is_ascii_letter(char byte)
{
	return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

static void add_byte(struct buffer *out, char byte)
{
	if (strchr("\\^$.|?*+()[]{}", byte))
		buffer_add_char(out, '\\');
	buffer_add_char(out, byte);
}

static bool starts_with_letters(const char *text, const char *letters)
{
	for (; *letters; text++, letters++)
		if ((*text | 0x20) != *letters)
			return false;
	return true;
}

/* The length of a twin's letters, if they stand at `text`; else 0. */
static size_t twin_length(const char *text, size_t twin)
{
	return starts_with_letters(text, foldings[twin].letters) ? strlen(foldings[twin].letters)
	                                                         : 0;
}

/* How many letters are tied together by twins that overlap, as those of ff and fi do. */
static size_t run_length(const char *text)
{
	size_t length = 1;

	for (size_t at = 0; at < length; at++)
		for (size_t i = 0; i < COUNT_OF(foldings); i++)
			if (at + twin_length(text + at, i) > length)
				length = at + twin_length(text + at, i);
	return length;
}

static void add_spellings(struct buffer *out, const char *text, const char *end)
{
	bool has_twins = false;

	if (text == end)
		return;
	for (size_t i = 0; i < COUNT_OF(foldings); i++) {
		if (!twin_length(text, i))
			continue;
		buffer_printf(out, "%s%s", has_twins ? "" : "(", foldings[i].twin);
		add_spellings(out, text + twin_length(text, i), end);
		buffer_add_char(out, '|');
		has_twins = true;
	}
	buffer_printf(out, "[%c%c]", *text & ~0x20, *text | 0x20);
	add_spellings(out, text + 1, end);
	buffer_add_text(out, has_twins ? ")" : "");
}

/* Adds the run of letters at `text` in every spelling, and returns its length. */
static size_t add_folded(struct buffer *out, const char *text)
{
	const size_t length = run_length(text);

	if (length <= LONGEST_SPELT_RUN) {
		add_spellings(out, text, text + length);
		return length;
	}
	buffer_add_text(out, "([");
	for (size_t at = 0; at < length; at++)
		buffer_printf(out, "%c%c", text[at] & ~0x20, text[at] | 0x20);
	buffer_add_char(out, ']');
	for (size_t i = 0; i < COUNT_OF(foldings); i++)
		buffer_printf(out, "|%s", foldings[i].twin);
	buffer_add_text(out, ")+");
	return length;
}

/* The length of the [set] that starts here; 0 if it is never closed, and so is plain text. */
static size_t set_length(const char *text)
{
	const char *first = text + 1 + (text[1] == '!' || text[1] == '^');

	for (const char *at = first; *at; at++) {
		if (*at == ']' && at != first)
			return (size_t)(at - text) + 1;
		at += *at == '\\' && at[1];
	}
	return 0;
}

/* Asks the path matcher about each character, so that the two can't read a set differently. */
static void add_set(struct buffer *out, const char *set, enum path_case folding)
{
	struct buffer plain = {.arena = out->arena};
	bool goes_past_ascii = set[1] == '!' || set[1] == '^';

	for (const char *at = set; *at; at++)
		goes_past_ascii |=
			*at < ' ' || *at > '~' || (folding == CASE_FOLDED && isalpha(*at));
	/* No path holds two slashes in a row: this alternative keeps an empty set from being all.
	 */
	buffer_add_text(out, "(//");
	for (char byte = ' '; byte != '~' + 1; byte++) {
		if (byte == '/' || !path_name_matches(set, (char[]){byte, '\0'}, folding))
			continue;
		if (isalnum(byte)) {
			buffer_add_char(&plain, byte);
		} else {
			buffer_add_char(out, '|');
			add_byte(out, byte);
		}
	}
	if (plain.length)
		buffer_printf(out, "|[%s]", buffer_text(&plain));
	buffer_add_text(out, goes_past_ascii && folding == CASE_FOLDED ? "|" NOT_ASCII ")" : ")");
}

static void add_component(struct buffer *out, const char *at, enum path_case folding)
{
	while (*at) {
		const size_t set = *at == '[' ? set_length(at) : 0;
		if (set) {
			add_set(out, arena_strndup(out->arena, at, set), folding);
			at += set;
		} else if (*at == '*') {
			buffer_add_text(out, "[^/]*");
			at += strspn(at, "*");
		} else if (*at == '?') {
			buffer_add_text(out, folding == CASE_FOLDED ? "([^/]|" NOT_ASCII ")"
			                                            : "[ -.0-~]");
			at++;
		} else {
			at += *at == '\\' && at[1];
			if (folding == CASE_FOLDED && is_ascii_letter(*at))
				at += add_folded(out, at);
			else
				add_byte(out, *at++);
		}
	}
}

const char *sbpl_regex_of_components(struct arena *arena, const char *const *components,
                                     size_t count, enum path_case folding)
{
	struct buffer out = {.arena = arena};

	for (size_t i = 0; i < count; i++) {
		if (is_double_star(components[i])) {
			/* A dot might not match a newline, which a name can hold. */
			buffer_add_text(&out, "(/[^/]+)*");
		} else {
			buffer_add_char(&out, '/');
			add_component(&out, components[i], folding);
		}
	}
	return buffer_text(&out);
}

const char *sbpl_filter_of_regex(struct arena *arena, enum path_anchor anchor, const char *regex)
{
	const char *parameter = sbpl_anchor_parameter(anchor);
	struct buffer out = {.arena = arena};

	buffer_add_text(&out, "(regex ");
	if (parameter)
		buffer_printf(&out, "(string-append %s-regex ", parameter);
	sbpl_add_string(&out, parameter ? regex : arena_printf(arena, "^%s", regex));
	buffer_add_text(&out, parameter ? "))" : ")");
	return buffer_text(&out);
}

/* The path below the anchor, if it has one spelling and so needs no regex. */
static const char *plain_path(struct arena *arena, struct shape shape, enum path_case folding)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(component, shape.components) {
		if (folding == CASE_FOLDED ||
		    !path_pattern_is_literal((struct path_pattern){ANCHOR_ROOT, *component}))
			return NULL;
		buffer_add_char(&out, '/');
		for (const char *at = *component; *at; at++) {
			at += *at == '\\' && at[1];
			buffer_add_char(&out, *at);
		}
	}
	return buffer_text(&out);
}

static const char *make_filter(struct arena *arena, struct shape shape, enum path_case folding,
                               const char *kind, const char *ending)
{
	const char *parameter = sbpl_anchor_parameter(shape.anchor);
	const char *path = plain_path(arena, shape, folding);
	struct buffer text = {.arena = arena};

	if (!path) {
		const char *regex = sbpl_regex_of_components(arena, shape.components.items,
		                                             shape.components.count, folding);
		return sbpl_filter_of_regex(arena, shape.anchor,
		                            arena_printf(arena, "%s%s", regex, ending));
	}
	if (parameter && !*path)
		return arena_printf(arena, "(%s (param \"%s\"))", kind, parameter);
	sbpl_add_string(&text, *path ? path : "/");
	if (!parameter)
		return arena_printf(arena, "(%s %s)", kind, buffer_text(&text));
	return arena_printf(arena, "(%s (string-append (param \"%s\") %s))", kind, parameter,
	                    buffer_text(&text));
}

const char *sbpl_filter_covering(struct arena *arena, struct shape shape, enum path_case folding)
{
	return make_filter(arena, shape, folding, "subpath", "(/|$)");
}

const char *sbpl_filter_matching(struct arena *arena, struct shape shape, enum path_case folding)
{
	return make_filter(arena, shape, folding, "literal", "$");
}
