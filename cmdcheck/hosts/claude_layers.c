#include "cmdcheck/hosts/claude_layers.h"

#include "base/file.h"
#include "cmdcheck/hosts/host_call.h"
#include "cmdcheck/hosts/settings.h"
#include "policy/rules/layer_files.h"

#include <limits.h>
#include <unistd.h>

enum { MOST_LINKS = 8 };

#define WEBSITE_RULE "WebFetch(domain:"

struct layer_writer {
	struct arena *arena;
	const struct claude_chat *chat;
	const claude_sources *sources;
	bool project_is_stated;
	struct host_call below;        /* the call without the layers that are being written */
	const struct checker *checker; /* of that, once it is needed */
	json_t *sandbox;               /* the layer's one key */
};

static void append(const struct layer_writer *writer, const char *section, const char *key,
                   const char *text)
{
	if (!json_object_get(writer->sandbox, section))
		json_object_set_new(writer->sandbox, section, json_object());
	json_t *lists = json_object_get(writer->sandbox, section);
	if (!json_object_get(lists, key))
		json_object_set_new(lists, key, json_array());
	json_array_append_new(json_object_get(lists, key), json_string(text));
}

/* The texts in a list of the settings, or with `field`, those in the objects that it holds. */
static string_list texts_in(struct arena *arena, const json_t *settings, const char *section,
                            const char *key, const char *field)
{
	string_list texts = {0};
	const json_t *item;

	SETTINGS_EACH(item, json_object_get(json_object_get(settings, section), key)) {
		const char *text = field ? settings_text(item, field) : json_string_value(item);
		if (text)
			VECTOR_PUSH(arena, texts, text);
	}
	return texts;
}

static const char *absolute(const struct layer_writer *writer, const char *base, const char *path)
{
	if (text_equal(path, "~") || text_starts_with(path, "~/"))
		return path_clean(writer->arena, writer->chat->roots.home,
		                  arena_printf(writer->arena, ".%s", path + 1));
	return path_clean(writer->arena, base, path);
}

/* A grant must name a link's target. No command can have made a link right in / or in HOME. */
static const char *through_safe_links(const struct layer_writer *writer, const char *path)
{
	struct arena *arena = writer->arena;
	char target[PATH_MAX];

	for (int links = 0; links < MOST_LINKS; links++) {
		const size_t base = path_is_within(path, writer->chat->roots.home)
		                            ? strlen(writer->chat->roots.home)
		                            : 0;
		const size_t end = path[base] ? base + 1 + strcspn(path + base + 1, "/") : base;
		const char *link = arena_strndup(arena, path, end);
		const ssize_t length = readlink(link, target, sizeof target);
		if (length < 0)
			break;
		path = path_clean(arena, path_parent(arena, link),
		                  arena_printf(arena, "%.*s%s", (int)length, target, path + end));
	}
	return path;
}

/* An allowRead could reopen a secret or a denial, which Claude Code's settings have no say in. */
static bool is_closed(struct layer_writer *writer, const char *path)
{
	if (!writer->checker)
		host_call_open(writer->arena, &writer->below, &writer->checker);
	if (!writer->checker)
		return true;
	const struct access access = access_to_read(&writer->checker->policy->sandbox.filesystem,
	                                            &writer->checker->roots, path);
	return access.outcome == ACCESS_SECRET || access.outcome == ACCESS_DENIED;
}

/* Like a workspace, it can't hold HOME. Writing in the project follows the chat into a worktree. */
static void grant(struct layer_writer *writer, bool reads, const char *path)
{
	struct arena *arena = writer->arena;

	path = through_safe_links(writer, path);
	if (path_is_within(writer->chat->roots.home, path) ||
	    !text_equal(path, roots_resolve(arena, path)) || !layer_file_exists(path) ||
	    (reads ? is_closed(writer, path) : path_is_within(path, writer->chat->project)))
		return;
	append(writer, "filesystem", reads ? "allowRead" : "allowWrite",
	       arena_printf(arena, "/%s", path_pattern_of(arena, path).text));
}

/* Takes an allow rule that names one place in full, with or without all that is below it. */
static void grant_rule(struct layer_writer *writer, const char *rule)
{
	const bool reads = text_starts_with(rule, "Read(");

	if ((!reads && !text_starts_with(rule, "Edit(")) || !text_ends_with(rule, ")"))
		return;
	const char *path = rule + strlen("Read(");
	path = arena_strndup(writer->arena, path,
	                     strlen(path) - (text_ends_with(path, "/**)") ? strlen("/**)") : 1));
	if (!text_starts_with(path, "//") && !text_starts_with(path, "~/"))
		return;
	path = absolute(writer, "/", path);
	/* The rule was written for a file tool. Here it would open a hidden place to programs. */
	if (!strstr(path, "/.") && !is_closed(writer, path))
		grant(writer, reads, path);
}

/* Without a stated project, its settings may come from any folder that the model picks. */
static bool may_grant(const struct layer_writer *writer, const struct claude_source *source)
{
	return source->may_loosen && (!claude_is_of_project(source) || writer->project_is_stated);
}

static void add_folders(struct layer_writer *writer, const struct claude_source *source)
{
	const string_list folders = texts_in(writer->arena, source->settings, "permissions",
	                                     "additionalDirectories", NULL);
	const string_list rules =
		texts_in(writer->arena, source->settings, "permissions", "allow", NULL);

	if (!may_grant(writer, source))
		return;
	VECTOR_EACH(folder, folders)
		grant(writer, false, absolute(writer, writer->chat->project, *folder));
	VECTOR_EACH(rule, rules)
		if (source->allows_count)
			grant_rule(writer, *rule);
}

/* Its sandbox enforces these rules against every program, and not only where a command names them.
 */
static void add_denying_rules(const struct layer_writer *writer, const struct claude_source *source,
                              const struct permissions_file *file)
{
	struct arena *arena = writer->arena;
	const struct host_call call = {.project = writer->chat->project,
	                               .cwd = file->project ? file->project
	                                                    : writer->chat->project};
	const string_list texts = texts_in(arena, source->settings, "permissions", "deny", NULL);
	struct host_limits limits = {0};

	permissions_take(arena, &claude_dialect, file, &call, source->text, source->settings, false,
	                 &limits);
	VECTOR_EACH(rule, limits.deny)
		if (rule->tool != TOOL_BASH && *rule->path.text)
			append(writer, "filesystem",
			       rule->tool == TOOL_READ ? "denyRead" : "denyWrite",
			       arena_printf(arena, "%s/%s",
			                    rule->path.anchor == ANCHOR_HOME ? "~" : "",
			                    rule->path.text));
	VECTOR_EACH(text, texts)
		if (text_starts_with(*text, WEBSITE_RULE) && text_ends_with(*text, ")"))
			append(writer, "network", "deniedDomains",
			       arena_strndup(arena, *text + strlen(WEBSITE_RULE),
			                     strlen(*text) - strlen(WEBSITE_RULE ")")));
}

static void add_denying_lists(const struct layer_writer *writer, const json_t *sandbox,
                              const char *base)
{
	static const struct {
		const char *section, *key, *field, *our_section, *our_key;
	} lists[] = {
		{"filesystem", "denyRead", NULL, "filesystem", "denyRead"},
		{"filesystem", "denyWrite", NULL, "filesystem", "denyWrite"},
		{"network", "deniedDomains", NULL, "network", "deniedDomains"},
		{"credentials", "files", "path", "filesystem", "denyRead"},
		{"credentials", "envVars", "name", "env", "drop"},
	};

	for (size_t i = 0; i < COUNT_OF(lists); i++) {
		const string_list texts = texts_in(writer->arena, sandbox, lists[i].section,
		                                   lists[i].key, lists[i].field);
		const bool are_paths = text_equal(lists[i].our_section, "filesystem");
		VECTOR_EACH(text, texts)
			append(writer, lists[i].our_section, lists[i].our_key,
			       are_paths ? absolute(writer, base, *text) : *text);
	}
}

static void add_walls_from(struct layer_writer *writer, const struct claude_source *source,
                           const struct permissions_file *file)
{
	const json_t *sandbox = json_object_get(source->settings, "sandbox");
	const string_list writable =
		texts_in(writer->arena, sandbox, "filesystem", "allowWrite", NULL);
	const string_list readable =
		texts_in(writer->arena, sandbox, "filesystem", "allowRead", NULL);
	bool reopens = true;

	add_denying_rules(writer, source, file);
	add_denying_lists(writer, sandbox, file->root);
	if (!may_grant(writer, source))
		return;
	VECTOR_EACH(path, writable)
		grant(writer, false, absolute(writer, file->root, *path));
	VECTOR_EACH(other, *writer->sources) {
		const json_t *files =
			json_object_get(json_object_get(other->settings, "sandbox"), "filesystem");
		if (other->tier == CLAUDE_MANAGED &&
		    json_is_true(json_object_get(files, "allowManagedReadPathsOnly")))
			reopens = source->tier == CLAUDE_MANAGED;
	}
	VECTOR_EACH(path, readable)
		if (reopens)
			grant(writer, true, absolute(writer, file->root, *path));
}

static void add_walls(struct layer_writer *writer, const struct claude_source *source)
{
	add_walls_from(writer, source, &source->file);
	if (writer->chat->worktree) {
		const struct permissions_file moved =
			claude_file_in(source, writer->chat->worktree);
		add_walls_from(writer, source, &moved);
	}
}

/* The file is named by its content, and lies where no command can write. */
static const char *save(const struct layer_writer *writer, const char *flag, struct host_call *call)
{
	struct arena *arena = writer->arena;

	if (!json_object_size(writer->sandbox))
		return NULL;
	const char *text = settings_dump(
		arena, json_hold(arena, json_pack("{s:O}", "sandbox", writer->sandbox)),
		JSON_INDENT(2));
	const char *path = arena_printf(arena, "%s/cmdcheck/from-claude-settings/%.16s.json",
	                                writer->chat->roots.state,
	                                digest_hex(arena, sha256(text, strlen(text))));
	int error = 0;

	if (!layer_file_exists(path) &&
	    (error = file_make_folders(path_parent(arena, path), 0700)) == 0)
		error = file_replace(path, text, strlen(text), 0600);
	VECTOR_PUSH(arena, call->settings, flag);
	VECTOR_PUSH(arena, call->settings, path);
	return error ? arena_printf(arena, "%s: %s", path, strerror(error)) : NULL;
}

/* As layers, they are bound by a managed policy just as the user's and the project's own are. */
static const char *add_layers(struct layer_writer writer,
                              void (*add)(struct layer_writer *, const struct claude_source *),
                              struct host_call *call)
{
	const char *problem = NULL;

	writer.below = *call;
	writer.below.project = writer.chat->project;
	for (int of_project = 0; of_project < 2 && !problem; of_project++) {
		writer.sandbox = json_hold(writer.arena, json_object());
		VECTOR_EACH(source, *writer.sources)
			if (claude_is_of_project(source) == of_project)
				add(&writer, source);
		problem = save(&writer, of_project ? "project" : "policy", call);
	}
	return problem;
}

const char *claude_add_layers(struct arena *arena, const claude_sources *sources,
                              const struct claude_chat *chat, struct host_call *call)
{
	const struct layer_writer writer = {arena, chat, sources,
	                                    .project_is_stated = call->project != NULL};
	/* The walls come first, so that no allow rule reopens them. */
	const char *problem = chat->has_sandbox ? add_layers(writer, add_walls, call) : NULL;

	return problem ? problem : add_layers(writer, add_folders, call);
}
