#include "cmdcheck/hosts/claude_places.h"

#include "base/file.h"
#include "cmdcheck/hosts/claude_layers.h"
#include "cmdcheck/hosts/settings.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/layer_files.h"

#include <ctype.h>

enum { POLICY_LIMIT = 16 << 20 };

/* Claude Code keeps a transcript in a folder that is named after where the chat works. */
static bool transcript_names(struct arena *arena, const struct host_request *request,
                             const char *folder)
{
	const char *transcript = settings_text(request->body, "transcript_path");
	struct buffer name = {.arena = arena};

	/* Any other character becomes one dash for each of its UTF-16 units. */
	for (const char *at = folder; *at; at++) {
		const unsigned char byte = (unsigned char)*at;
		if (isalnum(byte))
			buffer_add_char(&name, *at);
		else if (byte < 0x80 || byte >= 0xc0)
			buffer_add_text(&name, byte >= 0xf0 ? "--" : "-");
	}
	return transcript && *transcript == '/' &&
	       text_equal(path_last_name(path_parent(arena, transcript)), buffer_text(&name));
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

const char *claude_add_places(struct arena *arena, const claude_sources *sources, bool has_sandbox,
                              struct host_request *request)
{
	struct host_call *call = &request->call;
	const char *project = roots_resolve(
		arena, path_clean(arena, "/", call->project ? call->project : call->cwd));
	struct claude_chat chat = {.project = project, .has_sandbox = has_sandbox};
	const char *problem = path_roots_find(arena, NULL, project, &chat.roots);

	if (problem)
		return problem;
	const char *worktree = call->project ? entered_worktree(arena, request, project) : NULL;
	if (worktree && chat.roots.workspace && !path_is_within(chat.roots.home, worktree)) {
		chat.worktree = worktree;
		chat.roots.workspace = project;
		add_setting(arena, call, "workspace", worktree);
		keep_project_policy(arena, chat.roots, worktree, call);
	}
	return claude_add_layers(arena, sources, &chat, call);
}
