/* One layer: what a single file says, checked against the key table but not yet merged. */
#pragma once

#include "policy/layers/keys.h"
#include "policy/layers/report.h"

enum { RULE_MESSAGE_LIMIT = 1000 };

/* From the highest authority down. */
enum tier { TIER_MACHINE, TIER_MANAGED_FLAG, TIER_USER, TIER_PROJECT, TIER_SAVED, TIER_DEFAULT };

extern const char *const tier_names[TIER_DEFAULT + 1];

/* A single value, or one entry of a list or mapping. */
struct setting {
	enum key_id key;
	enum tier tier;
	struct origin origin;
	const struct node *node; /* NULL for a default */
	uint64_t number;         /* a boolean, a word's place, a quantity or a test's decision */
	const char *text;        /* in its one spelling; NULL where the number says it all */
	const char *name;        /* of an entry in a mapping */
	struct permission_rule rule; /* a rule or a command; for a path, only rule.path */
};

typedef VECTOR(const struct setting *) setting_list;

struct layer {
	enum tier tier;
	const char *file;
	struct path_pattern place; /* where its relative paths start */
	setting_list settings;
	bool reports_only; /* enforce: false */
};

typedef VECTOR(const struct layer *) layer_list;

struct layer_reader {
	struct arena *arena;
	const struct path_roots *roots;
	struct layer *layer;
	struct report *report;
};

/* Adds the document's settings to the layer, and reports all that is wrong with it. */
void layer_read(const struct layer_reader *reader, const struct document *document);
/* Adds one single value or one entry. Returns what it reported as wrong, or NULL. */
const char *layer_add(const struct layer_reader *reader, enum key_id key, const struct node *node);

/* These return NULL, or what is wrong. */
const char *rule_path_parse(const struct layer_reader *reader, const char *written,
                            struct path_pattern *pattern);
/* The same for a protected place, where a bare name counts in every folder. */
const char *rule_name_parse(const struct layer_reader *reader, const char *written,
                            struct path_pattern *pattern);
const char *rule_parse(const struct layer_reader *reader, const char *written,
                       struct permission_rule *rule);
/* Whether a rule is for one of an agent's other tools, such as WebFetch(…). */
bool rule_is_for_other_tool(const char *written);
/* How a path starts, in an entry of a list of paths or inside its Read() or Edit(). */
const char *setting_written_path(const struct setting *setting);
/* "git log:*" becomes "git log *". */
const char *rule_command_pattern(struct arena *arena, const char *written);

/* The spellings that are the same on every machine: "~/.ssh", "Read($WORKSPACE/.env)". */
const char *rule_path_text(struct arena *arena, struct path_pattern pattern);
const char *rule_text(struct arena *arena, const struct permission_rule *rule);
