/* Turns options such as grep's --include into a filter that never passes over too much. */
#include "analyzer/catalogue/reading.h"

#include <stdlib.h>

bool wildcard_is_plain(const char *text)
{
	/* Some programs trim any of Unicode's blanks. */
	for (const char *at = text; at && *at; at++)
		if (*at <= ' ' || *at > '~')
			return false;
	return text && *text && !strpbrk(text + (*text == '*'), "*?[]{}\\/!#");
}

static unsigned depth_of(const char *text)
{
	if (!text || strlen(text) > 4 || text[strspn(text, "0123456789")])
		return 0;
	return (unsigned)strtoul(text, NULL, 10);
}

struct walk_filter reading_walk_filter(const struct reading *reading)
{
	struct walk_filter filter = {0};
	bool others_opened = false, seen_pattern = false;
	if (reading->line.doubtful)
		return filter;
	VECTOR_EACH(option, reading->line.options) {
		if (!option->entry->values.count)
			continue;
		uint32_t kinds = reading->tables->roles[option->entry->values.first].kinds;
		/* A value that is read names a file of patterns. */
		const char *text = kinds & ROLE_READ ? NULL : option->value.text;
		bool plain = wildcard_is_plain(text);
		if (kinds & ROLE_ONLY_FILES) {
			/* The last pattern that matches wins. */
			filter.skip_files.count = 0;
			others_opened |= !plain;
			VECTOR_PUSH(reading->arena, filter.only_files, text);
		}
		/* If an exclusion comes first, what no pattern matches is opened. */
		others_opened |= kinds & ROLE_SKIP_FILES && !seen_pattern;
		seen_pattern |= (kinds & (ROLE_ONLY_FILES | ROLE_SKIP_FILES)) != 0;
		if (kinds & ROLE_SKIP_FILES && plain)
			VECTOR_PUSH(reading->arena, filter.skip_files, text);
		if (kinds & ROLE_SKIP_FOLDERS && plain)
			VECTOR_PUSH(reading->arena, filter.skip_folders, text);
		if (kinds & ROLE_MAX_DEPTH)
			filter.max_depth = depth_of(text);
	}
	if (others_opened)
		filter.only_files.count = 0;
	return filter;
}
