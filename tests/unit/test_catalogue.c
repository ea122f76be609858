/* The option parser and the loader's errors, on descriptions made for the test. */
#include "analyzer/catalogue/loader.h"
#include "analyzer/catalogue/reading.h"
#include "tests/support/unit.h"

static struct arena arena;

static int release(void **state)
{
	arena_free(&arena);
	return 0;
}

/* Loads the description as a policy's. Returns the errors. */
static const char *load(const char *name, const char *yaml, struct tables *tables)
{
	struct buffer messages = {.arena = &arena};
	struct loader loader = {
		.arena = &arena, .messages = &messages, .builtin = &catalogue_builtin_tables};
	const struct document document = {"d.yaml", yaml, strlen(yaml)};
	const struct node *node = document_parse(&arena, &document, &messages);
	assert_non_null(node);
	loader_add(&loader, name, node);
	assert_int_equal(loader_finish(&loader, tables), messages.length == 0);
	return buffer_text(&messages);
}

/* "?" is an unknown word, "*" a run of words without a dash, and "start?" has a known start. */
static struct argument word_from(const char *text)
{
	if (text_equal(text, "*"))
		return (struct argument){.many = true, .traits = TRAIT_NO_DASH};
	if (text_ends_with(text, "?"))
		return (struct argument){
			.prefix = text[1] ? arena_strndup(&arena, text, strlen(text) - 1) : NULL};
	return (struct argument){.text = text};
}

static struct reading parse(const char *yaml, const char *command, bool stop_early)
{
	struct tables *tables = ARENA_NEW(&arena, struct tables);
	assert_string_equal(load("demo", yaml, tables), "");
	string_list texts = words_split(&arena, command, " ");
	argument_list words = {0};
	VECTOR_EACH(text, texts)
		VECTOR_PUSH(&arena, words, word_from(*text));
	return reading_parse(&arena, tables, tables->programs, words.items, words.count,
	                     stop_early);
}

static const char *shown(const struct argument *word)
{
	return word->text ? word->text : word->many ? "*" : "?";
}

static void show_options(struct buffer *out, const given_options *options)
{
	VECTOR_EACH(option, *options) {
		buffer_add_text(out, option->name);
		if (option->has_value)
			buffer_printf(out, "=%s", shown(&option->value));
		if (option->second.text)
			buffer_printf(out, ",%s", option->second.text);
		buffer_add_char(out, ' ');
	}
}

/* "options | operands", or "doubt". */
static const char *summary(const char *yaml, const char *command, bool stop_early)
{
	struct reading reading = parse(yaml, command, stop_early);
	struct buffer out = {.arena = &arena};
	assert_int_equal(reading.line.doubtful, reading.doubts.count > 0);
	if (reading.line.doubtful)
		return "doubt";
	show_options(&out, &reading.line.outer_options);
	if (reading.line.subcommand)
		buffer_printf(&out, "<%s> ", reading.line.subcommand);
	show_options(&out, &reading.line.options);
	buffer_add_char(&out, '|');
	VECTOR_EACH(operand, reading.line.operands)
		buffer_printf(&out, " %s", shown(operand));
	return buffer_text(&out);
}

#define OPTIONS                                                                                    \
	"flags: -a|--all -b --all-of-it -c|--color[=] -NUM\n"                                      \
	"values: -n|--lines\n"                                                                     \
	"options: {-o|--output: write, --pair: [text, read]}\n"                                    \
	"refused: {--outside=: runs-code starts a program}\n"

static const char gnu[] = "style: gnu\n" OPTIONS;
static const char plain[] = OPTIONS;
static const char first[] = "style: options-first\n" OPTIONS;
static const char old[] = "style: gnu old-style\n" OPTIONS;
static const char detached[] = "style: detached\n" OPTIONS;
static const char single[] = "{style: single-dash, flags: -long -l, values: -name}";
static const char nested[] = "groups: {common: {flags: -q -C}}\n"
			     "options: {-C: folder}\n"
			     "subcommands:\n"
			     "  log|l: {use: common, values: -q}\n"
			     "  stash: {subcommands: {list: {use: common}}}\n"
			     "  '*': {style: raw}\n";

static void test_words_are_sorted_as_the_program_would(void **state)
{
	static const struct {
		const char *yaml, *command, *expected;
	} cases[] = {
		{gnu, "-ab x", "-a -b | x"},
		{gnu, "-abn5 x", "-a -b -n=5 | x"},
		{gnu, "-an -b x", "-a -n=-b | x"},
		{gnu, "x --lines 5 y --lines=", "-n=5 -n= | x y"},
		{gnu, "-c x --color y -cz --color=w", "-c -c -c=z -c=w | x y"},
		{gnu, "--pair a b c", "--pair=a,b | c"},
		{gnu, "- -- -a --", "| - -a --"},
		{gnu, "-n -- -a", "-n=-- -a |"},
		{gnu, "-25 x", "-NUM=25 | x"},
		{gnu, "-o=x", "-o==x |"},
		{gnu, "--li 5 --all --all- --outp=x", "-n=5 -a --all-of-it -o=x |"},
		{gnu, "--outs x", "--outside=x |"},
		{gnu, "--out x", "doubt"},
		{gnu, "--al", "doubt"},
		{gnu, "--=x", "doubt"},
		{gnu, "--all=x", "doubt"},
		{gnu, "-az", "doubt"},
		{gnu, "-NUM", "doubt"},
		{gnu, "-2a", "doubt"},
		{gnu, "-n", "doubt"},
		{gnu, "--pair a", "doubt"},
		{gnu, "?", "doubt"},
		{gnu, "-n?", "doubt"},
		{gnu, "-n *", "doubt"},
		{gnu, "-n ? --lines=? x? * -- ?", "-n=? -n=? | ? * ?"},
		{plain, "--li 5", "doubt"},
		{plain, "-o=x", "doubt"},
		{first, "-a x -b -- ?", "-a | x -b -- ?"},
		{first, "* -o x", "doubt"},
		{old, "ano 1 2 -b x", "-a -n=1 -o=2 -b | x"},
		{old, "x? y", "doubt"},
		{detached, "-no 1 2 x", "-n=1 -o=2 | x"},
		{single, "-long -name x -name=y z", "-long -name=x -name=y | z"},
		{single, "-ll", "doubt"},
		{nested, "-C a -C b l -C -q c d", "-C=a -C=b <log> -C -q=c | d"},
		{nested, "stash list -q", "<stash list> -q |"},
		{nested, "stash other list", "<stash> | other list"},
		{nested, "push -f -- ?", "<*> | push -f -- ?"},
		{nested, "x? log", "doubt"},
		{nested, "-- log", "doubt"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *got = summary(cases[i].yaml, cases[i].command, false);
		if (!text_equal(got, cases[i].expected))
			fail_msg("%s: got '%s', expected '%s'", cases[i].command, got,
			         cases[i].expected);
	}
}

static void test_options_after_operands_have_a_second_reading(void **state)
{
	assert_false(parse(gnu, "-a x y", false).order_matters);
	assert_true(parse(gnu, "x -n y", false).order_matters);
	assert_true(parse(gnu, "x -- y", false).order_matters);
	assert_string_equal(summary(gnu, "-a x -n y", true), "-a | x -n y");
	assert_false(parse("{style: anywhere, flags: -a}", "x -a", false).order_matters);
}

static void test_an_unknown_option_hides_nothing_after_it(void **state)
{
	struct reading reading = parse(gnu, "--what -za x -- y", false);
	assert_int_equal(reading.doubts.count, 2);
	assert_non_null(command_line_option(&reading.line, "-a"));
	assert_int_equal(reading.line.operands.count, 2);
	assert_int_equal(reading.line.operands_before_separator, 1);
}

static void test_wrong_descriptions_are_refused_with_their_place(void **state)
{
	static const struct {
		const char *yaml, *error;
	} cases[] = {
		{"[a]", "d.yaml:1:1: error: expected a mapping"},
		{"flags: -a\nflgas: -b", "d.yaml:2:1: error: unknown key 'flgas'"},
		{"handler: sed", "only a built-in description can have a handler"},
		{"subcommands: {a: {handler: sed}}", "only a built-in description"},
		{"aliases: cat", "'cat' has a built-in description"},
		{"aliases: demo", "described twice"},
		{"aliases: bin/x", "slash"},
		{"style: posix", "'posix' is not a style"},
		{"style: anywhere options-first", "contradict"},
		{"flags: all", "'all' is not an option"},
		{"flags: -all", "single-dash"},
		{"flags: '|'", "is not an option"},
		{"flags: {a: b}", "expected a list of words"},
		{"{flags: -a, values: -a}", "declared twice"},
		{"options: {-o: wirte}", "'wirte' is not a role"},
		{"options: {-o: read deep}", "'deep' is not a modifier"},
		{"options: {-o: recursive}", "starts with its kind"},
		{"options: {-o: []}", "one or two values"},
		{"options: {-o: command}", "only an operand"},
		{"operands: folder", "only an option's value"},
		{"operands:", "expected a list of words"},
		{"operands: {if: -a}", "starts with its kind"},
		{"operands: [read..., write...]", "only one operand may repeat"},
		{"operands: [command, text]", "a command comes last"},
		{"operands: {role: read, with: {-r: recursive}}", "'-r' is not a declared option"},
		{"refused: {-x: bad thing}", "expected a reason code"},
		{"unproven: runs-code", "expected a reason code"},
		{"{flags: -v, unless: -v}", "'unless' needs 'unproven'"},
		{"use: common", "there is no group 'common'"},
		{"output: {is: json}", "'is' must be"},
		{"project-files: {a/b: []}", "without slashes"},
		{"subcommands: {a|b: {}, b: {}}", "described twice"},
		{"examples: {safe: [x]}", "unknown key 'safe'"},
	};
	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const char *errors = load("demo", cases[i].yaml, &(struct tables){0});
		if (!strstr(errors, cases[i].error))
			fail_msg("%s: got '%s'", cases[i].yaml, errors);
	}
	assert_non_null(strstr(load("ls", "{}", &(struct tables){0}), "can't be replaced"));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_words_are_sorted_as_the_program_would),
		cmocka_unit_test(test_options_after_operands_have_a_second_reading),
		cmocka_unit_test(test_an_unknown_option_hides_nothing_after_it),
		cmocka_unit_test(test_wrong_descriptions_are_refused_with_their_place),
	};
	return cmocka_run_group_tests(tests, NULL, release);
}
