/* Policy text: each NUL starts the next lower layer. Whatever loads must survive being used. */
#include "compiler/backends.h"
#include "compiler/sbpl/profile.h"
#include "policy/layers/merge.h"
#include "tests/fuzz/fuzz.h"

struct input {
	struct arena arena;
	const char *bytes;
	size_t size;
};

static void load_and_use(void *data)
{
	static const struct path_roots roots = {.workspace = "/h/w",
	                                        .home = "/h",
	                                        .temp = "/tmp",
	                                        .config = "/h/.config",
	                                        .state = "/h/.state"};
	struct input *input = data;
	struct arena *arena = &input->arena;
	struct buffer messages = {.arena = arena};
	struct report report = {.messages = &messages};
	struct merged merged = {.roots = &roots, .portable = true};
	const char *text = arena_strndup(arena, input->bytes, input->size),
		   *end = text + input->size;

	for (enum tier tier = 0; tier < TIER_SAVED && text <= end; tier++) {
		struct layer *layer = ARENA_NEW(arena, struct layer);
		struct document *document = ARENA_NEW(arena, struct document);
		*layer = (struct layer){
			.tier = tier, .file = "policy", .place = {ANCHOR_WORKSPACE, ""}};
		*document = (struct document){layer->file, text, strlen(text)};
		layer_read(&(struct layer_reader){arena, &roots, layer, &report}, document);
		VECTOR_PUSH(arena, merged.layers, layer);
		text += document->length + 1;
	}
	merge_layers(arena, &merged, &report);
	const struct policy *policy = policy_settle(arena, &merged, (struct folder_trust){0});
	policy_lint(arena, policy, &messages);
	policy_hash(arena, policy);
	const bool valid = backend_validate(arena, policy, &messages) && !report.errors;
	FUZZ_REQUIRE(valid || strstr(buffer_text(&messages), "error: "));
	FUZZ_REQUIRE(!strchr(buffer_text(&messages), '\033'));
	FUZZ_REQUIRE(utf8_is_valid(buffer_text(&messages), messages.length));
	FUZZ_REQUIRE(policy->sandbox.network.mode <= policy->sandbox.network.ceiling);
	sbpl_find_gaps(arena, &policy->sandbox, false);
	if (valid && policy->sandbox.filesystem.deny_read.count)
		sbpl_profile(arena, &policy->sandbox);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {{.limit = 256 << 20}, size ? (const char *)data : "", size};

	arena_try(&input.arena, load_and_use, &input);
	arena_free(&input.arena);
	return 0;
}
