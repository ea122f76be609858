/* Warnings about settings that are valid, and do nothing or not what they seem to. */
#include "policy/layers/coverage.h"
#include "policy/rules/address.h"
#include "policy/rules/domain.h"

/* Not "never matches": a place that allowWrite names can be read, even where HOME is hidden. */
#define NO_WRITE "this grants no write"

struct linter {
	struct arena *arena;
	const struct policy *policy;
	const struct coverage *coverage;
};

/* Returns the warning, or NULL. */
typedef const char *lint(const struct linter *linter, const struct setting *setting);

static const char *because_of(const struct linter *linter, enum key_id key)
{
	const struct setting *cause = merged_value(linter->policy->merged, key);

	return arena_printf(linter->arena, "this has no effect: %s is %s (%s)",
	                    policy_keys[key].name, setting_text(linter->arena, cause),
	                    origin_text(linter->arena, cause->origin));
}

static const char *defeated(const struct linter *linter, const struct setting *setting)
{
	const struct setting *winner = coverage_defeater(linter->coverage, setting);

	/* A denied path is left to the walls, so an ask rule still catches a command that names it.
	 */
	if (!winner || (setting->key == KEY_ASK && setting->rule.tool != TOOL_BASH))
		return NULL;
	return arena_printf(
		linter->arena, "%s: it is overridden by %s in %s (%s)",
		setting_target_list(setting) == KEY_ALLOW_WRITE ? NO_WRITE : "this can never match",
		winner->node->text, policy_keys[winner->key].name,
		origin_text(linter->arena, winner->origin));
}

static const char *compound_command(const struct linter *linter, const struct setting *setting)
{
	static const char *const operators[] = {" | ", " || ", " && ", "; ", " > ", " >> "};
	const char *command = setting->rule.command;

	/* find's `;` and quoted text are arguments. */
	if (!command || strpbrk(command, "'\"\\") || strstr(command, "-exec"))
		return NULL;
	/* A restriction is also held against the whole line, as is an allow rule without a star. */
	const bool may_be_whole_line =
		policy_keys[setting->key].direction == TIGHTENS || !strchr(command, '*');
	for (size_t i = 0; i < COUNT_OF(operators) && !may_be_whole_line; i++)
		if (strstr(command, operators[i]))
			return arena_printf(
				linter->arena,
				"an allow rule with a * sees one simple command at a time, so '%s' "
				"matches only a quoted argument",
				operators[i]);
	if (strstr(command, ":*"))
		return "':*' marks a prefix only at the end; here it matches a colon";
	return NULL;
}

/* Text pasted from a document may hold what looks like a space or a hyphen, and isn't. */
static const char *look_alike(const struct linter *linter, const struct setting *setting)
{
	static const char *const characters[][2] = {
		{"\xC2\xA0", "a no-break space"},  {"\xE2\x80\x8B", "a zero-width space"},
		{"\xE2\x80\x93", "an en dash"},    {"\xE2\x80\x94", "an em dash"},
		{"\xE2\x80\x9C", "a curly quote"}, {"\xE2\x80\x98", "a curly quote"}};

	for (size_t i = 0; i < COUNT_OF(characters); i++)
		if (strstr(setting->node->text, characters[i][0]))
			return arena_printf(linter->arena,
			                    "this holds %s, which matches only itself",
			                    characters[i][1]);
	/* U+0300 to U+033F, the usual combining accents, all start with this byte. */
	if (strchr(setting->node->text, '\xCC'))
		return "this holds an accent as a character of its own, as macOS writes names; on "
		       "Linux it doesn't match the accented letter";
	return NULL;
}

static const char *misleading_path(const struct linter *linter, const struct setting *setting)
{
	const struct path_pattern pattern = setting->rule.path;
	const char *written = setting->node->text;

	if (!pattern.text)
		return NULL;
	if (strchr(written, '{') && strchr(written, ','))
		return "braces aren't expanded in a path; write one entry for each";
	const char *text = rule_path_text(linter->arena, pattern);
	const char *start = setting_written_path(setting);
	const bool in_workspace_too =
		text_starts_with(start, "**/") && policy_keys[setting->key].direction == TIGHTENS;
	if (strchr("/~$", *start) || pattern.anchor == ANCHOR_ANYWHERE || in_workspace_too)
		return NULL;
	/* A managed file's draft often lies in a project, where such a rule seems to work. */
	if (setting->tier < TIER_USER || path_is_within(text, "$XDG_CONFIG_HOME/cmdcheck"))
		return arena_printf(
			linter->arena,
			"a relative path starts from this file's folder, so this is %s; for "
			"each project's, start with $WORKSPACE/",
			text);
	return NULL;
}

static const char *unreachable(const struct linter *linter, const struct setting *setting)
{
	struct endpoint endpoint;

	if (!(policy_keys[setting->key].flags & MANAGED_DOMAINS) ||
	    !endpoint_from_authority(setting->text, strlen(setting->text), 0, &endpoint))
		return NULL;
	const char *kind = domain_address_refusal(&linter->policy->sandbox.network, &endpoint,
	                                          address_refusal_of_host(endpoint.host));
	if (address_refusal_is_private(kind))
		return "this can never match: only the user's or a managed layer opens a private address";
	if (!kind)
		return NULL;
	return arena_printf(linter->arena, "this can never match: it is %s%s", kind,
	                    address_is_loopback(endpoint.host) ? "; use hostPorts" : "");
}

static const char *too_little_memory(const struct linter *linter, const struct setting *setting)
{
	if (setting->key != KEY_MEMORY || setting->number >= 1 << 20)
		return NULL;
	return arena_printf(linter->arena, "no program starts in %s bytes; add a unit, as in 512M",
	                    setting_text(linter->arena, setting));
}

static const char *sandbox_left_optional(const struct linter *linter, const struct setting *setting)
{
	if (setting->key != KEY_ALLOW_UNSANDBOXED || setting->number || !setting->origin.managed ||
	    merged_managed_value(linter->policy->merged, KEY_SANDBOX_ENABLED))
		return NULL;
	return "without a managed sandbox.enabled: true, a user can still switch the sandbox off";
}

/* Whether anything that the policy reopens may lie at or below a path. */
static bool holds_read_grant(const struct linter *linter, const char *path)
{
	const struct path_roots *roots = linter->policy->merged->roots;

	VECTOR_EACH(rule, linter->policy->sandbox.filesystem.allow_read)
		if (path_pattern_depth(rule->pattern, roots, path, CASE_EXACT) >= 0 ||
		    path_pattern_reaches_below(rule->pattern, roots, path, CASE_EXACT))
			return true;
	return false;
}

static const char *unwritable(const struct linter *linter, const struct setting *setting)
{
	const struct path_roots *roots = linter->policy->merged->roots;

	if (setting_target_list(setting) != KEY_ALLOW_WRITE)
		return NULL;
	if (setting->rule.path.anchor == ANCHOR_WORKSPACE &&
	    !merged_value(linter->policy->merged, KEY_WORKSPACE)->number)
		return because_of(linter, KEY_WORKSPACE);
	const char *path = path_pattern_base(linter->arena, setting->rule.path, roots);
	const struct filesystem_rules none = {0};
	const enum access_outcome outcome =
		path ? access_to_write(&none, roots, path).outcome : ACCESS_OUTSIDE;
	if (outcome == ACCESS_PROTECTED)
		return NO_WRITE ": a protected path stays read-only";
	if (outcome == ACCESS_SECRET && !holds_read_grant(linter, path))
		return NO_WRITE ": it is a secret, and allowRead doesn't name it";
	return NULL;
}

static const char *switched_off(const struct linter *linter, const struct setting *setting)
{
	const struct policy *policy = linter->policy;
	const enum network_mode network = policy->sandbox.network.mode;
	const bool installs = setting->key == KEY_PACKAGE_INSTALLS && setting->number;
	const bool reads = setting->key == KEY_REMOTE_READS && setting->number;
	const bool unasked = reads || (setting->key == KEY_MODE && setting->number >= MODE_AUTO);
	const bool reaches = setting->key == KEY_ALLOWED_DOMAINS ||
	                     (setting->key == KEY_NETWORK_MODE && setting->number);

	if ((installs || unasked) && !policy->commands.automatic)
		return because_of(linter, KEY_AUTOMATIC);
	if ((installs || reads || reaches) && policy->commands.offline)
		return because_of(linter, KEY_OFFLINE);
	if ((installs && !policy->commands.package_installs) ||
	    (setting->key == KEY_ALLOWED_DOMAINS &&
	     policy->sandbox.network.ceiling < NETWORK_ALLOWLIST))
		return because_of(linter, KEY_NETWORK_MODE);
	if (setting->key == KEY_ALLOWED_DOMAINS && network < NETWORK_ALLOWLIST)
		return arena_printf(
			linter->arena,
			"commands reach this only after a yes: sandbox.network.mode is %s%s",
			key_value_text(linter->arena, KEY_NETWORK_MODE, network),
			network == NETWORK_REGISTRIES ? ", unless a package manager names it" : "");
	if (setting->key == KEY_ALLOW && setting->rule.command && policy->mode <= MODE_MANUAL)
		return because_of(linter, KEY_MODE);
	return NULL;
}

void policy_lint(struct arena *arena, const struct policy *policy, struct buffer *messages)
{
	static lint *const lints[] = {defeated,        compound_command,  look_alike,
	                              misleading_path, unwritable,        switched_off,
	                              unreachable,     too_little_memory, sandbox_left_optional};
	const struct linter linter = {arena, policy, coverage_index(arena, policy->merged)};
	struct report report = {.messages = messages};

	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const struct setting *last = merged_value(policy->merged, key);
		const bool single = key_shape(key) == SHAPE_SINGLE;
		const struct setting *const *entries =
			single ? &last : policy->merged->settings[key].items;
		const size_t count =
			single ? last && last->node : policy->merged->settings[key].count;
		for (size_t i = 0; i < count; i++) {
			const char *warning = NULL;
			for (size_t j = 0; j < COUNT_OF(lints) && !warning; j++)
				warning = lints[j](&linter, entries[i]);
			if (warning)
				report_warning(&report, entries[i]->node, "%s", warning);
		}
	}
}
