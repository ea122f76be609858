/*
 * Any text gives a located error, or a tree whose spans all lie in the text. What parses goes on to
 * the prover, which runs nothing, in the tree that corpus/make-workspace has built in $FUZZ_TREE.
 */
#include "analyzer/catalogue/catalogue.h"
#include "cmdcheck/cli/parse_tree.h"
#include "tests/fuzz/fuzz.h"

struct attempt {
	struct arena arena;
	struct proof_request request;
	const struct proof *proof;
};

/* A quote inside a JSON string is escaped, so only real members match. */
static void require_spans(const char *json, size_t length)
{
	static const char key[] = ",\"span\":[";

	for (; *json; json++) {
		if (*json != ',' || strncmp(json, key, sizeof key - 1) != 0)
			continue;
		char *comma;
		const uint32_t start = (uint32_t)strtoul(json + sizeof key - 1, &comma, 10);
		fuzz_require_span((struct span){start, (uint32_t)strtoul(comma + 1, NULL, 10)},
		                  length);
	}
}

static struct proof_request request_in_tree(void)
{
	static const char *const environment[] = {"PATH=/usr/bin:/bin", "a=src x", NULL};
	static struct arena arena;
	static struct path_roots roots;
	static struct proof_request request = {.roots = &roots, .environment = environment};

	if (request.catalogue)
		return request;
	FUZZ_REQUIRE(getenv("FUZZ_TREE"));
	const char *home = path_join(&arena, getenv("FUZZ_TREE"), "home");
	request.cwd = path_join(&arena, home, "proj");
	roots = (struct path_roots){.workspace = request.cwd,
	                            .home = home,
	                            .temp = "/tmp",
	                            .config = path_join(&arena, home, ".config"),
	                            .state = path_join(&arena, home, ".local/state")};
	request.policy = policy_defaults(&arena);
	request.catalogue =
		catalogue_open(&arena, request.policy, &(struct buffer){.arena = &arena});
	return request;
}

static void run_prover(void *data)
{
	struct attempt *attempt = data;

	attempt->proof = prover_prove(&attempt->arena, &attempt->request);
}

static void require_consistent(const struct proof *proof, size_t length)
{
	const bool proven = proof->verdict != VERDICT_UNPROVEN;

	FUZZ_REQUIRE(!proven || proof->complete);
	VECTOR_EACH(reason, proof->reasons) {
		FUZZ_REQUIRE(!proven && reason->message);
		fuzz_require_span(reason->span, length);
	}
	VECTOR_EACH(effect, proof->effects) {
		fuzz_require_span(effect->span, length);
		if (proven && effect->kind != EFFECT_INSPECT)
			FUZZ_REQUIRE(effect->path && effect->kind <= EFFECT_DELETE &&
			             effect->access.outcome == ACCESS_GRANTED);
	}
}

static void check_proof(const char *text, size_t length)
{
	struct attempt attempt = {{.limit = 512 << 20}, request_in_tree(), NULL};

	attempt.request.command = text;
	attempt.request.length = length;
	if (arena_try(&attempt.arena, run_prover, &attempt))
		require_consistent(attempt.proof, length);
	arena_free(&attempt.arena);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	struct buffer out = {.arena = &arena};
	struct script script;
	struct syntax_error error;

	if (shell_parse(&arena, (const char *)data, size, &script, &error)) {
		parse_tree_add(&out, &script);
		require_spans(buffer_text(&out), size);
		check_proof(arena_strndup(&arena, (const char *)data, size), size);
	} else {
		FUZZ_REQUIRE(error.message);
		fuzz_require_span(error.span, size);
		buffer_add_excerpt(&out, (const char *)data, size, error.span, false);
	}
	arena_free(&arena);
	return 0;
}
