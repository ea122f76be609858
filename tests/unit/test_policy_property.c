/*
 * Seeded random stacks of layers: no lower layer loosens a managed value, changes a locked key or
 * removes a denial. What "looser" means is written out here, not taken from the key table, and is
 * judged on the structure and functions that the other parts use.
 */
#include "policy/layers/merge.h"
#include "policy/rules/domain.h"
#include "tests/support/policy_text.h"
#include "tests/support/unit.h"

enum { ROUNDS = 4000, MOST_WORDS = 9 };
enum kind { SINGLE, FORCED_SINGLE, LIST, DENIALS };

#define PATHS "/a", "/a/b", "/a/b/c", "~/", "~/d", "$WORKSPACE/e", "\"/a/*\"", "\"/**/c\""
#define DOMAINS "a.example", "\"*.a.example\"", "b.a.example", "b.example:443", "\"*\""
#define RULES "Bash", "Bash(rm *)", "Read(/a)", "Read(/a/b)", "Edit(/a/b)", "Edit(~/d)"

/* A single value's words go from the strictest to the loosest. */
static const struct row {
	const char *name;
	enum kind kind;
	const char *words[MOST_WORDS];
} rows[] = {
	{"mode", SINGLE, {"plan", "manual", "smart", "auto", "full"}},
	{"commands.enabled", SINGLE, {"false", "true"}},
	{"commands.automatic", SINGLE, {"false", "true"}},
	{"commands.packageInstalls", SINGLE, {"false", "true"}},
	{"commands.remoteReads", SINGLE, {"false", "true"}},
	{"commands.offline", SINGLE, {"true", "false"}},
	{"commands.requireTrust", SINGLE, {"true", "false"}},
	{"commands.deletes", SINGLE, {"ask", "undoable"}},
	{"proofs.approve", SINGLE, {"none", "read-only", "create", "confined"}},
	{"proofs.syntax", SINGLE, {"simple", "full"}},
	{"proofs.paths", SINGLE, {"relative", "resolved"}},
	{"proofs.only", LIST, {"ls", "cat", "grep"}},
	{"permissions.allow", LIST, {RULES}},
	{"permissions.ask", DENIALS, {RULES}},
	{"permissions.deny", DENIALS, {RULES}},
	{"sandbox.enabled", FORCED_SINGLE, {"true", "false"}},
	{"sandbox.allowDegraded", SINGLE, {"false", "true"}},
	{"sandbox.allowUnsandboxedCommands", SINGLE, {"false", "true"}},
	{"sandbox.excludedCommands", LIST, {"docker", "git push *"}},
	{"sandbox.exec", SINGLE, {"false", "true"}},
	{"sandbox.lifetime", SINGLE, {"command", "chat"}},
	{"sandbox.filesystem.allowWrite", LIST, {PATHS}},
	{"sandbox.filesystem.denyWrite", DENIALS, {PATHS}},
	{"sandbox.filesystem.protect", DENIALS, {".tool", "~/d"}},
	{"sandbox.filesystem.denyRead", DENIALS, {PATHS}},
	{"sandbox.filesystem.allowRead", LIST, {PATHS}},
	{"sandbox.filesystem.disabled", SINGLE, {"false", "true"}},
	{"sandbox.filesystem.workspace", SINGLE, {"read-only", "writable"}},
	{"sandbox.filesystem.home", SINGLE, {"hidden", "guarded", "readable"}},
	{"sandbox.filesystem.sharedTemp", SINGLE, {"false", "true"}},
	{"sandbox.filesystem.caches", SINGLE, {"none", "private", "shared"}},
	{"sandbox.filesystem.git", SINGLE, {"read-only", "commits"}},
	{"sandbox.network.mode", SINGLE, {"off", "registries", "allowlist", "open"}},
	{"sandbox.network.allowedDomains", LIST, {DOMAINS}},
	{"sandbox.network.deniedDomains", DENIALS, {DOMAINS}},
	{"sandbox.network.registries", LIST, {DOMAINS}},
	{"sandbox.network.strictAllowlist", SINGLE, {"true", "false"}},
	{"sandbox.network.allowManagedDomainsOnly", SINGLE, {"true", "false"}},
	{"sandbox.network.allowLocalBinding", SINGLE, {"false", "true"}},
	{"sandbox.network.hostPorts", LIST, {"80", "5432"}},
	{"sandbox.network.allowUnixSockets", LIST, {PATHS}},
	{"sandbox.env.pass", LIST, {"A_TOKEN", "B_*"}},
	{"sandbox.env.drop", DENIALS, {"A_TOKEN", "B_*"}},
	{"sandbox.limits.timeout", SINGLE, {"1", "60", "none"}},
	{"sandbox.limits.memory", SINGLE, {"4096", "8192", "none"}},
	{"sandbox.limits.cpu", SINGLE, {"1", "60", "none"}},
	{"sandbox.limits.processes", SINGLE, {"8", "64", "none"}},
	{"sandbox.limits.servers", SINGLE, {"1", "2", "none"}},
	{"sandbox.limits.fileSize", SINGLE, {"4096", "8192", "none"}},
	{"undo.enabled", FORCED_SINGLE, {"true", "false"}},
	{"undo.keep", FORCED_SINGLE, {"60", "3600"}},
	{"undo.maxSize", FORCED_SINGLE, {"4096", "8192"}},
	{"audit.path", FORCED_SINGLE, {"/log/a", "/log/b"}},
	{"audit.keepCommands", FORCED_SINGLE, {"true", "false"}},
	{"audit.syslog", FORCED_SINGLE, {"true", "false"}},
	{"audit.maxSize", FORCED_SINGLE, {"8192", "4096"}},
	{"audit.keepFiles", FORCED_SINGLE, {"2", "1"}},
};

struct round {
	struct arena arena;
	uint64_t random;
	unsigned seed;
	const char *texts[TIER_SAVED];
	bool set[COUNT_OF(rows)], locked[COUNT_OF(rows)]; /* by the top layer */
	const struct policy *alone, *stacked;
};

static size_t pick(struct round *round, size_t count)
{
	round->random = round->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (size_t)(round->random >> 33) % count;
}

static const char *pick_word(struct round *round, const struct row *row)
{
	size_t count = 1;

	while (row->words[count])
		count++;
	return row->words[pick(round, count)];
}

static void add_heading(struct buffer *out, const char *previous, const char *name)
{
	int indent = 0;

	for (const char *part = name, *dot;; part = dot + 1, indent++) {
		dot = strchr(part, '.');
		if (!dot) {
			buffer_printf(out, "%*s%s: ", indent, "", part);
			return;
		}
		if (strncmp(previous, name, (size_t)(dot - name) + 1) != 0)
			buffer_printf(out, "%*s%.*s:\n", indent, "", (int)(dot - part), part);
	}
}

static const char *random_layer(struct round *round, bool is_top)
{
	static const char *const sections[] = {"commands", "proofs", "sandbox", "sandbox.network"};
	struct buffer out = {.arena = &round->arena}, locks = {.arena = &round->arena};
	const char *previous = "";
	const char *section = is_top && !pick(round, 6) ? sections[pick(round, 4)] : "tests";

	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct row *row = &rows[i];
		if (is_top && !pick(round, 6)) {
			round->locked[i] = true;
			buffer_printf(&locks, ", %s", row->name);
		}
		round->locked[i] |= text_starts_with(row->name, section);
		if (pick(round, is_top ? 3 : 2))
			continue;
		round->set[i] |= is_top;
		add_heading(&out, previous, row->name);
		previous = row->name;
		const char *word = pick_word(round, row);
		if (row->kind < LIST)
			buffer_printf(&out, "%s\n", word);
		else
			buffer_printf(&out, "[%s, %s]\n", word, pick_word(round, row));
	}
	if (is_top)
		buffer_printf(&out, "locked: [%s%s]\n", section, buffer_text(&locks));
	return buffer_text(&out);
}

static void require(const struct round *round, bool holds, const char *what, const char *subject)
{
	if (holds)
		return;
	for (enum tier tier = 0; tier < TIER_SAVED; tier++)
		print_error("--- tier %d\n%s", tier, round->texts[tier] ? round->texts[tier] : "");
	fail_msg("seed %u: %s: %s", round->seed, what, subject);
}

static const char *value_of(struct round *round, const struct policy *policy, const char *name)
{
	const enum key_id key = key_find(name);
	const struct setting *last = merged_value(policy->merged, key);
	struct buffer out = {.arena = &round->arena};

	if (key_shape(key) == SHAPE_SINGLE)
		return last ? setting_text(&round->arena, last) : "";
	VECTOR_EACH(entry, policy->merged->settings[key])
		buffer_printf(&out, "<%s>", setting_text(&round->arena, *entry));
	return buffer_text(&out);
}

static size_t looseness(const struct row *row, const char *word)
{
	size_t place = 0;

	while (!text_equal(row->words[place], word))
		place++;
	return place;
}

static void check_values(struct round *round)
{
	for (size_t i = 0; i < COUNT_OF(rows); i++) {
		const struct row *row = &rows[i];
		const char *before = value_of(round, round->alone, row->name);
		const char *after = value_of(round, round->stacked, row->name);
		if (round->locked[i] || (round->set[i] && row->kind == FORCED_SINGLE))
			require(round, text_equal(before, after), "a held key changed", row->name);
		else if (round->set[i] && row->kind == SINGLE)
			require(round, looseness(row, after) <= looseness(row, before),
			        "a managed value loosened", row->name);
		else if (row->kind == DENIALS)
			require(round, text_starts_with(after, before), "a denial is gone",
			        row->name);
	}
}

static void check_paths(struct round *round)
{
	static const char *const paths[] = {"/a",     "/a/b",   "/a/b/c", "/a/x",
	                                    "/h/d/f", "/h/w/e", "/x/c"};
	const struct filesystem_rules *before = &round->alone->sandbox.filesystem;
	const struct filesystem_rules *after = &round->stacked->sandbox.filesystem;
	const struct path_roots *roots = &policy_test_roots;
	const bool no_new_writes = policy_is_locked(round->alone, "sandbox.filesystem.allowWrite");

	if (before->deny_read.count || before->deny_write.count || before->home == HOME_HIDDEN ||
	    before->workspace_read_only || no_new_writes)
		require(round, before->disabled || !after->disabled, "lifted", "the file walls");
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		const char *path = paths[i];
		if (access_to_read(before, roots, path).outcome == ACCESS_DENIED)
			require(round, access_to_read(after, roots, path).outcome == ACCESS_DENIED,
			        "a denied read opened", path);
		const enum access_outcome write = access_to_write(before, roots, path).outcome;
		if (write == ACCESS_DENIED ||
		    (write == ACCESS_OUTSIDE && no_new_writes && !path_is_within(path, "/h/w")))
			require(round,
			        access_to_write(after, roots, path).outcome != ACCESS_GRANTED,
			        "a write opened", path);
	}
}

static void check_network(struct round *round)
{
	static const struct endpoint host_table[] = {
		{"a.example", 443}, {"b.a.example", 80}, {"b.example", 443}, {"c.example", 443}};
	const struct network_rules *before = &round->alone->sandbox.network;
	const struct network_rules *after = &round->stacked->sandbox.network;

	require(round, after->mode <= after->ceiling && after->ceiling <= before->ceiling,
	        "past the ceiling", "network");
	for (size_t i = 0; i < COUNT_OF(host_table); i++) {
		const enum domain_outcome outcome =
			domain_judge(before, NETWORK_ALLOWLIST, &host_table[i]).outcome;
		const enum domain_outcome now =
			domain_judge(after, after->mode, &host_table[i]).outcome;
		if (outcome == DOMAIN_DENIED ||
		    (outcome != DOMAIN_ALLOWED && before->managed_domains_only))
			require(round, now != DOMAIN_ALLOWED && now != DOMAIN_ASK, "a name opened",
			        host_table[i].host);
	}
}

static void check_commands(struct round *round)
{
	const struct policy *before = round->alone, *after = round->stacked;

	if (before->has_managed_mode)
		require(round,
		        after->has_managed_mode && after->managed_mode <= before->managed_mode,
		        "loosened", "the managed mode");
	if (before->proofs.only_is_set) {
		require(round, after->proofs.only_is_set, "dropped", "proofs.only");
		VECTOR_EACH(name, after->proofs.only)
			require(round,
			        text_is_one_of(*name, before->proofs.only.items,
			                       before->proofs.only.count),
			        "proofs.only grew", *name);
	}
	if (before->sandbox_enabled != SWITCH_ON)
		return;
	require(round,
	        after->sandbox.filesystem.disabled <= before->sandbox.filesystem.disabled &&
	                after->excluded_commands.count == before->excluded_commands.count,
	        "a way out", "the forced sandbox");
	VECTOR_EACH(rule, after->sandbox.filesystem.allow_write)
		require(round, !text_equal(rule->origin.file, "project"), "a project writes",
		        rule->written);
}

static void test_lower_layers_never_loosen(void **state)
{
	for (unsigned seed = 0; seed < ROUNDS; seed++) {
		struct round round = {.random = seed, .seed = seed};
		struct buffer messages = {.arena = &round.arena};
		const enum tier top = seed % 2 ? TIER_MACHINE : TIER_MANAGED_FLAG;

		round.texts[top] = random_layer(&round, true);
		round.alone = policy_from_texts(&round.arena, round.texts, &messages);
		for (enum tier tier = top + 1; tier < TIER_SAVED; tier++)
			round.texts[tier] = pick(&round, 4) ? random_layer(&round, false) : NULL;
		round.stacked = policy_from_texts(&round.arena, round.texts, &messages);
		require(&round, round.alone && round.stacked, "doesn't load",
		        buffer_text(&messages));

		const struct row *row = &rows[pick(&round, 4)];
		const struct saved_setting saved[] = {
			{row->name, pick_word(&round, row), {"saved", 1, false}},
			{"permissions.allow", "Edit(/a)", {"saved", 2, false}}};
		round.stacked = policy_with_saved(&round.arena, round.stacked, saved, 2, &messages);
		check_values(&round);
		check_paths(&round);
		check_network(&round);
		check_commands(&round);
		arena_free(&round.arena);
	}
}

static void test_every_ordered_key_is_generated(void **state)
{
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		bool found = key_shape(key) > SHAPE_LIST || policy_keys[key].flags & INERT ||
		             policy_keys[key].flags & MANAGED_ONLY;
		for (size_t i = 0; i < COUNT_OF(rows); i++)
			found |= text_equal(rows[i].name, policy_keys[key].name);
		if (!found)
			fail_msg("%s needs a row", policy_keys[key].name);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_lower_layers_never_loosen),
		cmocka_unit_test(test_every_ordered_key_is_generated),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
