#include "runtime/darwin/rules.h"

void rule_add(struct buffer *out, const char *head, const char *filter)
{
	buffer_printf(out, "\n(%s %s)", head, filter);
}

void rule_add_path(struct buffer *out, const char *head, const char *kind, const char *path)
{
	rule_add(out, head, filter_of_path(out->arena, kind, path));
}

const char *filter_of_path(struct arena *arena, const char *kind, const char *path)
{
	struct buffer out = {.arena = arena};

	buffer_printf(&out, "(%s ", kind);
	sbpl_add_string(&out, path);
	buffer_add_char(&out, ')');
	return buffer_text(&out);
}

const char *filter_below(struct arena *arena, const char *folder, const char *regex)
{
	struct buffer out = {.arena = arena};

	buffer_printf(&out, "(regex (string-append \"^\" %s ",
	              filter_of_path(arena, "regex-quote", folder));
	sbpl_add_string(&out, regex);
	buffer_add_text(&out, "))");
	return buffer_text(&out);
}

const char *filter_in_shared(struct arena *arena, const char *folder, const char *regex)
{
	return arena_printf(arena,
	                    "(require-all %s\n  (require-not (subpath (param \"HOME\")))"
	                    " (require-not (subpath (param \"WORKSPACE\"))))",
	                    filter_below(arena, folder, regex));
}
