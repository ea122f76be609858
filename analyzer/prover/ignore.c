/* Reads the negations in the ignore files that ripgrep obeys. */
#include "analyzer/prover/ignore.h"

#include "analyzer/prover/bounds.h"
#include "analyzer/prover/resolve.h"
#include "base/file.h"

#include <fnmatch.h>

static const char *const ignore_files[] = {".gitignore", ".ignore", ".rgignore",
                                           ".git/info/exclude"};

/* Only the last component counts. A pattern with more than * in it is taken to match. */
static bool pattern_may_match(char *pattern, const char *name)
{
	size_t length = strlen(pattern);
	while (length && strchr(" \t\r\v\f/", pattern[length - 1]))
		pattern[--length] = '\0';
	for (const char *byte = pattern; *byte; byte++)
		if (*byte < ' ' || *byte > '~' || strchr("{[\\", *byte))
			return true;
	const char *slash = strrchr(pattern, '/');
	return !length || strchr(pattern, '?') ||
	       fnmatch(slash ? slash + 1 : pattern, name, FNM_CASEFOLD) == 0;
}

static bool file_may_reveal(struct tree *tree, const struct place *file, const char *name)
{
	struct buffer text = {.arena = tree->arena};
	if (file->entry.kinds == KIND_ABSENT)
		return false;
	if (file->entry.kinds != KIND_FILE || file->entry.altered ||
	    file_read(file->path, MAX_FILE, &text) || strlen(buffer_text(&text)) != text.length)
		return true;
	for (const char *line = buffer_text(&text); *line; line += strcspn(line, "\n")) {
		line += strspn(line, "\n\xef\xbb\xbf"); /* and a byte order mark */
		if (*line == '!' &&
		    pattern_may_match(arena_strndup(tree->arena, line + 1, strcspn(line + 1, "\n")),
		                      name))
			return true;
	}
	return false;
}

bool ignore_files_may_reveal(struct tree *tree, const char *path)
{
	const char *name = path_last_name(path);
	while (!text_equal(path, "/")) {
		path = path_parent(tree->arena, path);
		for (size_t i = 0; i < COUNT_OF(ignore_files); i++) {
			const struct resolution found =
				resolve_path(tree, path, ignore_files[i], true);
			if (found.problem)
				return true;
			VECTOR_EACH(file, found.places)
				if (file_may_reveal(tree, file, name))
					return true;
		}
	}
	return false;
}
