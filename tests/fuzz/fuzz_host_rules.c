/* Any text, read as Starlark and as TOML, gives records that can be walked or a located error. */
#include "policy/foreign/rule_file.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

static void read_as(const char *path, enum rule_syntax syntax, size_t size)
{
	struct arena arena = {0};
	rule_records records = {0};
	const char *problem = rule_file_read(&arena, path, syntax, &records);

	FUZZ_REQUIRE(!problem || strstr(problem, path));
	VECTOR_EACH(record, records) {
		FUZZ_REQUIRE(record->kind && record->origin.line && record->origin.line <= size);
		VECTOR_EACH(field, record->fields.items)
			FUZZ_REQUIRE(field->key && rule_field(record, field->key));
		rule_literal_choices(&arena, &record->fields);
	}
	arena_free(&arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *path = fuzz_file(data, size);

	read_as(path, SYNTAX_STARLARK, size);
	read_as(path, SYNTAX_TOML, size);
	return 0;
}
