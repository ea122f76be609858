/* Subcommands that reach another repository: where they go. */
#include "analyzer/handlers/git/git.h"
#include "analyzer/prover/guarded_git.h"

static bool is_setting(const struct git_setting *setting, const char *section,
                       const char *subsection, const char *key)
{
	return setting->value && text_equal(setting->section, section) &&
	       text_equal(setting->key, key) &&
	       (!subsection ||
	        (setting->subsection && text_equal(setting->subsection, subsection)));
}

/* The repository's settings, then those of -c. */
static git_settings all_settings(const struct git_call *git)
{
	git_settings settings = {0};

	for (size_t i = 0; git->repository && i < git->repository->settings.count; i++)
		VECTOR_PUSH(git->arena, settings, git->repository->settings.items[i]);
	VECTOR_EACH(setting, git->overrides)
		VECTOR_PUSH(git->arena, settings, *setting);
	return settings;
}

struct remotes {
	struct git_call *git;
	git_settings settings;
	bool pushes;
};

static struct remotes remotes_of(struct git_call *git)
{
	return (struct remotes){git, all_settings(git), text_equal(git->subcommand, "push")};
}

/* In any subsection, if `subsection` is NULL. */
static string_list values_of(const struct remotes *remotes, const char *section,
                             const char *subsection, const char *key)
{
	string_list values = {0};

	VECTOR_EACH(setting, remotes->settings)
		if (is_setting(setting, section, subsection, key))
			VECTOR_PUSH(remotes->git->arena, values, setting->value);
	return values;
}

/* NULL if no url.BASE.KEY applies. The longest match wins. */
static const char *rewritten(const struct remotes *remotes, const char *url, const char *key)
{
	const struct git_setting *best = NULL;

	VECTOR_EACH(setting, remotes->settings)
		if (is_setting(setting, "url", NULL, key) && setting->subsection &&
		    text_starts_with(url, setting->value) &&
		    (!best || strlen(setting->value) > strlen(best->value)))
			best = setting;
	return best ? arena_printf(remotes->git->arena, "%s%s", best->subsection,
	                           url + strlen(best->value))
	            : NULL;
}

/* git-fetch(1), "Git URLs". */
static void reach_url(const struct remotes *remotes, const char *url, bool may_rewrite_for_push)
{
	const struct git_call *git = remotes->git;
	const char *other = may_rewrite_for_push ? rewritten(remotes, url, "pushinsteadof") : NULL;

	other = other ? other : rewritten(remotes, url, "insteadof");
	url = other ? other : url;
	const char *stop = url + strcspn(url, ":/[");
	const bool is_file = text_starts_with(url, "file://");
	if (text_starts_with(stop, "::")) {
		call_connect(git->call, NULL, git->span);
		call_unproven(git->call, git->span, REASON_RUNS_CODE,
		              "git starts a helper program for this remote");
	} else if (!is_file && (*stop == ':' || *stop == '[')) {
		call_connect(git->call, url, git->span);
	} else {
		const char *path = is_file ? url + strlen("file://") : url;
		if (*path != '/' && git->repository && git->repository->top)
			path = path_join(git->arena, git->repository->top, path);
		call_note(git->call, remotes->pushes ? EFFECT_WRITE : EFFECT_READ, path, git->span);
		call_unproven(git->call, git->span, REASON_RUNS_CODE,
		              "git obeys the other repository, at %s", url);
	}
}

static void reach_remote(const struct remotes *remotes, const char *name)
{
	const struct git_call *git = remotes->git;
	string_list urls = {0};

	if (name && remotes->pushes)
		urls = values_of(remotes, "remote", name, "pushurl");
	const bool has_own_urls = urls.count > 0;
	if (name && !has_own_urls)
		urls = values_of(remotes, "remote", name, "url");
	for (size_t i = 0; i < urls.count && (i == 0 || remotes->pushes); i++)
		reach_url(remotes, urls.items[i], remotes->pushes && !has_own_urls);
	if (urls.count)
		return;
	/* A bare name may be a remote that the user's own configuration defines. */
	if (name && (strpbrk(name, ":/") || git_may_exist(git, name)))
		reach_url(remotes, name, remotes->pushes);
	else
		call_connect(git->call, NULL, git->span);
}

static const char *default_remote(const struct remotes *remotes)
{
	const struct git_repository *repository = remotes->git->repository;
	const char *branch = repository && repository->branch ? repository->branch : "";
	string_list names = {0};

	if (remotes->pushes)
		names = values_of(remotes, "branch", branch, "pushremote");
	if (remotes->pushes && !names.count)
		names = values_of(remotes, "remote", NULL, "pushdefault");
	if (!names.count)
		names = values_of(remotes, "branch", branch, "remote");
	return names.count ? names.items[names.count - 1] : "origin";
}

static void reach_remotes(struct git_call *git)
{
	const struct remotes remotes = remotes_of(git);
	const struct given_option *named = command_line_option(git->line, "--repo");
	const size_t count = git->line->operands.count;
	const bool each_is_remote =
		text_starts_with(git->subcommand, "remote ") || git_has(git, "-m");

	if (!remotes.pushes && (git_has(git, "--all") || (each_is_remote && !count))) {
		const string_list urls = values_of(&remotes, "remote", NULL, "url");
		VECTOR_EACH(url, urls)
			reach_url(&remotes, *url, false);
		if (!urls.count)
			call_connect(git->call, NULL, git->span);
	} else if (!count) {
		reach_remote(&remotes, named ? named->value.text : default_remote(&remotes));
	} else {
		for (size_t i = 0; i < (each_is_remote ? count : 1); i++)
			reach_remote(&remotes, git_operand(git, i));
	}
}

void git_list_remote(struct git_call *git)
{
	reach_remotes(git);
}

/* +SOURCE:TARGET overwrites the target, and a push of :TARGET deletes it. */
static bool has_forcing_refspec(const struct git_call *git, bool pushes)
{
	for (size_t i = 1; i < git->line->operands.count; i++) {
		const char *refspec = git_operand(git, i);
		const bool forced = git_has(git, "-f -p") || (refspec && *refspec == '+');
		if (refspec &&
		    (pushes ? *refspec == '+' || *refspec == ':'
		            : forced && strchr(refspec, ':') && !strstr(refspec, ":refs/remotes/")))
			return true;
	}
	return false;
}

/* The last option counts. It outranks the settings, and .gitmodules. */
static bool may_recurse(const struct git_call *git, bool by_default)
{
	bool recurses = by_default;

	VECTOR_EACH(option, git->line->options)
		if (words_contain("--recurse-submodules --no-recurse-submodules", option->name))
			recurses = text_equal(option->name, "--recurse-submodules") &&
			           !(option->has_value && option->value.text &&
			             text_equal(option->value.text, "no"));
	return git->repository && git->repository->top && (recurses || git->line->doubtful);
}

/* Whether the user or the repository gives submodule.KEY a value other than false. */
static bool sets_for_submodules(struct git_call *git, const char *key)
{
	const git_settings own = all_settings(git);
	const git_settings *const layers[] = {&guarded_git_user(git->call->prover)->settings, &own};

	for (size_t i = 0; i < COUNT_OF(layers); i++)
		VECTOR_EACH(setting, *layers[i])
			if (text_equal(setting->section, "submodule") && !setting->subsection &&
			    text_equal(setting->key, key) &&
			    !(setting->value && text_equal(setting->value, "false")))
				return true;
	return false;
}

/* The first fetch with a filter makes the repository a partial clone of that remote. */
static void note_first_filter(struct git_call *git)
{
	const struct remotes remotes = remotes_of(git);
	const char *name =
		git->line->operands.count ? git_operand(git, 0) : default_remote(&remotes);

	if (git->repository &&
	    !(name && values_of(&remotes, "remote", name, "partialclonefilter").count))
		call_note(git->call, EFFECT_WRITE,
		          path_join(git->arena, git->repository->common, "config"), git->span);
}

/* To check a submodule out, git rewrites that one's settings. */
static void note_updates(struct git_call *git)
{
	VECTOR_EACH(setting, git->repository->settings)
		if (is_setting(setting, "submodule", NULL, "url") && setting->subsection)
			call_note(git->call, EFFECT_WRITE,
			          arena_printf(git->arena, "%s/modules/%s/config",
			                       git->repository->folder, setting->subsection),
			          git->span);
	/* With submodule.active, it clones whatever address .gitmodules gives. */
	if (sets_for_submodules(git, "active"))
		call_connect(git->call, NULL, git->span);
}

void git_fetch(struct git_call *git)
{
	reach_remotes(git);
	if (git_has(git, "--filter"))
		note_first_filter(git);
	/* It goes on to fetch in submodules, even in those that no setting names. */
	if (may_recurse(git, true))
		git_judge_submodules(git, git->repository);
	if (text_equal(git->subcommand, "pull") &&
	    may_recurse(git, sets_for_submodules(git, "recurse")))
		note_updates(git);
	if (text_equal(git->subcommand, "pull"))
		call_note(git->call, EFFECT_WRITE, NULL, git->span);
	if (has_forcing_refspec(git, false) || git_has(git, "--prune-tags --refmap"))
		call_note(git->call, EFFECT_DELETE, NULL, git->span);
	git_change_refs(git);
}

void git_push(struct git_call *git)
{
	reach_remotes(git);
	if (may_recurse(git, false))
		git_judge_submodules(git, git->repository);
	if (has_forcing_refspec(git, true) ||
	    git_has(git, "-f -d --force-with-lease --mirror --prune"))
		call_note(git->call, EFFECT_DELETE, NULL, git->span);
	git_change_refs(git);
}

void git_update_submodules(struct git_call *git)
{
	const struct remotes remotes = remotes_of(git);
	const string_list urls = values_of(&remotes, "submodule", NULL, "url");

	if (text_equal(git->subcommand, "submodule add"))
		reach_remote(&remotes, git_operand(git, 0));
	else if (!urls.count || git_has(git, "--init --recursive"))
		call_connect(git->call, NULL, git->span);
	else
		VECTOR_EACH(url, urls)
			reach_url(&remotes, *url, false);
	if (git_has(git, "-f"))
		call_note(git->call, EFFECT_DELETE, NULL, git->span);
	git_change(git);
}

/* The folder that git clone makes of a URL: "b" of "https://a/b.git/". */
static const char *folder_for(struct arena *arena, const char *url)
{
	const string_list parts = words_split(arena, url, "/:");
	size_t count = parts.count;

	count -= count > 1 && text_equal(parts.items[count - 1], ".git");
	if (!count)
		return NULL;
	const char *name = parts.items[count - 1];
	return arena_strndup(arena, name, strlen(name) - (text_ends_with(name, ".git") ? 4 : 0));
}

void git_clone(struct git_call *git)
{
	const struct remotes remotes = remotes_of(git);
	const char *url = git_operand(git, 0);
	const char *folder = git->line->operands.count > 1 ? git_operand(git, 1)
	                     : url                         ? folder_for(git->arena, url)
	                                                   : NULL;

	if (url)
		reach_url(&remotes, url, false);
	else
		call_connect(git->call, NULL, git->span);
	call_note(git->call, EFFECT_CREATE, folder, git->span);
	if (folder && !git_has(git, "--bare --mirror"))
		call_note(git->call, EFFECT_CREATE, path_join(git->arena, folder, ".git"),
		          git->span);
}
