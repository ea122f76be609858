/* Settings with comments: plain JSON keeps its meaning, and any deny or ask rule can be taken. */
#include "cmdcheck/hosts/permissions.h"
#include "cmdcheck/hosts/settings.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct permissions_dialect dialects[] = {{"Bash", "Read", "Edit", false},
	                                                      {"Shell", "Read", "Write", true}};
	const struct host_call call = {.cwd = "/missing/project/sub",
	                               .project = "/missing/project"};
	const struct permissions_file file = {.path = fuzz_file(data, size), .root = "/missing"};
	struct arena arena = {0};
	const char *text;
	json_t *settings;
	const char *problem = settings_read(&arena, file.path, &text, &settings);
	const json_t *plain = json_hold(&arena, json_loadb((const char *)data, size, 0, NULL));

	FUZZ_REQUIRE(problem ? strstr(problem, file.path) != NULL : json_is_object(settings));
	if (json_is_object(plain) && !memchr(data, '\0', size))
		FUZZ_REQUIRE(!problem && json_equal(plain, settings));
	for (size_t i = 0; i < COUNT_OF(dialects); i++) {
		struct host_limits limits = {0};

		FUZZ_REQUIRE(!permissions_add(&arena, &dialects[i], &file, &call, &limits) ==
		             !problem);
		VECTOR_EACH(rule, limits.deny)
			FUZZ_REQUIRE(rule->written && rule->origin.line <= size);
	}
	arena_free(&arena);
	return 0;
}
