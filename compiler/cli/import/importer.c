/* Collects an imported policy, and the list of what was left behind. */
#include "compiler/cli/import/importer.h"

static uint64_t number_of(const struct importer *importer, enum key_id key, const char *word)
{
	uint64_t number = 0;

	while (!text_equal(key_value_text(importer->arena, key, number), word))
		number++;
	return number;
}

void import_choose(struct importer *importer, enum key_id key, const char *word)
{
	const char *held = importer->chosen[key];

	if (!held ||
	    !key_loosens(key, number_of(importer, key, held), number_of(importer, key, word)))
		importer->chosen[key] = word;
}

/* A message that is too long for a policy is cut between two characters. */
static const char *shortened(struct arena *arena, const char *message)
{
	size_t length = message ? strnlen(message, RULE_MESSAGE_LIMIT) : 0;

	while (length && !utf8_is_valid(message, length))
		length--;
	return length ? arena_strndup(arena, message, length) : NULL;
}

const char *import_add(struct importer *importer, enum key_id key, const char *text,
                       const char *message)
{
	struct arena *arena = importer->arena;
	const setting_list *settings = &importer->reader.layer->settings;
	const size_t first = settings->count;

	if (!utf8_is_valid(text, strlen(text)))
		return "it is not UTF-8";
	const char *problem =
		layer_add(&importer->reader, key,
	                  node_from_text(arena, text, (struct origin){importer->file, 0, 0}));
	for (size_t i = first; i < settings->count; i++) {
		const char *name = arena_printf(arena, "%d %s", key, settings->items[i]->text);
		void **seen = table_slot(arena, &importer->seen, name, strlen(name));
		if (!*seen)
			VECTOR_PUSH(arena, importer->entries,
			            (struct imported_entry){settings->items[i],
			                                    shortened(arena, message)});
		*seen = importer;
	}
	return problem;
}

void import_command(struct importer *importer, const char *name, enum decision decision,
                    const char *pattern, const char *message)
{
	static const enum key_id lists[] = {
		[DECISION_ALLOW] = KEY_ALLOW, [DECISION_ASK] = KEY_ASK, [DECISION_DENY] = KEY_DENY};
	const bool restricts = decision != DECISION_ALLOW;
	const char *problem = import_add(importer, lists[decision],
	                                 arena_printf(importer->arena, "Bash(%s)", pattern),
	                                 restricts ? message : NULL);

	if (problem)
		import_leave(importer, restricts, name, pattern, problem);
}

static void remark(struct importer *importer, const char *label, const char *name,
                   const char *value, const char *why)
{
	const char *line = arena_printf(importer->arena, "%s%s%s: %s", name, value ? " " : "",
	                                value ? value : "", why);

	buffer_printf(&importer->remarks, "%s: %s\n", label, text_visible(importer->arena, line));
}

void import_leave(struct importer *importer, bool restricts, const char *name, const char *value,
                  const char *why)
{
	importer->restrictions_lost += restricts;
	remark(importer, restricts ? "restriction not carried over" : "not carried over", name,
	       value, why);
}

void import_stricter(struct importer *importer, const char *name, const char *why)
{
	remark(importer, "stricter", name, NULL, why);
}

static bool holds_one_of(const char *name, const char *const *parts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcasestr(name, parts[i]))
			return true;
	return false;
}

/* Hosts add settings all the time, so one whose name speaks of control is taken to restrict. */
static bool may_restrict(const char *name, const json_t *value)
{
	static const char *const controls[] = {
		"admin",    "allow",    "approval", "available", "block",    "channels",
		"core",     "denied",   "deny",     "disable",   "enable",   "exclude",
		"force",    "managed",  "maximum",  "minimum",   "network",  "permission",
		"polic",    "require",  "restrict", "sandbox",   "secur",    "strict",
		"trust",    "automode", "redact",   "tools",     "decision", "readonly",
		"read_only"};
	static const char *const harmless[] = {
		"skipDangerousMode", "skipAutoPermission",     "enabledPlugins",
		"enabledMcpjson",    "ThinkingEnabled",        "TipsEnabled",
		"ignoreViolations",  "security.auth.selected", "comment"};
	/* These restrict when they are false, and any other switch when it is true. */
	static const char *const permits[] = {"allow", "enable", "access", "network"};
	static const char *const forbids[] = {"allowManaged", "allow_managed", "strict",
	                                      "redact",       "secur",         "trust"};
	/* Hooks that can stop a command. */
	static const char *const gates[] = {"PreToolUse", "PermissionRequest", "BeforeTool"};

	if (text_starts_with(name, "hooks") && !text_starts_with(name, "hooksConfig")) {
		for (size_t i = 0; i < COUNT_OF(gates); i++)
			if (json_object_get(value, gates[i]) || strstr(name, gates[i]))
				return true;
		return false;
	}
	if (json_is_null(value) || holds_one_of(name, harmless, COUNT_OF(harmless)) ||
	    !holds_one_of(name, controls, COUNT_OF(controls)))
		return false;
	const char *last = strrchr(name, '.') ? strrchr(name, '.') : name;
	return !json_is_boolean(value) ||
	       json_is_false(value) == (holds_one_of(last, permits, COUNT_OF(permits)) &&
	                                !holds_one_of(name, forbids, COUNT_OF(forbids)));
}

void import_leave_setting(struct importer *importer, const char *name, json_t *value)
{
	static const char *const advice[][2] = {
		{"env", "its values may be secret; sandbox.env.set takes those that commands need"},
		{"hooks", "hooks stay with the agent"},
		{"sandbox.enableWeakerNestedSandbox", "see sandbox.allowDegraded"},
		{"sandbox.network.allowAllUnixSockets", "list each socket in allowUnixSockets"},
	};
	const bool restricts = may_restrict(name, value);
	const char *why = restricts
	                          ? "a policy has nothing like it; keep it in the agent's settings"
	                          : "a policy has nothing like it";

	for (size_t i = 0; i < COUNT_OF(advice); i++)
		if (text_equal(name, advice[i][0]))
			why = advice[i][1];
	if (!text_ends_with(name, "$schema") && !json_is_null(value))
		import_leave(importer, restricts, name, NULL, why);
}
