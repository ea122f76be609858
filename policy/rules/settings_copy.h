/* A tool's settings without the credentials. Text in, text out. */
#pragma once

#include "base/text.h"

enum settings_format {
	SETTINGS_LINES, /* key = value: INI, TOML and the like */
	SETTINGS_GIT,
	SETTINGS_YAML,
	SETTINGS_PROPERTIES, /* with names of the user's own choice */
	SETTINGS_XML,
};

/*
 * NULL if the text holds no credential. A copy that differs from the original opens with a comment
 * which says so. A file that `is_secret` by its name always gets a copy, without its comments.
 */
const char *settings_copy(struct arena *arena, enum settings_format format, struct buffer *original,
                          bool is_secret);
/* Takes passwords out of URLs, and from http ones the user, which may be a token. */
const char *settings_without_logins(struct arena *arena, const char *text);
