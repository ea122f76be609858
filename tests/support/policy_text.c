#include "tests/support/policy_text.h"

#include "policy/layers/merge.h"

const struct path_roots policy_test_roots = {.workspace = "/h/w",
                                             .home = "/h",
                                             .temp = "/tmp",
                                             .config = "/h/.config",
                                             .state = "/h/.local/state"};

const struct policy *policy_from_texts(struct arena *arena, const char *const texts[TIER_SAVED],
                                       struct buffer *messages)
{
	static const char *const files[] = {"machine", "managed", "user", "project"};
	struct merged *merged = ARENA_NEW(arena, struct merged);
	struct report report = {.messages = messages};

	*merged = (struct merged){.roots = &policy_test_roots, .portable = true};
	for (enum tier tier = 0; tier < TIER_SAVED; tier++) {
		if (!texts[tier])
			continue;
		struct layer *layer = ARENA_NEW(arena, struct layer);
		struct document *document = ARENA_NEW(arena, struct document);
		*layer = (struct layer){
			.tier = tier, .file = files[tier], .place = {ANCHOR_ROOT, "p"}};
		if (tier == TIER_PROJECT)
			layer->place = (struct path_pattern){ANCHOR_WORKSPACE, ""};
		*document = (struct document){files[tier], texts[tier], strlen(texts[tier])};
		layer_read(&(struct layer_reader){arena, merged->roots, layer, &report}, document);
		VECTOR_PUSH(arena, merged->layers, layer);
	}
	merge_layers(arena, merged, &report);
	return report.errors ? NULL : policy_settle(arena, merged, (struct folder_trust){0});
}
