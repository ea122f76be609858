/* Claude Code's settings, and those of srt, its sandbox runtime. */
#include "compiler/cli/claude_keys.h"
#include "compiler/cli/import/importer.h"
#include "policy/foreign/settings_file.h"

#include <limits.h>
#include <stdlib.h>

struct source {
	struct importer *importer;
	struct arena *arena;
	bool is_srt;
	const char *rule_root; /* what a rule's "/x" starts from */
	const char *here;      /* what a sandbox path's "./x" starts from */
};

/* srt's keys are Claude Code's without "sandbox.". */
static const char *shown(const struct source *source, const char *name)
{
	return source->is_srt && text_starts_with(name, "sandbox.") ? name + strlen("sandbox.")
	                                                            : name;
}

static void leave(const struct source *source, bool restricts, const char *name, const char *value,
                  const char *why)
{
	import_leave(source->importer, restricts, shown(source, name), value, why);
}

static const char *below(struct arena *arena, const char *folder, const char *path)
{
	return arena_printf(arena, "%s/%s", folder, path);
}

/* Rules take gitignore patterns, where "/x" is not absolute and a bare name is at any depth. */
static const char *rule_path(const struct source *source, const char *path, bool restricts)
{
	const char *slash = strchr(path, '/');

	if (text_starts_with(path, "//") || *path == '~' || *path == '!' || !*path)
		return path;
	if (*path == '/')
		return below(source->arena, source->rule_root, path);
	const bool one_name = !slash || !slash[1] || (restricts && text_equal(slash, "/**"));
	const bool anywhere = one_name && path[strspn(path, "./*")];
	return below(source->arena, anywhere ? "$WORKSPACE/**" : "$WORKSPACE", path);
}

static const char *translated(const struct source *source, enum key_id key, const char *text)
{
	struct arena *arena = source->arena;
	const size_t opening = strlen("Read(");

	if (policy_keys[key].type == TYPE_PATHS)
		return strchr("/~$!", *text) ? text : below(arena, source->here, text);
	if (policy_keys[key].type != TYPE_RULES || !text_ends_with(text, ")") ||
	    !(text_starts_with(text, "Read(") || text_starts_with(text, "Edit(")))
		return text;
	const char *path = arena_strndup(arena, text + opening, strlen(text) - opening - 1);
	return arena_printf(arena, "%.*s%s)", (int)opening, text,
	                    rule_path(source, path, key != KEY_ALLOW));
}

static const char *why_not_a_rule(const struct source *source, enum key_id key, const char *text)
{
	static const char fetch[] = "WebFetch(domain:";

	if (text_starts_with(text, "Write("))
		return "Claude Code ignores a path on Write(); use Edit()";
	if (!text_starts_with(text, fetch) || !text_ends_with(text, ")"))
		return "it is for a tool other than the shell";
	/* Claude Code's sandbox refuses these names too. */
	const char *name = arena_strndup(source->arena, text + strlen(fetch),
	                                 strlen(text) - strlen(fetch) - 1);
	if (key == KEY_DENY && !import_add(source->importer, KEY_DENIED_DOMAINS, name, NULL))
		return "it is for the agent's own tool; for commands, the name is in deniedDomains";
	return "it is for the agent's own tool; commands obey sandbox.network's lists";
}

static void carry_entry(const struct source *source, const char *name, enum key_id key,
                        const json_t *entry)
{
	const char *text = json_string_value(entry), *problem;

	if (!text)
		problem = "an entry is not text";
	else if (policy_keys[key].type == TYPE_RULES && rule_is_for_other_tool(text))
		problem = why_not_a_rule(source, key, text);
	else
		problem = import_add(source->importer, key, translated(source, key, text), NULL);
	/* Read(!x) makes an exception to a denial. */
	const bool is_exception = text && strstr(text, "(!") && !text_starts_with(text, "Bash");
	if (problem)
		leave(source, (policy_keys[key].direction == TIGHTENS) != is_exception, name, text,
		      problem);
}

static void carry(const struct source *source, const char *name, enum key_id key,
                  const json_t *value)
{
	const json_t *entry;

	if (key_shape(key) == SHAPE_SINGLE && json_is_boolean(value))
		source->importer->chosen[key] = json_is_true(value) ? "true" : "false";
	else if (key_shape(key) == SHAPE_SINGLE)
		leave(source, true, name, NULL, "it is neither true nor false");
	else if (!json_is_array(value))
		leave(source, policy_keys[key].direction == TIGHTENS, name, NULL,
		      "it is not a list");
	else
		SETTINGS_EACH(entry, value)
			carry_entry(source, name, key, entry);
}

static void carry_directories(const struct source *source, const char *name, json_t *value)
{
	carry(source, name, KEY_ALLOW_WRITE, value);
}

static void carry_mode(const struct source *source, const char *name, json_t *value)
{
	static const struct {
		const char *theirs;
		enum key_id key;
		const char *ours;
	} modes[] = {
		{"default", KEY_APPROVE, "read-only"},
		{"manual", KEY_APPROVE, "read-only"},
		{"dontAsk", KEY_APPROVE, "read-only"},
		{"acceptEdits", KEY_APPROVE, "confined"},
		{"plan", KEY_MODE, "plan"},
		{"auto", KEY_MODE, "auto"},
		{"bypassPermissions", KEY_MODE, "full"},
	};
	const char *word = json_string_value(value);

	if (word && text_equal(word, "dontAsk"))
		leave(source, true, name, word, "what no rule allows is asked about, not denied");
	for (size_t i = 0; word && i < COUNT_OF(modes); i++) {
		if (text_equal(word, modes[i].theirs)) {
			import_choose(source->importer, modes[i].key, modes[i].ours);
			return;
		}
	}
	leave(source, true, name, word, "no mode is like it");
}

/* Where it is true, the mode follows sandbox.enabled here as well. */
static void carry_automatic(const struct source *source, const char *name, json_t *value)
{
	(void)name;
	if (!json_is_true(value))
		import_choose(source->importer, KEY_MODE, "smart");
}

/* A masked credential is closed as well, as nothing here hands out a stand-in. */
static void carry_credentials(const struct source *source, const char *name, json_t *value)
{
	const bool files = text_ends_with(name, "files");
	const json_t *entry;

	if (!json_is_array(value))
		leave(source, true, name, NULL, "it is not a list");
	SETTINGS_EACH(entry, value)
		carry_entry(source, name, files ? KEY_DENY_READ : KEY_ENV_DROP,
		            json_object_get(entry, files ? "path" : "name"));
}

/* See settle_sandbox(). */
static void carry_later(const struct source *source, const char *name, json_t *value)
{
	(void)source, (void)name, (void)value;
}

static void carry_nesting(const struct source *source, const char *name, json_t *value)
{
	if (json_is_false(value))
		import_choose(source->importer, KEY_ALLOW_DEGRADED, "false");
	else
		import_leave_setting(source->importer, name, value);
}

/* A policy can't open these at all, so false holds by itself. */
static void carry_closed(const struct source *source, const char *name, json_t *value)
{
	if (!json_is_false(value))
		import_leave_setting(source->importer, name, value);
}

static const struct {
	const char *name;
	void (*carry)(const struct source *source, const char *name, json_t *value);
} translations[] = {
	{"permissions.additionalDirectories", carry_directories},
	{"permissions.defaultMode", carry_mode},
	{"sandbox.autoAllowBashIfSandboxed", carry_automatic},
	{"sandbox.credentials.files", carry_credentials},
	{"sandbox.credentials.envVars", carry_credentials},
	{"sandbox.failIfUnavailable", carry_later},
	{"sandbox.enableWeakerNestedSandbox", carry_nesting},
	{"sandbox.enableWeakerNetworkIsolation", carry_closed},
	{"sandbox.network.allowAllUnixSockets", carry_closed},
};

/* Real files put a lock in the wrong section, or write true for "disable". Both still count. */
static bool carry_lock(const struct source *source, const char *name, const json_t *value)
{
	const char *last = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;

	for (size_t i = 0; i < COUNT_OF(claude_locks); i++) {
		const struct claude_lock *lock = &claude_locks[i];
		if (!text_equal(last, lock->name))
			continue;
		if (json_is_false(value))
			return true;
		if (lock->key == KEY_MAX_MODE)
			import_choose(source->importer, KEY_MAX_MODE,
			              policy_mode_names[lock->ceiling]);
		else
			import_add(source->importer, KEY_LOCKED, policy_keys[lock->key].name, NULL);
		return true;
	}
	return false;
}

static void read_section(const struct source *source, const char *section, json_t *object);

/* Reads the value if it is a section on the way to the known key. */
static bool descends(const struct source *source, const char *name, const char *known,
                     json_t *value)
{
	if (!*name || !key_is_within(known, name) || !json_is_object(value))
		return false;
	read_section(source, name, value);
	return true;
}

static void read_value(const struct source *source, const char *name, json_t *value)
{
	if (json_is_null(value) || carry_lock(source, name, value))
		return;
	for (size_t i = 0; i < COUNT_OF(translations); i++) {
		if (text_equal(name, translations[i].name)) {
			translations[i].carry(source, name, value);
			return;
		}
		if (descends(source, name, translations[i].name, value))
			return;
	}
	for (size_t i = 0; i < COUNT_OF(claude_shared_keys); i++) {
		const char *known = policy_keys[claude_shared_keys[i]].name;
		if (text_equal(name, known)) {
			carry(source, name, claude_shared_keys[i], value);
			return;
		}
		if (descends(source, name, known, value))
			return;
	}
	import_leave_setting(source->importer, shown(source, name), value);
}

static void read_section(const struct source *source, const char *section, json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) read_value(
		source, *section ? arena_printf(source->arena, "%s.%s", section, key) : key, value);
}

/* A project's settings count from the project; any other file's rules from its own folder. */
static struct source source_of(struct importer *importer)
{
	struct arena *arena = importer->arena;
	struct source source = {importer, arena, false, "$WORKSPACE", "$WORKSPACE"};
	const char *folder =
		path_parent(arena, path_clean(arena, importer->job->cwd, importer->file));
	char real[PATH_MAX];

	if (!text_equal(path_last_name(folder), ".claude") ||
	    !realpath(path_parent(arena, folder), real))
		source.rule_root = rule_path_text(arena, path_pattern_of(arena, folder));
	else if (text_equal(real, importer->roots.home))
		source.rule_root = source.here = "~/.claude";
	else
		importer->roots.workspace = arena_strdup(arena, real);
	return source;
}

static bool is_chosen(const struct importer *importer, enum key_id key, const char *word)
{
	return importer->chosen[key] && text_equal(importer->chosen[key], word);
}

/* The source's sandbox has stricter defaults than a policy's. */
static void keep_closed_defaults(struct importer *importer)
{
	bool temp = false;

	VECTOR_EACH(entry, importer->entries)
		temp |= entry->setting->key == KEY_ALLOW_WRITE &&
		        (text_equal(entry->setting->text, "/tmp") ||
		         text_equal(entry->setting->text, "/private/tmp"));
	if (!temp)
		importer->chosen[KEY_SHARED_TEMP] = "false";
	if (!importer->chosen[KEY_LOCAL_BINDING])
		importer->chosen[KEY_LOCAL_BINDING] = "false";
}

static void settle_sandbox(const struct source *source, const json_t *sandbox)
{
	struct importer *importer = source->importer;

	if (is_chosen(importer, KEY_SANDBOX_ENABLED, "true"))
		keep_closed_defaults(importer);
	if (json_is_true(json_object_get(sandbox, "failIfUnavailable")) &&
	    !is_chosen(importer, KEY_ALLOW_UNSANDBOXED, "false"))
		leave(source, true, "sandbox.failIfUnavailable", NULL,
		      "where no sandbox can start, commands ask; allowUnsandboxedCommands: false denies them");
}

void import_claude(struct importer *importer, json_t *settings)
{
	const struct source source = source_of(importer);

	importer->format = "Claude Code settings";
	read_section(&source, "", settings);
	settle_sandbox(&source, json_object_get(settings, "sandbox"));
	if (importer->chosen[KEY_MODE] && importer->chosen[KEY_MAX_MODE])
		import_choose(importer, KEY_MODE, importer->chosen[KEY_MAX_MODE]);
}

/* srt always confines, never asks, and opens only what is listed: not even the current folder. */
void import_srt(struct importer *importer, json_t *settings)
{
	struct source source = source_of(importer);
	bool whole = false, part = false;

	source.is_srt = true;
	importer->format = "srt settings";
	importer->chosen[KEY_SANDBOX_ENABLED] = importer->chosen[KEY_STRICT_ALLOWLIST] = "true";
	importer->chosen[KEY_ALLOW_UNSANDBOXED] = "false";
	read_section(&source, "sandbox", settings);
	keep_closed_defaults(importer);
	VECTOR_EACH(entry, importer->entries) {
		if (entry->setting->key != KEY_ALLOW_WRITE)
			continue;
		const char *path = entry->setting->text;
		whole |= text_equal(path, "$WORKSPACE") || text_equal(path, "$WORKSPACE/**");
		part |= entry->setting->rule.path.anchor == ANCHOR_WORKSPACE;
	}
	if (!part)
		importer->chosen[KEY_WORKSPACE] = "read-only";
	else if (!whole)
		leave(&source, true, "filesystem.allowWrite", NULL,
		      "it opens a part of the workspace, but here all of it is writable; add denyWrite");
}
