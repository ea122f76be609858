/* ripgrep: which files its globs and types let a search open. */
#include "analyzer/catalogue/tables.h"
#include "analyzer/handlers/names.h"

program_handler handle_rg;

/* Every ending that these types have had in any release. */
static const struct file_type {
	const char *name, *patterns;
} file_types[] = {
	{"c", "*.c *.h *.H *.in *.cats"},
	{"go", "*.go"},
	{"java", "*.java *.jsp *.jspx *.properties"},
	{"js", "*.js *.jsx *.vue *.cjs *.mjs"},
	{"md", "*.markdown *.md *.mdown *.mdwn *.mkd *.mkdn *.mdx"},
	{"py", "*.py *.pyi"},
	{"rust", "*.rs"},
	{"ts", "*.ts *.tsx *.cts *.mts"},
};

/* The files that globs or types pick. Those are searched even if they are hidden. */
struct selection {
	bool made, unbounded;
	string_list patterns;
};

static void select_pattern(struct arena *arena, struct selection *selection, const char *pattern)
{
	selection->unbounded |= !wildcard_is_plain(pattern);
	VECTOR_PUSH(arena, selection->patterns, pattern);
}

/* Only a glob's last component says which names match. It may end in one list: *.{c,h}. */
static void select_glob(struct arena *arena, struct selection *selection, const char *glob)
{
	selection->made = true;
	/* One that starts with # is a comment. */
	if (!glob || *glob == '#' || strpbrk(glob, "[\\")) {
		selection->unbounded = true;
		return;
	}
	const char *name = strrchr(glob, '/') ? strrchr(glob, '/') + 1 : glob;
	const char *brace = strchr(glob, '{');
	if (!brace) {
		select_pattern(arena, selection, name);
		return;
	}
	if (brace < name || !text_ends_with(name, "}") || strstr(name, "{,") ||
	    strstr(name, ",,") || strstr(name, ",}") || brace[1] == '}') {
		selection->unbounded = true;
		return;
	}
	string_list endings =
		words_split(arena, arena_strndup(arena, brace + 1, strlen(brace) - 2), ",");
	VECTOR_EACH(ending, endings)
		select_pattern(arena, selection,
		               arena_printf(arena, "%.*s%s", (int)(brace - name), name, *ending));
}

static void select_type(struct arena *arena, struct selection *selection, const char *name)
{
	selection->made = true;
	for (size_t i = 0; name && i < COUNT_OF(file_types); i++) {
		if (!text_equal(file_types[i].name, name))
			continue;
		string_list patterns = words_split(arena, file_types[i].patterns, " ");
		VECTOR_EACH(pattern, patterns)
			select_pattern(arena, selection, *pattern);
		return;
	}
	selection->unbounded = true;
}

static struct walk_filter find_filter(struct arena *arena, const struct command_line *line,
                                      unsigned *flags)
{
	struct walk_filter filter = {0};
	struct selection selection = {0};
	unsigned unrestricted = 0;
	bool lifts_ignores = false;
	VECTOR_EACH(option, line->options) {
		const char *text = option->value.text;
		/* In -g=GLOB, the sign is no part of the value. */
		if (text && option->attached && *text == '=')
			text = NULL;
		bool is_glob =
			text_equal(option->name, "-g") || text_equal(option->name, "--iglob");
		if (is_glob && text && *text == '!') {
			if (wildcard_is_plain(text + 1))
				VECTOR_PUSH(arena, filter.skip_folders, text + 1);
		} else if (is_glob) {
			/* A later glob wins over an earlier exclusion. */
			filter.skip_folders.count = 0;
			select_glob(arena, &selection, text);
		} else if (text_equal(option->name, "-t")) {
			select_type(arena, &selection, text);
		}
		unrestricted += text_equal(option->name, "-u");
		lifts_ignores |= text_starts_with(option->name, "--no-ignore");
	}
	if (command_line_option(line, "--iglob") || command_line_option(line, "--type-add") ||
	    command_line_option(line, "--glob-case-insensitive"))
		return (struct walk_filter){0};
	if (!selection.made && unrestricted < 2 && !command_line_option(line, "-.") &&
	    !command_line_option(line, "--ignore-file") && !(*flags & TOUCH_FOLLOW_BELOW))
		*flags |= TOUCH_SKIP_HIDDEN;
	/* A glob wins over an ignore file, so each name that it may match must be known. */
	filter.obeys_ignores = !lifts_ignores && !unrestricted && !(*flags & TOUCH_FOLLOW_BELOW) &&
	                       !(selection.unbounded && command_line_option(line, "-g"));
	filter.skip_files = filter.skip_folders;
	if (!selection.unbounded)
		filter.only_files = selection.patterns;
	return filter;
}

static bool prints_only_help(const struct command_line *line)
{
	return command_line_option(line, "-h") || command_line_option(line, "-V") ||
	       command_line_option(line, "--type-list");
}

static void describe_names(struct call *call, const struct command_line *line, size_t first,
                           struct name_search search)
{
	const bool lists = command_line_option(line, "--files");

	if (!call->output_used || !(lists || command_line_option(line, "-l")) ||
	    !command_line_has_only(line, "-l --files -e -F -P -U -i -s -S -w -x -v -n -g -t -T -u "
	                                 "-. -d -0 --no-ignore --no-messages --sort") ||
	    line->operands.count < first || (first && line->operands.items->many))
		return;
	search.terminator = command_line_option(line, "-0") ? '\0' : '\n';
	search.for_input = lists ? NULL : "<stdin>";
	call->output =
		names_of_search(call, first ? line->operands.items + 1 : line->operands.items,
	                        line->operands.count - first, &search);
}

/* Up to release 13, `-t c -t --pre=x` is one type and a preprocessor. */
static void check_values(struct call *call, const struct command_line *line)
{
	VECTOR_EACH(option, line->options)
		if (option->has_value && !option->attached &&
		    argument_may_be_option(&option->value) &&
		    !words_contain("-e -f -g --iglob --ignore-file", option->name))
			call_unproven(call, option->span, REASON_OPTION,
			              "rg may take the value of %s for an option", option->name);
}

void handle_rg(struct call *call, const struct command_line *line)
{
	bool lists = command_line_option(line, "--files");
	bool wants_pattern =
		!lists && !command_line_option(line, "-e") && !command_line_option(line, "-f");
	enum effect_kind kind = lists ? EFFECT_LIST : EFFECT_READ;
	unsigned flags = TOUCH_RECURSIVE | TOUCH_IGNORE_FILES |
	                 (command_line_option(line, "-L") ? TOUCH_FOLLOW_BELOW : 0);
	struct walk_filter filter = find_filter(call->arena, line, &flags);

	check_values(call, line);
	size_t certain = 0;
	VECTOR_EACH(operand, line->operands) {
		bool is_pattern =
			wants_pattern && operand == line->operands.items && !operand->many;
		if (!is_pattern && !(operand->text && text_equal(operand->text, "-")))
			call_walk(call, operand, kind, flags, &filter);
		certain += !operand->many;
	}
	/* With no path it searches a pipe, unless that gives it the patterns. */
	bool searches_input = call->input_is_pipe && !lists && !command_line_option(line, "-f");
	if (certain <= (wants_pattern ? 1 : 0) && !searches_input && !prints_only_help(line)) {
		struct argument here = argument_from(".", call->invocation->span);
		call_walk(call, &here, kind, flags, &filter);
	}
	describe_names(call, line, wants_pattern,
	               (struct name_search){.flags = flags, .filter = &filter});
}
