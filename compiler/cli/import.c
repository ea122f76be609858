/*
 * polc import: Claude Code or srt settings as a policy. Each value goes through the loader's own
 * checks, so the result loads; whatever is left behind is listed with the reason.
 */
#include "compiler/cli/polc.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

struct importer {
	struct arena *arena;
	struct layer_reader reader;
	struct path_roots roots;
	const char *file;
	bool is_srt;
	const char *source;            /* what a rule's "/x" starts from */
	const char *here;              /* what a sandbox path's "./x" starts from */
	const char *chosen[KEY_COUNT]; /* single values */
	string_list left;
};

/* Keys that mean the same in both. srt's are these without "sandbox.". */
static const enum key_id shared_keys[] = {
	KEY_ALLOW,
	KEY_ASK,
	KEY_DENY,
	KEY_SANDBOX_ENABLED,
	KEY_ALLOW_UNSANDBOXED,
	KEY_EXCLUDED_COMMANDS,
	KEY_ALLOW_WRITE,
	KEY_DENY_WRITE,
	KEY_DENY_READ,
	KEY_ALLOW_READ,
	KEY_FILESYSTEM_DISABLED,
	KEY_ALLOWED_DOMAINS,
	KEY_DENIED_DOMAINS,
	KEY_STRICT_ALLOWLIST,
	KEY_MANAGED_DOMAINS_ONLY,
	KEY_LOCAL_BINDING,
	KEY_UNIX_SOCKETS,
};

static const struct {
	const char *name, *advice;
} near_misses[] = {
	{"env", "its values may be secret; sandbox.env.set takes those that commands need"},
	{"allowManagedPermissionRulesOnly",
         "a managed layer can say `locked: [permissions.allow]`"},
	{"hooks", "hooks stay with the agent"},
	{"permissions.disableBypassPermissionsMode", "a managed `mode: auto` rules out full"},
	{"sandbox.failIfUnavailable", "under sandbox.enabled, commands ask where it can't start"},
	{"sandbox.enableWeakerNestedSandbox", "see sandbox.allowDegraded"},
	{"sandbox.network.allowAllUnixSockets", "list each socket in allowUnixSockets"},
};

static void leave(struct importer *importer, const char *name, const char *value, const char *why)
{
	if (importer->is_srt && text_starts_with(name, "sandbox."))
		name += strlen("sandbox.");
	const char *line = arena_printf(importer->arena, "%s%s%s: %s", name, value ? " " : "",
	                                value ? value : "", why);
	VECTOR_PUSH(importer->arena, importer->left, text_visible(importer->arena, line));
}

static const char *below(struct arena *arena, const char *folder, const char *path)
{
	return arena_printf(arena, "%s/%s", folder, path);
}

/* Rules take gitignore patterns, where "/x" is not absolute and a bare name is at any depth. */
static const char *rule_path(const struct importer *importer, const char *path)
{
	const char *slash = strchr(path, '/');

	if (text_starts_with(path, "//") || *path == '~' || *path == '!' || !*path)
		return path;
	if (*path == '/')
		return below(importer->arena, importer->source, path);
	const bool anywhere = (!slash || !slash[1]) && path[strspn(path, "./*")];
	return below(importer->arena, anywhere ? "$WORKSPACE/**" : "$WORKSPACE", path);
}

static const char *translated(const struct importer *importer, enum key_id key, const char *text)
{
	struct arena *arena = importer->arena;
	const size_t opening = strlen("Read(");

	if (policy_keys[key].type == TYPE_PATHS)
		return strchr("/~$!", *text) ? text : below(arena, importer->here, text);
	if (policy_keys[key].type != TYPE_RULES || !text_ends_with(text, ")") ||
	    !(text_starts_with(text, "Read(") || text_starts_with(text, "Edit(")))
		return text;
	const char *path = arena_strndup(arena, text + opening, strlen(text) - opening - 1);
	return arena_printf(arena, "%.*s%s)", (int)opening, text, rule_path(importer, path));
}

static const char *why_not_a_rule(const char *text)
{
	if (text_starts_with(text, "WebFetch(domain:"))
		return "it is for the agent's own tool; commands obey sandbox.network's lists";
	if (text_starts_with(text, "Write("))
		return "Claude Code ignores a path on Write(); use Edit()";
	return "it is for a tool other than the shell";
}

static void carry_entry(struct importer *importer, const char *name, enum key_id key,
                        const json_t *entry)
{
	const char *text = json_string_value(entry), *problem;

	if (!text)
		problem = "an entry is not text";
	else if (policy_keys[key].type == TYPE_RULES && rule_is_for_other_tool(text))
		problem = why_not_a_rule(text);
	else
		problem = layer_add(&importer->reader, key,
		                    node_from_text(importer->arena, translated(importer, key, text),
		                                   (struct origin){.file = importer->file}));
	if (problem)
		leave(importer, name, text, problem);
}

static void carry(struct importer *importer, const char *name, enum key_id key, const json_t *value)
{
	if (key_shape(key) == SHAPE_SINGLE && json_is_boolean(value))
		importer->chosen[key] = json_is_true(value) ? "true" : "false";
	else if (key_shape(key) == SHAPE_SINGLE)
		leave(importer, name, NULL, "it is neither true nor false");
	else if (!json_is_array(value))
		leave(importer, name, NULL, "it is not a list");
	else
		for (size_t i = 0; i < json_array_size(value); i++)
			carry_entry(importer, name, key, json_array_get(value, i));
}

static void carry_mode(struct importer *importer, const char *name, const char *word)
{
	static const struct {
		const char *theirs, *mode, *approve;
	} modes[] = {
		{"default", NULL, NULL},
		{"acceptEdits", NULL, "confined"},
		{"plan", "plan", NULL},
		{"auto", "auto", NULL},
		{"bypassPermissions", "full", NULL},
	};

	for (size_t i = 0; word && i < COUNT_OF(modes); i++) {
		if (!text_equal(word, modes[i].theirs))
			continue;
		if (modes[i].mode)
			importer->chosen[KEY_MODE] = modes[i].mode;
		importer->chosen[KEY_APPROVE] = modes[i].approve;
		return;
	}
	leave(importer, name, word, "no mode is like it");
}

static void import_section(struct importer *importer, const char *section, json_t *object);

static void import_value(struct importer *importer, const char *name, json_t *value)
{
	for (size_t i = 0; i < COUNT_OF(shared_keys); i++) {
		const char *known = policy_keys[shared_keys[i]].name;
		if (text_equal(name, known)) {
			carry(importer, name, shared_keys[i], value);
			return;
		}
		if (key_is_within(known, name) && *name && json_is_object(value)) {
			import_section(importer, name, value);
			return;
		}
	}
	if (text_equal(name, "permissions.additionalDirectories")) {
		carry(importer, name, KEY_ALLOW_WRITE, value);
	} else if (text_equal(name, "permissions.defaultMode")) {
		carry_mode(importer, name, json_string_value(value));
	} else if (text_equal(name, "sandbox.autoAllowBashIfSandboxed")) {
		/* Where it is true, the mode follows sandbox.enabled here as well. */
		if (!json_is_true(value) && !importer->chosen[KEY_MODE])
			importer->chosen[KEY_MODE] = "smart";
	} else if (!text_ends_with(name, "$schema")) {
		const char *advice = "a policy has nothing like it";
		for (size_t i = 0; i < COUNT_OF(near_misses); i++)
			if (text_equal(name, near_misses[i].name))
				advice = near_misses[i].advice;
		leave(importer, name, NULL, advice);
	}
}

static void import_section(struct importer *importer, const char *section, json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach(object, key, value) import_value(
		importer, *section ? arena_printf(importer->arena, "%s.%s", section, key) : key,
		value);
}

/* srt always confines, never asks, and opens only what is listed: not even the current folder. */
static void import_srt(struct importer *importer, json_t *root)
{
	bool whole = false, part = false, temp = false;

	importer->chosen[KEY_SANDBOX_ENABLED] = importer->chosen[KEY_STRICT_ALLOWLIST] = "true";
	importer->chosen[KEY_LOCAL_BINDING] = importer->chosen[KEY_ALLOW_UNSANDBOXED] = "false";
	import_section(importer, "sandbox", root);
	VECTOR_EACH(entry, importer->reader.layer->settings) {
		if ((*entry)->key != KEY_ALLOW_WRITE)
			continue;
		const char *path = (*entry)->text;
		whole |= text_equal(path, "$WORKSPACE") || text_equal(path, "$WORKSPACE/**");
		part |= (*entry)->rule.path.anchor == ANCHOR_WORKSPACE;
		temp |= text_equal(path, "/tmp") || text_equal(path, "/private/tmp");
	}
	if (!part)
		importer->chosen[KEY_WORKSPACE] = "read-only";
	else if (!whole)
		leave(importer, "filesystem.allowWrite", NULL,
		      "it opens a part of the workspace, but here all of it is writable; add denyWrite");
	if (!temp)
		importer->chosen[KEY_SHARED_TEMP] = "false";
}

/* A project's settings count from the project; any other file's rules from its own folder. */
static void find_places(struct importer *importer, const struct job *job)
{
	struct arena *arena = importer->arena;
	const char *folder = path_parent(arena, path_clean(arena, job->cwd, importer->file));
	char real[PATH_MAX];

	importer->source = importer->here = "$WORKSPACE";
	/* "../x" has a meaning only beside one project: the file's own, not the current one. */
	importer->roots = job->roots;
	importer->roots.workspace = NULL;
	importer->reader.roots = &importer->roots;
	if (!text_equal(path_last_name(folder), ".claude") ||
	    !realpath(path_parent(arena, folder), real))
		importer->source = rule_path_text(arena, path_pattern_of(arena, folder));
	else if (text_equal(real, job->roots.home))
		importer->source = importer->here = "~/.claude";
	else
		importer->roots.workspace = arena_strdup(arena, real);
}

static void print_policy(struct buffer *out, const struct importer *importer)
{
	const char *previous = "";

	buffer_printf(out, "# Imported from %s settings. $WORKSPACE is the project in use.\n",
	              importer->is_srt ? "srt" : "Claude Code");
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const char *name = policy_keys[key].name;
		int indent = -1;
		if (importer->chosen[key]) {
			indent = job_add_yaml_key(out, previous, name);
			buffer_printf(out, " %s\n", importer->chosen[key]);
		}
		VECTOR_EACH(entry, importer->reader.layer->settings) {
			if ((*entry)->key != key)
				continue;
			if (indent < 0) {
				indent = job_add_yaml_key(out, previous, name);
				buffer_add_char(out, '\n');
			}
			buffer_printf(out, "%*s- ", indent + 2, "");
			buffer_add_scalar(out, (*entry)->rule.command ? (*entry)->rule.written
			                                              : (*entry)->text);
			buffer_add_char(out, '\n');
		}
		if (indent >= 0)
			previous = name;
	}
}

static const char *likely_cause(const char *text, size_t at)
{
	size_t before = at;

	while (before && isspace((unsigned char)text[before - 1]))
		before--;
	if (before && text[before - 1] == ',' && (text[at] == '}' || text[at] == ']'))
		return "; remove the comma before it";
	if (text[at] == '`')
		return "; remove the Markdown fence";
	return text[at] == '/' ? "; JSON has no comments" : "";
}

static json_t *read_settings(struct job *job, const char *file)
{
	struct document document;
	json_error_t fault;

	if (!job_read(job, file, &document))
		return NULL;
	const uint32_t mark = text_starts_with(document.text, "\xEF\xBB\xBF") ? 3 : 0;
	json_t *root = json_loadb(document.text + mark, document.length - mark,
	                          JSON_REJECT_DUPLICATES, &fault);
	json_hold(job->arena, root);
	if (json_is_object(root))
		return root;
	const uint32_t at = mark + (root || fault.position < 1 ? 0 : (uint32_t)fault.position - 1);
	node_error(&job->messages, &(struct node){.document = &document, .span = {at, at}},
	           "settings are a JSON object in UTF-8%s%s%s", root ? "" : ": ",
	           root ? "" : fault.text, likely_cause(document.text, at));
	return NULL;
}

int polc_import(struct job *job)
{
	struct buffer unheard = {.arena = job->arena};
	struct report report = {.messages = &unheard};
	struct layer layer = {.tier = TIER_USER, .place = {ANCHOR_WORKSPACE, ""}};
	struct importer importer = {.arena = job->arena,
	                            .reader = {job->arena, NULL, &layer, &report},
	                            .file = job->operands.items[0],
	                            .chosen = {[KEY_VERSION] = "1"}};
	json_t *root = read_settings(job, importer.file);

	if (!root)
		return EXIT_BAD_POLICY;
	importer.is_srt =
		(json_object_get(root, "filesystem") || json_object_get(root, "network")) &&
		!json_object_get(root, "sandbox") && !json_object_get(root, "permissions");
	find_places(&importer, job);
	if (importer.is_srt)
		import_srt(&importer, root);
	else
		import_section(&importer, "", root);
	print_policy(&job->out, &importer);
	VECTOR_EACH(line, importer.left)
		buffer_printf(&job->messages, "not carried over: %s\n", *line);
	return job_save(job, job->output, 0644);
}
