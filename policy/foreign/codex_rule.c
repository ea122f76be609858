#include "policy/foreign/codex_rule.h"

enum { MOST_PREFIXES = 4096, MOST_WORDS = 64 };

bool codex_record_is_rule(const struct rule_record *record)
{
	static const char *const kinds[] = {"prefix_rule", "rules.prefix_rules"};

	return TEXT_IN(record->kind, kinds);
}

/* ["git", ["push", "pull"]] stands for two prefixes, as do tables of `token` and `any_of`. */
static void add_prefixes(struct arena *arena, const struct literal *pattern,
                         struct codex_rule *rule)
{
	VECTOR(string_list) positions = {0};
	size_t count = 1;

	VECTOR_EACH(position, pattern->items) {
		const string_list words = rule_literal_choices(arena, position);
		rule->shortened =
			count * words.count > MOST_PREFIXES || positions.count == MOST_WORDS;
		if (rule->shortened)
			break;
		count *= words.count;
		VECTOR_PUSH(arena, positions, words);
	}
	for (size_t number = 0; number < count; number++) {
		string_list prefix = {0};
		size_t later = count;
		VECTOR_EACH(words, positions) {
			later /= words->count;
			VECTOR_PUSH(arena, prefix, words->items[number / later % words->count]);
		}
		VECTOR_PUSH(arena, rule->prefixes, prefix);
	}
}

const char *codex_rule_read(struct arena *arena, const struct rule_record *record,
                            struct codex_rule *rule)
{
	const char *word = rule_field_text(record, "decision");
	const struct literal *pattern = rule_field(record, "pattern");

	*rule = (struct codex_rule){.decision = DECISION_DENY,
	                            .justification = rule_field_text(record, "justification")};
	if (!rule_field(record, "decision") || (word && text_equal(word, "allow")))
		rule->decision = DECISION_ALLOW;
	else if (word && text_equal(word, "prompt"))
		rule->decision = DECISION_ASK;
	if (!pattern)
		return arena_printf(arena, "%s: the rule has no pattern",
		                    origin_text(arena, record->origin));
	add_prefixes(arena, pattern, rule);
	return NULL;
}
