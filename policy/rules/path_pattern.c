/* The path matcher. Time is bounded by pattern length times path length, whatever the stars. */
#include "policy/rules/path_sieve.h"

#include <limits.h>

struct slice {
	const char *at, *end;
};

static int lower(char byte)
{
	return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

/* Letters that Unicode case folding turns into ASCII, and those that HFS+ ignores in a name. */
static const char *ascii_folding(uint32_t character)
{
	static const struct {
		uint32_t first, last;
		const char *ascii;
	} foldings[] = {
		{0xdf, 0xdf, "ss"},     {0x17f, 0x17f, "s"},     {0x1e9e, 0x1e9e, "ss"},
		{0x200c, 0x200f, ""},   {0x202a, 0x202e, ""},    {0x206a, 0x206f, ""},
		{0x212a, 0x212a, "k"},  {0xfb00, 0xfb00, "ff"},  {0xfb01, 0xfb01, "fi"},
		{0xfb02, 0xfb02, "fl"}, {0xfb03, 0xfb03, "ffi"}, {0xfb04, 0xfb04, "ffl"},
		{0xfb05, 0xfb06, "st"}, {0xfeff, 0xfeff, ""},
	};

	for (size_t i = 0; i < COUNT_OF(foldings); i++)
		if (character >= foldings[i].first && character <= foldings[i].last)
			return foldings[i].ascii;
	return NULL;
}

/* No folding is longer than its character, so `room` need only be as long as the name. */
static struct slice fold_to_ascii(struct slice name, char *room)
{
	char *out = room;

	while (name.at < name.end) {
		uint32_t character;
		const size_t size =
			*name.at & 0x80
				? utf8_decode(name.at, (size_t)(name.end - name.at), &character)
				: 1;
		const char *ascii = size > 1 ? ascii_folding(character) : NULL;
		if (!ascii) {
			*out++ = *name.at++;
			continue;
		}
		while (*ascii)
			*out++ = *ascii++;
		name.at += size;
	}
	return (struct slice){room, out};
}

const char *path_folded(struct arena *arena, const char *path)
{
	const size_t length = strlen(path);
	char *folded = arena_alloc(arena, length + 1, 1), *out = folded;
	const struct slice ascii = fold_to_ascii((struct slice){path, path + length}, folded);

	for (const char *at = ascii.at; at < ascii.end; at++) {
		const unsigned char byte = (unsigned char)*at;
		const bool combining = byte == 0xcc || byte == 0xcd;
		if (combining && out > folded && out[-1] != '/')
			out--;
		if (byte < 0x80)
			*out++ = (char)lower(*at);
		else if (out == folded || out[-1] != '?')
			*out++ = '?';
	}
	*out = '\0';
	return folded;
}

static uint32_t take_character(struct slice *text)
{
	uint32_t character;
	const size_t size = utf8_decode(text->at, (size_t)(text->end - text->at), &character);

	text->at += size ? size : 1;
	return character;
}

static uint32_t take_literal(struct slice *pattern)
{
	if (*pattern->at == '\\' && pattern->at + 1 < pattern->end)
		pattern->at++;
	return take_character(pattern);
}

static uint32_t other_case(uint32_t character, enum path_case folding)
{
	const bool letter = (character | 0x20) >= 'a' && (character | 0x20) <= 'z';

	return folding == CASE_FOLDED && letter ? character ^ 0x20 : character;
}

/* False if the bracket is never closed, and so is an ordinary character. */
static bool take_set(struct slice *pattern, uint32_t character, enum path_case folding,
                     bool *matched)
{
	struct slice set = {pattern->at + 1, pattern->end};
	const bool negated = set.at < set.end && (*set.at == '!' || *set.at == '^');
	const uint32_t twin = other_case(character, folding);
	bool has_character = false, has_twin = false;

	set.at += negated;
	for (const char *first = set.at; set.at < set.end && (*set.at != ']' || set.at == first);) {
		const uint32_t low = take_literal(&set);
		uint32_t high = low;
		if (set.end - set.at > 1 && set.at[0] == '-' && set.at[1] != ']') {
			set.at++;
			high = take_literal(&set);
		}
		has_character |= character >= low && character <= high;
		has_twin |= twin >= low && twin <= high;
	}
	if (set.at == set.end)
		return false;
	pattern->at = set.at + 1;
	*matched = has_character != negated || has_twin != negated;
	return true;
}

static bool take_one(struct slice *pattern, struct slice *name, enum path_case folding)
{
	const uint32_t character = take_character(name);
	bool matched;

	if (*pattern->at == '?') {
		pattern->at++;
		return true;
	}
	if (*pattern->at == '[' && take_set(pattern, character, folding, &matched))
		return matched;
	const uint32_t wanted = take_literal(pattern);
	return wanted == character || wanted == other_case(character, folding);
}

static bool wildcard_matches(struct slice pattern, struct slice name, enum path_case folding)
{
	const char *after_star = NULL;
	struct slice retry = name;

	while (name.at < name.end) {
		if (pattern.at < pattern.end && *pattern.at == '*') {
			after_star = ++pattern.at;
			retry = name;
		} else if (pattern.at == pattern.end || !take_one(&pattern, &name, folding)) {
			if (!after_star)
				return false;
			take_character(&retry);
			name = retry;
			pattern.at = after_star;
		}
	}
	while (pattern.at < pattern.end && *pattern.at == '*')
		pattern.at++;
	return pattern.at == pattern.end;
}

/* Most names differ from most patterns in plain ASCII, before any wildcard. */
static bool plainly_differs(struct slice pattern, struct slice name)
{
	for (; pattern.at < pattern.end && name.at < name.end; pattern.at++, name.at++) {
		const char wanted = *pattern.at;
		if ((wanted | *name.at) & 0x80 || wanted == '*' || wanted == '?' || wanted == '[' ||
		    wanted == '\\')
			return false;
		if (lower(wanted) != lower(*name.at))
			return true;
	}
	return false;
}

static bool component_matches(struct slice pattern, struct slice name, enum path_case folding)
{
	char room[NAME_MAX * 3];

	if (plainly_differs(pattern, name))
		return false;
	if (wildcard_matches(pattern, name, folding))
		return true;
	if (folding == CASE_EXACT || (size_t)(name.end - name.at) > sizeof room)
		return false;
	for (const char *at = name.at; at < name.end; at++)
		if (*at & 0x80)
			return wildcard_matches(pattern, fold_to_ascii(name, room), folding);
	return false;
}

bool path_name_matches(const char *pattern, const char *name, enum path_case folding)
{
	return component_matches((struct slice){pattern, pattern + strlen(pattern)},
	                         (struct slice){name, name + strlen(name)}, folding);
}

static struct slice take_component(const char **text)
{
	struct slice component = {*text, *text};

	while (*component.end && *component.end != '/')
		component.end++;
	*text = component.end + (*component.end == '/');
	return component;
}

static bool is_double_star(struct slice component)
{
	return component.end - component.at == 2 && component.at[0] == '*' &&
	       component.at[1] == '*';
}

const char *path_anchor_folder(enum path_anchor anchor, const struct path_roots *roots)
{
	const char *const folders[] = {
		[ANCHOR_ROOT] = "/",
		[ANCHOR_HOME] = roots->home,
		[ANCHOR_WORKSPACE] = roots->workspace,
		[ANCHOR_CONFIG] = roots->config,
		[ANCHOR_STATE] = roots->state,
		[ANCHOR_ANYWHERE] = "/",
	};

	return folders[anchor];
}

enum anchoring { ANCHOR_MISSED, ANCHOR_BELOW_PATH, ANCHOR_PASSED };

/* Moves `path` past the anchor's folder, counting its components. */
static enum anchoring pass_anchor(const char *folder, const char **path, int *depth,
                                  enum path_case folding)
{
	if (!folder)
		return ANCHOR_MISSED;
	const char *at = *path + 1;
	if (!*++folder) {
		*path = at;
		return ANCHOR_PASSED;
	}
	if (!*at)
		return ANCHOR_BELOW_PATH;
	int passed = 1;
	for (; *folder; folder++, at++) {
		if (*at != *folder && (folding == CASE_EXACT || lower(*at) != lower(*folder)))
			return !*at && *folder == '/' ? ANCHOR_BELOW_PATH : ANCHOR_MISSED;
		passed += *folder == '/';
	}
	if (*at && *at != '/')
		return ANCHOR_MISSED;
	*path = at + (*at == '/');
	*depth += passed;
	return ANCHOR_PASSED;
}

int path_pattern_depth(struct path_pattern pattern, const struct path_roots *roots,
                       const char *path, enum path_case folding)
{
	const char *wanted = pattern.text;
	const char *after_star = pattern.anchor == ANCHOR_ANYWHERE ? wanted : NULL;
	int depth = 0, deepest = -1;

	if (pass_anchor(path_anchor_folder(pattern.anchor, roots), &path, &depth, folding) !=
	    ANCHOR_PASSED)
		return -1;
	const char *retry = path;
	int retry_depth = depth;
	for (;;) {
		if (*wanted) {
			const struct slice component = take_component(&wanted);
			if (is_double_star(component)) {
				/* A final ** adds nothing: what is below a match is covered. */
				if (*wanted) {
					after_star = wanted;
					retry = path;
					retry_depth = depth;
				}
				continue;
			}
			if (*path && component_matches(component, take_component(&path), folding)) {
				depth++;
				continue;
			}
		} else {
			deepest = depth;
		}
		if (!after_star || !*retry)
			return deepest;
		take_component(&retry);
		path = retry;
		depth = ++retry_depth;
		wanted = after_star;
	}
}

struct path_sieve path_sieve_of(const struct path_roots *roots, const char *path)
{
	struct path_sieve sieve = {.end = path_sieve_end(path)};

	for (enum path_anchor anchor = ANCHOR_ROOT; anchor < ANCHOR_ANYWHERE; anchor++) {
		const char *rest = path;
		int depth = 0;
		const enum anchoring anchoring =
			pass_anchor(path_anchor_folder(anchor, roots), &rest, &depth, CASE_FOLDED);
		if (anchoring != ANCHOR_MISSED)
			sieve.starts[anchor] =
				anchoring == ANCHOR_PASSED ? path_sieve_start(rest) : UINT64_MAX;
	}
	for (const char *slash = path; slash; slash = strchr(slash + 1, '/'))
		sieve.starts[ANCHOR_ANYWHERE] |= path_sieve_start(slash + 1);
	return sieve;
}

bool path_pattern_reaches_below(struct path_pattern pattern, const struct path_roots *roots,
                                const char *folder, enum path_case folding)
{
	const char *wanted = pattern.text;
	int depth = 0;

	if (pattern.anchor == ANCHOR_ANYWHERE)
		return true;
	const enum anchoring anchoring =
		pass_anchor(path_anchor_folder(pattern.anchor, roots), &folder, &depth, folding);
	if (anchoring != ANCHOR_PASSED)
		return anchoring == ANCHOR_BELOW_PATH;
	while (*wanted) {
		const struct slice component = take_component(&wanted);
		if (is_double_star(component) || !*folder)
			return true;
		if (!component_matches(component, take_component(&folder), folding))
			return false;
	}
	return false;
}

static const char *first_wildcard(const char *text)
{
	for (; *text; text++) {
		if (*text == '\\' && text[1])
			text++;
		else if (*text == '*' || *text == '?' || *text == '[')
			return text;
	}
	return NULL;
}

bool path_pattern_is_literal(struct path_pattern pattern)
{
	return pattern.anchor != ANCHOR_ANYWHERE && !first_wildcard(pattern.text);
}

const char *path_pattern_base(struct arena *arena, struct path_pattern pattern,
                              const struct path_roots *roots)
{
	const char *folder = path_anchor_folder(pattern.anchor, roots);
	const char *end = first_wildcard(pattern.text);
	struct buffer out = {.arena = arena};

	if (pattern.anchor == ANCHOR_ANYWHERE || !folder)
		return NULL;
	if (!end)
		end = pattern.text + strlen(pattern.text);
	else
		while (end > pattern.text && *end != '/')
			end--;
	for (const char *at = pattern.text; at < end; at++) {
		at += *at == '\\' && at[1];
		buffer_add_char(&out, *at);
	}
	return path_join(arena, folder, buffer_text(&out));
}

struct path_pattern path_pattern_of(struct arena *arena, const char *path)
{
	struct buffer text = {.arena = arena};

	for (const char *at = path + 1; *at; at++) {
		if (strchr("*?[\\", *at))
			buffer_add_char(&text, '\\');
		buffer_add_char(&text, *at);
	}
	return (struct path_pattern){ANCHOR_ROOT, buffer_text(&text)};
}
