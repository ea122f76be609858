/* The sed and awk parsers. A case is a script and its actions; "refused" stands for an error. */
#include "grammar/awk.h"
#include "grammar/sed.h"
#include "tests/support/unit.h"

static struct arena arena;

static void expect(const char *const script_and_actions[2], bool parsed, action_list actions)
{
	static const char *const kinds[] = {"read", "write", "run", "other"};
	struct buffer out = {.arena = &arena};

	VECTOR_EACH(action, actions)
		buffer_printf(&out, "%s(%s)", kinds[action->kind],
		              action->path ? action->path : "");
	const char *found = parsed ? buffer_text(&out) : "refused";
	if (!text_equal(found, script_and_actions[1]))
		fail_msg("%s: %s", script_and_actions[0], found);
}

static void expect_sed(const char *const row[2], enum sed_dialect dialect)
{
	struct sed_script script;
	struct syntax_error error;
	const bool parsed = sed_parse(&arena, row[0], dialect, &script, &error);

	expect(row, parsed, script.actions);
}

static void gnu_sed(void **state)
{
	static const char *const cases[][2] = {
		{"1,5p;$=;0~2d;/a/I,+3!{n;l 5;q1}", ""},
		{"s/w x/e/g;y/we/ew/;\\%e%d # w x", ""},
		{"s/[/]w x/y/;s/[][:alpha:]/]/e/;s,a\\,w x,b,", ""},
		{"s/[\\]/a/w x", "write(x)"},
		{"s/a/[/w x]/", "write(x]/)"},
		{"y/[/]/;w x", "write(x)"},
		{"s/a/b\\\nw x/", ""},
		{"s/a/b/ g w x;p}", "write(x;p})"},
		{"s/a/b/pe;e\ne date", "run()run()run()"},
		{"r a\nR b\nW c", "read(a)read(b)write(c)"},
		{"a text;w x\ni\\\nw y\\\nw z\nw last", "write(last)"},
		{"a\\ \nw x", "write(x)"},
		{"# comment\\\nw x", "write(x)"},
		{":a;N;$!{ba};t a w x", "write(x)"},
		{"a\\\\\nw x", "refused"},
		{":a#;w x", "refused"},
		{"{ba}#;w x", "refused"},
		{"s/a/b", "refused"},
		{"s/[a/b/", "refused"},
		{"s[a[b[", "refused"},
		{"{p", "refused"},
		{"}", "refused"},
		{"pp", "refused"},
		{"w", "refused"},
		{"a", "refused"},
		{"1", "refused"},
		{"w x\r\n", "refused"},
		{"p\r\n", "refused"},
		{"/a", "refused"},
		{"1,/a", "refused"},
		{"\\\xc3\xa9"
	         "a\xc3\xa9p",
	         "refused"},
		{"\\[a[p", "refused"},
		{"y", "refused"},
		{"y/a", "refused"},
		{"s/a\nb/c/", "refused"},
		{"s/a\\", "refused"},
		{"w\np", "refused"},
		{"p\r", "refused"},
	};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		expect_sed(cases[i], SED_GNU);
}

static void bsd_sed(void **state)
{
	static const char *const cases[][2] = {
		{":a;a\\\nw x", "write(x)"},
		{"a\\\nw x", ""},
		{"a text", "refused"},
		{"y/[/]/;w x", "refused"},
	};
	const char *const long_comment[] = {arena_printf(&arena, "#%2047sw x", ""), "refused"};

	for (size_t i = 0; i < COUNT_OF(cases); i++)
		expect_sed(cases[i], SED_BSD);
	expect_sed(long_comment, SED_BSD);
}

static void awk(void **state)
{
	static const char *const cases[][2] = {
		{"NR > 1 { print ($1 > 2), a[(1 > 2)]; x = 1 > 2 }", ""},
		{"/a|b/, /system/ { print \"system | >\" } # system(", ""},
		{"{ print\n1 > 2 }", ""},
		{"function f(a,\nb)\n{ return a ? b : -1 }\n{ if (f(1))\nx++\n\nelse { y-- } }",
	         ""},
		{"END { for (k in a) delete a[k]; for (;;) break; do i /= 2; while ((1, 2) in a) }",
	         ""},
		{"{ if (a) { b } else c; while (d) ; getline; getline $1 }", ""},
		{"{ sub(/[^/]*$/, \"\"); print length / 2 }", ""},
		{"{ print 1,\n2 > \"a\"; printf(\"b\") >> \"c\" }", "write(a)write(c)"},
		{"{ print 1 \\\n> \"a\" }", "write(a)"},
		{"{ print > \"a\" $1; print > \"\\056\"; print > f }", "write()write()write()"},
		{"{ print | \"a\"; print |& \"b\"; \"c\" | getline d }", "run()run()run()"},
		{"{ while ((getline a[1] < \"b\") > 0 && getline < \"c\" > 0) ; }",
	         "read(b)read(c)"},
		{"{ getline < \"a\" \"b\"; getline < \"a\" + 1 }", "read()read()"},
		{"{ a = b / 2; system (\"c\"); d = e / 3 }", "run()"},
		{"{ a = \"#\"; b = /#\"/; system(\"c\") }", "run()"},
		{"{ f(ARGV); ENVIRON[1]; SYMTAB[1] } function f(a) {}", "other()other()other()"},
		{"{ a++ /#/; system(\"b\")\n}", "refused"},
		{"{ a = length /\"/; system(\"b\") #\"\n}", "refused"},
		{"{ if (a) /\"/; system(\"b\") #\"\n}", "refused"},
		{"/[/]#/ { system(\"a\") }", "refused"},
		{"{ a = 1 /= \"/; system(\"b\") #\"\n}", "refused"},
		{"{ 0xasystem(\"a\") } function xasystem(b) {}", "refused"},
		{"{ getline $a++ < \"b\" }", "refused"},
		{"{ print > \"a\" ? \"b\" : \"c\" }", "refused"},
		{"@include \"a\"", "refused"},
		{"{ @f() }", "refused"},
		{"{ awk::f() }", "refused"},
		{"{ unknown() }", "refused"},
		{"{ print _\"a\" }", "refused"},
		{"{ \"a }", "refused"},
		{"/a", "refused"},
		{"{", "refused"},
		{"{ ` }", "refused"},
		{"{ a = ++b / 2; if ((c) || (d)) e }", ""},
		{"{ a++ /b/ 2; @c }", "refused"},
		{"{ a++ /b/ 2; getline }", "refused"},
		{"{ a++ /b/ 2; print > \"c\" }", "refused"},
		{"{ a++ /b/ 2; print }", ""},
		{"{ a) }", "refused"},
	};
	action_list actions;
	struct syntax_error error;

	for (size_t i = 0; i < COUNT_OF(cases); i++) {
		const bool parsed = awk_parse(&arena, cases[i][0], &actions, &error);
		expect(cases[i], parsed, actions);
	}

	char *deep = memset(arena_alloc(&arena, 100001, 1), '(', 100000);
	assert_false(awk_parse(&arena, deep, &actions, &error));
	assert_true(error.over_limit);
}

static int free_arena(void **state)
{
	arena_free(&arena);
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(gnu_sed),
		cmocka_unit_test(bsd_sed),
		cmocka_unit_test(awk),
	};

	return cmocka_run_group_tests(tests, NULL, free_arena);
}
