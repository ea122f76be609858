/* Paths and permission rules: from what a person wrote to a pattern, and back to one spelling. */
#include "policy/layers/layer.h"
#include "policy/layers/suggest.h"

#include <limits.h>

static const char blanks[] = " \t\r\n";

static const char *const tool_names[] = {
	[TOOL_BASH] = "Bash", [TOOL_READ] = "Read", [TOOL_EDIT] = "Edit"};

static const char *const anchor_names[] = {
	[ANCHOR_ROOT] = "",
	[ANCHOR_HOME] = "~",
	[ANCHOR_WORKSPACE] = "$WORKSPACE",
	[ANCHOR_CONFIG] = "$XDG_CONFIG_HOME",
	[ANCHOR_STATE] = "$XDG_STATE_HOME",
	[ANCHOR_ANYWHERE] = "/**",
};

/* Whether the ".." components of a relative path lead out of the folder that it starts from. */
static bool climbs_out(const char *path)
{
	for (size_t depth = 0; *path;) {
		const size_t length = strcspn(path, "/");
		if (length == 2 && text_starts_with(path, "..")) {
			if (!depth--)
				return true;
		} else if (length > 1 || (length == 1 && *path != '.')) {
			depth++;
		}
		path += length + (path[length] == '/');
	}
	return false;
}

/* Moves past a leading "/", "~" or known variable, and says where the rest starts from. */
static struct path_pattern take_start(const struct layer *layer, const char **written)
{
	for (enum path_anchor anchor = ANCHOR_ROOT; anchor < ANCHOR_ANYWHERE; anchor++) {
		const size_t length = strlen(anchor_names[anchor]);
		if (text_starts_with(*written, anchor_names[anchor]) &&
		    ((*written)[length] == '/' || !(*written)[length])) {
			*written += length;
			return (struct path_pattern){anchor, ""};
		}
	}
	return layer->place;
}

const char *rule_path_parse(const struct layer_reader *reader, const char *written,
                            struct path_pattern *pattern)
{
	struct arena *arena = reader->arena;

	if (!*written)
		return "a path can't be empty";
	if (strlen(written) >= PATH_MAX)
		return arena_printf(arena, "a path is past the limit of %d bytes", PATH_MAX - 1);
	const struct path_pattern start = take_start(reader->layer, &written);
	if (*written == '~')
		return "only ~/ stands for a home folder; write another user's in full";
	if (*written == '$')
		return "variables aren't expanded; start with /, ~/ or $WORKSPACE/";
	if (*written == '!')
		return "a path can't be negated; use allowRead to reopen a folder";

	const char *path = arena_printf(arena, "%s/%s", start.text, written);
	*pattern = start;
	if (start.anchor != ANCHOR_ROOT && climbs_out(path)) {
		const struct path_pattern anchor = {start.anchor, ""};
		const char *folder =
			reader->roots ? path_pattern_base(arena, anchor, reader->roots) : NULL;
		if (!folder)
			return "this path leads out of a workspace, and there is none here";
		pattern->anchor = ANCHOR_ROOT;
		path = path_join(arena, path_pattern_of(arena, folder).text, path);
	}
	pattern->text = path_clean(arena, "/", path) + 1;
	return NULL;
}

const char *rule_name_parse(const struct layer_reader *reader, const char *written,
                            struct path_pattern *pattern)
{
	struct layer anywhere = {.place = {ANCHOR_ANYWHERE, ""}};
	struct layer_reader bare = *reader;

	/* As in .gitignore, "./" ties a name to one folder. */
	if (!text_starts_with(written, "./") && !climbs_out(written))
		bare.layer = &anywhere;
	while (text_starts_with(written, "**/"))
		written += strlen("**/") + strspn(written + strlen("**/"), "/");
	const char *problem = rule_path_parse(&bare, written, pattern);
	if (problem)
		return problem;
	while (text_ends_with(pattern->text, "/**"))
		pattern->text = arena_strndup(reader->arena, pattern->text,
		                              strlen(pattern->text) - strlen("/**"));
	if (!pattern->text[strspn(pattern->text, "*/")])
		return "this names no file or folder; to close a whole place, use denyWrite";
	/* The sandbox looks a protected place up by its name, before the command starts. */
	const char *fixed =
		pattern->anchor == ANCHOR_ANYWHERE
			? arena_strndup(reader->arena, pattern->text,
	                                (size_t)(path_last_name(pattern->text) - pattern->text))
			: pattern->text;
	if (!path_pattern_is_literal((struct path_pattern){ANCHOR_ROOT, fixed}))
		return "only the end of a bare name can hold a wildcard, as in *.code-workspace; for other patterns, use denyWrite";
	return NULL;
}

const char *rule_path_text(struct arena *arena, struct path_pattern pattern)
{
	if (!*pattern.text && pattern.anchor != ANCHOR_ROOT)
		return anchor_names[pattern.anchor];
	return arena_printf(arena, "%s/%s", anchor_names[pattern.anchor], pattern.text);
}

static const char *trimmed(struct arena *arena, const char *text, size_t length)
{
	for (; length && strchr(blanks, *text); length--)
		text++;
	/* An escaped blank belongs to the name. */
	while (length && strchr(blanks, text[length - 1]) &&
	       (length < 2 || text[length - 2] != '\\'))
		length--;
	return arena_strndup(arena, text, length);
}

const char *rule_command_pattern(struct arena *arena, const char *written)
{
	const char *pattern = trimmed(arena, written, strlen(written));

	if (!text_ends_with(pattern, ":*"))
		return pattern;
	const char *prefix = trimmed(arena, pattern, strlen(pattern) - 2);
	return *prefix ? arena_printf(arena, "%s *", prefix) : "";
}

bool rule_is_for_other_tool(const char *written)
{
	static const char *const tools[] = {
		"Agent",        "Glob",         "Grep",       "LS",        "MultiEdit",
		"NotebookEdit", "NotebookRead", "PowerShell", "Skill",     "SlashCommand",
		"Task",         "TodoWrite",    "WebFetch",   "WebSearch", "Write",
	};
	const size_t length = strcspn(written, "(");

	for (size_t i = 0; i < COUNT_OF(tools); i++)
		if (strlen(tools[i]) == length && text_starts_with(written, tools[i]))
			return true;
	return text_starts_with(written, "mcp__");
}

static const char *find_tool(struct arena *arena, const char *name, enum permission_tool *tool)
{
	struct suggestion guess = {.written = name};

	for (*tool = TOOL_BASH; *tool < COUNT_OF(tool_names); ++*tool) {
		if (text_equal(name, tool_names[*tool]))
			return NULL;
		suggest_closest(&guess, tool_names[*tool]);
	}
	return arena_printf(arena, "a rule is Bash(COMMAND), Read(PATH) or Edit(PATH), not '%s'%s",
	                    name, suggest_hint(arena, &guess));
}

const char *rule_parse(const struct layer_reader *reader, const char *written,
                       struct permission_rule *rule)
{
	struct arena *arena = reader->arena;

	rule->written = written = trimmed(arena, written, strlen(written));
	const size_t length = strcspn(written, "(");
	const char *problem = find_tool(arena, trimmed(arena, written, length), &rule->tool);
	if (problem)
		return problem;
	if (!written[length] && rule->tool != TOOL_BASH)
		return arena_printf(arena, "this rule needs a path, as in %s(src/**)", written);
	if (written[length] && !text_ends_with(written, ")"))
		return "this rule has no closing ')'; put it in quotes if it holds ',' or ' #'";

	const char *inside = written + length;
	inside = *inside ? trimmed(arena, inside + 1, strlen(inside) - 2) : "*";
	if (rule->tool != TOOL_BASH)
		return rule_path_parse(reader, inside, &rule->path);
	rule->command = rule_command_pattern(arena, inside);
	return *rule->command ? NULL : "this rule names no command; Bash(*) matches every one";
}

const char *setting_written_path(const struct setting *setting)
{
	if (!setting->rule.written)
		return setting->node->text;
	const char *inside = strchr(setting->rule.written, '(') + 1;
	return inside + strspn(inside, blanks);
}

const char *rule_text(struct arena *arena, const struct permission_rule *rule)
{
	return arena_printf(arena, "%s(%s)", tool_names[rule->tool],
	                    rule->tool == TOOL_BASH ? rule->command
	                                            : rule_path_text(arena, rule->path));
}

const char *permission_rule_parse(struct arena *arena, const char *written,
                                  struct permission_rule *rule)
{
	struct layer layer = {.place = {ANCHOR_WORKSPACE, ""}};
	const struct layer_reader reader = {.arena = arena, .layer = &layer};

	*rule = (struct permission_rule){0};
	return rule_parse(&reader, written, rule);
}
