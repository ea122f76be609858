/* The layers merged key by key, with the reason for every value. */
#pragma once

#include "policy/layers/layer.h"

struct merged {
	const struct path_roots *roots;
	bool portable;
	bool enforces_all; /* also the layers that say `enforce: false` */
	layer_list layers;
	/* A list's entries; for a single value each one that was taken, the last being in force. */
	setting_list settings[KEY_COUNT];
	const struct setting *locks[KEY_COUNT]; /* what keeps lower layers from the key */
	const struct setting *file_wall;        /* the first that a managed layer puts up */
	bool only_is_set;                       /* proofs.only may have come down to nothing */
	/* `manual` asks for what `plan` allows, so where both are set, both hold. */
	const struct setting *manual_beside_plan;
};

/* Merges merged->layers, which are in order of their tiers. Warns of what is overridden. */
void merge_layers(struct arena *arena, struct merged *merged, struct report *report);
/* The single value in force; NULL only for an OPTIONAL key. */
const struct setting *merged_value(const struct merged *merged, enum key_id key);
/* The single value that a managed layer set, or locked at its default; else NULL. */
const struct setting *merged_managed_value(const struct merged *merged, enum key_id key);
/* The same, if a lower layer would otherwise be able to loosen it. */
const struct setting *merged_hold(const struct merged *merged, enum key_id key);
/* The managed setting that makes workspaces read-only, or NULL. */
const struct setting *merged_read_only(const struct merged *merged);
/* What keeps a layer of this tier from a key, or NULL. */
const struct setting *merged_lock(const struct merged *merged, enum key_id key, enum tier tier);

/* Allowing Edit() or Read() adds to one of the sandbox's lists; any other setting, to its own. */
enum key_id setting_target_list(const struct setting *setting);
/* Whether it is a managed denyRead or grant of reading: who says those decides what reopens. */
bool setting_has_read_authority(const struct setting *setting);

/* Fills the structure that the other parts read. */
struct policy *policy_settle(struct arena *arena, const struct merged *merged,
                             struct folder_trust trust);

/* The policy with one more layer at its end. What a lock refuses is dropped without a warning. */
const struct policy *policy_with_layer(struct arena *arena, const struct policy *policy,
                                       const struct layer *layer);

/* A setting in its one spelling; an entry of a mapping as NAME=VALUE. */
const char *setting_text(struct arena *arena, const struct setting *setting);

struct sorted_setting {
	const char *text;
	const struct setting *setting;
	size_t place; /* in its list */
};

typedef VECTOR(struct sorted_setting) sorted_settings;

/* A list's entries in order of their spelling; of equal ones, that of the highest layer. */
sorted_settings settings_sorted(struct arena *arena, const setting_list *settings);
/* The entry with this spelling, or NULL. */
const struct setting *settings_find(const sorted_settings *sorted, const char *text);
