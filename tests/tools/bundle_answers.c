/*
 * bundle_answers BUNDLE WORKSPACE HOME TEMP CONFIG STATE: for each NUL-terminated path on standard
 * input, prints whether the bundle's rules let it be read and written, as "rw", "r-" or "--".
 */
#include "base/file.h"
#include "policy/rules/bundle.h"
#include "policy/rules/secret_files.h"

#include <stdio.h>

int main(int count, char **words)
{
	struct arena arena = {0};
	struct buffer paths = {.arena = &arena};
	struct bundle bundle;

	if (count != 7 || bundle_read(&arena, words[1], &bundle) ||
	    file_read_descriptor(0, SIZE_MAX, &paths))
		return 2;
	const struct path_roots roots = {.workspace = words[2],
	                                 .home = words[3],
	                                 .temp = words[4],
	                                 .config = words[5],
	                                 .state = words[6]};
	const struct filesystem_rules *rules = &bundle.rules.filesystem;
	struct secret_files files = {.arena = &arena, .roots = &roots};
	for (size_t at = 0; at < paths.length; at += strlen(paths.bytes + at) + 1) {
		const char *path = paths.bytes + at;
		const struct access read = secret_file_access(&files, access_to_read, rules, path);
		const struct access write =
			secret_file_access(&files, access_to_write, rules, path);
		printf("%c%c\n", read.outcome == ACCESS_GRANTED ? 'r' : '-',
		       write.outcome == ACCESS_GRANTED ? 'w' : '-');
	}
	arena_free(&arena);
	return 0;
}
