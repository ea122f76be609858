#include "cmdcheck/session/audit/redact.h"
#include "grammar/shell.h"
#include "tests/support/unit.h"

#include <stdlib.h>

static const struct {
	const char *command, *kept;
} cuts[] = {
	{"cat > f <<'E'\nhello\nE\nls", "cat > f <<'E'\nREDACTED\nE\nls"},
	{"cat <<-A <<B\n\tone\n\tA\n$two\nB\n", "cat <<-A <<B\n\tREDACTED\n\tA\nREDACTED\nB\n"},
	{"x=$(cat <<E\nhello\nE\n)", "x=REDACTED"},
	{"base64 -d <<< aGVsbG8=", "base64 -d <<< REDACTED"},
	{"echo hello 'you all' >> f", "echo REDACTED REDACTED >> f"},
	{"echo hello > 2025.txt", "echo REDACTED > 2025.txt"},
	{"echo hello > $f", "echo REDACTED > $f"},
	{"case $x in a) echo one;; esac > f", "case $x in a) echo REDACTED;; esac > f"},
	{"[[ -n $(echo a) && b ]]", "[[ -n $(echo REDACTED) && b ]]"},
	{"f() { echo a; }", "f() { echo REDACTED; }"},
	{"ls ${x:-$(echo a)}", "ls ${x:-$(echo REDACTED)}"},
	{"ssh host 'echo a > f' $x", "ssh host 'echo REDACTED > f' REDACTED"},
	{"curl --data=a --json b x", "curl --data=REDACTED --json REDACTED x"},
	{"sed -i -e '3d' -e '$a end' sub/a", "sed -i -e '3d' -e s/REDACTED// sub/a"},
	{"python3.12 -c pass", "python3.12 -c REDACTED"},
	{"nodejs -e 1", "nodejs -e REDACTED"},
	{"gsed -i s/a/b/ f", "gsed -i s/REDACTED// f"},
	{"docker login -phunter -u me", "docker login -pREDACTED -u me"},
	{"tool eyJhbGciOiJIUzI1NiJ9.e30.abc", "tool REDACTED"},
	{"tool 0123456789abcdef0123456789abcdef", "tool REDACTED"},
	{"tool \"\\\"password\\\": $a-b c\"", "tool \"\\\"password\\\":REDACTED\""},
	{"printf %s hello | sudo tee f", "printf REDACTED REDACTED | sudo tee f"},
	{"{ echo a; echo b; } > f", "{ echo REDACTED; echo REDACTED; } > f"},
	{"sudo bash -c 'echo hello > f'", "sudo bash -c 'echo REDACTED > f'"},
	{"python3 -c 'open(\"f\",\"w\").write(\"hi\")'", "python3 -c REDACTED"},
	{"sed -i 's/old/new/' src/a.c", "sed -i s/REDACTED// src/a.c"},
	{"git commit -m 'one\ntwo'", "git commit -m REDACTED"},
	{"DB_PASSWORD='a b' make", "DB_PASSWORD=REDACTED make"},
	{"export api_key=abc; ls", "export api_key=REDACTED; ls"},
	{"tool --token abc --password=def -v", "tool --token REDACTED --password=REDACTED -v"},
	{"curl -H 'Authorization: Bearer abc' x", "curl -H 'Authorization:REDACTED' x"},
	{"curl -H \"X-Api-Key: abc\" x", "curl -H \"X-Api-Key:REDACTED\" x"},
	{"curl -u me:pw 'https://h/?a=1&token=abc'",
         "curl -u REDACTED:REDACTED 'https://h/?a=1&token=REDACTED'"},
	{"git clone https://me:p@ss@h/r", "git clone https://REDACTED@h/r"},
	{"mysql -uroot -phunter2 db", "mysql -uroot -pREDACTED db"},
	{"docker login -p hunter2", "docker login -p REDACTED"},
	{"npm config set //h/:_authToken abc", "npm config set //h/:_authToken REDACTED"},
	{"tool '{\"secret\": \"abc\"}'", "tool '{\"secret\":REDACTED'"},
	{"grep ghp_"
         "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa f # Zx81Kq0LmN4pR7sT2vW9yB3c",
         "grep REDACTED f # REDACTED"},
	{"sed -i '/old/d' a", "sed -i s/REDACTED// a"},
	{"a=($(echo b)); ls", "a=($(echo REDACTED)); ls"},
	{"cat <<E\nE\n", "cat <<E\nE\n"},
	{"tool known-to-be-secret", "tool REDACTED"},
	{"echo 'never closed", "REDACTED ("},
};

static const char *const whole[] = {
	"git status && grep -rn token src | head -5",
	"echo --- && cat f 2>/dev/null; echo done >&2",
	"curl -H \"Authorization: $AUTH\" https://example.org/a",
	"git show 3f786850e387550fdab836ed7e6dc881de23001b:README.md",
	"go test ./pkg/... -run TestCheckpointV2_RewindsToBase64State",
	"sed -n '1,20p' a.c; mkdir -p src/{a,b}",
	"git clone ssh://git@example.org/r && TOKEN=${OTHER} make",
	"",
};

static void secrets_and_content_are_cut(void **state)
{
	struct arena arena = {0};
	struct syntax_error error;
	struct script script;

	setenv("SOME_TOKEN", "known-to-be-secret", 1);
	for (size_t i = 0; i < COUNT_OF(cuts); i++) {
		const char *command = cuts[i].command, *kept = redact_command(&arena, command);
		assert_string_equal(kept, cuts[i].kept);
		assert_int_equal(shell_parse(&arena, kept, strlen(kept), &script, &error),
		                 shell_parse(&arena, command, strlen(command), &script, &error));
	}
	arena_free(&arena);
}

static void ordinary_commands_stay_whole(void **state)
{
	struct arena arena = {0};

	for (size_t i = 0; i < COUNT_OF(whole); i++)
		assert_string_equal(redact_command(&arena, whole[i]), whole[i]);
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(secrets_and_content_are_cut),
		cmocka_unit_test(ordinary_commands_stay_whole),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
