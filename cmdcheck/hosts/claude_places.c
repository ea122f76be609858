#include "cmdcheck/hosts/claude_places.h"

#include "base/file.h"
#include "cmdcheck/hosts/settings.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/layer_files.h"

#include <ctype.h>
#include <limits.h>
#include <unistd.h>

enum { MOST_LINKS = 8, POLICY_LIMIT = 16 << 20 };

/* Claude Code keeps a transcript in a folder that is named after where the chat works. */
static bool transcript_names(struct arena *arena, const struct host_request *request,
                             const char *folder)
{
	const char *transcript = settings_text(request->body, "transcript_path");
	char *name = arena_strdup(arena, folder);

	for (char *at = name; *at; at++)
		*at = isalnum((unsigned char)*at) ? *at : '-';
	return transcript && *transcript == '/' &&
	       text_equal(path_last_name(path_parent(arena, transcript)), name);
}

/*
 * The folder in a request follows the model's `cd`, so it settles nothing alone. The repository has
 * to list it as a worktree, which no sandboxed command can bring about, and the host has to have
 * moved there.
 */
static const char *entered_worktree(struct arena *arena, const struct host_request *request,
                                    const char *project)
{
	const char *cwd = roots_resolve(arena, path_clean(arena, "/", request->call.cwd));
	const char *first = git_layout_around(arena, project).top;
	const char *top = git_layout_around(arena, cwd).top;

	if (!first || !top)
		return NULL;
	const char *main_tree = git_layout_main_tree(arena, first);
	/* It may be in a submodule of the worktree. */
	while (top && top[1] && !text_equal(git_layout_main_tree(arena, top), main_tree))
		top = git_layout_around(arena, path_parent(arena, top)).top;
	if (!top || !top[1] || text_equal(top, first))
		return NULL;
	const bool has_stayed = transcript_names(arena, request, project) &&
	                        !settings_text(request->body, "agent_id");
	if (path_is_within(top, path_join(arena, main_tree, ".claude/worktrees")))
		return has_stayed ? NULL : top;
	return !has_stayed && transcript_names(arena, request, top) ? top : NULL;
}

static void add_setting(struct arena *arena, struct host_call *call, const char *name,
                        const char *value)
{
	VECTOR_PUSH(arena, call->settings, name);
	VECTOR_PUSH(arena, call->settings, value);
}

/* The project's trusted policy still binds where the worktree has another, or none. */
static void keep_project_policy(struct arena *arena, struct path_roots roots, const char *worktree,
                                struct host_call *call)
{
	const char *path = layer_project_file(arena, &roots);
	struct buffer own = {.arena = arena}, other = {.arena = arena};
	struct trust_record trust;

	if (!path || file_read(path, POLICY_LIMIT, &own) != 0 || trust_read(arena, &roots, &trust))
		return;
	const struct digest digest = sha256(buffer_text(&own), own.length);
	roots.workspace = worktree;
	file_read(layer_project_file(arena, &roots), POLICY_LIMIT, &other);
	if (trust.has_policy && memcmp(&digest, &trust.policy, sizeof digest) == 0 &&
	    !text_equal(buffer_text(&own), buffer_text(&other)))
		add_setting(arena, call, "project", path);
}

struct layer_writer {
	struct arena *arena;
	struct path_roots roots;
	const char *project;
	json_t *filesystem, *network;
};

static void append(json_t *section, const char *key, const char *text)
{
	if (!json_object_get(section, key))
		json_object_set_new(section, key, json_array());
	json_array_append_new(json_object_get(section, key), json_string(text));
}

static const char *absolute(const struct layer_writer *writer, const char *base, const char *path)
{
	if (text_equal(path, "~") || text_starts_with(path, "~/"))
		return path_clean(writer->arena, writer->roots.home,
		                  arena_printf(writer->arena, ".%s", path + 1));
	return path_clean(writer->arena, base, path);
}

/* A grant must name a link's target. No command can have made a link right in / or in HOME. */
static const char *through_safe_links(const struct layer_writer *writer, const char *path)
{
	struct arena *arena = writer->arena;
	char target[PATH_MAX];

	for (int links = 0; links < MOST_LINKS; links++) {
		const size_t base =
			path_is_within(path, writer->roots.home) ? strlen(writer->roots.home) : 0;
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

/* Like a workspace, it can't hold HOME. The project itself follows the chat into a worktree. */
static void grant(const struct layer_writer *writer, const char *key, const char *path)
{
	path = through_safe_links(writer, path);
	if (!path_is_within(writer->roots.home, path) && !path_is_within(path, writer->project) &&
	    text_equal(path, roots_resolve(writer->arena, path)) && layer_file_exists(path))
		append(writer->filesystem, key,
		       arena_printf(writer->arena, "/%s",
		                    path_pattern_of(writer->arena, path).text));
}

/* Takes an allow rule that names one place in full, with or without all that is below it. */
static void grant_rule(const struct layer_writer *writer, const char *rule)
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
	/* The rule was written for a file tool. In the policy it could open a secret to programs.
	 */
	if (!strstr(path, "/.") &&
	    access_to_read(&policy_defaults(writer->arena)->sandbox.filesystem, &writer->roots,
	                   path)
	                    .outcome != ACCESS_SECRET)
		grant(writer, reads ? "allowRead" : "allowWrite", path);
}

static void add_folders(const struct layer_writer *writer, const struct claude_source *source)
{
	const json_t *permissions = json_object_get(source->settings, "permissions"), *item;

	SETTINGS_EACH(item, json_object_get(permissions, "additionalDirectories"))
		if (source->may_loosen && json_is_string(item))
			grant(writer, "allowWrite",
			      absolute(writer, writer->project, json_string_value(item)));
	SETTINGS_EACH(item, json_object_get(permissions, "allow"))
		if (source->allows_count && json_is_string(item))
			grant_rule(writer, json_string_value(item));
}

static void add_walls(const struct layer_writer *writer, const struct claude_source *source,
                      bool may_grant)
{
	static const char *const denials[] = {"denyRead", "denyWrite"};
	const json_t *sandbox = json_object_get(source->settings, "sandbox"), *item;
	const json_t *filesystem = json_object_get(sandbox, "filesystem");
	const char *base = source->file.root;

	for (size_t i = 0; i < COUNT_OF(denials); i++)
		SETTINGS_EACH(item, json_object_get(filesystem, denials[i]))
			if (json_is_string(item))
				append(writer->filesystem, denials[i],
				       absolute(writer, base, json_string_value(item)));
	SETTINGS_EACH(item, json_object_get(filesystem, "allowWrite"))
		if (may_grant && source->may_loosen && json_is_string(item))
			grant(writer, "allowWrite",
			      absolute(writer, base, json_string_value(item)));
	SETTINGS_EACH(item, json_object_get(json_object_get(sandbox, "network"), "deniedDomains"))
		if (json_is_string(item))
			append(writer->network, "deniedDomains", json_string_value(item));
}

/* The file is named by its content, and lies where no command can write. */
static const char *save(const struct layer_writer *writer, const char *flag, struct host_call *call)
{
	struct arena *arena = writer->arena;

	if (!json_object_size(writer->filesystem) && !json_object_size(writer->network))
		return NULL;
	const char *text = settings_dump(
		arena,
		json_hold(arena, json_pack("{s:{s:O, s:O}}", "sandbox", "filesystem",
	                                   writer->filesystem, "network", writer->network)),
		JSON_INDENT(2));
	const char *path =
		arena_printf(arena, "%s/cmdcheck/from-claude-settings/%.16s.json",
	                     writer->roots.state, digest_hex(arena, sha256(text, strlen(text))));
	int error = 0;

	if (!layer_file_exists(path) &&
	    (error = file_make_folders(path_parent(arena, path), 0700)) == 0)
		error = file_replace(path, text, strlen(text), 0600);
	add_setting(arena, call, flag, path);
	return error ? arena_printf(arena, "%s: %s", path, strerror(error)) : NULL;
}

/* As layers, they are bound by a managed policy just as the user's and the project's own are. */
static const char *add_layer(struct layer_writer writer, const claude_sources *sources,
                             bool of_project, bool has_sandbox, struct host_call *call)
{
	writer.filesystem = json_hold(writer.arena, json_object());
	writer.network = json_hold(writer.arena, json_object());
	VECTOR_EACH(source, *sources) {
		if (of_project != (source->tier == CLAUDE_PROJECT || source->tier == CLAUDE_LOCAL))
			continue;
		/* Without a stated project, these may come from any folder that the model picks. */
		if (!of_project || call->project)
			add_folders(&writer, source);
		if (has_sandbox)
			add_walls(&writer, source, !of_project || call->project);
	}
	return save(&writer, of_project ? "project" : "policy", call);
}

const char *claude_add_places(struct arena *arena, const claude_sources *sources, bool has_sandbox,
                              struct host_request *request)
{
	struct host_call *call = &request->call;
	const char *project = roots_resolve(
		arena, path_clean(arena, "/", call->project ? call->project : call->cwd));
	struct layer_writer writer = {arena, .project = project};
	const char *problem = path_roots_find(arena, NULL, project, &writer.roots);

	if (problem)
		return problem;
	const char *worktree = call->project ? entered_worktree(arena, request, project) : NULL;
	if (worktree && writer.roots.workspace && !path_is_within(writer.roots.home, worktree)) {
		writer.roots.workspace = project;
		add_setting(arena, call, "workspace", worktree);
		keep_project_policy(arena, writer.roots, worktree, call);
	}
	problem = add_layer(writer, sources, false, has_sandbox, call);
	return problem ? problem : add_layer(writer, sources, true, has_sandbox, call);
}
