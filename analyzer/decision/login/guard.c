/* Keeps a process that runs at the same time from slipping its code or its links into a command. */
#include "analyzer/decision/login/parts.h"

#include "analyzer/catalogue/tables.h"

void login_add_git_setting(struct evaluation *eval, string_list *environment, const char *key,
                           const char *value)
{
	static const char lead[] = "GIT_CONFIG_PARAMETERS=";
	struct arena *arena = eval->arena;
	const char *inherited = login_variable(eval, "GIT_CONFIG_PARAMETERS");
	struct buffer setting = {.arena = arena};

	/* git reads only this way of quoting. */
	buffer_add_char(&setting, '\'');
	for (const char *at = arena_printf(arena, "%s=%s", key, value); *at; at++)
		*at == '\'' ? buffer_add_text(&setting, "'\\''") : buffer_add_char(&setting, *at);
	buffer_add_char(&setting, '\'');
	for (size_t i = 0; i < environment->count; i++) {
		if (text_starts_with(environment->items[i], lead)) {
			environment->items[i] = arena_printf(arena, "%s %s", environment->items[i],
			                                     buffer_text(&setting));
			return;
		}
	}
	VECTOR_PUSH(arena, *environment,
	            arena_printf(arena, "%s%s%s%s", lead, inherited ? inherited : "",
	                         inherited ? " " : "", buffer_text(&setting)));
}

/* The proof found each program elsewhere, so these folders matter only to an intruder. */
static void pin_path(struct evaluation *eval, struct logins *logins)
{
	struct arena *arena = eval->arena;
	const struct path_roots *roots = &eval->checker->roots;
	const char *path = login_variable(eval, "PATH");
	const string_list folders = words_split(arena, path ? path : "", ":");
	struct buffer kept = {.arena = arena};

	VECTOR_EACH(folder, folders) {
		const char *clean = path_clean(arena, "/", *folder);
		const char *real = roots_resolve(arena, clean);
		if (**folder == '/' && !roots_is_in_project(roots, clean) &&
		    !roots_is_in_project(roots, real) &&
		    access_to_write(&eval->policy->sandbox.filesystem, roots, real).outcome !=
		            ACCESS_GRANTED)
			buffer_printf(&kept, "%s%s", kept.length ? ":" : "", *folder);
	}
	if (path && kept.length && !text_equal(path, buffer_text(&kept)))
		VECTOR_PUSH(arena, logins->environment,
		            arena_printf(arena, "PATH=%s", buffer_text(&kept)));
}

/* Whether some git starts below the top, where a folder could be made into a repository. */
static bool needs_pinned_repository(struct evaluation *eval, const struct logins *logins)
{
	bool below = false;

	VECTOR_EACH(each, eval->proof->invocations) {
		const bool is_git = invocation_is_named(*each, "git");
		if (!is_git && !login_is_used_by(logins, *each))
			continue;
		const char *folder = is_git ? login_git_folder(eval, *each) : (*each)->cwd;
		if (!login_repository_at(eval, folder)->own ||
		    text_equal(git_subcommand(*each), "clone"))
			return false;
		below |= !text_equal(folder, eval->checker->roots.workspace);
	}
	return below;
}

/* These settings change nothing only if all that the programs do is known. */
static void pin_programs(struct evaluation *eval, struct logins *logins)
{
	struct arena *arena = eval->arena;
	const char *workspace = eval->checker->roots.workspace;
	bool has_git = false, has_npm = false, clones = false;

	VECTOR_EACH(each, eval->proof->invocations) {
		has_git |= invocation_is_named(*each, "git");
		has_npm |= invocation_is_named(*each, "npm");
		clones |= text_equal(git_subcommand(*each), "clone");
	}
	/* A plain install starts neither git nor a script, whatever its files say by then. */
	if (has_npm) {
		VECTOR_PUSH(arena, logins->environment, "npm_config_git=/usr/bin/false");
		VECTOR_PUSH(arena, logins->environment, "npm_config_script_shell=/usr/bin/false");
		/* Node would load npm's compiled code from the temp folder, which the chat shares.
		 */
		VECTOR_PUSH(arena, logins->environment, "NODE_DISABLE_COMPILE_CACHE=1");
	}
	if (needs_pinned_repository(eval, logins)) {
		VECTOR_PUSH(arena, logins->environment,
		            arena_printf(arena, "GIT_DIR=%s/.git", workspace));
		VECTOR_PUSH(arena, logins->environment,
		            arena_printf(arena, "GIT_WORK_TREE=%s", workspace));
	}
	/* No hook was found that these commands would start; housekeeping has one of its own. */
	if (has_git && !clones) {
		login_add_git_setting(eval, &logins->environment, "core.hooksPath", "/dev/null");
		login_add_git_setting(eval, &logins->environment, "maintenance.auto", "false");
		login_pin_submodules(eval, &logins->environment);
	}
}

void login_guard(struct evaluation *eval, struct logins *logins)
{
	/* A program with no description, such as terraform, may need the project's links and PATH.
	 */
	bool is_known = logins->described, starts_helper = false;

	VECTOR_EACH(use, logins->uses) {
		is_known |= login_reads_git_files(eval, logins, use->by);
		starts_helper |= use->starts_helper;
	}
	VECTOR_EACH(each, eval->proof->invocations)
		logins->guard.git_alone |= words_contain("pull rebase", git_subcommand(*each));
	if (is_known || starts_helper)
		pin_path(eval, logins);
	if (is_known && login_has_readable_grant(logins))
		logins->guard.linkless = login_linkless_folders(eval);
	if (logins->described)
		pin_programs(eval, logins);
}
