/* The parser of git's configuration. A case is a text and its settings, or where it fails. */
#include "grammar/git_config.h"
#include "tests/support/unit.h"

static struct arena arena;

static const char *shown(const struct git_setting *setting)
{
	return arena_printf(&arena, "%s|%s|%s=%s;", setting->section,
	                    setting->subsection ? setting->subsection : "-", setting->key,
	                    setting->value ? setting->value : "(true)");
}

static const char *outcome(const char *text)
{
	struct buffer out = {.arena = &arena};
	git_settings settings = {0};
	struct syntax_error error;

	if (!git_config_parse(&arena, text, &settings, &error))
		return arena_printf(&arena, "error at %u", error.span.start);
	VECTOR_EACH(setting, settings)
		buffer_add_text(&out, shown(setting));
	return buffer_text(&out);
}

static void files(void **state)
{
	static const char *const cases[][2] = {
		{"", ""},
		{"[Core]\n\tFsMonitor = Tool\n", "core|-|fsmonitor=Tool;"},
		{"\xef\xbb\xbf[a]\r\nb\r\nc = d \r\n", "a|-|b=(true);a|-|c=d;"},
		{"[a][b] c = 1 ; [d]", "b|-|c=1;"},
		{"[a \"B\\\"\\x]\"]k=", "a|B\"x]|k=;"},
		{"[a.B \"C\"]k=1\n[a.B]k=2", "a|b.C|k=1;a|b|k=2;"},
		{"[a]k = \" x#\" y \\\n z\\t # c", "a|-|k= x# y  z\t;"},
		/* A backslash continues a value, but not a comment. */
		{"[a]k = 1 \\\n[b]\nj=2", "a|-|k=1 [b];a|-|j=2;"},
		{"[a]k = 1 # \\\n[b]\nj=2", "a|-|k=1;b|-|j=2;"},
		{"k = 1", "error at 0"},
		{"[a ]", "error at 0"},
		{"[a]k # c", "error at 5"},
		{"[a]k=\\q", "error at 5"},
		{"[a]k=\"x\nj=1", "error at 7"},
		{"[a]1k=1", "error at 3"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		assert_string_equal(outcome(cases[i][0]), cases[i][1]);
	arena_free(&arena);
}

static void names(void **state)
{
	struct git_setting setting;

	assert_true(git_config_parse_name(&arena, "URL.A.b.insteadOf=x.y", 17, &setting));
	assert_string_equal(shown(&setting), "url|A.b|insteadof=(true);");
	assert_true(git_config_parse_name(&arena, "Core.Pager", 10, &setting));
	assert_string_equal(shown(&setting), "core|-|pager=(true);");
	assert_false(git_config_parse_name(&arena, "pager=a.b", 5, &setting));
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(files), cmocka_unit_test(names)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
