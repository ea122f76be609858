/* Any bytes give well-formed entries, the same ones each time, and no read outside the file. */
#include "tests/fuzz/heap_map.h"

/* After the header above. */
#include "grammar/git_index.c" /* NOLINT(bugprone-suspicious-include) */

static string_list names_of(struct arena *arena, struct git_index *index, enum git_hash hash)
{
	string_list names = {0};

	git_index_rewind(index, hash);
	for (const struct git_index_entry *entry; (entry = git_index_next(index));) {
		FUZZ_REQUIRE(entry->name_length && strlen(entry->name) == entry->name_length);
		VECTOR_PUSH(arena, names, arena_strdup(arena, entry->name));
	}
	FUZZ_REQUIRE(!git_index_is_whole(index) || names.count == index->count);
	return names;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const enum git_hash hashes[] = {GIT_HASH_UNKNOWN, GIT_HASH_SHA1, GIT_HASH_SHA256};
	struct arena arena = {0};
	struct git_index *index = git_index_open(&arena, fuzz_file(data, size));

	for (size_t i = 0; index && i < COUNT_OF(hashes); i++) {
		const string_list names = names_of(&arena, index, hashes[i]);
		const string_list again = names_of(&arena, index, hashes[i]);

		FUZZ_REQUIRE(again.count == names.count);
		for (size_t k = 0; k < names.count; k++)
			FUZZ_REQUIRE(text_equal(names.items[k], again.items[k]));
	}
	arena_free(&arena);
	return 0;
}
