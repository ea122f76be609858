/* The shell parser: trees, notes on dialects, errors and limits. */
#include "grammar/shell.h"
#include "tests/support/unit.h"

static struct arena arena;

static void show_command(struct buffer *out, const struct command *command);

/* Quoted text is shown in <>, and every substitution as $(…). */
static void show_word(struct buffer *out, const struct word *word)
{
	for (const struct part *part = word ? word->parts : NULL; part; part = part->next) {
		if (part->kind == PART_TEXT) {
			buffer_printf(out, part->quoting ? "<%s>" : "%s", part->text);
		} else if (part->kind == PART_PARAMETER) {
			buffer_printf(out, "${%s", part->parameter->name);
			const struct word *inner[] = {part->parameter->subscript,
			                              part->parameter->first,
			                              part->parameter->second};
			for (size_t i = 0; i < COUNT_OF(inner); i++) {
				buffer_add_text(out, inner[i] ? ":" : "");
				show_word(out, inner[i]);
			}
			buffer_add_char(out, '}');
		} else {
			buffer_add_text(out, part->word ? "$[" : "$(");
			for (const struct word *each = part->word; each; each = each->next)
				show_word(out, each);
			show_command(out, part->command);
			buffer_add_text(out, part->word ? "]" : ")");
		}
	}
}

static void show_words(struct buffer *out, const struct word *word)
{
	for (; word; word = word->next) {
		show_word(out, word);
		buffer_add_text(out, word->next ? " " : "");
	}
}

static void show_child(struct buffer *out, const struct command *child)
{
	if (!child)
		return;
	buffer_add_char(out, '{');
	show_command(out, child);
	buffer_add_char(out, '}');
}

static void show_command(struct buffer *out, const struct command *command)
{
	static const char *const joints[] = {";", "&&", "||", "|", "|&"};

	for (; command; command = command->next) {
		buffer_printf(out, "%s%s", command->negated ? "!" : "",
		              command->name ? command->name : "");
		for (const struct assignment *each = command->assignments; each;
		     each = each->next) {
			buffer_printf(out, "[%s", each->name);
			show_word(out, each->subscript);
			buffer_add_char(out, '=');
			show_word(out, each->value);
			buffer_add_char(out, ']');
		}
		show_words(out, command->words);
		if (command->condition)
			show_word(out, command->condition->right);
		show_child(out, command->test);
		show_child(out, command->body);
		show_child(out, command->otherwise);
		for (const struct case_item *item = command->items; item; item = item->next) {
			buffer_add_char(out, '/');
			show_words(out, item->patterns);
			show_child(out, item->body);
		}
		for (const struct redirect *each = command->redirects; each; each = each->next) {
			buffer_printf(out, each->descriptor < 0 ? " @" : " %d@", each->descriptor);
			show_word(out, each->target);
		}
		buffer_printf(out, "%s%s", command->background ? "&" : "",
		              command->next ? joints[command->next->joint] : "");
	}
}

static struct script parsed(const char *text)
{
	struct script script;
	struct syntax_error error;

	if (!shell_parse(&arena, text, strlen(text), &script, &error))
		fail_msg("%.200s: %s", text, error.message);
	return script;
}

static struct syntax_error refused(const char *text)
{
	struct script script;
	struct syntax_error error;

	if (shell_parse(&arena, text, strlen(text), &script, &error))
		fail_msg("accepted: %.200s", text);
	return error;
}

static void trees(void **state)
{
	static const char *const cases[][2] = {
		{"a && b || c | d |& e; f &", "{{a&&b||{c|d|&e}};f&}"},
		{"! a | b", "!{a|b}"},
		{"a &\\\n& i\\\nf b; then c; fi", "{a&&{b}{c}}"},
		{"if a; then b; elif c; then d; else e; fi", "{a}{b}{{c}{d}{e}}"},
		{"a#b #c; d\ne", "{a#b;e}"},
		{"a # b\\\nc", "{a;c}"},
		{"x=1 >f y=2 if z=3", "[x=1][y=2]if z=3 @f"},
		{"a 2>&1 3\\\n>f 4 >g b5>h", "a 4 b5 2@1 3@f @g @h"},
		{"a '' \"\" \"$@\" \\b \"\\b\\$\" $ \"$'\"", "a <> <> ${@} <b> <\\b$> $ <$'>"},
		{"a $'\\x41\\101\\t\\'\\q' $'b\\0c'd", "a <AA\t'\\q> <b>d"},
		{"a $1\\\n0 $b\\\nc ${10} ${#} ${#x}", "a ${1}0 ${bc} ${10} ${#} ${x}"},
		{"a \"${x:-'$(b)'}\" ${x:-'$(b)'} \"${x#'$(b)'}\"",
	         "a ${x:'$(b)'} ${x:<$(b)>} ${x:<$(b)>}"},
		{"a ${x[$(b)]/$(c)/`d`} ${x:$(e):1}", "a ${x:$(b):$(c):$(d)} ${x:$(e):1}"},
		{"a $((1+($(b)))) $( (c) ) $((d) ) $[$(e)]", "a $[1+($(b))] $({c}) $({d}) $[$(e)]"},
		{"a `b \\`c\\` \\$d` \"`e \\\"f g\\\"`\"", "a $(b $(c) ${d}) $(e <f g>)"},
		{"a $(case b in c) d;; esac) e<(f)", "a $(b/c{d}) e$(f)"},
		{"case in in (in|esac) a;& b) esac", "in/in esac{a}/b"},
		{"for do in done; do a; done", "dodone{a}"},
		{"f() { a; } >g; function h { b; }", "{f{{a} @g};h{{b}}}"},
		{"a[$(b)]=($(c)) declare d=($(e))", "[a$(b)=$[$(c)]]declare d=$[$(e)]"},
		{"[[ a =~ ^($(b) c)|d ]]", "^($(b) c)|d"},
		{"[[ a == @($(b)|c) ]]", "$[@($(b)|c)]"},
		{"a <<A <<-'B'; b\n$(c)\\$\"\nA\n\t$(d)\\\n\tB\ne",
	         "{a @$(c)<$\"\n> @<$(d)\\\n>;b;e}"},
		{"a <<A\nb\\\nA\nA\nc", "{a @<bA\n>;c}"},
		{"a <<AB\nA\\\nB\nc", "{a @;c}"},
		{"a <<A\n\\\\\nA\nc", "{a @<\\\n>;c}"},
		{"a <<A\\\nB\n$(b)\nAB", "a @$(b)<\n>"},
		{"a <<A\"\"\n$(b)\n A\nA \nA", "a @<$(b)\n A\nA \n>"},
		{"a <<A 'b\nA'\nc\nA", "a <b\nA> @<c\n>"},
		{"a $(b <<A\nc\nA\n) `d <<A\ne\nA`", "a $(b @<c\n>) $(d @<e\n>)"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		struct buffer out = {.arena = &arena};

		show_command(&out, parsed(cases[i][0]).command);
		assert_string_equal(buffer_text(&out), cases[i][1]);
	}
}

static void spans_survive_unescaping(void **state)
{
	const struct command *outer = parsed("a `b \\`cc\\``").command;
	const struct command *inner =
		outer->words->next->parts->command->words->next->parts->command;
	const struct word *body = parsed("a <<-E\n\t$(bb)\nE").command->redirects->target;

	assert_int_equal(inner->span.start, 7);
	assert_int_equal(body->parts->command->span.start, 10);
	assert_int_equal(body->parts->command->span.end, 12);
}

static void doubts(void **state)
{
	static const char *const cases[] = {
		"a <<E\nb",
		"a <<$b\n$b",
		"a <<EF\nE\\\nF",
		"a $(b <<E)\nE",
		"a $(b <<E\nE)",
		"a \"$(b <<'E'\n)$(c)\nE\n)\"",
		"a <<E $(\nb)\nE",
		"a $(b <<E\nE\nc; d)",
		"a `(`",
		"a <<E\n$(\nE",
		"a \"${x-\"$\"(b)}\"",
		"a \"${x-$'\\x24(b)'}\"",
		"a \"${x-'}'}\"",
		"a \"${x#<(b)}\"",
		"a ${ b; }",
		"a ${x-{}",
		"a $(('$(b)'))",
		"a $((b) )",
		"((a) )",
		"a=(['$(b)']=1)",
		"a[b c]",
		"!(a)",
		"a >&-b",
		"a >&'$(b)'",
		"a >&$b",
		"a $b{c,d}",
		"a {$b,}c",
		"a {$,}b",
		"a {b}>c",
		"a {b[1]}>c",
		"a $'\\u00e9'",
		"a \\",
		"a \001",
		"a \xff",
		"a ${x/b/&}",
		"a 99999999999>b",
		"a $b{-1..1}",
		"a $b{1,2}",
		"a $b$",
		"a $'\\cB'",
		"a `b \\\nc`",
		"a \x7f",
		"a $'\\x01'",
		"a >&*",
		"a <<$'E'\nE",
		"a <<''\n\n",
		"a <<'E\tF'\nE\tF",
		"a <<'E\\F'\nE\\F",
		"a ${x//b}${x///b}",
		"a \"${x/b/'c'}\"",
		"a ${!}${!a[1]*}",
		"a ${x[1}",
		"a \"`b \\\"{c,d}\\\"`\"",
		"a $((1 #\n))",
		"a $(b <<E\nc \\\nE)\nE\n)",
		"a $(b # \\\n)",
		"! ! time time a",
		"'a'() { b; }",
		"for 'a' in b; do c; done",
		"for a-b in c; do d; done",
		"function a* { b; }",
		"case a in (esac) ;; esac",
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		if (!parsed(cases[i]).doubtful.what)
			fail_msg("no doubt about: %s", cases[i]);
}

static void dialects(void **state)
{
	static const struct {
		const char *text;
		bool posix, zsh;
	} cases[] = {
		{"a=1 b \"$c\" ${d:-e} ${f##*/} 2>&1 | g {} {h,i} && (j $((1)))", true, true},
		{"a \"$(b <<'E'\n(c) \"d\"\nE\n)\"", true, true},
		{"a $b{,.c} ${b}{c,d} $b/{c,d} $b,c >&2", true, true},
		{"a &>b", false, true},
		{"[[ a ]]", false, true},
		{"((1))", false, true},
		{"a $'b'", false, true},
		{"a+=b", false, true},
		{"a <<<b", false, true},
		{"a <(b)", false, true},
		{"function a { b; }", false, true},
		{"time a", false, true},
		{"a |& b", false, true},
		{"a ${b:1}", false, true},
		{"a ${b/c/d}", false, true},
		{"[[ a < b && c > d && -n e && ( f =~ (g|h) || f =~ |i ) ]]", false, false},
		{"a \"$(b <<'E'\n`c \"d\"` \\' \"$(e)`f`\" 'g'\nE\n)\"", true, true},
		{"a `b \\\\ \\c`", true, true},
		{"a $\"b\"", false, false},
		{"a=(b)", false, false},
		{"a 10>b", false, false},
		{"a ${b:h}", false, false},
		{"a ${!b}", false, false},
		{"a ${b[1]}", false, false},
		{"a $b[1]", true, false},
		{"a \"$b:h\"", true, false},
		{"a $=b", true, false},
		{"a $~b", true, false},
		{"a $^b", true, false},
		{"a $+b", true, false},
		{"a $#b", true, false},
		{"a $10", true, false},
		{"a =b", true, false},
		{"a <1-9> b", true, false},
		{"a >!b", true, false},
		{"a &! b", true, false},
		{"{a}", true, false},
		{"{ a }; }", true, false},
		{"repeat 2 a", true, false},
		{"<a", true, false},
		{"a ${b:-*(e:c:)}", true, false},
		{"a=b:=c", true, false},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const struct script script = parsed(cases[i].text);

		if (script.doubtful.what || !script.not_posix.what != cases[i].posix ||
		    !script.not_zsh.what != cases[i].zsh)
			fail_msg("wrong notes for: %s", cases[i].text);
	}
}

static void errors_are_located(void **state)
{
	static const struct {
		const char *text;
		uint32_t offset;
	} cases[] = {
		{"[[ ( a ]]", 7},    {"[[ a -x b ]]", 5}, {"[[ a >> b ]]", 5},
		{"[[ a 1> b ]]", 5}, {"[[ a \n]]", 5},    {"[[ a =~ ) ]]", 8},
		{"a $[1", 2},        {"a[1", 1},          {"a 'b", 2},
		{"a \"b", 2},        {"a $(b", 2},        {"a ${b", 2},
		{"a `b", 2},         {"a $'b", 2},        {"a | | b", 4},
		{"a; fi", 3},        {"a &&", 4},         {"a >", 2},
		{"a *(b)", 3},       {"a &| b", 3},       {"[[ a b ]]", 5},
		{"[[ a", 4},         {"a=(b;)", 4},       {"for ((a)); do b; done", 6},
	};
	struct script script;
	struct syntax_error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		error = refused(cases[i].text);
		if (error.over_limit || error.span.start != cases[i].offset)
			fail_msg("%s: %s at %u", cases[i].text, error.message, error.span.start);
	}
	assert_false(shell_parse(&arena, "a\0b", 3, &script, &error));
	assert_non_null(strstr(error.message, "NUL"));
}

static const char *repeated(const char *first, const char *piece, size_t count, const char *last)
{
	struct buffer out = {.arena = &arena};

	buffer_add_text(&out, first);
	while (count--)
		buffer_add_text(&out, piece);
	buffer_add_text(&out, last);
	return buffer_text(&out);
}

static void nesting_is_limited(void **state)
{
	static const char *const cases[][2] = {
		{"", "$("},           {"", "\"${a-"},
		{"", "$(("},          {"", "<("},
		{"", "( "},           {"", "{ "},
		{"", "if "},          {"", "a=($("},
		{"", "$["},           {"", "a(){ "},
		{"[[ ", "( "},        {"[[ ", "! "},
		{"[[ ", "a && "},     {"if a;then b;", "elif a;then b;"},
		{"", "case a in a)"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_true(refused(repeated(cases[i][0], cases[i][1], 50000, "")).over_limit);
	assert_true(refused(repeated("", "a", SHELL_MAX_LENGTH + 1, "")).over_limit);
	/* Each level is read twice: as arithmetic, then as a subshell. */
	assert_true(refused(repeated(repeated("", "$((", 40, "a"), ") )", 40, "")).over_limit);
	parsed(repeated(repeated("", "$(", SHELL_MAX_DEPTH, "a"), ")", SHELL_MAX_DEPTH, ""));
	parsed(repeated(repeated("", "{ ", SHELL_MAX_DEPTH, "a"), ";}", SHELL_MAX_DEPTH, ""));
}

static void flat_lists_have_no_limit(void **state)
{
	static const char *const pieces[] = {"a;",   "a&&", "a|",   "a ", "$a",  ">a ",
	                                     "a=b ", "\n",  "(a);", "! ", "`a`", "a<<E\nE\n"};

	for (size_t i = 0; i < COUNT_OF(pieces); i++) {
		parsed(repeated("", pieces[i], 50000, "a"));
		arena_free(&arena);
	}
}

static int free_arena(void **state)
{
	arena_free(&arena);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(trees),
		cmocka_unit_test(spans_survive_unescaping),
		cmocka_unit_test(doubts),
		cmocka_unit_test(dialects),
		cmocka_unit_test(errors_are_located),
		cmocka_unit_test(nesting_is_limited),
		cmocka_unit_test(flat_lists_have_no_limit),
	};

	return cmocka_run_group_tests(tests, NULL, free_arena);
}
