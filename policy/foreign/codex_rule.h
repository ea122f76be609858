/* What one of Codex's prefix rules says, whether in a .rules file or in requirements.toml. */
#pragma once

#include "policy/foreign/rule_file.h"
#include "policy/layers/policy.h"

struct codex_rule {
	enum decision decision; /* a word that isn't known denies */
	VECTOR(string_list) prefixes;
	bool shortened; /* there were too many, so they lack their last words and cover more */
	const char *justification;
};

bool codex_record_is_rule(const struct rule_record *record);
/* Returns NULL, or what is wrong and where. The decision is set in either case. */
const char *codex_rule_read(struct arena *arena, const struct rule_record *record,
                            struct codex_rule *rule);
