/* Reading the hosts' own files. Each reader returns NULL, or what is wrong and where. */
#pragma once

#include "base/diagnostic.h"
#include "policy/layers/json_hold.h"

/* Points `item` at each element of a JSON array; at none if it is anything else. */
#define SETTINGS_EACH(item, array)                                                                 \
	for (size_t item##_index = 0; ((item) = json_array_get(array, item##_index));              \
	     item##_index++)

/* The text after any byte order mark; NULL if there is no such file. */
const char *settings_read_text(struct arena *arena, const char *path, const char **text);
/* An object. Blank text is an empty one. */
const char *settings_parse(struct arena *arena, const char *path, const char *text,
                           json_t **settings);
/* JSON with its comments blanked, so that every byte keeps its place. */
const char *settings_without_comments(struct arena *arena, const char *text);
/* Reads and parses, skipping comments as Gemini CLI does. Both are NULL without a file. */
const char *settings_read(struct arena *arena, const char *path, const char **text,
                          json_t **settings);
/* Adds the files of a folder whose names end so, in order. */
const char *settings_list(struct arena *arena, const char *folder, const char *ending,
                          string_list *files);
/* Where a string value is first written in a file's text. */
struct origin settings_origin(const char *path, const char *text, const char *value);
