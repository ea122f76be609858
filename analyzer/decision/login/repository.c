#include "analyzer/decision/login/repository.h"

#include "analyzer/decision/login/parts.h"
#include "policy/rules/git_layout.h"
#include "policy/rules/layer_files.h"

#include <unistd.h>

const struct login_repository *login_repository_at(struct evaluation *eval, const char *folder)
{
	struct arena *arena = eval->arena;
	const struct path_roots *roots = &eval->checker->roots;
	const struct git_layout layout =
		folder ? git_layout_around(arena, roots_resolve(arena, folder))
		       : (struct git_layout){0};
	const char *top = layout.top;
	void **known =
		table_slot(arena, &eval->repositories, top ? top : "/", top ? strlen(top) : 1);

	if (*known)
		return *known;
	struct login_repository *repository = *known = ARENA_NEW(arena, struct login_repository);
	repository->user = repository->local =
		(struct git_obeyed){.arena = arena, .home = roots->home};
	git_obeyed_add_user(&repository->user, roots->config, eval->request->environment);
	if (!top)
		return repository;
	repository->top = top;
	repository->common = layout.common;
	git_obeyed_add_file(&repository->local, path_join(arena, repository->common, "config"));
	git_obeyed_add_file(&repository->local, path_join(arena, layout.folder, "config.worktree"));
	repository->own = roots->workspace && text_equal(top, roots->workspace) &&
	                  !repository->user.incomplete && !repository->local.incomplete;
	return repository;
}

const char *login_git_folder(struct evaluation *eval, const struct invocation *git)
{
	const char *folder = git->cwd;

	for (size_t i = 1, end = git_subcommand_index(git); folder && i < end; i++)
		if (text_equal(invocation_word(git, i), "-C"))
			folder = git->arguments.items[++i].text
			                 ? path_to_start_in(eval->arena, folder,
			                                    invocation_word(git, i))
			                 : NULL;
	return folder;
}

const char *login_rewritten_url(struct arena *arena, const git_settings *settings, const char *url,
                                bool pushes)
{
	const struct git_setting *best = NULL;

	VECTOR_EACH(setting, *settings)
		if (login_setting_is(setting, "url", pushes ? "pushinsteadof" : "insteadof") &&
		    setting->subsection && text_starts_with(url, setting->value) &&
		    (!best || strlen(setting->value) > strlen(best->value)))
			best = setting;
	if (best)
		return arena_printf(arena, "%s%s", best->subsection, url + strlen(best->value));
	return pushes ? login_rewritten_url(arena, settings, url, false) : url;
}

static const char *as_git_sees(struct arena *arena, const struct login_repository *repository,
                               const char *url)
{
	return login_rewritten_url(
		arena, &repository->user.settings,
		login_rewritten_url(arena, &repository->local.settings, url, false), false);
}

string_list login_remote_urls(struct arena *arena, const struct login_repository *repository)
{
	string_list urls = {0};

	VECTOR_EACH(setting, repository->local.settings)
		if (login_setting_is(setting, "remote", "url"))
			VECTOR_PUSH(arena, urls, as_git_sees(arena, repository, setting->value));
	return urls;
}

bool login_url_endpoint(const char *url, struct endpoint *endpoint)
{
	return strstr(url, "://") ? endpoint_from_url(url, endpoint)
	                          : endpoint_from_scp(url, endpoint);
}

const char *login_url_project(struct arena *arena, const char *url)
{
	const char *scheme = strstr(url, "://");
	const char *path = scheme ? scheme + 3 + strcspn(scheme + 3, "/") : url + strcspn(url, ":");

	path += strspn(path, ":/");
	size_t length = strlen(path);
	while (length && path[length - 1] == '/')
		length--;
	if (length >= strlen(".git") && text_starts_with(path + length - strlen(".git"), ".git"))
		length -= strlen(".git");
	return arena_strndup(arena, path, length);
}

static bool has_been_used(struct arena *arena, const char *common, const char *remote)
{
	const char *refs = arena_printf(arena, "refs/remotes/%s/", remote);

	return layer_file_exists(path_join(arena, common, refs)) ||
	       strstr(login_file_text(arena, path_join(arena, common, "packed-refs")), refs);
}

bool login_remote_is_usual(struct evaluation *eval, const char *url)
{
	static const char *const usual[] = {"origin", "upstream"};
	struct arena *arena = eval->arena;
	const struct login_repository *project =
		login_repository_at(eval, eval->checker->roots.workspace);
	struct endpoint wanted, known;

	VECTOR_EACH(setting, project->local.settings) {
		if (!setting->subsection || !(login_setting_is(setting, "remote", "url") ||
		                              login_setting_is(setting, "remote", "pushurl")))
			continue;
		const char *own =
			login_rewritten_url(arena, &project->local.settings, setting->value, true);
		if (login_url_endpoint(url, &wanted) && login_url_endpoint(own, &known) &&
		    text_equal(wanted.host, known.host) &&
		    text_equal(login_url_project(arena, url), login_url_project(arena, own)) &&
		    (TEXT_IN(setting->subsection, usual) ||
		     has_been_used(arena, project->common, setting->subsection)))
			return true;
	}
	return false;
}

const char *login_find_hook(struct arena *arena, const struct login_repository *repository,
                            const char *const *names)
{
	string_list folders = {0};

	if (!repository->top)
		return NULL;
	/* The repository's own setting outranks the user's, which an includeIf may not apply. */
	VECTOR_EACH(folder, repository->local.hooks)
		VECTOR_PUSH(arena, folders, *folder);
	if (!folders.count)
		VECTOR_PUSH(arena, folders, path_join(arena, repository->common, "hooks"));
	VECTOR_EACH(folder, repository->user.hooks)
		VECTOR_PUSH(arena, folders, *folder);
	VECTOR_EACH(folder, folders) {
		for (const char *const *name = names; *name; name++) {
			const char *hook = path_clean(arena, repository->top,
			                              path_join(arena, *folder, *name));
			if (access(hook, X_OK) == 0)
				return hook;
		}
	}
	return NULL;
}
