/*
 * A bundle's bytes. The last 32 are replaced by a right checksum, so that the fields are reached.
 * What is accepted must survive being used, and read the same after being written again.
 */
#include "compiler/bundle/writer.h"
#include "policy/rules/domain.h"
#include "tests/fuzz/fuzz.h"

static void use(struct arena *arena, const struct bundle *bundle)
{
	static const struct path_roots roots = {.workspace = "/h/w",
	                                        .home = "/h",
	                                        .temp = "/tmp",
	                                        .config = "/h/.config",
	                                        .state = "/h/.state"};
	const struct network_rules *network = &bundle->rules.network;

	access_to_write(&bundle->rules.filesystem, &roots, "/h/w/a/b");
	access_to_read(&bundle->rules.filesystem, &roots, "/h/.ssh/id");
	domain_judge(network, network->mode, &(struct endpoint){"a.example.org", 443});
	bundle_filter_with_key(arena, bundle->filters[ARCH_NATIVE][FILTER_NO_EXEC],
	                       (uint64_t[]){1, 2});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct buffer first = {.arena = &arena}, second = {.arena = &arena};
	struct bundle bundle;
	uint8_t *bytes = malloc(size + !size);

	FUZZ_REQUIRE(bytes);
	memcpy(bytes, data, size);
	if (size >= SHA256_SIZE)
		memcpy(bytes + size - SHA256_SIZE, sha256(data, size - SHA256_SIZE).bytes,
		       SHA256_SIZE);
	if (!bundle_decode(&arena, bytes, size, &bundle)) {
		use(&arena, &bundle);
		bundle_encode(&bundle, true, &first);
		FUZZ_REQUIRE(!bundle_decode(&arena, first.bytes, first.length, &bundle));
		bundle_encode(&bundle, true, &second);
		FUZZ_REQUIRE(first.length == second.length &&
		             memcmp(first.bytes, second.bytes, first.length) == 0);
	}
	free(bytes);
	arena_free(&arena);
	return 0;
}
