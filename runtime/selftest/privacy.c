/* The report quotes other programs' errors, and is meant to be posted in public. */
#include "base/path.h"
#include "runtime/selftest/selftest.h"

#include <ctype.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Paths below these say nothing about the user. */
static const char *const system_folders[] = {
	"/bin",
	"/sbin",
	"/usr",
	"/lib",
	"/lib64",
	"/dev",
	"/proc",
	"/sys",
	"/etc",
	"/System",
	"/Library/Developer",
	"/opt/homebrew",
};

static const char path_ends[] = " \t\r\n'\"`:,;()[]<>";

static bool is_in_word(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_';
}

static bool is_system_path(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(system_folders); i++)
		if (path_is_within(path, system_folders[i]))
			return true;
	return false;
}

/* Replaces it only where it stands as a whole word. */
static const char *replace(struct arena *arena, const char *text, const char *word,
                           const char *substitute)
{
	struct buffer out = {.arena = arena};
	const size_t length = word ? strlen(word) : 0;

	for (const char *at = text; *at;) {
		if (length && strncmp(at, word, length) == 0 && !is_in_word(at[length]) &&
		    (at == text || !is_in_word(at[-1]))) {
			buffer_add_text(&out, substitute);
			at += length;
		} else {
			buffer_add_char(&out, *at++);
		}
	}
	return buffer_text(&out);
}

/* A name may hold spaces, so a private path takes everything up to the next quote or colon. */
static const char *without_paths(struct arena *arena, const char *text)
{
	struct buffer out = {.arena = arena};

	for (const char *at = text; *at;) {
		const bool starts_path = (*at == '/' || text_starts_with(at, "~/")) &&
		                         (at == text || !(is_in_word(at[-1]) || at[-1] == '.'));
		const size_t length = starts_path ? strcspn(at, path_ends) : 1;

		if (starts_path && !is_system_path(arena_strndup(arena, at, length))) {
			buffer_add_text(&out, "PATH");
			at += strcspn(at, "\n\"`:");
		} else {
			buffer_add(&out, at, length);
			at += length;
		}
	}
	return buffer_text(&out);
}

const char *privacy_filter(struct arena *arena, const char *text, const char *scratch)
{
	const struct passwd *user = getpwuid(getuid());
	struct utsname machine = {0};

	uname(&machine);
	text = replace(arena, replace(arena, text, scratch, "SCRATCH"), getenv("HOME"), "~");
	text = replace(arena, without_paths(arena, text), machine.nodename, "HOST");
	return user && user->pw_uid != 0 ? replace(arena, text, user->pw_name, "USER") : text;
}
