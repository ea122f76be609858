#include "analyzer/decision/git/key_text.h"
#include "base/text.h"
#include "tests/support/unit.h"

/* Made up, and in pieces, so that no scanner takes this file for a leak. */
#define NOISE "q7Zr2LmX9vKd4TbW8nYc3HsF6gJp1AeU5oRi"

static void keys_are_found(void **state)
{
	static const char *const texts[] = {
		"-----BEGIN OPENSSH PRIVATE "
		"KEY-----",
		"id = AKIA"
		"ABCDEFGH12345678",
		"token: ghp_" NOISE,
		"Bearer sk-" NOISE,
		"secret = a+b/" NOISE,
		"{\"api-key\": \"" NOISE "\"}",
		"const dbPassword = '" NOISE "';",
		"eyJhbGciOiJIUzI1NiJ9"
		".eyJ" NOISE,
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (!key_text_find(texts[i], strlen(texts[i])))
			fail_msg("missed: %s", texts[i]);
}

static void ordinary_text_is_left_alone(void **state)
{
	static const char *const texts[] = {
		"",
		"-----BEGIN PUBLIC KEY-----",
		"API_KEY=your-key-goes-here-in-this-place",
		"password = os.environ['DATABASE_PASSWORD']",
		("\"integrity\": \"sha512-" NOISE "\""),
		"commit 3fa2c81d9b7e4f60a1c2d3e4f5061728394a5b6c",
		"risk-assessment-of-the-2024-quarter-3-report",
		"ghp_short",
		"sk-short eyJ eyJhbGciOiJIUzI1NiJ9",
		"sk-aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa",
		"token = 12345678901234567890123",
		"token = ",
	};

	for (size_t i = 0; i < COUNT_OF(texts); i++)
		if (key_text_find(texts[i], strlen(texts[i])))
			fail_msg("taken for a key: %s", texts[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {cmocka_unit_test(keys_are_found),
	                                   cmocka_unit_test(ordinary_text_is_left_alone)};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
